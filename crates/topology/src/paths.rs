//! The lengths of all shortest paths, by breadth-first search from many sources at once (Then et al. 2014).

use std::ops::Range;

use cokin_network::Adjacency;
use cokin_progress::Progress;
use cokin_simd::run_vectorized;
use rayon::prelude::*;

use crate::component::Component;
use crate::progress::ProgressCounter;

/// The number of sources per search: one cache line of bits.
const SOURCES_PER_BATCH: usize = 512;

/// The approximate cost per edge of a push (top-down) step relative to a pull (bottom-up) step.
const PUSH_COST_FACTOR: usize = 3;

/// The number of connected protein pairs per distance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PathLengths(Vec<u64>);

impl PathLengths {
    /// Computes the distance of every pair within each component.
    pub fn from_adjacency(adjacency: &Adjacency, progress: Progress) -> Option<Self> {
        let counter = ProgressCounter::new(progress, adjacency.count_nodes());
        let components = Component::find_components(adjacency, |_| true);
        let batches = components.iter().flat_map(|component| {
            (0..component.count_nodes()).step_by(SOURCES_PER_BATCH).map(move |batch_start| {
                (
                    component,
                    batch_start..component.count_nodes().min(batch_start + SOURCES_PER_BATCH),
                )
            })
        });
        let batches: Vec<_> = batches.collect();
        let pair_counts = batches.into_par_iter().map_init(
            MultiSourceBfs::default,
            |search, (component, sources)| {
                counter.add_completed(sources.len())?;
                Some(run_vectorized(
                    #[inline(always)]
                    || search.count_pairs_by_distance(component, sources),
                ))
            },
        );
        let ordered_pair_counts =
            pair_counts.try_reduce(Vec::new, |mut totals, batch_counts| {
                totals.resize(totals.len().max(batch_counts.len()), 0);
                totals.iter_mut().zip(batch_counts).for_each(|(total, addend)| *total += addend);
                Some(totals)
            })?;
        Some(Self(ordered_pair_counts.into_iter().map(|pair_count| pair_count / 2).collect()))
    }

    /// Iterates over `(distance, pair count)` from distance 1 to the diameter.
    pub fn iter(&self) -> impl Iterator<Item = (usize, u64)> {
        (1..).zip(self.0.iter().copied())
    }

    /// Returns the mean distance over all connected pairs.
    pub fn compute_mean(&self) -> Option<f64> {
        let total_length: u128 =
            self.iter().map(|(length, pair_count)| length as u128 * u128::from(pair_count)).sum();
        cokin_stats::compute_ratio(total_length as f64, self.0.iter().sum::<u64>() as f64)
    }

    /// Returns the maximum finite distance.
    pub fn get_diameter(&self) -> Option<usize> {
        Some(self.0.len()).filter(|&max_length| max_length > 0)
    }
}

/// One bit per source.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct SourceBitset([u64; SOURCES_PER_BATCH / 64]);

