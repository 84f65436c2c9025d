//! Markov clustering (van Dongen 2000), and the ortholog groups of OrthoMCL 2 (Li et al. 2003).
//!
//! [`run_mcl`] partitions any network into modules. For ortholog groups, a [`SimilarityCollector`]
//! converts the rows of an all-against-all search into [`Similarities`], whose [`HomologPairs`]
//! are then clustered.
//!
//! ```
//! use cokin_network::Network;
//!
//! let triangles = ["ab", "bc", "ca", "cx", "xy", "yz", "zx"];
//! let network = Network::from_pairs(triangles.map(|edge| edge.split_at(1)));
//! let clusters = cokin_orthology::run_mcl(&network, 2.0, &|_, _| true).unwrap();
//! assert_eq!(clusters.iter().map(Vec::len).collect::<Vec<_>>(), [3, 3]);
//! ```
//!
//! This crate does no I/O, and its results are independent of the thread count.

mod mcl;
mod orthomcl;

pub use mcl::run_mcl;
pub use orthomcl::{
    AlignmentError, Cutoffs, GroupStatistics, HomologPair, HomologPairs, Relation, Sequences,
    Similarities, SimilarityCollector, SpeciesCounts, UnknownIdsError,
};
