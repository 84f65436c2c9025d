//! The graph of non-obsolete terms, and its queries.

use cokin_collections::JaggedArray;
use serde::{Deserialize, Serialize};

use crate::{GoId, Namespace, Relation};

cokin_ids::index_type! {
    /// The index of a non-obsolete term in one [`Ontology`]. Terms are sorted by accession.
    TermIndex
}

/// The result of resolving an accession in one release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TermResolution {
    /// The accession is the primary id of this term.
    Current(TermIndex),
    /// The accession is an `alt_id` of this term.
    Merged(TermIndex),
    /// The accession is obsolete, and this term is its only replacement.
    Replaced(TermIndex),
    /// The accession is obsolete, with no replacement or several.
    Obsolete,
    /// The accession is not in the release.
    Unknown,
}

impl TermResolution {
    /// Returns the resolved term, if any.
    #[inline]
    pub fn get_term(self) -> Option<TermIndex> {
        match self {
            Self::Current(term) | Self::Merged(term) | Self::Replaced(term) => Some(term),
            Self::Obsolete | Self::Unknown => None,
        }
    }
}

/// The acyclic graph of one release's non-obsolete terms, with the selected relations within each
/// namespace as edges.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ontology {
    pub(crate) release: Option<String>,
    pub(crate) ids: Vec<GoId>,
    pub(crate) former_ids: Vec<(GoId, TermResolution)>,
    pub(crate) names: Vec<String>,
    pub(crate) namespaces: Vec<Namespace>,
    pub(crate) parents: JaggedArray<TermIndex>,
    /// One for each item of `parents`.
    pub(crate) relations: Vec<Relation>,
    pub(crate) topological_order: Vec<TermIndex>,
    /// Each term's index in `topological_order`, by which `ancestors` is ordered.
    pub(crate) ranks: Vec<u32>,
    pub(crate) ancestors: JaggedArray<TermIndex>,
    pub(crate) depths: Vec<u32>,
    pub(crate) is_too_general: Vec<bool>,
}

impl Ontology {
    /// Returns whether the ontology release disallows direct annotation to `term`.
    pub fn is_too_general(&self, term: TermIndex) -> bool {
        self.is_too_general[term.to_usize()]
    }

    /// Returns the release's `data-version`, if present.
    pub fn get_release(&self) -> Option<&str> {
        self.release.as_deref()
    }

    /// Returns the number of non-obsolete terms.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Returns whether there is no non-obsolete term.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Iterates over the terms in accession order.
    pub fn iter_terms(&self) -> impl ExactSizeIterator<Item = TermIndex> + Clone + use<> {
        (0..self.len()).map(TermIndex::new)
    }

    /// Returns all terms, each after all of its parents.
    pub fn get_topological_order(&self) -> &[TermIndex] {
        &self.topological_order
    }

    /// Resolves the accession `id` in this release.
    #[inline]
    pub fn resolve_id(&self, id: GoId) -> TermResolution {
        if let Ok(index) = self.ids.binary_search(&id) {
            return TermResolution::Current(TermIndex::new(index));
        }
        let search_result = self.former_ids.binary_search_by_key(&id, |entry| entry.0);
        search_result.map_or(TermResolution::Unknown, |index| self.former_ids[index].1)
    }

    /// Returns the non-obsolete term for `id`, following `alt_id` and `replaced_by`.
    #[inline]
    pub fn find_term(&self, id: GoId) -> Option<TermIndex> {
        self.resolve_id(id).get_term()
    }

    /// Returns the accession of `term`.
    #[inline]
    pub fn get_id(&self, term: TermIndex) -> GoId {
        self.ids[term.to_usize()]
    }

    /// Returns the name of `term`.
    pub fn get_name(&self, term: TermIndex) -> &str {
        &self.names[term.to_usize()]
    }

    /// Returns the namespace of `term`.
    #[inline]
    pub fn get_namespace(&self, term: TermIndex) -> Namespace {
        self.namespaces[term.to_usize()]
    }

    /// Returns whether `term` has no parent.
    #[inline]
    pub fn is_root(&self, term: TermIndex) -> bool {
        self.get_depth(term) == 0
    }

    /// Returns the shortest path length from `term` to the root, whose depth is 0.
    #[inline]
    pub fn get_depth(&self, term: TermIndex) -> u32 {
        self.depths[term.to_usize()]
    }

    /// Returns the sorted parents of `term`.
    #[inline]
    pub fn get_parents(&self, term: TermIndex) -> &[TermIndex] {
        &self.parents[term.to_usize()]
    }

    /// Yields `(relation, parent)` for `term`, with the closest relation to each parent.
    pub fn iter_parent_edges(
        &self,
        term: TermIndex,
    ) -> impl Iterator<Item = (Relation, TermIndex)> {
        let relations = &self.relations[self.parents.get_range(term.to_usize())];
        relations.iter().copied().zip(self.get_parents(term).iter().copied())
    }

    /// Returns `term` and all its ancestors, including the root, sorted.
    #[inline]
    pub fn get_ancestors(&self, term: TermIndex) -> &[TermIndex] {
        &self.ancestors[self.ranks[term.to_usize()] as usize]
    }

    /// Returns whether `other_term` is `term` or one of its ancestors.
    #[inline]
    pub fn implies_term(&self, term: TermIndex, other_term: TermIndex) -> bool {
        self.get_ancestors(term).binary_search(&other_term).is_ok()
    }

    /// Returns `terms` and all their ancestors except the roots, sorted.
    pub fn compute_closure(&self, terms: &[TermIndex]) -> Vec<TermIndex> {
        let mut closure = Vec::with_capacity(16 * terms.len());
        terms.iter().for_each(|&term| closure.extend_from_slice(self.get_ancestors(term)));
        closure.sort_unstable();
        closure.dedup();
        closure.retain(|&term| !self.is_root(term));
        closure
    }

    /// Returns the elements of `terms` that are not an ancestor of another element, in input order.
    pub fn select_most_specific(&self, terms: &[TermIndex]) -> Vec<TermIndex> {
        let parents: Vec<_> =
            terms.iter().flat_map(|&term| self.get_parents(term)).copied().collect();
        let implied_terms = self.compute_closure(&parents);
        let is_implied = |term: TermIndex| match self.is_root(term) {
            true => parents.iter().any(|&parent| self.implies_term(parent, term)),
            false => implied_terms.binary_search(&term).is_ok(),
        };
        terms.iter().copied().filter(|&term| !is_implied(term)).collect()
    }
}
