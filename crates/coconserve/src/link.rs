//! A scored pair of proteins.

use cokin_ids::ProteinIndex;
use rayon::slice::ParallelSliceMut;

/// A score in millionths, which is the printed precision, so that a written link round-trips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FixedPointScore(pub i32);

impl FixedPointScore {
    #[inline]
    pub fn from_f64(score: f64) -> Self {
        Self((score * 1e6).round_ties_even() as i32)
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        f64::from(self.0) / 1e6
    }
}

/// Two proteins, by their indices in the profiles, and their score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// The first protein.
    pub protein_a: ProteinIndex,
    /// The second protein.
    pub protein_b: ProteinIndex,
    pub(crate) score: FixedPointScore,
}

impl Link {
    /// Returns the score, rounded to six decimals. It is negative for opposite profiles.
    #[inline]
    pub fn get_score(self) -> f64 {
        self.score.to_f64()
    }
}

/// Returns the pairs in which either protein is a [partner](crate::Comparison::find_partners) of
/// the other, sorted, with the smaller index first.
pub fn symmetrize_links(partners: Vec<Vec<Link>>) -> Vec<Link> {
    let sort_endpoints = |link: Link| Link {
        protein_a: link.protein_a.min(link.protein_b),
        protein_b: link.protein_a.max(link.protein_b),
        ..link
    };
    let mut links: Vec<_> = partners.into_iter().flatten().map(sort_endpoints).collect();
    links.par_sort_unstable();
    links.dedup_by_key(|link| (link.protein_a, link.protein_b));
    links
}
