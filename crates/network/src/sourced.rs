//! A network with the provenance of each edge.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::network::Network;

/// A network, and for each edge the sources that report it, such as databases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourcedNetwork {
    /// The proteins and their links.
    pub network: Network,
    /// The distinct sets of sources, each sorted.
    pub source_sets: Vec<Vec<String>>,
    /// For each edge, its index into `source_sets`.
    pub source_set_indices: Vec<u32>,
}

/// The edge counts for one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceCounts<'a> {
    /// The source's name.
    pub source: &'a str,
    /// The number of edges from this source.
    pub edge_count: usize,
    /// The number of edges that occur only in this source.
    pub exclusive_count: usize,
}

impl SourcedNetwork {
    /// Returns the edge counts per source, sorted by source name.
    pub fn count_edges_by_source(&self) -> impl Iterator<Item = SourceCounts<'_>> {
        let mut counts = BTreeMap::new();
        for sources in (0..self.source_set_indices.len()).map(|index| self.get_sources(index)) {
            for source in sources {
                let empty_counts = SourceCounts { source, edge_count: 0, exclusive_count: 0 };
                let source_counts = counts.entry(source).or_insert(empty_counts);
                source_counts.edge_count += 1;
                source_counts.exclusive_count += usize::from(sources.len() == 1);
            }
        }
        counts.into_values()
    }

    /// Returns the sources of the edge at `edge_index`.
    pub fn get_sources(&self, edge_index: usize) -> &[String] {
        &self.source_sets[self.source_set_indices[edge_index] as usize]
    }
}

impl From<Network> for SourcedNetwork {
    /// Every edge has the same, unnamed source.
    fn from(network: Network) -> Self {
        let source_set_indices = vec![0; network.get_edges().len()];
        Self { network, source_sets: vec![vec![String::new()]], source_set_indices }
    }
}
