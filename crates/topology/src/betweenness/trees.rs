//! Pendant trees, whose path counts need no search.

use cokin_ids::ProteinIndex;
use cokin_network::Adjacency;

use crate::component::Component;

/// The network after iteratively contracting each leaf into its neighbour.
pub struct PendantTrees {
    /// Degrees after contraction: 0 for a contracted protein and for the root of a tree component.
    pub residual_degrees: Vec<usize>,
    /// The number of proteins in each protein's subtree, including itself.
    pub subtree_sizes: Vec<f64>,
    /// The number of protein pairs that are in different branches of each subtree.
    branch_pair_counts: Vec<f64>,
    /// The number of proteins in each protein's component.
    component_sizes: Vec<f64>,
}

impl PendantTrees {
    pub fn contract_leaves(adjacency: &Adjacency) -> Self {
        let node_count = adjacency.count_nodes();
        let mut residual_degrees: Vec<_> =
            (0..node_count).map(|node| adjacency.get_degree(ProteinIndex::new(node))).collect();
        let (mut subtree_sizes, mut branch_pair_counts) =
            (vec![1.0; node_count], vec![0.0; node_count]);
        let mut leaves: Vec<_> =
            (0..node_count).filter(|&node| residual_degrees[node] == 1).collect();
        while let Some(leaf) = leaves.pop() {
            let mut neighbors = adjacency
                .get_neighbors(ProteinIndex::new(leaf))
                .iter()
                .map(|protein| protein.to_usize());
            let Some(parent) = neighbors.find(|&node| residual_degrees[node] > 0) else { continue };
            branch_pair_counts[parent] += (subtree_sizes[parent] - 1.0) * subtree_sizes[leaf];
            subtree_sizes[parent] += subtree_sizes[leaf];
            residual_degrees[leaf] = 0;
            residual_degrees[parent] -= 1;
            if residual_degrees[parent] == 1 {
                leaves.push(parent);
            }
        }
        let mut component_sizes = vec![0.0; node_count];
        for component in Component::find_components(adjacency, |_| true) {
            component.proteins.iter().for_each(|protein| {
                component_sizes[protein.to_usize()] = component.count_nodes() as f64
            });
        }
        Self { residual_degrees, subtree_sizes, branch_pair_counts, component_sizes }
    }

    /// Counts, per protein, the paths through it that have an endpoint in its subtree.
    pub fn count_tree_paths(&self) -> Vec<f64> {
        let count_outgoing_paths = |node: usize| {
            (self.subtree_sizes[node] - 1.0)
                * (self.component_sizes[node] - self.subtree_sizes[node])
        };
        (0..self.subtree_sizes.len())
            .map(|node| self.branch_pair_counts[node] + count_outgoing_paths(node))
            .collect()
    }
}
