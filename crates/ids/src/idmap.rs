//! Maps protein aliases to primary ids.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::label::fold_locus_case;
use crate::proteins::{ProteinIndex, Proteins, ProteinsBuilder};

/// Maps aliases (gene names, locus tags, other databases' ids) to primary ids.
///
/// Each alias has a *kind*: its column, or its id type. A kind with "synonym" in its name
/// is used only if no other kind has the alias, since one gene's old name is often
/// another's current one. The default map is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IdMap {
    primary_ids: Proteins,
    aliases: Proteins,
    kinds: Vec<String>,
    entries: Vec<AliasEntry>,
    /// Sorted `(uppercase tag, original tag)` pairs for the locus tags that are not uppercase.
    locus_spellings: Vec<(Box<str>, Box<str>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct AliasEntry {
    alias: ProteinIndex,
    is_synonym: bool,
    primary_id: ProteinIndex,
    kind: u32,
}

/// The result of resolving an id in an [`IdMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdResolution<'a> {
    /// The id is this primary id, or an alias of only this one.
    Unique(&'a str),
    /// The id is an alias of several primary ids.
    Ambiguous,
    /// The id is not in the map.
    Unknown,
}

impl IdMap {
    /// Returns whether the map has no entry.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Resolves `id` to its primary id.
    pub fn resolve_id(&self, id: &str) -> IdResolution<'_> {
        match self.find_primary_ids(id)[..] {
            [] => IdResolution::Unknown,
            [primary_id] => IdResolution::Unique(primary_id),
            _ => IdResolution::Ambiguous,
        }
    }

    /// Returns every primary id that `id` maps to. A primary id maps only to itself. A locus tag
    /// without an exact match is matched case-insensitively.
    pub fn find_primary_ids(&self, id: &str) -> Vec<&str> {
        let mut primary_ids = self.find_by_spelling(id);
        if !primary_ids.is_empty() || self.is_empty() {
            return primary_ids;
        }
        let folded_id = fold_locus_case(id);
        let start = self.locus_spellings.partition_point(|entry| *entry.0 < *folded_id);
        let spellings = (self.locus_spellings[start..].iter())
            .take_while(|entry| *entry.0 == *folded_id)
            .map(|entry| &*entry.1);
        for spelling in spellings.chain(Some(&*folded_id).filter(|&folded_id| folded_id != id)) {
            primary_ids.extend(self.find_by_spelling(spelling));
        }
        primary_ids.sort_unstable();
        primary_ids.dedup();
        primary_ids
    }

    fn find_by_spelling(&self, id: &str) -> Vec<&str> {
        if let [primary_id] = self.primary_ids.find_all_by_id(id) {
            return vec![self.primary_ids.get_label(*primary_id)];
        }
        let &[alias] = self.aliases.find_all_by_id(id) else {
            return Vec::new();
        };
        let remaining_entries =
            &self.entries[self.entries.partition_point(|entry| entry.alias < alias)..];
        let mut primary_ids: Vec<_> = (remaining_entries.iter())
            .take_while(|entry| {
                entry.alias == alias && entry.is_synonym == remaining_entries[0].is_synonym
            })
            .map(|entry| self.primary_ids.get_label(entry.primary_id))
            .collect();
        primary_ids.dedup();
        primary_ids
    }

    /// Returns the alias kinds, in insertion order.
    pub fn get_kinds(&self) -> &[String] {
        &self.kinds
    }

    /// Iterates over `(primary id, kind, alias)`, by alias. Collect them to merge or filter maps.
    pub fn iter_entries(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.entries.iter().map(|entry| {
            let kind = self.kinds[entry.kind as usize].as_str();
            (
                self.primary_ids.get_label(entry.primary_id),
                kind,
                self.aliases.get_label(entry.alias),
            )
        })
    }
}

/// Collects the entries of an [`IdMap`].
#[derive(Debug, Default)]
pub struct IdMapBuilder {
    primary_ids: ProteinsBuilder,
    aliases: ProteinsBuilder,
    kinds: Vec<String>,
    entries: Vec<AliasEntry>,
}

impl IdMapBuilder {
    /// Adds `alias`, an id of type `kind`, for the protein `primary_id`.
    pub fn add_alias(&mut self, primary_id: &str, kind: &str, alias: &str) {
        let kind =
            self.kinds.iter().position(|existing_kind| existing_kind == kind).unwrap_or_else(
                || {
                    self.kinds.push(kind.to_owned());
                    self.kinds.len() - 1
                },
            );
        let (primary_id, alias) =
            (self.primary_ids.add_protein(primary_id), self.aliases.add_protein(alias));
        self.entries.push(AliasEntry { alias, is_synonym: false, primary_id, kind: kind as u32 });
    }

    /// Sorts the entries for lookup, and returns the map.
    pub fn build_map(mut self) -> IdMap {
        let (primary_ids, primary_index_map) = self.primary_ids.build_table();
        let (aliases, alias_index_map) = self.aliases.build_table();
        let synonym_flags: Vec<_> =
            (self.kinds.iter()).map(|kind| kind.to_lowercase().contains("synonym")).collect();
        for entry in &mut self.entries {
            entry.primary_id = primary_index_map.get(entry.primary_id);
            entry.alias = alias_index_map.get(entry.alias);
            entry.is_synonym = synonym_flags[entry.kind as usize];
        }
        self.entries.sort_unstable();
        self.entries.dedup();
        let mut locus_spellings: Vec<(Box<str>, Box<str>)> = [&primary_ids, &aliases]
            .into_iter()
            .flat_map(|table| table.iter_indices().map(|protein| table.get_id(protein)))
            .filter_map(|id| match fold_locus_case(id) {
                Cow::Owned(folded_id) => Some((folded_id.into(), id.into())),
                Cow::Borrowed(_) => None,
            })
            .collect();
        locus_spellings.sort_unstable();
        IdMap { primary_ids, aliases, kinds: self.kinds, entries: self.entries, locus_spellings }
    }
}

impl<'a> FromIterator<(&'a str, &'a str, &'a str)> for IdMap {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str, &'a str)>>(entries: I) -> Self {
        let mut builder = IdMapBuilder::default();
        for (primary_id, kind, alias) in entries {
            builder.add_alias(primary_id, kind, alias);
        }
        builder.build_map()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefers_name_over_synonym_and_reports_ambiguity() {
        let entries = [
            ("b1", "name", "rimL"),
            ("b2", "Gene_Synonym", "rimL"),
            ("b2", "Gene_Synonym", "old"),
            ("b3", "Gene_Synonym", "old"),
        ];
        let map: IdMap = entries.into_iter().collect();
        assert_eq!(map.resolve_id("rimL"), IdResolution::Unique("b1"));
        assert_eq!(map.resolve_id("old"), IdResolution::Ambiguous);
        assert_eq!(map.resolve_id("b2"), IdResolution::Unique("b2"));
        assert_eq!(map.resolve_id("b4"), IdResolution::Unknown);
    }
}
