//! The distance of each node from each of several sources.

use std::ops::Range;

use crate::component::Component;

/// The number of sources per search, one bit each.
pub const SOURCES_PER_BATCH: usize = u64::BITS as usize;

/// Returns, per distance from 0, the nodes at that distance from any of `sources`, each with the
/// bitmask of those sources.
pub fn compute_levels(component: &Component, sources: Range<usize>) -> Vec<Vec<(u32, u64)>> {
    let mut level: Vec<_> = sources.zip(0..).map(|(node, bit)| (node as u32, 1 << bit)).collect();
    let mut visited_bits = vec![0; component.count_nodes()];
    level.iter().for_each(|&(node, bits)| visited_bits[node as usize] = bits);
    let (mut reached_bits, mut new_nodes) =
        (visited_bits.clone(), vec![0; component.count_nodes() + 1]);
    let mut levels = Vec::new();
    while !level.is_empty() {
        let mut new_node_count = 0;
        for &(node, bits) in &level {
            for &neighbor in component.get_neighbors(node as usize) {
                let (visited_bits, previous_bits) =
                    (visited_bits[neighbor as usize], reached_bits[neighbor as usize]);
                reached_bits[neighbor as usize] = previous_bits | bits;
                // Branchless append: the node is kept only for its first new source.
                new_nodes[new_node_count] = neighbor;
                new_node_count +=
                    usize::from((previous_bits == visited_bits) & (bits & !visited_bits != 0));
            }
        }
        // Sorted nodes access the adjacency array sequentially.
        new_nodes[..new_node_count].sort_unstable();
        let next_level = new_nodes[..new_node_count].iter().map(|&node| {
            let source_bits = reached_bits[node as usize];
            (node, source_bits & !std::mem::replace(&mut visited_bits[node as usize], source_bits))
        });
        levels.push(std::mem::replace(&mut level, next_level.collect()));
    }
    levels
}
