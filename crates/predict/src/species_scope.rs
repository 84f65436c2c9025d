//! Determines the terms that are out of scope for a target's species.

use cokin_ids::{ProteinIndex, Proteins};
use cokin_ontology::{Annotations, Ontology, TermIndex, TermScope};

/// A [`TermScope`] for the named species in a protein table.
pub struct SpeciesScope<'a> {
    scope: TermScope<'a>,
    species_indices: Vec<Option<usize>>,
}

impl<'a> SpeciesScope<'a> {
    /// `protein_indices` maps the proteins of `annotations` into `proteins`.
    pub fn new(
        ontology: &'a Ontology,
        annotations: &'a Annotations,
        protein_indices: &[ProteinIndex],
        proteins: &Proteins,
    ) -> Self {
        let names: Vec<_> = proteins.iter_species_names().collect();
        let find_species = |protein| names.binary_search(&proteins.get_species(protein)?).ok();
        let annotated_species = protein_indices.iter().copied().map(find_species).collect();
        Self {
            scope: TermScope::new(ontology, annotations, annotated_species, names.len()),
            species_indices: proteins.iter_indices().map(find_species).collect(),
        }
    }

    /// Returns whether `protein` has a species, and `term` is out of scope for that species.
    pub(crate) fn rules_out_term(&self, protein: ProteinIndex, term: TermIndex) -> bool {
        let species = self.species_indices[protein.to_usize()];
        species.is_some_and(|species| self.scope.rules_out_term(species, term))
    }
}
