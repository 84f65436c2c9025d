//! The edge type of a protein network.

use cokin_ids::ProteinIndex;

/// A pair of adjacent proteins. In a [`Network`](crate::Network) the smaller index is first.
pub type Edge = (ProteinIndex, ProteinIndex);
