//! The fraction of links whose proteins have a common category, at each threshold.

use crate::direction::Direction;
use crate::link::Link;

/// The minimum number of evaluated links for a precision to be used in threshold selection.
pub const MIN_EVALUATED_LINKS: u64 = 20;

/// Counts of the links between two labelled proteins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AgreementCounts {
    /// The number of such links.
    pub evaluated_count: u64,
    /// The number of those whose proteins have a common category.
    pub agreeing_count: u64,
}

impl FromIterator<bool> for AgreementCounts {
    fn from_iter<I: IntoIterator<Item = bool>>(agreements: I) -> Self {
        let mut counts = Self::default();
        agreements.into_iter().for_each(|has_common_category| counts.add_link(has_common_category));
        counts
    }
}

impl AgreementCounts {
    /// Counts one evaluated link.
    pub fn add_link(&mut self, has_common_category: bool) {
        self.evaluated_count += 1;
        self.agreeing_count += u64::from(has_common_category);
    }

    /// Returns `agreeing_count / evaluated_count`, or `None` if `evaluated_count` is 0.
    pub fn compute_precision(self) -> Option<f64> {
        (self.evaluated_count > 0).then(|| self.agreeing_count as f64 / self.evaluated_count as f64)
    }
}

/// One point of a precision curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PrecisionPoint {
    /// A multiple of 0.01.
    pub threshold: f64,
    /// The counts of the links that score above `threshold`.
    pub counts: AgreementCounts,
}

/// The precision at each threshold, sorted by ascending threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct PrecisionCurves {
    /// The precision curve over all links.
    pub all_links: Vec<PrecisionPoint>,
    /// The precision curve excluding links between paralogs, or `None` if paralog data is
    /// unavailable.
    pub without_paralogs: Option<Vec<PrecisionPoint>>,
    /// The number of labelled proteins excluded from the sample used to compute the curves.
    pub unsampled_count: usize,
}

impl PrecisionCurves {
    /// Returns the lowest threshold whose precision is at least `target_precision`, falling back to
    /// the threshold with the highest precision. The result is a `(threshold, precision)` pair.
    pub fn select_threshold(&self, target_precision: f64) -> Option<(f64, f64)> {
        let points = self.all_links.iter();
        let points = points.filter(|point| point.counts.evaluated_count >= MIN_EVALUATED_LINKS);
        let points =
            points.filter_map(|point| Some((point.threshold, point.counts.compute_precision()?)));
        points.min_by(|left, right| {
            right.1.min(target_precision).total_cmp(&left.1.min(target_precision))
        })
    }
}

/// Returns the points from `min_threshold` to 0.99, in ascending order. `check_agreement` returns
/// `None` for a link that cannot be evaluated.
pub fn compute_precision_curve(
    links: &[Link],
    direction: Direction,
    min_threshold: f64,
    check_agreement: impl Fn(Link) -> Option<bool>,
) -> Vec<PrecisionPoint> {
    let mut bins = [AgreementCounts::default(); 100];
    for &link in links {
        if let (strength @ 1.., Some(has_common_category)) =
            (direction.compute_strength(link.score), check_agreement(link))
        {
            bins[((strength as usize - 1) / 10_000).min(99)].add_link(has_common_category);
        }
    }
    for bin_index in (0..99).rev() {
        bins[bin_index].evaluated_count += bins[bin_index + 1].evaluated_count;
        bins[bin_index].agreeing_count += bins[bin_index + 1].agreeing_count;
    }
    let points = (0..).zip(bins).map(|(bin_index, counts)| PrecisionPoint {
        threshold: f64::from(bin_index) / 100.0,
        counts,
    });
    points.filter(|point| point.threshold >= min_threshold).collect()
}

#[cfg(test)]
mod tests {
    use cokin_ids::ProteinIndex;

    use super::*;
    use crate::link::FixedPointScore;

    #[test]
    fn counts_links_strictly_above_threshold() {
        let make_link = |protein_index, score| Link {
            protein_a: ProteinIndex(0),
            protein_b: ProteinIndex(protein_index),
            score: FixedPointScore::from_f64(score),
        };
        let links = [make_link(1, 0.98), make_link(2, 0.985), make_link(3, 1.0), make_link(4, 1.0)];
        let check_agreement = |link: Link| (link.protein_b.0 < 4).then_some(link.protein_b.0 == 3);
        let curve = compute_precision_curve(&links, Direction::Positive, 0.97, check_agreement);
        let precisions: Vec<_> =
            curve.iter().map(|point| point.counts.compute_precision()).collect();
        assert_eq!(precisions, [Some(1.0 / 3.0), Some(0.5), Some(1.0)]);
    }
}
