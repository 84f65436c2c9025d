//! A similarity at its printed precision.

/// A similarity rounded to six decimals, so that comparisons agree with the printed value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(u32);

impl Score {
    /// Rounds a similarity, half to even.
    #[inline]
    pub fn new(similarity: f64) -> Self {
        Self(round_to_u32(similarity * 1e6))
    }

    /// Returns the lowest score that is at least `bound`.
    pub fn from_lower_bound(bound: f64) -> Self {
        Self((bound * 1e6 - 1e-6).ceil() as u32)
    }

    /// Returns the similarity in millionths.
    #[inline]
    pub fn to_millionths(self) -> u32 {
        self.0
    }

    /// Returns the rounded similarity.
    #[inline]
    pub fn to_f64(self) -> f64 {
        f64::from(self.0) / 1e6
    }
}

/// Rounds a non-negative `value` to the nearest integer, half to even.
#[inline(always)]
pub(crate) fn round_to_u32(value: f64) -> u32 {
    // An `f64` of at least 2^52 is an integer, so the low bits of the sum are the rounded value.
    (value + (1u64 << 52) as f64).to_bits() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compares_rounded_score_with_bound() {
        assert_eq!(Score::new(0.7999996), Score::from_lower_bound(0.8));
        assert!(Score::new(0.7999994) < Score::from_lower_bound(0.8));
        assert!(Score::new(0.8) < Score::from_lower_bound(0.8000001));
        assert_eq!(Score::new(1.0 / 128.0).to_f64(), 0.007812);
    }
}
