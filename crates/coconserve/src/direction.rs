//! The sign of an association.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::link::FixedPointScore;

/// The sign of the associations to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    /// Proteins that occur together: scores above the threshold.
    Positive,
    /// Proteins that replace each other: scores below minus the threshold.
    Negative,
    /// Both kinds.
    Both,
}

impl Direction {
    /// Returns `score` with its sign adjusted so that a larger value is a stronger match.
    pub(crate) fn compute_strength(self, score: FixedPointScore) -> i32 {
        match self {
            Self::Positive => score.0,
            Self::Negative => -score.0,
            Self::Both => score.0.abs(),
        }
    }
}
