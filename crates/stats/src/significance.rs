//! Two-sided tests, and multiple-testing correction.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc;

use crate::describe::{compute_mean, compute_ratio, compute_standard_deviation};

/// The outcome of a Wilcoxon rank-sum (Mann-Whitney) test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankSumResult {
    /// The number of pairs in which the first sample's value is larger. A tie counts as 0.5.
    pub u_statistic: f64,
    /// `u_statistic` as a fraction of all pairs: 0.5 if neither sample tends to be larger.
    pub effect_size: f64,
    /// The p-value from the normal approximation, corrected for ties and continuity.
    pub p_value: f64,
}

/// Tests whether one sample tends to be larger than the other. Returns `None` if either is empty.
pub fn run_rank_sum_test(first_sample: &[f64], second_sample: &[f64]) -> Option<RankSumResult> {
    let mut pooled_values: Vec<_> = first_sample.iter().map(|&value| (value, true)).collect();
    pooled_values.extend(second_sample.iter().map(|&value| (value, false)));
    pooled_values.sort_by(|left, right| left.0.total_cmp(&right.0));
    run_rank_sum_test_on_counts(pooled_values.chunk_by(|left, right| left.0 == right.0).map(
        |tied_values| {
            let first_count = tied_values.iter().filter(|(_, is_first)| *is_first).count();
            (first_count, tied_values.len() - first_count)
        },
    ))
}

/// Equivalent to [`run_rank_sum_test`]. `counts` has the frequencies in the two samples of each
/// distinct value, in ascending order of value.
pub fn run_rank_sum_test_on_counts(
    counts: impl IntoIterator<Item = (usize, usize)>,
) -> Option<RankSumResult> {
    let (mut u_statistic, mut first_size, mut second_size, mut tie_correction) =
        (0.0, 0.0, 0.0, 0.0);
    for (first_count, second_count) in counts
        .into_iter()
        .map(|(first_count, second_count)| (first_count as f64, second_count as f64))
    {
        u_statistic += first_count * (second_size + second_count / 2.0);
        (first_size, second_size) = (first_size + first_count, second_size + second_count);
        tie_correction += (first_count + second_count).powi(3) - (first_count + second_count);
    }
    let (n, pair_count) = (first_size + second_size, first_size * second_size);
    let effect_size = compute_ratio(u_statistic, pair_count)?;
    let variance = pair_count / 12.0 * (n + 1.0 - tie_correction / (n * (n - 1.0)));
    let distance = (u_statistic - pair_count / 2.0).abs() - 0.5;
    let p_value = if distance > 0.0 { erfc(distance / (2.0 * variance).sqrt()) } else { 1.0 };
    Some(RankSumResult { u_statistic, effect_size, p_value })
}

/// Returns the p-value for the `differences` of two methods over random splits of one data set.
///
/// Splits overlap, so a standard t-test is anti-conservative. Nadeau and Bengio's correction adds
/// `test_training_ratio`, the ratio of the set sizes, to the variance factor `1 / split_count`.
pub fn run_resampled_t_test(differences: &[f64], test_training_ratio: f64) -> Option<f64> {
    let (mean, deviation) =
        (compute_mean(differences.iter().copied())?, compute_standard_deviation(differences)?);
    if deviation == 0.0 {
        return (mean == 0.0).then_some(1.0);
    }
    let split_count = differences.len() as f64;
    let t = mean.abs() / (deviation * (1.0 / split_count + test_training_ratio).sqrt());
    Some(2.0 * StudentsT::new(0.0, 1.0, split_count - 1.0).ok()?.sf(t))
}

/// Returns Holm's adjusted p-values, in input order. A `None` is not counted as a test.
pub fn apply_holm_correction(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut tests: Vec<_> = p_values
        .iter()
        .zip(0..)
        .filter_map(|(p_value, test_index)| p_value.zip(Some(test_index)))
        .collect();
    tests.sort_by(|left, right| left.0.total_cmp(&right.0));
    let mut adjusted_p_values = vec![None; p_values.len()];
    let mut running_max = 0.0;
    for (rank, &(p_value, test_index)) in tests.iter().enumerate() {
        running_max = (p_value * (tests.len() - rank) as f64).clamp(running_max, 1.0);
        adjusted_p_values[test_index] = Some(running_max);
    }
    adjusted_p_values
}

/// Returns Benjamini and Hochberg's adjusted p-values, which bound the false discovery rate, in
/// input order.
pub fn apply_benjamini_hochberg(p_values: &[f64]) -> Vec<f64> {
    let mut test_indices: Vec<_> = (0..p_values.len()).collect();
    test_indices.sort_by(|&left, &right| p_values[left].total_cmp(&p_values[right]));
    let mut adjusted_p_values = vec![1.0; p_values.len()];
    let mut running_min = 1.0_f64;
    for (rank, &test_index) in test_indices.iter().enumerate().rev() {
        let scale = p_values.len() as f64 / (rank + 1) as f64;
        running_min = running_min.min(p_values[test_index] * scale);
        adjusted_p_values[test_index] = running_min;
    }
    adjusted_p_values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rank_sum_handles_equal_and_empty_samples() {
        assert_eq!(
            run_rank_sum_test(&[2.0, 2.0], &[2.0]),
            Some(RankSumResult { u_statistic: 1.0, effect_size: 0.5, p_value: 1.0 })
        );
        assert_eq!(run_rank_sum_test(&[2.0], &[]), None);
    }

    #[test]
    fn split_overlap_increases_variance() {
        // Mean 2 and deviation √2, so t = 2 / √(2 (1/2 + 3/2)) = 1, with one degree of freedom.
        assert!((run_resampled_t_test(&[1.0, 3.0], 1.5).unwrap() - 0.5).abs() < 1e-9);
    }

    #[test]
    fn benjamini_hochberg_is_monotonic_and_preserves_input_order() {
        // Scaled by 4 / rank, the sorted values are 0.125, 0.5, 0.375 and 0.75.
        let adjusted_p_values = apply_benjamini_hochberg(&[0.75, 0.25, 0.03125, 0.28125]);
        assert_eq!(adjusted_p_values, [0.75, 0.375, 0.125, 0.375]);
    }

    #[test]
    fn holm_preserves_input_order() {
        let adjusted_p_values = apply_holm_correction(&[Some(0.25), None, Some(0.125), Some(0.3)]);
        assert_eq!(adjusted_p_values, [Some(0.5), None, Some(0.375), Some(0.5)]);
    }
}
