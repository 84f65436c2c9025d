//! Counts shortest paths in a forward pass, then accumulates dependencies in a backward pass.

use std::ops::Range;

use cokin_simd::run_vectorized;

use super::lanes::{LANE_COUNT, LaneMask, Lanes};
use super::levels::compute_levels;
use crate::component::Component;

/// A node, and the mask of the sources for which it is in the current level.
type Visit = (u32, LaneMask);

/// Search state for one component. Adjacent nodes differ by at most one level and a level is
/// committed only when complete, so a sum over all neighbours includes only the adjacent level.
pub struct BrandesSearch<'a> {
    component: &'a Component,
    weights: &'a [f64],
    /// The number of shortest paths from each source.
    path_counts: Vec<Lanes>,
    /// The total weight of the node and its downstream targets, per shortest path to the node.
    flow: Vec<Lanes>,
    pending_values: Vec<Lanes>,
    /// The betweenness of each node, summed over the sources processed so far.
    pub scores: Vec<f64>,
}

impl<'a> BrandesSearch<'a> {
    /// Creates the state. `weights` is the number of proteins that each node represents.
    pub fn new(component: &'a Component, weights: &'a [f64]) -> Self {
        let (path_counts, scores) =
            (vec![Lanes::default(); component.count_nodes()], vec![0.0; component.count_nodes()]);
        Self {
            component,
            weights,
            flow: path_counts.clone(),
            path_counts,
            pending_values: Vec::new(),
            scores,
        }
    }

    /// Adds the paths from `sources` to `scores`. The range has at most
    /// [`SOURCES_PER_BATCH`](super::levels::SOURCES_PER_BATCH) elements.
    pub fn accumulate_scores(&mut self, sources: Range<usize>) {
        let levels = compute_levels(self.component, sources.clone());
        let mut visits = vec![Vec::new(); levels.len()];
        for shift in (0..sources.len()).step_by(LANE_COUNT) {
            for (visits, level) in visits.iter_mut().zip(&levels) {
                visits.resize(level.len(), (0, 0));
                let mut visit_count = 0;
                for &(node, bits) in level {
                    visits[visit_count] = (node, (bits >> shift) as LaneMask);
                    visit_count += usize::from(visits[visit_count].1 != 0);
                }
                visits.truncate(visit_count);
            }
            run_vectorized(
                #[inline(always)]
                || self.accumulate_lanes(&visits),
            );
        }
    }

    #[inline(always)]
    fn accumulate_lanes(&mut self, levels: &[Vec<Visit>]) {
        self.path_counts.fill(Lanes::default());
        self.flow.fill(Lanes::default());
        let mut source_weights = Lanes::default();
        for (lane, &(source, _)) in levels[0].iter().enumerate() {
            self.path_counts[source as usize].0[lane] = 1.0;
            source_weights.0[lane] = self.weights[source as usize];
        }
        for visits in &levels[1..] {
            self.count_paths(visits);
        }
        for visits in levels[1..].iter().rev() {
            self.accumulate_flow(visits, source_weights);
        }
    }

    #[inline(always)]
    fn count_paths(&mut self, visits: &[Visit]) {
        for &(node, mask) in visits {
            let sum =
                Lanes::sum_nodes(&self.path_counts, self.component.get_neighbors(node as usize));
            self.pending_values.push(sum.apply_mask(mask));
        }
        commit_level(&mut self.path_counts, visits, &mut self.pending_values);
    }

    #[inline(always)]
    fn accumulate_flow(&mut self, visits: &[Visit], source_weights: Lanes) {
        for &(node, mask) in visits {
            let (node, path_counts) = (node as usize, self.path_counts[node as usize]);
            let successor_flow =
                Lanes::sum_nodes(&self.flow, self.component.get_neighbors(node)).apply_mask(mask);
            let dependencies = successor_flow
                .zip_with(path_counts, |a, b| a * b)
                .zip_with(source_weights, |a, b| a * b);
            self.scores[node] += dependencies.0.iter().sum::<f64>();
            let weight = self.weights[node];
            let flow = successor_flow.zip_with(path_counts, |successor_flow, path_counts| {
                successor_flow + weight / path_counts
            });
            self.pending_values.push(flow.apply_mask(mask));
        }
        commit_level(&mut self.flow, visits, &mut self.pending_values);
    }
}

#[inline(always)]
fn commit_level(values: &mut [Lanes], visits: &[Visit], pending_values: &mut Vec<Lanes>) {
    for (&(node, _), increment) in visits.iter().zip(pending_values.drain(..)) {
        values[node as usize] = values[node as usize].add_lanes(increment);
    }
}
