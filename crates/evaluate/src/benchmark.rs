//! The true terms of a set of targets, and the scoring of predictions against them.

use cokin_ontology::{Namespace, Ontology, TermIndex};
use rayon::prelude::*;

use crate::propagate::Propagator;
use crate::scores::{ConfusionCounts, TargetContribution};
use crate::{Calibration, Propagation, Scores};

/// The number of targets per parallel chunk. The chunks' sums are added in order.
const CHUNK_SIZE: usize = 128;

/// One target's terms with their ancestors, sorted.
#[derive(Clone, Debug)]
struct Target {
    /// The target's index in `true_term_sets`.
    input_index: usize,
    true_terms: Vec<TermIndex>,
    known_terms: Vec<TermIndex>,
}

/// The targets of one namespace.
#[derive(Clone, Debug)]
pub struct Benchmark<'a> {
    ontology: &'a Ontology,
    namespace: Namespace,
    weights: &'a [f64],
    targets: Vec<Target>,
    thresholds: Vec<f64>,
    propagation: Propagation,
}

impl<'a> Benchmark<'a> {
    /// Creates a benchmark from each protein's ground-truth terms, skipping proteins whose only
    /// term in `namespace` is the root. `weights` is indexed by term and usually contains the
    /// [information accretion](crate::compute_information_accretion); an out-of-range term has
    /// weight 0.
    pub fn new(
        ontology: &'a Ontology,
        namespace: Namespace,
        weights: &'a [f64],
        true_term_sets: impl IntoIterator<Item: AsRef<[TermIndex]>>,
    ) -> Self {
        let targets = true_term_sets.into_iter().enumerate().filter_map(|(input_index, terms)| {
            let mut terms = terms.as_ref().to_vec();
            terms.retain(|&term| {
                ontology.get_namespace(term) == namespace && !ontology.is_root(term)
            });
            (!terms.is_empty()).then(|| Target {
                input_index,
                true_terms: ontology.compute_closure(&terms),
                known_terms: Vec::new(),
            })
        });
        let (targets, thresholds) = (targets.collect(), generate_thresholds(0.01));
        Self { ontology, namespace, weights, targets, thresholds, propagation: Propagation::Max }
    }

    /// Uses the multiples of `step` below 1 as thresholds. The default step is 0.01.
    pub fn with_step(self, step: f64) -> Self {
        Self { thresholds: generate_thresholds(step), ..self }
    }

    /// Sets how scores propagate to ancestors.
    pub fn with_propagation(self, propagation: Propagation) -> Self {
        Self { propagation, ..self }
    }

    /// Excludes each protein's known terms, by input index, from its true terms and predictions.
    /// A protein without remaining true terms is removed from the targets.
    pub fn exclude_known_terms<T: AsRef<[TermIndex]>>(
        mut self,
        get_known_terms: impl Fn(usize) -> T,
    ) -> Self {
        self.targets.retain_mut(|target| {
            target.known_terms =
                self.ontology.compute_closure(get_known_terms(target.input_index).as_ref());
            target.true_terms.retain(|term| target.known_terms.binary_search(term).is_err());
            !target.true_terms.is_empty()
        });
        self
    }

    /// Returns the namespace.
    pub fn get_namespace(&self) -> Namespace {
        self.namespace
    }

    /// Returns the number of targets.
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Returns whether there is no target.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// Scores the terms that `predict_terms` returns for each target's input index.
    /// Terms of other namespaces are ignored, and a duplicate term keeps its highest score.
    pub fn score_predictions<P: IntoIterator<Item = (TermIndex, f64)>>(
        &self,
        predict_terms: impl Fn(usize) -> P + Sync,
    ) -> Scores {
        let score_chunk = |propagator: &mut Propagator, chunk: &[Target]| {
            let mut calibration = Calibration::default();
            let evaluate_target = |target: &Target| {
                let predictions = predict_terms(target.input_index).into_iter();
                let namespace_predictions = predictions
                    .filter(|&(term, _)| self.ontology.get_namespace(term) == self.namespace);
                self.evaluate_target(
                    target,
                    propagator.propagate_scores(namespace_predictions),
                    &mut calibration,
                )
            };
            (chunk.iter().map(evaluate_target).collect::<Vec<_>>(), calibration)
        };
        let chunk_results: Vec<_> = (self.targets.par_chunks(CHUNK_SIZE))
            .map_init(|| Propagator::new(self.ontology, self.propagation), score_chunk)
            .collect();
        let (mut contributions, mut calibration) = (Vec::new(), Calibration::default());
        for (chunk_contributions, chunk_calibration) in chunk_results {
            contributions.extend(chunk_contributions);
            calibration.merge_bins(&chunk_calibration);
        }
        Scores::new(self.thresholds.clone(), contributions, calibration)
    }

    fn evaluate_target(
        &self,
        target: &Target,
        predictions: impl Iterator<Item = (TermIndex, f64)>,
        calibration: &mut Calibration,
    ) -> TargetContribution {
        let get_weight = |term: TermIndex| {
            self.weights.get(term.to_usize()).map_or(0.0, |weight| weight.max(0.0))
        };
        let mut threshold_counts = vec![ConfusionCounts::default(); self.thresholds.len()];
        for (term, score) in predictions {
            if self.ontology.is_root(term) || target.known_terms.binary_search(&term).is_ok() {
                continue;
            }
            let is_true = target.true_terms.binary_search(&term).is_ok();
            calibration.add_prediction(score, is_true);
            if let Some(threshold_index) =
                self.thresholds.partition_point(|&threshold| threshold <= score).checked_sub(1)
            {
                threshold_counts[threshold_index].add_prediction(is_true, get_weight(term));
            }
        }
        TargetContribution::new(
            &threshold_counts,
            target.true_terms.len(),
            target.true_terms.iter().map(|&term| get_weight(term)).sum(),
        )
    }
}

/// Generates thresholds with CAFA-evaluator's rounding, so some slightly exceed their decimal
/// value: a score of 0.06 fails the threshold "0.06".
fn generate_thresholds(step: f64) -> Vec<f64> {
    (0..((1.0 - step) / step).ceil() as u32).map(|index| step + f64::from(index) * step).collect()
}

#[cfg(test)]
mod tests;
