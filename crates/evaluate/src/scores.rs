//! Each target's contribution to the measures, stored so that targets can be resampled.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::curve::compute_ratio;
use crate::{Calibration, Curve, CurvePoint, Rates};

/// The number and the weight of some true and false predictions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ConfusionCounts {
    true_positives: f64,
    false_positives: f64,
    true_positive_weight: f64,
    false_positive_weight: f64,
}

impl ConfusionCounts {
    pub fn add_prediction(&mut self, is_true: bool, weight: f64) {
        let (count, sum) = match is_true {
            true => (&mut self.true_positives, &mut self.true_positive_weight),
            false => (&mut self.false_positives, &mut self.false_positive_weight),
        };
        (*count, *sum) = (*count + 1.0, *sum + weight);
    }
}

/// The sums over targets at one threshold: coverage, precision and recall, their weighted
/// variants, and the weights of the true and the false predictions.
type MetricSums = [f64; 8];

/// One target's contribution to the sums.
#[derive(Clone, Debug)]
pub(crate) struct TargetContribution {
    /// The sparse changes of the contribution, by descending threshold index.
    deltas: Vec<(usize, MetricSums)>,
    truth_weight: f64,
}

impl TargetContribution {
    /// `threshold_counts` has, for each threshold, the predictions that pass it and no higher one.
    pub fn new(
        threshold_counts: &[ConfusionCounts],
        true_term_count: usize,
        truth_weight: f64,
    ) -> Self {
        let compute_rates = |true_positives: f64, false_positives: f64, true_total: f64| {
            [
                f64::from(true_positives + false_positives > 0.0),
                compute_ratio(true_positives, true_positives + false_positives),
                compute_ratio(true_positives, true_total),
            ]
        };
        let (mut cumulative_counts, mut previous_sums, mut deltas) =
            (ConfusionCounts::default(), [0.0; 8], Vec::new());
        for (threshold_index, counts) in threshold_counts
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, counts)| counts.true_positives + counts.false_positives > 0.0)
        {
            cumulative_counts.true_positives += counts.true_positives;
            cumulative_counts.false_positives += counts.false_positives;
            cumulative_counts.true_positive_weight += counts.true_positive_weight;
            cumulative_counts.false_positive_weight += counts.false_positive_weight;
            let [coverage, precision, recall] = compute_rates(
                cumulative_counts.true_positives,
                cumulative_counts.false_positives,
                true_term_count as f64,
            );
            let [weighted_coverage, weighted_precision, weighted_recall] = compute_rates(
                cumulative_counts.true_positive_weight,
                cumulative_counts.false_positive_weight,
                truth_weight,
            );
            let current_sums = [
                coverage,
                precision,
                recall,
                weighted_coverage,
                weighted_precision,
                weighted_recall,
                cumulative_counts.true_positive_weight,
                cumulative_counts.false_positive_weight,
            ];
            deltas.push((
                threshold_index,
                std::array::from_fn(|index| current_sums[index] - previous_sums[index]),
            ));
            previous_sums = current_sums;
        }
        Self { deltas, truth_weight }
    }
}

/// A 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The 2.5th percentile.
    pub low: f64,
    /// The 97.5th percentile.
    pub high: f64,
}

/// Bootstrap confidence intervals of the optimal measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intervals {
    /// The interval of Fmax.
    pub fmax: Interval,
    /// The interval of weighted Fmax.
    pub weighted_fmax: Interval,
    /// The interval of Smin.
    pub smin: Interval,
}

/// The scores of one set of predictions on one benchmark.
#[derive(Clone, Debug)]
pub struct Scores {
    thresholds: Vec<f64>,
    contributions: Vec<TargetContribution>,
    curve: Curve,
    calibration: Calibration,
}

impl Scores {
    pub(crate) fn new(
        thresholds: Vec<f64>,
        contributions: Vec<TargetContribution>,
        calibration: Calibration,
    ) -> Self {
        let curve = compute_curve(&thresholds, &contributions, &vec![1; contributions.len()]);
        Self { thresholds, contributions, curve, calibration }
    }

    /// Returns the number of targets.
    pub fn get_target_count(&self) -> usize {
        self.contributions.len()
    }

    /// Returns the measures at every threshold.
    pub fn get_curve(&self) -> &Curve {
        &self.curve
    }

