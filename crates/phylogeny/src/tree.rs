//! An unpruned tree, as parsed from its source.

use std::collections::HashMap;

use cokin_text::normalize_name;
use serde::{Deserialize, Serialize};

cokin_ids::index_type! {
    /// The index of a node in one [`Tree`].
    NodeIndex
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub parent: NodeIndex,
    pub name: String,
    pub length: Option<f64>,
    pub is_leaf: bool,
}

/// A rooted tree with named leaves. Every non-root node has a higher index than its parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
}

/// A tree with only a root.
impl Default for Tree {
    fn default() -> Self {
        let root = Node { parent: Self::ROOT, name: String::new(), length: None, is_leaf: true };
        Self { nodes: vec![root] }
    }
}

impl Tree {
    /// The root, which is its own parent.
    pub const ROOT: NodeIndex = NodeIndex(0);

    /// Builds a taxonomy from `(genome, taxa)` pairs, highest rank first. Empty taxa are skipped,
    /// and taxon comparison ignores case and punctuation.
    pub fn from_lineages<'a>(lineages: impl IntoIterator<Item = (&'a str, Vec<&'a str>)>) -> Self {
        let mut tree = Self::default();
        let mut node_by_taxon = HashMap::new();
        for (genome, lineage) in lineages {
            let mut node = Self::ROOT;
            for taxon in lineage.into_iter().filter(|taxon| !taxon.is_empty()) {
                node = *node_by_taxon
                    .entry((node, normalize_name(taxon)))
                    .or_insert_with(|| tree.add_child(node));
                tree.set_name(node, taxon);
            }
            let leaf = tree.add_child(node);
            tree.set_name(leaf, genome);
        }
        tree
    }

    /// Adds a leaf without a name or a length.
    pub fn add_child(&mut self, parent: NodeIndex) -> NodeIndex {
        self.nodes[parent.to_usize()].is_leaf = false;
        self.nodes.push(Node { parent, name: String::new(), length: None, is_leaf: true });
        NodeIndex::new(self.nodes.len() - 1)
    }

    /// Sets the `name` of `node`.
    pub fn set_name(&mut self, node: NodeIndex, name: &str) {
        name.clone_into(&mut self.nodes[node.to_usize()].name);
    }

    /// Sets the `length` of the branch from `node` to its parent.
    pub fn set_length(&mut self, node: NodeIndex, length: f64) {
        self.nodes[node.to_usize()].length = Some(length);
    }

    /// Returns the parent of `node`.
    pub fn get_parent(&self, node: NodeIndex) -> NodeIndex {
        self.nodes[node.to_usize()].parent
    }

    /// Returns the name of `node`, which may be empty.
    pub fn get_name(&self, node: NodeIndex) -> &str {
        &self.nodes[node.to_usize()].name
    }

    /// Returns the length of the branch from `node` to its parent.
    pub fn get_length(&self, node: NodeIndex) -> Option<f64> {
        self.nodes[node.to_usize()].length
    }

    /// Iterates over the nodes, root first.
    pub fn iter_indices(
        &self,
    ) -> impl DoubleEndedIterator<Item = NodeIndex> + ExactSizeIterator + use<> {
        (0..self.nodes.len()).map(NodeIndex::new)
    }

    /// Iterates over the leaves and their names, in source order.
    pub fn iter_leaves(&self) -> impl Iterator<Item = (NodeIndex, &str)> {
        let leaves = self.nodes.iter().enumerate().filter(|(_, node)| node.is_leaf);
        leaves.map(|(node_index, node)| (NodeIndex::new(node_index), node.name.as_str()))
    }
}
