//! Precomputes the annotation-independent data for FS-weighted averaging.

use std::collections::BTreeMap;

use cokin_collections::JaggedArray;
use cokin_ids::ProteinIndex;
use cokin_network::{Adjacency, SourcedNetwork};
use rayon::prelude::*;

/// The neighbourhoods of a network, counted by set of sources.
pub(super) struct NeighborhoodOverlaps {
    /// For each source set, the indices of its sources.
    pub sources: JaggedArray<usize>,
    pub source_count: usize,
    /// For each node, its edge count per source set.
    pub degrees: JaggedArray<(u32, f64)>,
    /// For each edge, the common neighbour count of its endpoints per pair of source sets.
    pub triangles: JaggedArray<([u32; 2], f64)>,
}

impl NeighborhoodOverlaps {
    pub fn new(sourced_network: &SourcedNetwork, adjacency: &Adjacency) -> Self {
        let mut source_names: Vec<_> = sourced_network.source_sets.iter().flatten().collect();
        source_names.sort_unstable();
        source_names.dedup();
        let find_source_index =
            |name| source_names.partition_point(|&other_name| other_name < name);
        let get_source_set = |edge: usize| sourced_network.source_set_indices[edge];
        let nodes: Vec<_> = sourced_network.network.get_proteins().iter_indices().collect();

        // Each edge is counted at its higher-degree endpoint, by scanning the other's neighbours.
        let get_degree_rank = |node| (adjacency.get_degree(node), node);
        let count_triangles = |edge_sets_by_node: &mut Vec<Option<u32>>, &hub: &ProteinIndex| {
            adjacency.iter_links(hub).for_each(|(node, edge)| {
                edge_sets_by_node[node.to_usize()] = Some(get_source_set(edge))
            });
            let lower_rank_links = adjacency
                .iter_links(hub)
                .filter(|&(node, _)| get_degree_rank(node) < get_degree_rank(hub));
            let edge_triangles: Vec<_> = lower_rank_links
                .map(|(node, edge)| {
                    let links = adjacency.iter_links(node);
                    (
                        edge,
                        count_occurrences(links.filter_map(|(w, second_edge)| {
                            Some([edge_sets_by_node[w.to_usize()]?, get_source_set(second_edge)])
                        })),
                    )
                })
                .collect();
            adjacency
                .get_neighbors(hub)
                .iter()
                .for_each(|node| edge_sets_by_node[node.to_usize()] = None);
            edge_triangles
        };
        let mut triangles: Vec<_> = nodes
            .par_iter()
            .map_with(vec![None; nodes.len()], count_triangles)
            .flatten_iter()
            .collect();
        triangles.par_sort_unstable_by_key(|entry| entry.0);
        Self {
            sources: sourced_network
                .source_sets
                .iter()
                .map(|source_set| source_set.iter().map(find_source_index))
                .collect(),
            source_count: source_names.len(),
            degrees: nodes
                .iter()
                .map(|&node| {
                    count_occurrences(adjacency.iter_links(node).map(|link| get_source_set(link.1)))
                })
                .collect(),
            triangles: triangles.into_iter().map(|entry| entry.1).collect(),
        }
    }
}

fn count_occurrences<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, f64)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0.0) += 1.0);
    counts.into_iter().collect()
}
