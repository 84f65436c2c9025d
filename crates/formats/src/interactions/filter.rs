//! Filters interaction records, and maps their taxa to species.

use cokin_ids::{Taxa, normalize_taxon};

use super::record::{Interactor, Record};
use crate::layout::content::is_non_protein_id;
use crate::link_type::{InteractionType, iter_items};

/// The criteria for keeping a record. The default keeps physical, positive protein pairs.
#[derive(Clone, Debug)]
pub struct Filter {
    /// The accepted interaction types.
    pub interaction_types: Vec<InteractionType>,
    /// PSI-MI terms or name substrings, one of which a record's method must match. Empty: any.
    pub methods: Vec<String>,
    /// The methods to exclude.
    pub excluded_methods: Vec<String>,
    /// The minimum score. For STRING, 0.7 and 700 are equivalent.
    pub min_score: Option<f64>,
    /// The minimum number of distinct publications per edge, across all files.
    pub min_publications: usize,
    /// Whether each isoform is kept as a separate protein.
    pub keep_isoforms: bool,
    /// Whether a protein must be in the id map.
    pub mapped_only: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            interaction_types: vec![InteractionType::Physical],
            methods: Vec::new(),
            excluded_methods: Vec::new(),
            min_score: None,
            min_publications: 0,
            keep_isoforms: false,
            mapped_only: false,
        }
    }
}

impl Filter {
    /// Returns the first cause for dropping `record` as an error.
    pub(super) fn check_record(&self, record: &Record) -> Result<(), &'static str> {
        if record.is_negative {
            return Err("negative results dropped");
        }
        if !self.interaction_types.contains(&record.interaction_type) {
            return Err(record.interaction_type.get_drop_cause());
        }
        if record.is_membership {
            return Err("complex membership rows dropped");
        }
        let is_non_protein = |interactor: &Interactor| {
            interactor.is_non_protein
                || interactor.ids.first().is_some_and(|id| is_non_protein_id(id))
        };
        if record.interactors.iter().any(is_non_protein) {
            return Err("interactions with a non-protein interactor dropped");
        }
        if record.interactors.iter().any(|interactor| interactor.ids.is_empty()) {
            return Err("interactions with a missing interactor id dropped");
        }
        if !self.allows_methods(record.methods) {
            return Err("interactions dropped by the detection method filter");
        }
        match (self.min_score, record.score) {
            (Some(_), None) => Err("interactions without a score for `min-score` dropped"),
            (Some(min_score), Some(score)) => {
                let scale = if record.is_per_mille && min_score <= 1.0 { 1000.0 } else { 1.0 };
                if score / scale < min_score {
                    Err("interactions with a score below `min-score` dropped")
                } else {
                    Ok(())
                }
            }
            (None, _) => Ok(()),
        }
    }

    /// Returns whether any of `methods` is included and not excluded.
    fn allows_methods(&self, methods: &str) -> bool {
        if self.methods.is_empty() && self.excluded_methods.is_empty() {
            return true;
        }
        let normalize_name = |text: &str| text.to_lowercase().replace(['-', '_'], " ");
        let matches_any_method = |method: &str, patterns: &[String]| {
            patterns.iter().any(|pattern| normalize_name(method).contains(&normalize_name(pattern)))
        };
        let is_allowed = |method: &str| {
            (self.methods.is_empty() || matches_any_method(method, &self.methods))
                && !matches_any_method(method, &self.excluded_methods)
        };
        iter_items(methods).any(is_allowed)
            || iter_items(methods).next().is_none() && is_allowed("")
    }
}

/// The mapping from taxon ids to species names.
#[derive(Clone, Debug)]
pub enum TaxonMapping {
    /// Maps each listed taxon id and the ids of its strains to the specified species name. Other
    /// taxa are dropped.
    Named(Taxa),
    /// Each taxon is a species, named by its id. A reference strain maps to its species.
    PerTaxon,
    /// All taxa are merged into one network.
    Pooled,
}

impl TaxonMapping {
    /// Returns the species id if `taxon` is a yeast reference strain, otherwise `taxon` unchanged.
    pub fn resolve_species_id(taxon: i64) -> i64 {
        u32::try_from(taxon).map_or(taxon, |taxon| normalize_taxon(taxon).into())
    }

    /// Returns the network name for `taxon`, or `None` if it is excluded.
    pub(super) fn get_network_name(&self, taxon: i64) -> Option<String> {
        match self {
            Self::Named(taxa) => taxa.find_species(taxon.try_into().ok()?).map(str::to_owned),
            Self::PerTaxon => Some(Self::resolve_species_id(taxon).to_string()),
            Self::Pooled => Some(String::new()),
        }
    }

    /// Returns whether the taxa `left` and `right` map to the same species.
    pub(super) fn is_same_species(&self, left: i64, right: i64) -> bool {
        let has_name = |name| self.get_network_name(right) == Some(name);
        Self::resolve_species_id(left) == Self::resolve_species_id(right)
            || matches!(self, Self::Named(_)) && self.get_network_name(left).is_some_and(has_name)
    }
}
