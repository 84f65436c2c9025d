//! The methods that are compared, and the thresholds at which each is scored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tolerance::exceeds_threshold;

/// The rank cutoffs at which a ranking method is scored.
const RANK_CUTOFFS: [f64; 15] =
    [1., 2., 3., 4., 5., 7., 10., 15., 20., 30., 50., 100., 200., 500., 1000.];

/// A way to predict a protein's terms.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The ortholog rule within coherent subgraphs.
    Ortholog,
    /// The neighbour rules within coherent subgraphs.
    Neighbor,
    /// The union of the two.
    Combined,
    /// Every term of the protein's orthologs in the other species.
    OrthologBaseline,
    /// Every term of its neighbours in its species' whole network.
    NeighborBaseline,
    /// Terms ranked by how many of those neighbours have them (Schwikowski).
    NeighborCounting,
    /// Terms ranked by how far that number is from its expectation (Hishigaki).
    ChiSquare,
    /// A weighted vote of the proteins within two steps (Chua).
    FsWeighted,
    /// A vote of its homologs, weighted by bit score.
    BlastKnn,
}

impl Method {
    /// Every method, in the order of results.
    pub const ALL: [Self; 9] = [
        Self::Ortholog,
        Self::Neighbor,
        Self::Combined,
        Self::OrthologBaseline,
        Self::NeighborBaseline,
        Self::NeighborCounting,
        Self::ChiSquare,
        Self::FsWeighted,
        Self::BlastKnn,
    ];

    /// Returns the name used in results.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ortholog => "ortholog",
            Self::Neighbor => "neighbor",
            Self::Combined => "combined",
            Self::OrthologBaseline => "ortholog-baseline",
            Self::NeighborBaseline => "neighbor-baseline",
            Self::NeighborCounting => "neighbor-counting",
            Self::ChiSquare => "chi-square",
            Self::FsWeighted => "fs-weighted",
            Self::BlastKnn => "blast-knn",
        }
    }

    /// Returns whether the method uses subgraphs, so that its score is their coherence.
    pub fn uses_subgraphs(self) -> bool {
        self <= Self::Combined
    }

    /// Returns whether the method requires the species' full networks.
    pub fn uses_networks(self) -> bool {
        (Self::NeighborBaseline..=Self::FsWeighted).contains(&self)
    }

    /// Returns the precision-recall curve's thresholds, strictest first. A rank scores `1 / rank`.
    pub fn list_thresholds(self) -> Vec<f64> {
        let uniform_thresholds = (1..20).rev().map(|step| f64::from(step) / 20.0);
        match self {
            Self::Ortholog | Self::Neighbor | Self::Combined => {
                uniform_thresholds.chain([0.0]).collect()
            }
            Self::OrthologBaseline | Self::NeighborBaseline => vec![1.0],
            Self::NeighborCounting | Self::ChiSquare => RANK_CUTOFFS.map(|rank| 1.0 / rank).into(),
            Self::FsWeighted | Self::BlastKnn => uniform_thresholds.chain([0.02, 0.01]).collect(),
        }
    }

    /// Returns the default threshold: `coherence`, the top three ranks, or half of the vote.
    pub fn get_default_threshold(self, coherence: f64) -> f64 {
        match self {
            Self::Ortholog | Self::Neighbor | Self::Combined => coherence,
            Self::OrthologBaseline | Self::NeighborBaseline => 1.0,
            Self::NeighborCounting | Self::ChiSquare => 1.0 / 3.0,
            Self::FsWeighted | Self::BlastKnn => 0.5,
        }
    }

    /// Returns whether `score` passes `threshold`. A coherence must exceed it; others may equal it.
    pub(super) fn passes_threshold(self, score: f64, threshold: f64) -> bool {
        match self.uses_subgraphs() {
            true => exceeds_threshold(score, threshold),
            false => !exceeds_threshold(threshold, score),
        }
    }
}
