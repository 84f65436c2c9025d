//! Exact betweenness, by Brandes's algorithm (2001).
//!
//! Pendant trees are first contracted into their roots, since their path counts have a closed form.
//! The remaining 2-core is searched from several sources at once, one per SIMD lane.

mod lanes;
mod levels;
mod search;
mod trees;

use cokin_network::Adjacency;
use cokin_progress::Progress;
use rayon::prelude::*;

use crate::component::Component;
use crate::progress::ProgressCounter;
use search::BrandesSearch;
use trees::PendantTrees;

/// The maximum number of source chunks per component. It is constant to fix the summation order.
const MAX_CHUNK_COUNT: usize = 32;

/// Computes, per protein, the number of shortest paths between other proteins that include it.
/// Each unordered pair contributes 1, divided equally among its shortest paths.
pub fn compute_betweenness(adjacency: &Adjacency, progress: Progress) -> Option<Vec<f64>> {
    let trees = PendantTrees::contract_leaves(adjacency);
    let mut scores = trees.count_tree_paths();
    let components = Component::find_components(adjacency, |protein| {
        trees.residual_degrees[protein.to_usize()] > 0
    });
    let counter =
        ProgressCounter::new(progress, components.iter().map(Component::count_nodes).sum());
    let component_scores = components.par_iter().map(|component| {
        let weights: Vec<_> =
            component.proteins.iter().map(|p| trees.subtree_sizes[p.to_usize()]).collect();
        let chunk_size = component
            .count_nodes()
            .div_ceil(MAX_CHUNK_COUNT)
            .next_multiple_of(levels::SOURCES_PER_BATCH);
        let chunk_scores =
            (0..component.count_nodes()).into_par_iter().step_by(chunk_size).map(|chunk_start| {
                let (mut search, chunk_end) = (
                    BrandesSearch::new(component, &weights),
                    component.count_nodes().min(chunk_start + chunk_size),
                );
                for batch_start in (chunk_start..chunk_end).step_by(levels::SOURCES_PER_BATCH) {
                    let sources =
                        batch_start..chunk_end.min(batch_start + levels::SOURCES_PER_BATCH);
                    counter.add_completed(sources.len())?;
                    search.accumulate_scores(sources);
                }
                Some(search.scores)
            });
        chunk_scores.collect::<Option<Vec<_>>>()
    });
    for (component, chunk_scores) in
        components.iter().zip(component_scores.collect::<Option<Vec<_>>>()?)
    {
        for (protein, score) in
            chunk_scores.iter().flat_map(|chunk| component.proteins.iter().zip(chunk))
        {
            scores[protein.to_usize()] += score / 2.0;
        }
    }
    Some(scores)
}
