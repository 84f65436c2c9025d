//! Assigns interaction records to species using the user-specified taxon ids and file labels.

use std::collections::BTreeMap;

use super::filter::TaxonMapping;

/// The error returned when one taxon id is assigned to two species.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("taxon {taxon} is assigned to both `{}` and `{}`", .species[0], .species[1])]
pub struct TaxonConflictError {
    /// The NCBI taxon id.
    pub taxon: u32,
    /// The names of the two conflicting species.
    pub species: [String; 2],
}

/// The user-specified rules that assign the input files' records to species.
#[derive(Clone, Copy, Debug)]
pub struct SpeciesRules<'a> {
    /// The NCBI taxon ids of each species. The map may be empty.
    pub taxa: &'a BTreeMap<String, Vec<u32>>,
    /// Whether the user specified the file labels. The default label is the file stem.
    pub has_explicit_labels: bool,
}

impl<'a> SpeciesRules<'a> {
    /// Returns whether taxon ids must be read from the files, which is the case if the labels are
    /// explicit and `taxa` is empty.
    pub fn requires_file_taxa(self) -> bool {
        self.taxa.is_empty() && self.has_explicit_labels
    }

    /// Builds the taxon-to-species mapping from `taxa` and from `file_taxa`, which pairs each file
    /// label with the file's taxon id.
    pub fn build_mapping(
        self,
        file_taxa: &[(&str, u32)],
    ) -> Result<TaxonMapping, TaxonConflictError> {
        if self.taxa.is_empty() && !self.has_explicit_labels {
            return Ok(TaxonMapping::PerTaxon);
        }
        let listed_taxa = (self.taxa.iter())
            .flat_map(|(species, ids)| ids.iter().map(move |&id| (species.as_str(), id)));
        let mut names = BTreeMap::new();
        for (species, taxon) in listed_taxa.chain(file_taxa.iter().copied()) {
            if let Some(other_species) = names.insert(taxon, species.to_owned())
                && other_species != species
            {
                let species = [other_species, species.to_owned()];
                return Err(TaxonConflictError { taxon, species });
            }
        }
        Ok(TaxonMapping::Named(names.into_iter().map(|(taxon, name)| (name, taxon)).collect()))
    }

    /// Returns the default species, derived from the file's `label`, for records without a taxon
    /// id.
    pub fn find_label_species(self, label: &'a str) -> Option<&'a str> {
        const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];
        let is_label_prefix = |name: &&str| {
            let suffix = label.strip_prefix(name);
            suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with(SEPARATORS))
        };
        if self.has_explicit_labels && (self.taxa.is_empty() || self.taxa.contains_key(label)) {
            return Some(label);
        }
        let mut names = self.taxa.keys().map(String::as_str);
        match self.taxa.len() {
            0 => label.split('.').next(),
            1 => names.next(),
            _ => names.rfind(is_label_prefix),
        }
    }
}
