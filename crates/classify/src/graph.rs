//! The network data structures used by the classification methods.

use cokin_ids::ProteinIndex;
use cokin_network::{Adjacency, Components, Network};

use crate::labels::Labels;

/// The minimum relative edge weight, so that every classified neighbour has a nonzero vote weight.
const MIN_VOTE_WEIGHT: f64 = 1e-6;

/// A network's neighbours, clusters, degrees and paralog families.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) adjacency: Adjacency,
    pub(crate) components: Components,
    /// The proteins of each degree, from 0 to the largest.
    pub(crate) proteins_by_degree: Vec<Vec<ProteinIndex>>,
    /// The connected components of the paralog subgraph. Each component is contained in one
    /// cluster.
    pub(crate) families: Components,
    /// The absolute weight of each edge, divided by the maximum absolute weight.
    vote_weights: Option<Vec<f64>>,
}

impl Graph {
    /// Indexes `network` in O(edges) time, assigning each protein to a singleton family.
    pub fn new(network: &Network) -> Self {
        Self::with_paralogs(network, None)
    }

    /// Indexes `network`. Each edge whose entry in `paralog_flags` is `true` merges the families of
    /// its endpoints.
    pub fn with_paralogs(network: &Network, paralog_flags: Option<&[bool]>) -> Self {
        let adjacency = network.build_adjacency();
        let mut proteins_by_degree = Vec::new();
        for protein in network.get_proteins().iter_indices() {
            let degree = adjacency.get_degree(protein);
            proteins_by_degree.resize(proteins_by_degree.len().max(degree + 1), Vec::new());
            proteins_by_degree[degree].push(protein);
        }
        let flagged_edges = network.get_edges().iter().zip(paralog_flags.unwrap_or_default());
        let paralog_edges: Vec<_> =
            flagged_edges.filter(|(_, flag)| **flag).map(|(edge, _)| *edge).collect();
        let vote_weights = network.get_weights().map(|weights| {
            let max_weight =
                weights.iter().fold(f64::MIN_POSITIVE, |max, weight| weight.abs().max(max));
            weights.iter().map(|weight| (weight.abs() / max_weight).max(MIN_VOTE_WEIGHT)).collect()
        });
        let (components, families) =
            (network.find_components(), Components::new(adjacency.count_nodes(), &paralog_edges));
        Self { adjacency, components, proteins_by_degree, families, vote_weights }
    }

    /// Returns the adjacency lists.
    pub fn get_adjacency(&self) -> &Adjacency {
        &self.adjacency
    }

    /// Returns whether `protein` has a classified neighbour, which the neighbour vote requires.
    pub fn has_classified_neighbor(&self, labels: &Labels, protein: ProteinIndex) -> bool {
        self.adjacency.get_neighbors(protein).iter().any(|&neighbor| labels.is_classified(neighbor))
    }

    /// Iterates over the neighbours of `protein` and their vote weights. All weights are 1 if
    /// `is_weighted` is `false`.
    pub(crate) fn iter_voters(
        &self,
        protein: ProteinIndex,
        is_weighted: bool,
    ) -> impl Iterator<Item = (ProteinIndex, f64)> {
        let weights = self.vote_weights.as_deref().filter(|_| is_weighted);
        let get_weight =
            move |edge_index: usize| weights.map_or(1.0, |weights| weights[edge_index]);
        self.adjacency
            .iter_links(protein)
            .map(move |(neighbor, edge_index)| (neighbor, get_weight(edge_index)))
    }
}
