//! The quantization scales for feature values.

use crate::boost::LEVEL_COUNT;

/// Maps a feature value to a quantization level. Scales are fixed, so that a model is applicable to
/// other data.
#[derive(Clone, Copy, Debug)]
pub enum Scale {
    /// A linear scale for values from 0 to 1.
    Linear,
    /// A square-root scale for values from 0 to 1, with higher resolution near 0.
    SquareRoot,
    /// A fourth-root scale for values from 0 to 1 that may be very small.
    FourthRoot,
    /// A scale for any non-negative value. The variant's parameter maps to the middle level.
    Magnitude(f32),
}

impl Scale {
    #[inline(always)]
    pub(crate) fn quantize_value(self, value: f32) -> u8 {
        const MAX_LEVEL: f32 = (LEVEL_COUNT - 1) as f32;
        let fraction = match self {
            Self::Linear => value,
            Self::SquareRoot => value.sqrt(),
            Self::FourthRoot => value.sqrt().sqrt(),
            Self::Magnitude(midpoint) => 1.0 - 1.0 / (1.0 + (value / midpoint).sqrt()),
        };
        (fraction * MAX_LEVEL + 0.5).min(MAX_LEVEL) as u8
    }
}
