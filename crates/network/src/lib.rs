//! Undirected protein networks, without self-loops or duplicate edges.
//!
//! Nodes and edges are sorted by label, so equal networks have equal bytes. Every node has an edge.
//!
//! ```
//! use cokin_network::Network;
//!
//! let network = Network::from_pairs([("fliD", "fliC"), ("fliC", "fliD"), ("cheA", "cheW")]);
//! assert_eq!(network.get_edges().len(), 2);
//! assert_eq!(network.find_components().len(), 2);
//!
//! let fli_c = network.get_proteins().find_protein("fliC").unwrap();
//! assert_eq!(network.build_adjacency().get_degree(fli_c), 1);
//! ```

mod adjacency;
mod components;
mod edge;
mod network;
mod sourced;

pub use adjacency::Adjacency;
pub use components::{ComponentIndex, Components};
pub use edge::Edge;
pub use network::{DroppedPairCounts, Network};
pub use sourced::{SourceCounts, SourcedNetwork};
