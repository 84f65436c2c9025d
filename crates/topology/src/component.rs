//! A connected component, renumbered for searching from many sources at once.

use std::cmp::Reverse;

use cokin_collections::JaggedArray;
use cokin_ids::ProteinIndex;
use cokin_network::Adjacency;

/// A component with nodes numbered breadth-first from its maximum-degree node. Consecutive nodes
/// are then at a short distance, so searches from them reach each node at similar levels.
pub struct Component {
    /// The protein of each node.
    pub proteins: Vec<ProteinIndex>,
    neighbors: JaggedArray<u32>,
}

impl Component {
    /// Returns the components of the subgraph induced by the proteins that satisfy `is_included`.
    pub fn find_components(
        adjacency: &Adjacency,
        is_included: impl Fn(ProteinIndex) -> bool,
    ) -> Vec<Self> {
        let mut roots: Vec<_> = (0..adjacency.count_nodes())
            .map(ProteinIndex::new)
            .filter(|&candidate| is_included(candidate))
            .collect();
        roots.sort_by_key(|&root| Reverse(adjacency.get_degree(root)));
        let mut node_indices = vec![None; adjacency.count_nodes()];
        let mut components = Vec::new();
        for root in roots {
            if node_indices[root.to_usize()].is_some() {
                continue;
            }
            node_indices[root.to_usize()] = Some(0);
            let (mut proteins, mut neighbors) = (vec![root], JaggedArray::default());
            while let Some(&protein) = proteins.get(neighbors.len()) {
                let candidates = adjacency.get_neighbors(protein).iter();
                neighbors.push(candidates.filter(|&&neighbor| is_included(neighbor)).map(
                    |&neighbor| {
                        *node_indices[neighbor.to_usize()].get_or_insert_with(|| {
                            proteins.push(neighbor);
                            proteins.len() as u32 - 1
                        })
                    },
                ));
            }
            components.push(Self { proteins, neighbors });
        }
        components
    }

    pub fn count_nodes(&self) -> usize {
        self.proteins.len()
    }

    #[inline(always)]
    pub fn get_neighbors(&self, node: usize) -> &[u32] {
        &self.neighbors[node]
    }
}
