//! A tree pruned to the genomes of an analysis.

use std::cmp::Reverse;

use cokin_ids::match_names;

use crate::tree::{NodeIndex, Tree};

/// The error for genomes that are not leaves of the tree.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the tree has no leaf for {} of {genome_count} genomes, such as `{}`", genomes.len(), genomes[0])]
pub struct MissingGenomesError {
    /// The names of the missing genomes.
    pub genomes: Vec<String>,
    /// The number of requested genomes.
    pub genome_count: usize,
}

#[derive(Clone, Debug)]
struct Branch {
    parent: usize,
    length: f64,
    leaf_count: usize,
    genome: Option<usize>,
}

/// A tree whose leaves are the genomes `0..n`, and whose inner nodes have two children or more.
///
/// Nodes are in preorder, larger clade first, with ties broken by the smallest genome name, so
/// the result is independent of the clade order in the file.
#[derive(Clone, Debug)]
pub struct Phylogeny {
    nodes: Vec<Branch>,
}

impl Tree {
    /// Retains the leaves named in `genomes`. A missing branch length is treated as 1, and a
    /// negative one as 0. A name without an exact match is matched ignoring case and punctuation,
    /// since tree programs rewrite both.
    pub fn prune_to_genomes(
        &self,
        genomes: &[impl AsRef<str>],
    ) -> Result<Phylogeny, MissingGenomesError> {
        let mut genome_by_node = vec![None; self.nodes.len()];
        let mut clades = vec![(0, None); self.nodes.len()];
        for (genome, leaf) in self.find_leaves(genomes)?.into_iter().enumerate() {
            genome_by_node[leaf.to_usize()] = Some(genome);
            clades[leaf.to_usize()] = (1, Some(genomes[genome].as_ref()));
        }
        let mut children = vec![Vec::new(); self.nodes.len()];
        for node in (1..self.nodes.len()).rev() {
            if let (leaf_count, Some(name)) = clades[node] {
                let parent = self.nodes[node].parent.to_usize();
                let (parent_leaf_count, min_name) = clades[parent];
                clades[parent] = (
                    parent_leaf_count + leaf_count,
                    Some(min_name.map_or(name, |min_name| name.min(min_name))),
                );
                children[parent].push(node);
            }
        }

        let mut nodes = Vec::new();
        let mut stack = vec![(Self::ROOT.to_usize(), 0, 0.0)];
        while let Some((node, parent, inherited_length)) = stack.pop() {
            let length = inherited_length + self.nodes[node].length.unwrap_or(1.0).max(0.0);
            let node_children = &mut children[node];
            if let [only_child] = node_children[..] {
                stack.push((only_child, parent, length));
                continue;
            }
            node_children.sort_by_key(|&child| (Reverse(clades[child].0), clades[child].1));
            stack.extend(node_children.iter().rev().map(|&child| (child, nodes.len(), 0.0)));
            nodes.push(Branch {
                parent,
                length,
                leaf_count: clades[node].0,
                genome: genome_by_node[node],
            });
        }
        Ok(Phylogeny { nodes })
    }

    fn find_leaves(
        &self,
        genomes: &[impl AsRef<str>],
    ) -> Result<Vec<NodeIndex>, MissingGenomesError> {
        let matched_leaves =
            match_names(genomes, self.iter_leaves().map(|(leaf, name)| (name, leaf)));
        let missing_genomes =
            genomes.iter().zip(&matched_leaves).filter(|(_, leaf)| leaf.is_none());
        let missing_genomes: Vec<_> =
            missing_genomes.map(|(name, _)| name.as_ref().to_owned()).collect();
        match missing_genomes.is_empty() {
            true => Ok(matched_leaves.into_iter().flatten().collect()),
            false => {
                Err(MissingGenomesError { genomes: missing_genomes, genome_count: genomes.len() })
            }
        }
    }
}

impl Phylogeny {
    /// Returns the number of genomes.
    pub fn count_genomes(&self) -> usize {
        self.nodes[0].leaf_count
    }

    /// Returns the number of branches.
    pub fn count_branches(&self) -> usize {
        self.nodes.len() - 1
    }

    /// Returns the genome indices in preorder.
    pub fn compute_leaf_order(&self) -> Vec<usize> {
        self.nodes.iter().filter_map(|node| node.genome).collect()
    }

