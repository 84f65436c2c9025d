//! The classification methods.

use schemars::JsonSchema;
use serde::Deserialize;

/// How a category is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The neighbours' vote, in which each counts by the weight of its link, else the cluster's, else no prediction.
    Auto,
    /// The paper's final rule: `majority-clust` in a cluster with one category, `neigh-connect` in
    /// a cluster with several, and `sample-connect` in a cluster with none.
    Paper,
    /// Every category has equal probability.
    SampleUnif,
    /// A category's probability is its frequency in the network.
    SampleGlobal,
    /// The most frequent category among the neighbours, without weights.
    MajorityNeigh,
    /// The most frequent category in the cluster.
    MajorityClust,
    /// A category's probability is its frequency among proteins of the same degree.
    SampleConnect,
    /// A category's probability is the frequency of its links, in this cluster, to the most
    /// frequent category among the neighbours.
    SampleNeigh,
    /// The product of `sample-neigh` and `sample-connect`.
    NeighConnect,
}

impl Method {
    /// The paper's methods 1 to 7, then the two rules that combine them.
    pub const ALL: [Self; 9] = [
        Self::SampleUnif,
        Self::SampleGlobal,
        Self::MajorityNeigh,
        Self::MajorityClust,
        Self::SampleConnect,
        Self::SampleNeigh,
        Self::NeighConnect,
        Self::Auto,
        Self::Paper,
    ];

    /// Returns the name used in keys and results.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Paper => "paper",
            Self::SampleUnif => "sample-unif",
            Self::SampleGlobal => "sample-global",
            Self::MajorityNeigh => "majority-neigh",
            Self::MajorityClust => "majority-clust",
            Self::SampleConnect => "sample-connect",
            Self::SampleNeigh => "sample-neigh",
            Self::NeighConnect => "neigh-connect",
        }
    }

    /// Returns the index in [`ALL`](Self::ALL).
    pub(crate) fn get_index(self) -> usize {
        Self::ALL.iter().take_while(|&&method| method != self).count()
    }

    /// Returns whether the method selects the maximum weight instead of sampling by weight.
    pub(crate) fn is_vote(self) -> bool {
        matches!(self, Self::MajorityNeigh | Self::MajorityClust)
    }
}
