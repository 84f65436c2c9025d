//! Evaluation metrics for one prediction method on one benchmark.

use cokin_ontology::{Namespace, TermIndex};

use crate::benchmark::Benchmark;
use crate::calibration::Calibration;
use crate::curve::Curve;
use crate::scores::Intervals;

/// The evaluation of one method in one namespace, without the per-target counts.
#[derive(Clone, Debug)]
pub struct MethodEvaluation<'a> {
    /// The method's name.
    pub method: &'a str,
    /// The namespace.
    pub namespace: Namespace,
    /// The number of targets.
    pub target_count: usize,
    /// The metrics at each score threshold.
    pub curve: Curve,
    /// The calibration statistics of the prediction scores.
    pub calibration: Calibration,
    /// The bootstrap confidence intervals, or `None` if there are no bootstrap samples.
    pub intervals: Option<Intervals>,
}

impl<'a> MethodEvaluation<'a> {
    /// Evaluates `terms_by_target`, and estimates confidence intervals from `bootstrap_count`
    /// bootstrap samples generated with the random seed `seed`.
    pub fn new(
        method: &'a str,
        benchmark: &Benchmark,
        terms_by_target: &[Vec<(TermIndex, f64)>],
        bootstrap_count: usize,
        seed: u64,
    ) -> Self {
        let scores = benchmark.score_predictions(|target| terms_by_target[target].iter().copied());
        Self {
            method,
            namespace: benchmark.get_namespace(),
            target_count: scores.get_target_count(),
            curve: scores.get_curve().clone(),
            calibration: scores.get_calibration().clone(),
            intervals: scores.compute_bootstrap_intervals(bootstrap_count, seed),
        }
    }

    /// Returns the maximum F-measure over all thresholds.
    pub fn compute_fmax(&self) -> f64 {
        self.curve.find_fmax_point().unweighted.compute_f_measure()
    }

    /// Returns the maximum weighted F-measure over all thresholds.
    pub fn compute_weighted_fmax(&self) -> f64 {
        self.curve.find_weighted_fmax_point().weighted.compute_f_measure()
    }
}
