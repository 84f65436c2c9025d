//! The error type of this crate.

/// The cause of a failed profile comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ComparisonError {
    /// The measure corrects for shared ancestry, but `phylogeny` is `None`.
    #[error("`measure` requires a `tree` of the genomes")]
    MissingTree,
    /// All genome weights are 0.
    #[error("every branch of `tree` has length 0")]
    ZeroLengthTree,
    /// The Jaccard index was combined with a direction other than `Direction::Positive`.
    #[error("the Jaccard index cannot detect opposite profiles: `direction` must be `positive`")]
    UnsupportedDirection,
    /// The link count exceeded the [limit](crate::Comparison::with_max_links).
    #[error("link count exceeds the limit: too many pairs score above `threshold`")]
    LinkLimitExceeded,
    /// There are too few links between labelled proteins to select a threshold by precision.
    #[error("too few links between labelled proteins to select a threshold for `precision`")]
    TooFewLabeledLinks,
    /// The progress callback returned `false`.
    #[error("cancelled")]
    Cancelled,
}
