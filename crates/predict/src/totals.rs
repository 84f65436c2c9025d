//! Counts the new predictions of many targets.

use std::collections::BTreeMap;

use cokin_ids::Proteins;
use cokin_ontology::{Namespace, Ontology};

use crate::prediction::{Prediction, ScoreKind, TargetPredictions};
use crate::targets::Target;

/// The probabilities at which new predictions are counted. Jaeger et al. claim a precision of 0.76.
const PROBABILITY_THRESHOLDS: [f32; 4] = [0.3, 0.5, 0.76, 0.9];
const MAX_HIGHLIGHTS: usize = 3;

/// The counts of new predictions at or above one probability threshold, for one species and
/// namespace.
#[derive(Clone, Copy, Default)]
pub struct PredictionCounts {
    /// The number of proteins with at least one prediction at or above the threshold.
    pub protein_count: usize,
    /// The number of predictions at or above the threshold whose term has no child at or above it.
    pub most_specific_count: usize,
    /// The total number of predictions at or above the threshold.
    pub propagated_count: usize,
}

/// The running totals over all targets.
pub struct PredictionTotals<'a> {
    ontology: &'a Ontology,
    proteins: &'a Proteins,
    counts: BTreeMap<(&'a str, Namespace), [PredictionCounts; PROBABILITY_THRESHOLDS.len()]>,
    /// The number of targets with a shortlist.
    pub shortlisted_count: usize,
    /// The number of terms omitted as out of scope for their target's species.
    pub out_of_scope_count: usize,
    /// The top-ranked predictions with the highest information gain, among targets with no known
    /// term.
    pub highlights: Vec<(&'a Target, Prediction)>,
}

impl<'a> PredictionTotals<'a> {
    /// Creates empty totals for targets among `proteins`.
    pub fn new(ontology: &'a Ontology, proteins: &'a Proteins) -> Self {
        Self {
            ontology,
            proteins,
            counts: BTreeMap::new(),
            shortlisted_count: 0,
            out_of_scope_count: 0,
            highlights: Vec::new(),
        }
    }

    /// Adds the `result` of `target`.
    pub fn add_target(&mut self, target: &'a Target, result: &TargetPredictions) {
        let (ontology, species) =
            (self.ontology, self.proteins.get_species(target.protein).unwrap_or_default());
        self.out_of_scope_count += result.out_of_scope_count;
        if let Some(best) = result.iter_shortlist().next() {
            self.shortlisted_count += 1;
            if best.score_kind == ScoreKind::Model && result.count_known_terms() == 0 {
                self.highlights.push((target, best.clone()));
                self.highlights.sort_by(|left, right| {
                    right.1.compute_gain().total_cmp(&left.1.compute_gain())
                });
                self.highlights.truncate(MAX_HIGHLIGHTS);
            }
        }
        for (threshold_index, threshold) in PROBABILITY_THRESHOLDS.into_iter().enumerate() {
            let most_specific = result.select_most_specific(ontology, threshold, |_| true);
            for namespace in Namespace::ALL {
                let is_in_namespace =
                    |prediction: &&Prediction| ontology.get_namespace(prediction.term) == namespace;
                let most_specific_count =
                    most_specific.iter().copied().filter(is_in_namespace).count();
                if most_specific_count > 0 {
                    let counts =
                        &mut self.counts.entry((species, namespace)).or_default()[threshold_index];
                    counts.protein_count += 1;
                    counts.most_specific_count += most_specific_count;
                    counts.propagated_count +=
                        result.iter_probable(threshold).filter(is_in_namespace).count();
                }
            }
        }
    }

    /// Iterates over the counts for each species, namespace and probability threshold.
    pub fn iter_counts(&self) -> impl Iterator<Item = (&'a str, Namespace, f32, PredictionCounts)> {
        self.counts.iter().flat_map(|(&(species, namespace), &counts)| {
            let thresholds = PROBABILITY_THRESHOLDS.into_iter().zip(counts);
            thresholds.map(move |(threshold, counts)| (species, namespace, threshold, counts))
        })
    }
}
