//! The canonical edge list.

use cokin_ids::{ProteinIndex, Proteins, ProteinsBuilder};
use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use crate::adjacency::Adjacency;
use crate::components::Components;
use crate::edge::Edge;

/// Proteins and the links between them, which may have weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    proteins: Proteins,
    edges: Vec<Edge>,
    weights: Option<Vec<f64>>,
}

/// Counts of the input pairs that were dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DroppedPairCounts {
    /// The number of pairs of a protein with itself.
    pub self_loop_count: usize,
    /// The number of duplicate pairs, in either order.
    pub duplicate_count: usize,
}

impl Network {
    /// Builds a network from `edges` in any order, with one weight per edge or no `weights`.
    /// A duplicate edge retains its maximum weight. Isolated proteins are dropped, so indices into
    /// `proteins` are not valid in the result.
    pub fn new(
        proteins: &Proteins,
        mut edges: Vec<Edge>,
        mut weights: Option<Vec<f64>>,
    ) -> (Self, DroppedPairCounts) {
        let input_count = edges.len();
        let self_loop_count =
            edges.iter().filter(|(protein_a, protein_b)| protein_a == protein_b).count();
        for (protein_a, protein_b) in &mut edges {
            (*protein_a, *protein_b) = (*protein_a.min(protein_b), *protein_a.max(protein_b));
        }
        if self_loop_count > 0 || !edges.is_sorted_by(|left, right| left < right) {
            if let Some(weights) = &mut weights {
                let mut weighted_edges: Vec<_> =
                    edges.into_iter().zip(std::mem::take(weights)).collect();
                weighted_edges.retain(|((protein_a, protein_b), _)| protein_a != protein_b);
                weighted_edges.par_sort_unstable_by(|left, right| {
                    left.0.cmp(&right.0).then(right.1.total_cmp(&left.1))
                });
                weighted_edges.dedup_by_key(|(edge, _)| *edge);
                (edges, *weights) = weighted_edges.into_iter().unzip();
            } else {
                edges.retain(|(protein_a, protein_b)| protein_a != protein_b);
                edges.par_sort_unstable();
                edges.dedup();
            }
        }

        let mut has_edge = vec![false; proteins.len()];
        for (protein_a, protein_b) in &edges {
            (has_edge[protein_a.to_usize()], has_edge[protein_b.to_usize()]) = (true, true);
        }
        let (proteins, index_map) =
            proteins.filter_proteins(|protein| has_edge[protein.to_usize()]);
        for endpoint in edges.iter_mut().flat_map(|(protein_a, protein_b)| [protein_a, protein_b]) {
            *endpoint =
                index_map[endpoint.to_usize()].expect("both endpoints of an edge must be retained");
        }
        let duplicate_count = input_count - self_loop_count - edges.len();
        (Self { proteins, edges, weights }, DroppedPairCounts { self_loop_count, duplicate_count })
    }

    /// Equivalent to [`new`](Self::new), for `edges` that index the builder `proteins`.
    pub fn from_builder(
        proteins: ProteinsBuilder,
        mut edges: Vec<Edge>,
        weights: Option<Vec<f64>>,
    ) -> (Self, DroppedPairCounts) {
        let (proteins, index_map) = proteins.build_table();
        for (protein_a, protein_b) in &mut edges {
            (*protein_a, *protein_b) = (index_map.get(*protein_a), index_map.get(*protein_b));
        }
        Self::new(&proteins, edges, weights)
    }

    /// Builds an unweighted network from `pairs` of ids.
    pub fn from_pairs<S: AsRef<str>>(pairs: impl IntoIterator<Item = (S, S)>) -> Self {
        let mut proteins = ProteinsBuilder::default();
        let edges = (pairs.into_iter())
            .map(|(protein_a, protein_b)| {
                (proteins.add_protein(protein_a.as_ref()), proteins.add_protein(protein_b.as_ref()))
            })
            .collect();
        Self::from_builder(proteins, edges, None).0
    }

    /// Returns the nodes.
    pub fn get_proteins(&self) -> &Proteins {
        &self.proteins
    }

    /// Returns the sorted edges.
    pub fn get_edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Returns one weight per edge, or `None` if the network is unweighted.
    pub fn get_weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Returns the index in [`get_edges`](Self::get_edges) of the edge between two proteins.
    pub fn find_edge(&self, protein_a: ProteinIndex, protein_b: ProteinIndex) -> Option<usize> {
        self.edges.binary_search(&(protein_a.min(protein_b), protein_a.max(protein_b))).ok()
    }

    /// Returns, for each edge, whether `other` contains an edge between proteins with the same
    /// labels.
    pub fn flag_shared_edges(&self, other: &Self) -> Vec<bool> {
        let find_protein = |protein| {
            self.proteins.find_in_species(
                other.proteins.get_species(protein),
                other.proteins.get_id(protein),
            )
        };
        let index_map: Vec<_> = other.proteins.iter_indices().map(find_protein).collect();
        let find_edge = |&(source, target): &Edge| {
            self.find_edge(index_map[source.to_usize()]?, index_map[target.to_usize()]?)
        };
        let mut flags = vec![false; self.edges.len()];
        other.edges.iter().filter_map(find_edge).for_each(|edge_index| flags[edge_index] = true);
        flags
    }

    /// Returns the subnetwork of the edges whose index satisfies `should_retain`.
    pub fn retain_edges(&self, should_retain: impl Fn(usize) -> bool) -> Self {
        let retained_indices: Vec<_> =
            (0..self.edges.len()).filter(|&edge_index| should_retain(edge_index)).collect();
        let edges = retained_indices.iter().map(|&edge_index| self.edges[edge_index]).collect();
        let weights = self.get_weights().map(|all_weights| {
            retained_indices.iter().map(|&edge_index| all_weights[edge_index]).collect()
        });
        Self::new(&self.proteins, edges, weights).0
    }

    /// Builds the adjacency lists, in O(edges).
    pub fn build_adjacency(&self) -> Adjacency {
        Adjacency::new(self.proteins.len(), &self.edges)
    }

    /// Finds the connected components, in O(edges).
    pub fn find_components(&self) -> Components {
        Components::new(self.proteins.len(), &self.edges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_self_loops_and_retains_max_weight() {
        let proteins = Proteins::from_ids(["a", "b", "c"]);
        let [protein_a, protein_b, protein_c] = [0, 1, 2].map(ProteinIndex);
        let (network, dropped_counts) = Network::new(
            &proteins,
            vec![(protein_a, protein_a), (protein_c, protein_b), (protein_b, protein_c)],
            Some(vec![1.0, 0.7, 0.2]),
        );
        assert_eq!(dropped_counts, DroppedPairCounts { self_loop_count: 1, duplicate_count: 1 });
        assert_eq!(network.get_proteins(), &Proteins::from_ids(["b", "c"]));
        assert_eq!(network.get_edges(), [(ProteinIndex(0), ProteinIndex(1))]);
        assert_eq!(network.get_weights(), Some(&[0.7][..]));
    }
}