    /// Returns the maximum F-measure over all thresholds.
    pub fn compute_fmax(&self) -> f64 {
        self.curve.find_fmax_point().unweighted.compute_f_measure()
    }

    /// Returns the maximum weighted F-measure over all thresholds.
    pub fn compute_weighted_fmax(&self) -> f64 {
        self.curve.find_weighted_fmax_point().weighted.compute_f_measure()
    }

    /// Returns the minimum weighted semantic distance over all thresholds.
    pub fn compute_smin(&self) -> f64 {
        self.curve.find_smin_point().compute_semantic_distance()
    }

    /// Returns the calibration of the scores as probabilities.
    pub fn get_calibration(&self) -> &Calibration {
        &self.calibration
    }

    /// Resamples the targets with replacement, and optimizes the thresholds in each replicate. One
    /// `seed` gives the same samples for all predictions on a benchmark. Returns `None` if there
    /// are no targets or `replicate_count` is 0.
    pub fn compute_bootstrap_intervals(
        &self,
        replicate_count: usize,
        seed: u64,
    ) -> Option<Intervals> {
        let target_count = self.get_target_count();
        let run_replicate = |replicate_index: usize| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(replicate_index as u64);
            let mut draw_counts = vec![0; target_count];
            (0..target_count)
                .for_each(|_| draw_counts[rng.random_range(0..target_count as u32) as usize] += 1);
            let curve = compute_curve(&self.thresholds, &self.contributions, &draw_counts);
            [
                curve.find_fmax_point().unweighted.compute_f_measure(),
                curve.find_weighted_fmax_point().weighted.compute_f_measure(),
                curve.find_smin_point().compute_semantic_distance(),
            ]
        };
        (replicate_count > 0 && target_count > 0).then(|| {
            let replicate_optima: Vec<_> =
                (0..replicate_count).into_par_iter().map(run_replicate).collect();
            let [fmax, weighted_fmax, smin] = [0, 1, 2].map(|measure_index| {
                let mut values: Vec<_> =
                    replicate_optima.iter().map(|optima| optima[measure_index]).collect();
                values.sort_by(f64::total_cmp);
                let tail_count = (replicate_count - 1) / 40;
                Interval { low: values[tail_count], high: values[replicate_count - 1 - tail_count] }
            });
            Intervals { fmax, weighted_fmax, smin }
        })
    }
}

/// Computes the curve with each target weighted by its entry in `draw_counts`.
fn compute_curve(
    thresholds: &[f64],
    contributions: &[TargetContribution],
    draw_counts: &[u32],
) -> Curve {
    let (mut deltas, mut truth_weight) = (vec![MetricSums::default(); thresholds.len()], 0.0);
    for (contribution, &draw_count) in
        contributions.iter().zip(draw_counts).filter(|(_, draw_count)| **draw_count > 0)
    {
        let draw_count = f64::from(draw_count);
        truth_weight += draw_count * contribution.truth_weight;
        for (threshold_index, delta) in &contribution.deltas {
            deltas[*threshold_index]
                .iter_mut()
                .zip(delta)
                .for_each(|(sum, increment)| *sum += draw_count * increment);
        }
    }
    let compute_mean = |sum: f64| compute_ratio(sum, contributions.len() as f64).max(0.0);
    let to_rates = |[covered_count, precision, recall]: [f64; 3]| Rates {
        precision: compute_ratio(precision, covered_count).max(0.0),
        recall: compute_mean(recall),
        coverage: compute_mean(covered_count),
    };
    let (mut sums, mut points) = (MetricSums::default(), Vec::new());
    for (&threshold, delta) in thresholds.iter().zip(&deltas).rev() {
        sums.iter_mut().zip(delta).for_each(|(sum, increment)| *sum += increment);
        let [
            coverage,
            precision,
            recall,
            weighted_coverage,
            weighted_precision,
            weighted_recall,
            true_positive_weight,
            false_positive_weight,
        ] = sums;
        points.push(CurvePoint {
            threshold,
            unweighted: to_rates([coverage, precision, recall]),
            weighted: to_rates([weighted_coverage, weighted_precision, weighted_recall]),
            remaining_uncertainty: compute_mean(truth_weight - true_positive_weight),
            misinformation: compute_mean(false_positive_weight),
        });
    }
    points.reverse();
    Curve(points)
}
