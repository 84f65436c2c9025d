//! Mutual information between the changes of two profiles along the leaves of the tree.
//!
//! A ratio such as that of co-transitions scores two shared changes as highly as forty. This
//! score grows with the evidence: it is the G statistic of the shared changes, per position.

use cokin_phylogeny::Phylogeny;
use cokin_profile::bits;

use super::counts::{InformationScorer, compute_jaccard_bound};
use super::events::{count_net_shared_events, iter_changes, pack_events};
use super::scorer::{EncodedProfile, Scorer, compute_row_statistics};
use crate::kernel::{DistanceBound, RowStatistics};

pub struct TransitionScorer {
    leaf_order: Vec<usize>,
    /// The number of adjacent leaf pairs.
    position_count: usize,
    information: InformationScorer,
}

impl TransitionScorer {
    pub fn new(tree: &Phylogeny) -> Self {
        let position_count = tree.count_genomes().saturating_sub(1);
        Self {
            leaf_order: tree.compute_leaf_order(),
            position_count,
            information: InformationScorer::new(position_count),
        }
    }
}

impl Scorer for TransitionScorer {
    fn count_genomes(&self) -> usize {
        self.leaf_order.len()
    }

    fn count_compared_words(&self) -> usize {
        2 * bits::count_words(self.position_count)
    }

    fn encode_profile(&self, profile: &[u64], code: &mut [u64]) -> RowStatistics {
        let changes: Vec<_> = iter_changes(&self.leaf_order, profile).collect();
        compute_row_statistics(pack_events(&changes, code), self.position_count as f64)
    }

    /// Opposite changes only lower a score, so the codes' mutual information is an upper bound.
    fn compute_distance_bound(&self, statistics: RowStatistics, threshold: f64) -> DistanceBound {
        match threshold < 0.0 {
            true => compute_jaccard_bound(statistics.size, 2.0 * self.position_count as f64, 0.0),
            false => self.information.compute_distance_bound(statistics, threshold),
        }
    }

    /// Returns 0 unless the number of shared changes exceeds its expectation under independence.
    fn compute_score(&self, code_a: EncodedProfile, code_b: EncodedProfile, _distance: u32) -> f64 {
        let (i, j, net_shared_count) = (
            code_a.statistics.size as i64,
            code_b.statistics.size as i64,
            count_net_shared_events(code_a, code_b),
        );
        match self.position_count as i64 * net_shared_count.abs() > i * j {
            true => {
                self.information.compute_signed_information([i, j, net_shared_count.abs()])
                    * net_shared_count.signum() as f64
            }
            false => 0.0,
        }
    }
}
