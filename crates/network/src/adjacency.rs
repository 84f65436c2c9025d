//! Adjacency lists in compressed sparse row format.

use cokin_collections::JaggedArray;
use cokin_ids::ProteinIndex;

use crate::edge::Edge;

/// The neighbours of each node. They are sorted if the edges were.
#[derive(Clone, Debug)]
pub struct Adjacency {
    neighbors: JaggedArray<ProteinIndex>,
    /// The edge index of each element of `neighbors`, as a parallel array.
    edge_indices: Vec<u32>,
}

impl Adjacency {
    /// Builds the lists, with each of `edges` at both of its endpoints.
    pub fn new(node_count: usize, edges: &[Edge]) -> Self {
        let mut degrees = vec![0; node_count];
        for (node_a, node_b) in edges {
            degrees[node_a.to_usize()] += 1;
            degrees[node_b.to_usize()] += 1;
        }
        let starts =
            degrees.iter().scan(0, |end, degree| Some(std::mem::replace(end, *end + degree)));
        let mut write_offsets: Vec<usize> = starts.collect();
        let mut neighbors = vec![ProteinIndex(0); 2 * edges.len()];
        let mut edge_indices = vec![0; 2 * edges.len()];
        for (edge_index, &(node_a, node_b)) in (0..).zip(edges) {
            for (source, target) in [(node_a, node_b), (node_b, node_a)] {
                let write_offset = &mut write_offsets[source.to_usize()];
                (neighbors[*write_offset], edge_indices[*write_offset]) = (target, edge_index);
                *write_offset += 1;
            }
        }
        Self { neighbors: JaggedArray::from_lengths(degrees, neighbors), edge_indices }
    }

    /// Returns the number of nodes.
    pub fn count_nodes(&self) -> usize {
        self.neighbors.len()
    }

    /// Returns the number of neighbours of `node`.
    #[inline]
    pub fn get_degree(&self, node: ProteinIndex) -> usize {
        self.get_range(node).len()
    }

    /// Returns the nodes adjacent to `node`.
    #[inline]
    pub fn get_neighbors(&self, node: ProteinIndex) -> &[ProteinIndex] {
        &self.neighbors[node.to_usize()]
    }

    /// Yields each neighbour of `node` with its edge index, which also indexes the weights.
    #[inline]
    pub fn iter_links(&self, node: ProteinIndex) -> impl Iterator<Item = (ProteinIndex, usize)> {
        let edge_indices =
            self.edge_indices[self.get_range(node)].iter().map(|&edge_index| edge_index as usize);
        self.get_neighbors(node).iter().copied().zip(edge_indices)
    }

    #[inline]
    fn get_range(&self, node: ProteinIndex) -> std::ops::Range<usize> {
        self.neighbors.get_range(node.to_usize())
    }
}