impl SourceBitset {
    #[inline(always)]
    fn zip_with(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word_index| operation(self.0[word_index], other.0[word_index])))
    }

    #[inline(always)]
    fn union_with(self, other: Self) -> Self {
        self.zip_with(other, |a, b| a | b)
    }

    #[inline(always)]
    fn subtract_bits(self, other: Self) -> Self {
        self.zip_with(other, |a, b| a & !b)
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0.iter().fold(0, |accumulator, word| accumulator | word) == 0
    }

    #[inline(always)]
    fn count_ones(self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

/// Per-thread buffers. Between searches, `frontier` and `next_frontier` are all zero.
#[derive(Default)]
struct MultiSourceBfs {
    /// For each node, the sources that have not reached it.
    unvisited: Vec<SourceBitset>,
    /// Per node, the sources that reached it in the last level; and the nodes with any bit set.
    frontier: Vec<SourceBitset>,
    active_nodes: Vec<usize>,
    /// Per node, the union of its neighbours' frontiers; and the nodes with any bit set.
    next_frontier: Vec<SourceBitset>,
    touched_nodes: Vec<usize>,
    /// A superset of the nodes that some source has not reached.
    open_nodes: Vec<usize>,
}

impl MultiSourceBfs {
    /// Counts the (source, node) pairs per distance, starting at distance 1.
    #[inline(always)]
    fn count_pairs_by_distance(
        &mut self,
        component: &Component,
        sources: Range<usize>,
    ) -> Vec<u64> {
        self.initialize_buffers(component, sources);
        let mut open_edge_count: usize =
            (0..component.count_nodes()).map(|node| component.get_neighbors(node).len()).sum();
        let mut pair_counts = Vec::new();
        loop {
            let active_edge_count: usize =
                self.active_nodes.iter().map(|&node| component.get_neighbors(node).len()).sum();
            if PUSH_COST_FACTOR * active_edge_count < open_edge_count {
                self.push_frontier(component);
            } else {
                self.pull_frontier(component);
            }
            for node in self.active_nodes.drain(..) {
                self.frontier[node] = SourceBitset::default();
            }
            let mut reached_count = 0;
            for node in self.touched_nodes.drain(..) {
                let new_bits = std::mem::take(&mut self.next_frontier[node])
                    .zip_with(self.unvisited[node], |a, b| a & b);
                if !new_bits.is_empty() {
                    reached_count += new_bits.count_ones();
                    self.active_nodes.push(node);
                    self.frontier[node] = new_bits;
                    self.unvisited[node] = self.unvisited[node].subtract_bits(new_bits);
                    if self.unvisited[node].is_empty() {
                        open_edge_count -= component.get_neighbors(node).len();
                    }
                }
            }
            if reached_count == 0 {
                return pair_counts;
            }
            pair_counts.push(reached_count);
        }
    }

    fn initialize_buffers(&mut self, component: &Component, sources: Range<usize>) {
        self.frontier.resize(component.count_nodes(), SourceBitset::default());
        self.next_frontier.resize(component.count_nodes(), SourceBitset::default());
        let mut all_sources = SourceBitset::default();
        for (bit, source) in sources.clone().enumerate() {
            self.frontier[source].0[bit / 64] = 1 << (bit % 64);
            all_sources = all_sources.union_with(self.frontier[source]);
        }
        self.unvisited.clear();
        self.unvisited.extend(
            self.frontier.iter().map(|&frontier_bits| all_sources.subtract_bits(frontier_bits)),
        );
        self.active_nodes.extend(sources);
        self.open_nodes.clear();
        self.open_nodes.extend(0..component.count_nodes());
    }

    /// Propagates the frontier top-down, which is cheaper for a small frontier.
    #[inline(always)]
    fn push_frontier(&mut self, component: &Component) {
        for &node in &self.active_nodes {
            let bits = self.frontier[node];
            for &neighbor in component.get_neighbors(node) {
                let next_frontier = &mut self.next_frontier[neighbor as usize];
                if next_frontier.is_empty() {
                    self.touched_nodes.push(neighbor as usize);
                }
                *next_frontier = next_frontier.union_with(bits);
            }
        }
    }

    /// Propagates the frontier bottom-up, exiting early once a node has all its unvisited sources.
    #[inline(always)]
    fn pull_frontier(&mut self, component: &Component) {
        self.open_nodes.retain(|&node| !self.unvisited[node].is_empty());
        for &node in &self.open_nodes {
            let mut bits = SourceBitset::default();
            for neighbor_chunk in component.get_neighbors(node).chunks(16) {
                for &neighbor in neighbor_chunk {
                    bits = bits.union_with(self.frontier[neighbor as usize]);
                }
                if self.unvisited[node].subtract_bits(bits).is_empty() {
                    break;
                }
            }
            self.next_frontier[node] = bits;
        }
        self.touched_nodes.extend(&self.open_nodes);
    }
}
