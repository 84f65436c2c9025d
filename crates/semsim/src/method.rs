//! The parameters of a similarity method, and their formulas.

use schemars::JsonSchema;
use serde::Deserialize;

/// The similarity measure for two terms, or for two sets of terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// The information that two terms share, as a fraction of their mean information.
    #[default]
    Lin,
    /// The information that two terms share, in nats. It may exceed 1.
    Resnik,
    /// One over one plus the information that two terms do not share.
    JiangConrath,
    /// Schlicker's relevance: Lin's measure, reduced if the shared ancestor is frequent.
    Rel,
    /// The overlap of two terms' ancestors, weighted by closeness. It uses no annotation counts.
    Wang,
    /// The overlap of two proteins' terms and ancestors, weighted by information.
    Simgic,
    /// The overlap of two proteins' terms and ancestors.
    Simui,
}

/// Which common ancestors give the information that two terms share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shared {
    /// The most informative one.
    #[default]
    Mica,
    /// Couto's GraSM: the mean of those that are reached by an independent path.
    Grasm,
    /// Couto's DiShIn: the mean of the most informative one for each difference in the number of paths.
    Dishin,
}

/// How the term scores of two proteins are combined into one score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Combine {
    /// Couto's best-match average: the mean of the two proteins' mean best matches.
    #[default]
    Bma,
    /// The mean best match over the terms of both proteins, as in GOSemSim and go3.
    PooledBma,
    /// The best pair of terms.
    Max,
    /// The mean over all pairs of terms.
    Avg,
    /// The larger of the two proteins' mean best matches.
    Rcmax,
}

/// A complete similarity method. The default is Lin's measure with Couto's best-match average.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Method {
    /// The measure.
    pub measure: Measure,
    /// Applies if `measure` [uses shared information](Measure::uses_shared_information).
    pub shared: Shared,
    /// Applies unless `measure` [compares sets](Measure::compares_sets).
    pub combine: Combine,
}

impl Measure {
    /// Returns whether the measure compares two proteins' terms as sets instead of pairwise.
    pub fn compares_sets(self) -> bool {
        matches!(self, Self::Simgic | Self::Simui)
    }

    /// Returns whether the measure is a function of the shared information of two terms.
    pub fn uses_shared_information(self) -> bool {
        !self.compares_sets() && self != Self::Wang
    }

    /// Returns the score of two terms from their information and `shared_information`.
    /// Requires [`uses_shared_information`](Self::uses_shared_information).
    #[inline(always)]
    pub(crate) fn compute_score(
        self,
        shared_information: f64,
        information_a: f64,
        information_b: f64,
    ) -> f64 {
        let lin_score =
            2.0 * shared_information / select_max(information_a + information_b, f64::MIN_POSITIVE);
        match self {
            Self::Lin => lin_score,
            Self::JiangConrath => {
                1.0 / (1.0 + (information_a + information_b - 2.0 * shared_information))
            }
            Self::Rel => lin_score * compute_rarity(shared_information),
            _ => shared_information,
        }
    }

    /// Returns the score of a term with itself. Lin's is 1 even if the formula is 0/0.
    #[inline]
    pub(crate) fn compute_self_score(self, information: f64) -> f64 {
        if self == Self::Lin {
            1.0
        } else {
            self.compute_score(information, information, information)
        }
    }
}

/// Returns the fraction of proteins that lack a term with this `information`.
#[inline]
pub(crate) fn compute_rarity(information: f64) -> f64 {
    1.0 - (-information).exp()
}

/// Equivalent to `f64::max` without NaN handling, so that it compiles to one instruction.
#[inline(always)]
pub(crate) fn select_max(left: f64, right: f64) -> f64 {
    if left > right { left } else { right }
}

/// Returns `intersection_size` as a fraction of the size of the union.
#[inline(always)]
pub(crate) fn compute_jaccard_index(
    intersection_size: f64,
    first_size: f64,
    second_size: f64,
) -> f64 {
    intersection_size / select_max(first_size + second_size - intersection_size, f64::MIN_POSITIVE)
}

impl Combine {
    /// Combines the scores of all term pairs. `cells` is row-major, with `column_count` columns.
    pub(crate) fn combine_scores(self, cells: &[f64], column_count: usize) -> f64 {
        let find_max = |cells: &[f64]| cells.iter().copied().fold(0.0, select_max);
        match self {
            Self::Max => find_max(cells),
            Self::Avg => cells.iter().sum::<f64>() / cells.len() as f64,
            _ => {
                let row_sum: f64 = cells.chunks(column_count).map(find_max).sum();
                let find_column_max = |column| {
                    cells[column..].iter().step_by(column_count).copied().fold(0.0, select_max)
                };
                let (m, n) = ((cells.len() / column_count) as f64, column_count as f64);
                self.combine_best_matches(
                    (row_sum, m),
                    ((0..column_count).map(find_column_max).sum(), n),
                )
            }
        }
    }

    /// Computes `Bma`, `PooledBma` or `Rcmax` from each protein's best-match sum and term count.
    #[inline(always)]
    pub(crate) fn combine_best_matches(
        self,
        (row_sum, m): (f64, f64),
        (column_sum, n): (f64, f64),
    ) -> f64 {
        match self {
            Self::PooledBma => (row_sum + column_sum) / (m + n),
            Self::Rcmax => select_max(row_sum / m, column_sum / n),
            _ => (row_sum / m + column_sum / n) / 2.0,
        }
    }
}