    /// Returns each genome's weight: every branch length is divided among its descendant leaves.
    pub fn compute_weights(&self) -> Vec<f64> {
        let mut path_weights = vec![0.0; self.nodes.len()];
        let mut weights = vec![0.0; self.count_genomes()];
        for (node_index, node) in self.nodes.iter().enumerate().skip(1) {
            path_weights[node_index] =
                path_weights[node.parent] + node.length / node.leaf_count as f64;
            if let Some(genome) = node.genome {
                weights[genome] = path_weights[node_index];
            }
        }
        weights
    }

    /// Iterates over the parent index of each node and, for a leaf, its genome index. The parent
    /// index of the root is the root's own index.
    pub fn iter_nodes(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        self.nodes.iter().map(|node| (node.parent, node.genome))
    }

    /// Returns, for each branch, 1 for a gain, -1 for a loss and otherwise 0, according to
    /// [`infer_states`](Self::infer_states).
    pub fn infer_events(&self, is_present: impl Fn(usize) -> bool) -> Vec<i8> {
        let states = self.infer_states(is_present);
        let branches = self.nodes.iter().zip(&states).skip(1);
        branches.map(|(node, &state)| i8::from(state) - i8::from(states[node.parent])).collect()
    }

    /// Infers the presence state of each node by maximum parsimony (Hartigan 1973). Ties resolve to
    /// absence at the root and to the parent's state at all other nodes.
    pub fn infer_states(&self, is_present: impl Fn(usize) -> bool) -> Vec<bool> {
        // The subtree's event count if the node is absent, minus the count if it is present.
        let mut presence_margins = vec![0_i32; self.nodes.len()];
        for (node_index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            if let Some(genome) = node.genome {
                presence_margins[node_index] = 4 * i32::from(is_present(genome)) - 2;
            }
            presence_margins[node.parent] += presence_margins[node_index].signum();
        }
        let mut states = vec![presence_margins[0] > 0; self.nodes.len()];
        for (node_index, node) in self.nodes.iter().enumerate().skip(1) {
            // A state change costs one event, so it requires a margin of two.
            states[node_index] =
                presence_margins[node_index] + 3 * i32::from(states[node.parent]) >= 2;
        }
        states
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Builds `((a,b,c),(d,e),f)` from unsorted lineages.
    fn build_tree() -> Tree {
        let clades = [("f", ""), ("e", "Y"), ("d", "Y"), ("c", "X"), ("a", "X"), ("b", "X")];
        Tree::from_lineages(clades.map(|(genome, taxon)| (genome, vec![taxon])))
    }

    #[test]
    fn sorts_clades_by_size_then_name() {
        let phylogeny = build_tree().prune_to_genomes(&["f", "e", "d", "c", "b", "a"]).unwrap();
        assert_eq!(phylogeny.compute_leaf_order(), [5, 4, 3, 2, 1, 0]);
    }

    #[test]
    fn pruning_collapses_unary_nodes() {
        let phylogeny = build_tree().prune_to_genomes(&["a", "b", "d"]).unwrap();
        assert_eq!(phylogeny.count_branches(), 4);
        assert_eq!(phylogeny.compute_weights(), [1.5, 1.5, 2.0]);
    }

    #[test]
    fn infers_single_gain_for_clade() {
        let phylogeny = build_tree().prune_to_genomes(&["a", "b", "c", "d", "e", "f"]).unwrap();
        // The branches lead to X, a, b, c, Y, d, e and f.
        assert_eq!(phylogeny.infer_events(|genome| genome < 3), [1, 0, 0, 0, 0, 0, 0, 0]);
        assert_eq!(phylogeny.infer_events(|genome| genome != 1), [0, 0, -1, 0, 0, 0, 0, 0]);
        // One gain and one loss cost the same as two gains, so X has the root's state.
        assert_eq!(phylogeny.infer_events(|genome| genome < 2), [0, 1, 1, 0, 0, 0, 0, 0]);
    }

    #[test]
    fn ignores_punctuation_and_reports_missing_genomes() {
        let tree = Tree::from_lineages([("E. coli K-12", vec![]), ("B. subtilis", vec![])]);
        assert!(tree.prune_to_genomes(&["E_coli_K_12", "B. subtilis"]).is_ok());
        assert_eq!(
            tree.prune_to_genomes(&["E_coli_K_12", "yeast"]).unwrap_err().genomes,
            ["yeast"]
        );
    }
}
