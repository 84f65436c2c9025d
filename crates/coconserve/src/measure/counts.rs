//! The measures computed from the 2 by 2 contingency table of presences.

use super::scorer::{EncodedProfile, Scorer};
use crate::kernel::{DistanceBound, RowStatistics};

/// Solves r >= threshold for the distance, which is `i + j - 2k`.
pub fn compute_pearson_bound(
    RowStatistics { size, spread }: RowStatistics,
    total: f64,
    threshold: f64,
) -> DistanceBound {
    DistanceBound::new(size, 1.0 - 2.0 * size / total, -2.0 * threshold * spread / total, total)
}

/// Solves `k / (i + j - k) >= threshold` for the distance.
pub fn compute_jaccard_bound(size: f64, bit_count: f64, threshold: f64) -> DistanceBound {
    let coefficient = (1.0 - threshold.max(0.0)) / (1.0 + threshold.max(0.0));
    DistanceBound::new(coefficient * size, coefficient, 0.0, bit_count)
}

/// Returns the numbers of genomes with the first protein, with the second, and with both.
fn compute_contingency_counts(
    code_a: EncodedProfile,
    code_b: EncodedProfile,
    distance: u32,
) -> [i64; 3] {
    let (i, j) = (code_a.statistics.size as i64, code_b.statistics.size as i64);
    [i, j, (i + j - i64::from(distance)) / 2]
}

pub struct PearsonScorer(pub usize);

impl Scorer for PearsonScorer {
    fn count_genomes(&self) -> usize {
        self.0
    }

    fn compute_distance_bound(&self, statistics: RowStatistics, threshold: f64) -> DistanceBound {
        compute_pearson_bound(statistics, self.0 as f64, threshold)
    }

    fn compute_score(&self, code_a: EncodedProfile, code_b: EncodedProfile, distance: u32) -> f64 {
        let [i, j, k] = compute_contingency_counts(code_a, code_b, distance);
        (self.0 as i64 * k - i * j) as f64 / (code_a.statistics.spread * code_b.statistics.spread)
    }

    /// Parses `threshold` as an exact decimal, and compares signed squares as integers.
    fn exceeds_exactly(
        &self,
        code_a: EncodedProfile,
        code_b: EncodedProfile,
        distance: u32,
        threshold: f64,
    ) -> Option<bool> {
        let threshold_text = threshold.to_string();
        let decimal_count =
            threshold_text.split_once('.').map_or(0, |(_, decimal_count)| decimal_count.len());
        let numerator: i128 = threshold_text.replace('.', "").parse().ok()?;
        let (n, [i, j, k]) =
            (self.0 as i128, compute_contingency_counts(code_a, code_b, distance).map(i128::from));
        let compute_signed_square = |value: i128| value.checked_mul(value.abs());
        let left_side = compute_signed_square(
            (n * k - i * j).checked_mul(10_i128.checked_pow(decimal_count as u32)?)?,
        )?;
        Some(left_side > compute_signed_square(numerator)?.checked_mul(i * (n - i) * j * (n - j))?)
    }
}

pub struct JaccardScorer(pub usize);

impl Scorer for JaccardScorer {
    fn count_genomes(&self) -> usize {
        self.0
    }

    fn compute_distance_bound(&self, statistics: RowStatistics, threshold: f64) -> DistanceBound {
        compute_jaccard_bound(statistics.size, self.0 as f64, threshold)
    }

    fn compute_score(&self, code_a: EncodedProfile, code_b: EncodedProfile, distance: u32) -> f64 {
        let [i, j, k] = compute_contingency_counts(code_a, code_b, distance);
        k as f64 / (i + j - k) as f64
    }
}

/// Mutual information, from a table of `-p log2 p` for each count.
pub struct InformationScorer(Vec<f64>);

impl InformationScorer {
    pub fn new(genome_count: usize) -> Self {
        let probabilities = (1..=genome_count).map(|count| count as f64 / genome_count as f64);
        Self(
            [0.0]
                .into_iter()
                .chain(probabilities.map(|probability| -probability * probability.log2()))
                .collect(),
        )
    }

    /// Returns the mutual information of sets of sizes `i` and `j` with intersection size `k`,
    /// with the sign of their association.
    pub fn compute_signed_information(&self, [i, j, k]: [i64; 3]) -> f64 {
        let n = self.count_genomes() as i64;
        let sum_entropy_terms = |x: i64, y: i64| self.0[x as usize] + self.0[y as usize];
        let information_bits = (sum_entropy_terms(i, n - i) + sum_entropy_terms(j, n - j))
            - (sum_entropy_terms(k, n - i - j + k) + sum_entropy_terms(i - k, j - k));
        information_bits.max(0.0) * (n * k - i * j).signum() as f64
    }
}

impl Scorer for InformationScorer {
    fn count_genomes(&self) -> usize {
        self.0.len() - 1
    }

    /// The information is at most `log2(1 + r²)`, by Jensen's inequality.
    fn compute_distance_bound(&self, statistics: RowStatistics, threshold: f64) -> DistanceBound {
        let min_correlation = if threshold < 0.0 { -1.0 } else { (threshold.exp2() - 1.0).sqrt() };
        compute_pearson_bound(statistics, self.count_genomes() as f64, min_correlation)
    }

    fn compute_score(&self, code_a: EncodedProfile, code_b: EncodedProfile, distance: u32) -> f64 {
        self.compute_signed_information(compute_contingency_counts(code_a, code_b, distance))
    }
}
