//! Score calibration: whether 80% of the predictions with score 0.8 are correct.

use serde::{Deserialize, Serialize};

/// Prediction statistics for one of ten equal-width score intervals. All counts are sums of
/// weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    /// The number of predictions.
    pub pair_count: f64,
    /// The number of correct predictions.
    pub correct_count: f64,
    /// The sum of their scores, which is the expected number of correct predictions.
    pub expected_count: f64,
}

/// Expected and observed counts of correct predictions, in ten bins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calibration([CalibrationBin; 10]);

impl Calibration {
    /// Adds one prediction.
    pub fn add_prediction(&mut self, score: f64, is_true: bool) {
        self.add_weighted(score, f64::from(is_true), 1.0);
    }

    /// Adds a prediction with `score` and sample weight `weight`. `label` is the fraction of
    /// `weight` counted as correct.
    pub fn add_weighted(&mut self, score: f64, label: f64, weight: f64) {
        let bin = &mut self.0[((10.0 * score) as usize).min(9)];
        bin.pair_count += weight;
        bin.correct_count += weight * label;
        bin.expected_count += weight * score;
    }

    /// Adds the predictions of `other`.
    pub fn merge_bins(&mut self, other: &Self) {
        for (bin, other_bin) in self.0.iter_mut().zip(&other.0) {
            bin.pair_count += other_bin.pair_count;
            bin.correct_count += other_bin.correct_count;
            bin.expected_count += other_bin.expected_count;
        }
    }

    /// Returns the bins that start at 0, 0.1, and so on. The last includes 1.
    pub fn get_bins(&self) -> &[CalibrationBin; 10] {
        &self.0
    }

    /// Returns the expected calibration error of the bins from 0.1 up, or NaN if they are empty.
    /// The lowest bin is excluded, since any number of near-zero scores could dilute the error.
    pub fn compute_error(&self) -> f64 {
        let iter_bins = || self.0[1..].iter();
        let absolute_error_sum: f64 =
            iter_bins().map(|bin| (bin.expected_count - bin.correct_count).abs()).sum();
        absolute_error_sum / iter_bins().map(|bin| bin.pair_count).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn error_sums_per_bin_and_skips_lowest_bin() {
        let mut calibration = Calibration::default();
        for (score, is_true) in
            [(0.5, true), (0.5, false), (1.0, false), (0.25, true), (0.05, true)]
        {
            calibration.add_prediction(score, is_true);
        }
        assert_eq!(calibration.compute_error(), (0.0 + 1.0 + 0.75) / 4.0);
    }
}
