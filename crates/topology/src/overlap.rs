//! The intersection of a network with a reference network.

use cokin_ids::ProteinIndex;
use cokin_network::Network;
use cokin_stats::Ranking;

/// The proteins and edges of a network that a reference also has.
#[derive(Clone, Debug)]
pub struct Overlap {
    /// For each protein of the network, whether the reference has it.
    pub protein_flags: Vec<bool>,
    /// For each edge of the network, whether the reference has it.
    pub edge_flags: Vec<bool>,
    /// The number of distinct reference edges with both endpoints in the network.
    pub findable_edge_count: usize,
}

impl Overlap {
    /// Computes the overlap. `map_protein` maps an index in `reference` to an index in `network`.
    pub fn from_networks(
        network: &Network,
        reference: &Network,
        map_protein: impl Fn(ProteinIndex) -> Option<ProteinIndex>,
    ) -> Self {
        let mut protein_flags = vec![false; network.get_proteins().len()];
        for protein in reference.get_proteins().iter_indices().filter_map(&map_protein) {
            protein_flags[protein.to_usize()] = true;
        }
        // Two aliases of one gene can produce a self-loop or a duplicate edge.
        let reference_edges =
            reference.get_edges().iter().filter_map(|&(a, b)| map_protein(a).zip(map_protein(b)));
        let mut reference_edges: Vec<_> =
            reference_edges.filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))).collect();
        reference_edges.sort_unstable();
        reference_edges.dedup();
        let mut edge_flags = vec![false; network.get_edges().len()];
        for edge_index in reference_edges.iter().filter_map(|&(a, b)| network.find_edge(a, b)) {
            edge_flags[edge_index] = true;
        }
        Self { protein_flags, edge_flags, findable_edge_count: reference_edges.len() }
    }

    /// Returns the number of shared proteins.
    pub fn count_shared_proteins(&self) -> usize {
        self.protein_flags.iter().filter(|&&is_shared| is_shared).count()
    }

    /// Returns the number of shared edges.
    pub fn count_shared_edges(&self) -> usize {
        self.edge_flags.iter().filter(|&&is_shared| is_shared).count()
    }

    /// Returns the rank cutoffs: the values of the sequence 10, 20, 50, 100, ... that are less than
    /// the edge count, followed by the edge count.
    pub fn iter_rank_cutoffs(&self) -> impl Iterator<Item = usize> {
        let edge_count = self.edge_flags.len();
        let round_numbers =
            (1..10).flat_map(|exponent| [1, 2, 5].map(|digit| digit * 10usize.pow(exponent)));
        round_numbers.take_while(move |&rank| rank < edge_count).chain([edge_count])
    }

    /// Ranks edges by descending weight, with shared edges as positives. Unweighted edges all tie.
    pub fn rank_edges(&self, network: &Network) -> Ranking {
        let collect_scores = |is_shared: bool| {
            let edge_indices = (0..self.edge_flags.len())
                .filter(|&edge_index| self.edge_flags[edge_index] == is_shared);
            edge_indices
                .map(|edge_index| network.get_weights().map_or(1.0, |weights| weights[edge_index]))
                .collect()
        };
        Ranking::new(collect_scores(true), collect_scores(false))
    }
}
