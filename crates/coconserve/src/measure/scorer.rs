//! The interface between the search kernel and a similarity measure.

use cokin_profile::bits;

use crate::kernel::{DistanceBound, RowStatistics};

/// A profile as a [`Scorer`] encodes it.
#[derive(Clone, Copy)]
pub struct EncodedProfile<'a> {
    pub bits: &'a [u64],
    pub statistics: RowStatistics,
}

/// The kernel's interface to a measure. The default encoding is the identity.
pub trait Scorer: Send + Sync {
    /// Returns the number of genomes.
    fn count_genomes(&self) -> usize;

    /// Returns the number of leading code words that the kernel compares.
    fn count_compared_words(&self) -> usize {
        bits::count_words(self.count_genomes())
    }

    /// Returns the total number of words in a code.
    fn count_code_words(&self) -> usize {
        self.count_compared_words()
    }

    /// Encodes `profile` into `code`, which must be zeroed.
    fn encode_profile(&self, profile: &[u64], code: &mut [u64]) -> RowStatistics {
        code.copy_from_slice(profile);
        compute_row_statistics(bits::count_ones(profile) as f64, self.count_genomes() as f64)
    }

    /// Writes the `code` whose scores are the negated scores of `profile`.
    fn encode_complement(&self, profile: &[u64], code: &mut [u64]) -> RowStatistics {
        self.encode_profile(&bits::compute_complement(profile, self.count_genomes()), code)
    }

    /// Returns a bound that includes every code that scores at least `threshold` with this one.
    fn compute_distance_bound(&self, statistics: RowStatistics, threshold: f64) -> DistanceBound;

    /// Returns the score of two codes, given the Hamming `distance` of their compared words.
    fn compute_score(&self, code_a: EncodedProfile, code_b: EncodedProfile, distance: u32) -> f64;

    /// Compares the score with `threshold` in exact arithmetic. Returns `None` if unsupported.
    fn exceeds_exactly(
        &self,
        _code_a: EncodedProfile,
        _code_b: EncodedProfile,
        _distance: u32,
        _threshold: f64,
    ) -> Option<bool> {
        None
    }

    /// Returns the p-value under independence, or `None` if the measure has no test.
    fn compute_p_value(&self, _code_a: EncodedProfile, _code_b: EncodedProfile) -> Option<f64> {
        None
    }
}

/// Returns the statistics of a profile with `size` of `total` bits set.
pub fn compute_row_statistics(size: f64, total: f64) -> RowStatistics {
    RowStatistics { size, spread: (size * (total - size)).max(0.0).sqrt() }
}
