//! Pearson's r over weighted genomes.
//!
//! The kernel uses popcount, so an encoded profile repeats the bit of each genome once per integer
//! unit of its weight.
//! This slightly underestimates distances, so the filter has no false negatives. The original
//! profile is appended, and is used for the exact score.

use cokin_profile::bits;

use super::counts::compute_pearson_bound;
use super::scorer::{EncodedProfile, Scorer, compute_row_statistics};
use crate::error::ComparisonError;
use crate::kernel::{DistanceBound, RowStatistics};

/// A larger value gives a tighter filter and a longer code.
const MEAN_BITS_PER_GENOME: f64 = 3.0;

pub struct WeightedPearsonScorer {
    /// Scaled so that the mean is `MEAN_BITS_PER_GENOME`.
    weights: Vec<f64>,
    total_weight: f64,
    /// The offset of each genome's bits in a code, followed by the end offset.
    bit_offsets: Vec<usize>,
}

impl WeightedPearsonScorer {
    pub fn new(weights: Vec<f64>) -> Result<Self, ComparisonError> {
        let weight_per_bit =
            weights.iter().sum::<f64>() / (MEAN_BITS_PER_GENOME * weights.len() as f64);
        if !weight_per_bit.is_normal() {
            return Err(ComparisonError::ZeroLengthTree);
        }
        let weights: Vec<_> = weights.iter().map(|weight| weight / weight_per_bit).collect();
        let mut bit_offsets = vec![0];
        for weight in &weights {
            bit_offsets.push(bit_offsets[bit_offsets.len() - 1] + *weight as usize);
        }
        Ok(Self { total_weight: weights.iter().sum(), weights, bit_offsets })
    }

    fn sum_weights(&self, profile: impl Iterator<Item = u64>) -> f64 {
        bits::iter_ones(profile).map(|genome| self.weights[genome]).sum()
    }
}

impl Scorer for WeightedPearsonScorer {
    fn count_genomes(&self) -> usize {
        self.weights.len()
    }

    fn count_compared_words(&self) -> usize {
        bits::count_words(self.bit_offsets[self.count_genomes()])
    }

    fn count_code_words(&self) -> usize {
        self.count_compared_words() + bits::count_words(self.count_genomes())
    }

    fn encode_profile(&self, profile: &[u64], code: &mut [u64]) -> RowStatistics {
        let (repeated_bits, profile_bits) = code.split_at_mut(self.count_compared_words());
        profile_bits.copy_from_slice(profile);
        bits::iter_ones(profile.iter().copied()).for_each(|genome| {
            (self.bit_offsets[genome]..self.bit_offsets[genome + 1])
                .for_each(|bit_index| bits::set_bit(repeated_bits, bit_index, true));
        });
        compute_row_statistics(self.sum_weights(profile.iter().copied()), self.total_weight)
    }

    fn compute_distance_bound(&self, statistics: RowStatistics, threshold: f64) -> DistanceBound {
        compute_pearson_bound(statistics, self.total_weight, threshold)
    }

    /// Returns NaN, and so no link, if a protein varies only among genomes of weight 0.
    fn compute_score(&self, code_a: EncodedProfile, code_b: EncodedProfile, _distance: u32) -> f64 {
        let intersection = code_a
            .bits
            .iter()
            .zip(code_b.bits)
            .skip(self.count_compared_words())
            .map(|(word_a, word_b)| word_a & word_b);
        let covariance = self.total_weight * self.sum_weights(intersection)
            - code_a.statistics.size * code_b.statistics.size;
        match code_a.statistics.spread * code_b.statistics.spread {
            0.0 => f64::NAN,
            spread_product => (covariance / spread_product).clamp(-1.0, 1.0),
        }
    }
}
