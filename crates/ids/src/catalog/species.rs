//! Canonicalizes the species names of several inputs, using only the names.

use rustc_hash::{FxHashMap, FxHashSet};

use super::input::CatalogInput;
use crate::label::split_label;
use crate::taxa::{SpeciesKey, Taxa};
use crate::uniprot::extract_accession;

/// Maps each variant of a species name to its canonical name, which is taken from the first input
/// that contains the species.
pub(super) struct SpeciesNames<'a>(FxHashMap<&'a str, &'a str>);

/// The species inferred from a file name.
#[derive(Clone, Copy)]
pub(super) enum FileSpecies<'a> {
    /// The file name is a species name.
    Exact(&'a str),
    /// A species name that is used only if no other source specifies the species.
    Fallback(&'a str),
}

impl<'a> SpeciesNames<'a> {
    pub fn new(inputs: &[CatalogInput<'a>], taxa: &Taxa) -> Self {
        // Distinct names from one source denote distinct species. All user-specified labels count
        // as one source.
        let mut names = Vec::new();
        for (input_index, input) in inputs.iter().enumerate() {
            names.extend(input.proteins.iter_species_names().map(|name| (name, Some(input_index))));
            names.extend(input.species.map(|name| (name, None)));
        }
        let prefixes = find_species_prefixes(inputs, &names, taxa);
        names.extend(prefixes);

        let mut names_by_key = FxHashMap::<SpeciesKey, Vec<_>>::default();
        for (name, source) in names {
            names_by_key.entry(taxa.build_key(name)).or_default().push((name, source));
        }
        let mut canonical_names = FxHashMap::default();
        for synonyms in names_by_key.into_values() {
            let mut name_by_source = FxHashMap::default();
            let is_one_species = (synonyms.iter())
                .all(|&(name, source)| *name_by_source.entry(source).or_insert(name) == name);
            for &(name, _) in &synonyms {
                canonical_names.insert(name, if is_one_species { synonyms[0].0 } else { name });
            }
        }
        Self(canonical_names)
    }

    pub fn get_canonical_name(&self, name: &str) -> Option<&'a str> {
        self.0.get(name).copied()
    }

    /// Splits `label` into `species|id` components if its prefix is a species name.
    pub fn split_label(&self, label: &'a str) -> Option<(&'a str, &'a str)> {
        let (prefix, id) = label.split_once('|')?;
        // `ref|NP_1.1|` is parsed as an NCBI id even if a genome is named `ref`.
        let species = self.get_canonical_name(prefix).filter(|_| split_label(label).0.is_some())?;
        Some((species, extract_accession(id)))
    }

    /// Resolves each file name of `input` to a species.
    pub fn resolve_file_names(
        &self,
        input: &CatalogInput<'a>,
        taxa: &Taxa,
    ) -> FxHashMap<&'a str, FileSpecies<'a>> {
        let file_names: FxHashSet<_> = input.file_names.iter().flatten().copied().collect();
        if file_names.is_empty() {
            return FxHashMap::default();
        }
        let mut species_by_key = FxHashMap::<_, FxHashSet<_>>::default();
        for (name, &species) in &self.0 {
            species_by_key.entry(taxa.build_key(name)).or_default().insert(species);
        }
        let find_only_species = |names: &mut dyn Iterator<Item = &str>| {
            let matches = names.filter_map(|name| species_by_key.get(&taxa.build_key(name)));
            let matches: FxHashSet<&'a str> = matches.flatten().copied().collect();
            matches.iter().next().copied().filter(|_| matches.len() == 1)
        };
        // A species whose name equals a file name is not assigned to any other file.
        let claimed_species: FxHashSet<_> =
            file_names.iter().filter_map(|name| self.get_canonical_name(name)).collect();
        let is_unclaimed = |species: &&str| !claimed_species.contains(species);
        let resolve_name = |name: &'a str| {
            let find_synonym = || find_only_species(&mut [name].into_iter()).filter(is_unclaimed);
            if let Some(species) = self.get_canonical_name(name).or_else(find_synonym) {
                return FileSpecies::Exact(species);
            }
            let mut words = name.split(|character: char| !character.is_alphanumeric());
            FileSpecies::Fallback(
                find_only_species(&mut words).filter(is_unclaimed).unwrap_or(name),
            )
        };
        file_names.iter().map(|&name| (name, resolve_name(name))).collect()
    }
}

/// Returns the label prefixes that are species names, each paired with its input. An id may also
/// contain `|`, so a prefix is accepted only if an input declares it as a species, or if the id
/// after the prefix also occurs unprefixed.
fn find_species_prefixes<'a>(
    inputs: &[CatalogInput<'a>],
    names: &[(&'a str, Option<usize>)],
    taxa: &Taxa,
) -> Vec<(&'a str, Option<usize>)> {
    let mut ids_by_prefix = FxHashMap::<_, Vec<_>>::default();
    for (input_index, CatalogInput { proteins, .. }) in inputs.iter().enumerate() {
        for protein in proteins.iter_indices() {
            if let (Some(prefix), id) = split_label(proteins.get_id(protein))
                && proteins.get_species(protein).is_none()
            {
                ids_by_prefix.entry((input_index, prefix)).or_default().push(extract_accession(id));
            }
        }
    }
    if ids_by_prefix.is_empty() {
        return Vec::new();
    }
    let file_names: FxHashSet<_> =
        inputs.iter().flat_map(|input| input.file_names.iter().flatten().copied()).collect();
    let declared_keys: FxHashSet<_> = (names.iter().map(|entry| entry.0).chain(file_names))
        .map(|name| taxa.build_key(name))
        .collect();
    let occurs_bare =
        |id: &&str| inputs.iter().any(|input| !input.proteins.find_all_by_id(id).is_empty());
    let mut prefixes: Vec<_> = (ids_by_prefix.into_iter())
        .filter(|((_, prefix), ids)| {
            declared_keys.contains(&taxa.build_key(prefix)) || ids.iter().any(occurs_bare)
        })
        .map(|(input_and_prefix, _)| input_and_prefix)
        .collect();
    prefixes.sort_unstable();
    prefixes.into_iter().map(|(input_index, prefix)| (prefix, Some(input_index))).collect()
}
