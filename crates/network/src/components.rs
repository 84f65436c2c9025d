//! Connected components.

use std::cmp::Reverse;

use cokin_ids::ProteinIndex;
use petgraph::unionfind::UnionFind;

use crate::edge::Edge;

cokin_ids::index_type! {
    /// An index into one network's [`Components`].
    ComponentIndex
}

/// The connected components, sorted by descending size, then by smallest node index.
#[derive(Clone, Debug)]
pub struct Components {
    component_by_node: Vec<ComponentIndex>,
    members: Vec<Vec<ProteinIndex>>,
}

impl Components {
    /// Computes the components of `node_count` nodes and `edges` by union-find.
    pub fn new(node_count: usize, edges: &[Edge]) -> Self {
        let mut disjoint_sets = UnionFind::<u32>::new(node_count);
        for (source, target) in edges {
            disjoint_sets.union(source.0, target.0);
        }
        let mut members = vec![Vec::new(); node_count];
        for (node, root) in disjoint_sets.into_labeling().into_iter().enumerate() {
            members[root as usize].push(ProteinIndex::new(node));
        }
        members.retain(|nodes| !nodes.is_empty());
        members.sort_unstable_by_key(|nodes| (Reverse(nodes.len()), nodes[0]));

        let mut component_by_node = vec![ComponentIndex(0); node_count];
        for (component, nodes) in members.iter().enumerate() {
            for node in nodes {
                component_by_node[node.to_usize()] = ComponentIndex::new(component);
            }
        }
        Self { component_by_node, members }
    }

    /// Returns the number of components.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Returns whether there is no component.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Returns the component that contains `node`.
    #[inline]
    pub fn get_component(&self, node: ProteinIndex) -> ComponentIndex {
        self.component_by_node[node.to_usize()]
    }

    /// Returns the sorted nodes of `component`.
    pub fn get_members(&self, component: ComponentIndex) -> &[ProteinIndex] {
        &self.members[component.to_usize()]
    }

    /// Iterates over the node lists of the components.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[ProteinIndex]> {
        self.members.iter().map(Vec::as_slice)
    }
}
