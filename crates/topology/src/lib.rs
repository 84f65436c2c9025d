//! The topology of a protein network: degrees, hubs, clustering, paths and betweenness.
//!
//! Every metric is exact. Paths and betweenness cost O(nodes × edges) per component, but searches
//! are batched per pass over the edges: 512 for paths (one bit each) and 8 for betweenness.
//!
//! ```
//! use cokin_network::Network;
//! use cokin_topology::{PathLengths, compute_betweenness};
//!
//! let chain = Network::from_pairs([("a", "b"), ("b", "c"), ("c", "d")]).build_adjacency();
//! let paths = PathLengths::from_adjacency(&chain, &|_, _| true).unwrap();
//! assert_eq!((paths.compute_mean(), paths.get_diameter()), (Some(10.0 / 6.0), Some(3)));
//! assert_eq!(compute_betweenness(&chain, &|_, _| true).unwrap(), [0.0, 2.0, 2.0, 0.0]);
//! ```
//!
//! Weights are used only for ranking against a reference. This crate does no I/O, and its results
//! are independent of the thread count.

mod betweenness;
mod clustering;
mod component;
mod degrees;
mod hubs;
mod overlap;
mod paths;
mod progress;
mod summary;

pub use betweenness::compute_betweenness;
pub use clustering::compute_clustering;
pub use degrees::{DegreeDistribution, compute_assortativity};
pub use hubs::{HubEdgeCounts, Hubs, RewiringTest};
pub use overlap::Overlap;
pub use paths::PathLengths;
pub use summary::{NetworkTopology, TopologySettings};
