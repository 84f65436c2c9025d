//! Hubs, and a test of hub-to-hub edge enrichment against a degree-preserving null model.

use cokin_ids::ProteinIndex;
use cokin_network::{Adjacency, Edge};
use cokin_progress::Progress;
use cokin_stats::{compute_mean, compute_ratio, compute_standard_deviation};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::progress::ProgressCounter;

/// The number of swap attempts per edge in one rewiring.
const SWAPS_PER_EDGE: usize = 10;

/// The proteins with the highest degrees.
#[derive(Clone, Debug)]
pub struct Hubs {
    min_degree: Option<usize>,
    hub_flags: Vec<bool>,
}

/// Counts of the edges incident to hubs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HubEdgeCounts {
    /// The number of edges with at least one hub endpoint.
    pub incident_count: usize,
    /// The number of edges with two hub endpoints.
    pub hub_hub_count: usize,
}

impl HubEdgeCounts {
    /// Returns `hub_hub_count / incident_count`.
    pub fn compute_hub_hub_fraction(self) -> Option<f64> {
        compute_ratio(self.hub_hub_count as f64, self.incident_count as f64)
    }
}

/// The null distribution of the hub-to-hub fraction in degree-preserving random networks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RewiringTest {
    /// The mean of the null distribution.
    pub mean: Option<f64>,
    /// The standard deviation of the null distribution.
    pub standard_deviation: Option<f64>,
    /// The z-score of the observed fraction.
    pub z_score: Option<f64>,
    /// The proportion of networks, including the observed one, with at least the observed fraction.
    pub p_value: Option<f64>,
}

impl Hubs {
    /// Selects the proteins with at least the degree at rank ⌈`hub_fraction` × node count⌉.
    pub fn from_adjacency(adjacency: &Adjacency, hub_fraction: f64) -> Self {
        let degrees: Vec<_> = (0..adjacency.count_nodes())
            .map(|node| adjacency.get_degree(ProteinIndex::new(node)))
            .collect();
        // In floating point, 0.07 × 100 is slightly greater than 7.
        let rank = ((hub_fraction * degrees.len() as f64 * (1.0 - 1e-12)).ceil() as usize)
            .min(degrees.len());
        let min_degree =
            (rank > 0).then(|| *degrees.clone().select_nth_unstable(degrees.len() - rank).1);
        let hub_flags =
            degrees.iter().map(|&degree| min_degree.is_some_and(|threshold| degree >= threshold));
        Self { min_degree, hub_flags: hub_flags.collect() }
    }

    /// Returns the minimum degree of a hub.
    pub fn get_min_degree(&self) -> Option<usize> {
        self.min_degree
    }

    /// Returns, per protein, whether it is a hub.
    pub fn get_hub_flags(&self) -> &[bool] {
        &self.hub_flags
    }

    /// Returns the number of hubs.
    pub fn count_hubs(&self) -> usize {
        self.hub_flags.iter().filter(|&&is_hub| is_hub).count()
    }

    /// Counts the `edges` incident to hubs.
    pub fn count_edges(&self, edges: &[Edge]) -> HubEdgeCounts {
        let mut counts = HubEdgeCounts::default();
        for (a, b) in
            edges.iter().map(|(a, b)| (self.hub_flags[a.to_usize()], self.hub_flags[b.to_usize()]))
        {
            counts.incident_count += usize::from(a | b);
            counts.hub_hub_count += usize::from(a & b);
        }
        counts
    }

    /// Tests the hub-to-hub fraction against `rewiring_count` degree-preserving rewirings (Maslov
    /// and Sneppen 2002).
    pub fn run_rewiring_test(
        &self,
        edges: &[Edge],
        rewiring_count: usize,
        seed: u64,
        progress: Progress,
    ) -> Option<RewiringTest> {
        let Some(observed_fraction) =
            self.count_edges(edges).compute_hub_hub_fraction().filter(|_| rewiring_count > 0)
        else {
            return Some(RewiringTest::default());
        };
        let counter = ProgressCounter::new(progress, rewiring_count);
        let fractions = (0..rewiring_count).into_par_iter().map(|replicate| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(replicate as u64);
            counter.add_completed(1)?;
            self.count_edges(&rewire_edges(edges, &mut rng)).compute_hub_hub_fraction()
        });
        let fractions: Vec<_> = fractions.collect::<Option<_>>()?;
        let differences: Vec<_> =
            fractions.iter().map(|fraction| fraction - observed_fraction).collect();
        let (mean_difference, deviation) =
            (compute_mean(differences.iter().copied())?, compute_standard_deviation(&differences));
        let extreme_count = differences.iter().filter(|&&difference| difference >= 0.0).count();
        Some(RewiringTest {
            mean: Some(observed_fraction + mean_difference),
            standard_deviation: deviation,
            z_score: deviation
                .filter(|&deviation| deviation > 1e-12)
                .map(|deviation| -mean_difference / deviation),
            p_value: Some((extreme_count + 1) as f64 / (rewiring_count + 1) as f64),
        })
    }
}

/// Swaps the endpoints of random edge pairs, skipping swaps that create a loop or a duplicate edge.
fn rewire_edges(edges: &[Edge], rng: &mut ChaCha8Rng) -> Vec<Edge> {
    let normalize_edge = |a: ProteinIndex, b: ProteinIndex| (a.min(b), a.max(b));
    let mut edge_set: FxHashSet<_> = edges.iter().copied().collect();
    let mut edges = edges.to_vec();
    for _ in 0..SWAPS_PER_EDGE * edges.len() {
        let (first_index, second_endpoint) =
            (rng.random_range(0..edges.len()), rng.random_range(0..2 * edges.len()));
        let ((a, b), (c, d)) = (edges[first_index], edges[second_endpoint / 2]);
        let (c, d) = if second_endpoint % 2 == 0 { (c, d) } else { (d, c) };
        let new_edges = [normalize_edge(a, d), normalize_edge(c, b)];
        if a != d && c != b && !new_edges.iter().any(|edge| edge_set.contains(edge)) {
            for (edge_index, new_edge) in
                [first_index, second_endpoint / 2].into_iter().zip(new_edges)
            {
                edge_set.remove(&std::mem::replace(&mut edges[edge_index], new_edge));
                edge_set.insert(new_edge);
            }
        }
    }
    edges
}

#[cfg(test)]
mod tests {
    use cokin_network::Network;

    use super::*;

    #[test]
    fn rewiring_preserves_degrees_without_duplicate_edges() {
        let network = Network::from_pairs(
            (1..40).flat_map(|n| [n / 2, n / 5].map(|m| (n.to_string(), m.to_string()))),
        );
        let edges = rewire_edges(network.get_edges(), &mut ChaCha8Rng::seed_from_u64(1));
        let (shuffled, dropped) = Network::new(network.get_proteins(), edges, None);
        assert_eq!(dropped, Default::default());
        assert_ne!(shuffled, network);
        let (original_adjacency, rewired_adjacency) =
            (network.build_adjacency(), shuffled.build_adjacency());
        assert!(
            network
                .get_proteins()
                .iter_indices()
                .all(|protein| original_adjacency.get_degree(protein)
                    == rewired_adjacency.get_degree(protein))
        );
    }
}
