//! Orders the columns of a matrix by a tree, and draws the tree above them.

use cokin_report_model::Tree;

use super::build_index_map;
use super::svg::{Drawing, Text, build_polyline_path, truncate_to_width};

const TREE_HEIGHT: f64 = 84.0;
const BAND_HEIGHT: f64 = 22.0;

/// A tree pruned to the leaves that match a column name.
pub struct Dendrogram<'a> {
    tree: &'a Tree,
    /// The children of each node whose subtrees contain a column.
    children: Vec<Vec<usize>>,
    /// The first column index and the column count of each node's subtree.
    spans: Vec<(usize, usize)>,
    /// The column indices from left to right. Columns absent from the tree are last.
    pub order: Vec<usize>,
}

impl<'a> Dendrogram<'a> {
    /// Matches the tree's leaves with the names of the columns.
    pub fn new(tree: &'a Tree, columns: &[&str]) -> Self {
        let nodes = &tree.0;
        let mut unmatched_columns = build_index_map(columns);
        let mut children = vec![Vec::new(); nodes.len()];
        let mut spans = vec![(0, 0); nodes.len()];
        let mut leaves = Vec::new();
        for (node, (parent, name)) in nodes.iter().enumerate().rev() {
            if let Some(column) =
                (spans[node].1 == 0).then(|| unmatched_columns.remove(&**name)).flatten()
            {
                spans[node].1 = 1;
                leaves.push((node, column));
            }
            children[node].reverse();
            if let Some(parent) = parent.filter(|&parent| parent < node && spans[node].1 > 0) {
                spans[parent].1 += spans[node].1;
                children[parent].push(node);
            }
        }
        for node in 0..nodes.len() {
            let mut next_start = spans[node].0;
            for &child in &children[node] {
                spans[child].0 = next_start;
                next_start += spans[child].1;
            }
        }
        leaves.sort_by_key(|&(node, _)| spans[node].0);
        let mut trailing_columns: Vec<_> = unmatched_columns.into_values().collect();
        trailing_columns.sort_unstable();
        let order = leaves.into_iter().map(|(_, column)| column).chain(trailing_columns).collect();
        Self { tree, children, spans, order }
    }

    /// Draws the tree with aligned leaves, above a band that labels its large clades.
    pub fn draw_tree(&self, cell_width: f64) -> Drawing {
        let clades = self.select_clades(cell_width);
        let band_height = if clades.is_empty() { 3.0 } else { BAND_HEIGHT };
        let mut drawing =
            Drawing::new(cell_width * self.order.len() as f64, TREE_HEIGHT + band_height);
        // Each node's x coordinate, and its height in branching nodes above the leaves.
        let mut positions = vec![(0.0, 0.0_f64); self.spans.len()];
        for (node, children) in self.children.iter().enumerate().rev() {
            positions[node] = match children[..] {
                [] => ((self.spans[node].0 as f64 + 0.5) * cell_width, 0.0),
                [only_child] => positions[only_child],
                [first_child, .., last_child] => (
                    (positions[first_child].0 + positions[last_child].0) / 2.0,
                    1.0 + children.iter().map(|&child| positions[child].1).fold(0.0, f64::max),
                ),
            };
        }
        let root_height = positions.first().map_or(1.0, |root| root.1.max(1.0));
        let compute_y =
            |node: usize| TREE_HEIGHT - (TREE_HEIGHT - 2.0) * positions[node].1 / root_height;
        let mut path_data = String::new();
        for (node, children) in
            self.children.iter().enumerate().filter(|(_, child_nodes)| child_nodes.len() > 1)
        {
            for &child in children {
                let (x, top) = (positions[child].0, compute_y(node));
                path_data += &build_polyline_path([
                    (positions[node].0, top),
                    (x, top),
                    (x, compute_y(child)),
                ]);
            }
        }
        drawing.add_path(&path_data, r##"fill="none" stroke="#57606a" stroke-width=".7""##, "");
        for node in clades {
            let ((first_column, column_count), name) = (self.spans[node], &self.tree.0[node].1);
            let (left, width) =
                (first_column as f64 * cell_width, column_count as f64 * cell_width);
            let bar =
                format!("M{:.1} {}h{:.1}v16H{0:.1}z", left + 0.5, TREE_HEIGHT + 3.0, width - 1.0);
            drawing.add_path(&bar, r##"fill="#e6e9ed""##, name);
            let label_style = r#" font-size="10" pointer-events="none""#;
            let name = truncate_to_width(name, 1.2 * (width - 2.0));
            let label_position = (left + width / 2.0, TREE_HEIGHT + 10.5);
            drawing.add_text(
                Text::new(&name).with_middle_anchor().with_style(label_style),
                label_position,
            );
        }
        drawing
    }

    /// Returns the topmost named nodes that span at most a third of the columns and at least 30 pixels.
    fn select_clades(&self, cell_width: f64) -> Vec<usize> {
        let mut stack = if self.spans.is_empty() { Vec::new() } else { vec![0] };
        let mut clades = Vec::new();
        while let Some(node) = stack.pop() {
            let (column_count, name) = (self.spans[node].1, &self.tree.0[node].1);
            let is_named = name.contains(char::is_alphabetic) && !self.children[node].is_empty();
            if is_named && 3 * column_count <= self.order.len() {
                clades.extend((column_count as f64 * cell_width >= 30.0).then_some(node));
            } else {
                stack.extend(&self.children[node]);
            }
        }
        clades
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_columns_by_leaves_with_unmatched_last() {
        // ((c, gone), (a, b)), with the nodes listed level by level.
        let nodes = [(0, ""), (0, ""), (1, "c"), (1, "gone"), (2, "a"), (2, "b")];
        let nodes = nodes.map(|(parent, name)| (Some(parent), name.to_owned()));
        let tree = Tree([(None, String::new())].into_iter().chain(nodes).collect());
        assert_eq!(Dendrogram::new(&tree, &["x", "a", "b", "c"]).order, [3, 1, 2, 0]);
    }
}
