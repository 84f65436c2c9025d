//! Selects the target proteins for prediction.

use cokin_ids::{IdMap, ProteinCatalog, ProteinIndex, Proteins, ProteinsBuilder, format_label};
use glob::Pattern;
use itertools::Itertools;

/// A protein to predict for.
pub struct Target {
    /// The index of the protein in the catalog.
    pub protein: ProteinIndex,
    /// The label in the results, verbatim from the target list.
    pub label: String,
    /// Whether the protein occurs only in the list of targets.
    pub is_unknown: bool,
}

impl Target {
    /// Creates the target for `protein`, using its label in `proteins`.
    pub fn from_protein(proteins: &Proteins, protein: ProteinIndex) -> Self {
        Self { protein, label: proteins.get_label(protein).to_owned(), is_unknown: false }
    }

    /// Creates a target for each of `listed_proteins`, which is the input `name` of `catalog`.
    pub fn from_list(
        catalog: &ProteinCatalog,
        name: &str,
        listed_proteins: &Proteins,
    ) -> Vec<Self> {
        let proteins = catalog.get_proteins();
        let mut is_unknown = vec![true; proteins.len()];
        let other_inputs = catalog.iter_inputs().filter(|&(other_name, _)| other_name != name);
        for protein in other_inputs.flat_map(|(_, indices)| indices) {
            is_unknown[protein.to_usize()] = false;
        }
        let build_target = |(entry, &protein): (ProteinIndex, &ProteinIndex)| {
            let label = match listed_proteins.get_id(entry) == proteins.get_id(protein) {
                true => proteins.get_label(protein),
                false => listed_proteins.get_label(entry),
            };
            Self { protein, label: label.to_owned(), is_unknown: is_unknown[protein.to_usize()] }
        };
        listed_proteins.iter_indices().zip(catalog.get_indices(name)).map(build_target).collect()
    }

    /// Returns whether the label, the id or `gene_name` matches `pattern`, with or without the
    /// species prefix.
    pub fn matches_pattern(&self, pattern: &Pattern, proteins: &Proteins, gene_name: &str) -> bool {
        let (id, species) = (proteins.get_id(self.protein), proteins.get_species(self.protein));
        // A wildcard must not match the separator of a label.
        let qualifying_species = species.filter(|_| pattern.as_str().contains('|'));
        [&self.label, id, gene_name].into_iter().filter(|name| !name.is_empty()).any(|name| {
            pattern.matches(name)
                || qualifying_species
                    .is_some_and(|species| pattern.matches(&format_label(species, name)))
        })
    }
}

/// Replaces each entry of `listed_proteins` that has no unique match in `known_proteins` with all
/// proteins whose id or gene name equals the entry. Gene names are compared case-insensitively. An
/// entry with no match is retained.
pub fn expand_target_names<'a>(
    listed_proteins: &Proteins,
    known_proteins: &Proteins,
    idmap: &IdMap,
    get_gene_name: impl Fn(ProteinIndex) -> &'a str,
) -> Proteins {
    let matches = listed_proteins.join_proteins(known_proteins, idmap);
    let proteins_by_name = known_proteins
        .iter_indices()
        .into_group_map_by(|&protein| get_gene_name(protein).to_lowercase());
    let mut builder = ProteinsBuilder::default();
    for entry in listed_proteins.iter_indices() {
        let (species, id) = (listed_proteins.get_species(entry), listed_proteins.get_id(entry));
        let has_species = |&protein: &ProteinIndex| {
            species.zip(known_proteins.get_species(protein)).is_none_or(|(left, right)| {
                cokin_ids::Taxa::default().match_species(left, [right]).is_ok()
            })
        };
        let name_matches = proteins_by_name.get(&id.to_lowercase()).into_iter().flatten();
        let candidates = known_proteins.find_all_by_id(id).iter().chain(name_matches).copied();
        let mut candidates = candidates.filter(has_species).peekable();
        if matches.get(entry).is_some() || candidates.peek().is_none() {
            builder.add_in_species(species, id);
            continue;
        }
        for protein in candidates {
            builder.add_in_species(
                known_proteins.get_species(protein),
                known_proteins.get_id(protein),
            );
        }
    }
    builder.build_table().0
}
