//! Computes all topology metrics of one network.

use cokin_network::{Adjacency, Components, Network};
use cokin_progress::Progress;
use cokin_stats::PowerLaw;

use crate::betweenness::compute_betweenness;
use crate::clustering::compute_clustering;
use crate::degrees::DegreeDistribution;
use crate::hubs::{HubEdgeCounts, Hubs, RewiringTest};
use crate::paths::PathLengths;

/// The parameters of [`NetworkTopology`].
#[derive(Clone, Copy, Debug)]
pub struct TopologySettings {
    /// The fraction of proteins classified as hubs.
    pub hub_fraction: f64,
    /// Whether to compute betweenness centrality.
    pub has_betweenness: bool,
    /// The number of random networks in the rewiring test.
    pub rewiring_count: usize,
    /// The random seed of the rewirings.
    pub seed: u64,
}

/// The topology metrics of a network.
pub struct NetworkTopology<'a> {
    /// The network.
    pub network: &'a Network,
    /// The parameters used to compute the metrics.
    pub settings: TopologySettings,
    /// The adjacency list of each protein.
    pub adjacency: Adjacency,
    /// The connected components.
    pub components: Components,
    /// The degree distribution.
    pub degrees: DegreeDistribution,
    /// The power law fitted to the tail of the degree distribution.
    pub power_law: Option<PowerLaw>,
    /// The clustering coefficient of each protein.
    pub clustering: Vec<Option<f64>>,
    /// The proteins classified as hubs.
    pub hubs: Hubs,
    /// The counts of edges incident to hubs.
    pub hub_edges: HubEdgeCounts,
    /// The shortest path lengths.
    pub paths: PathLengths,
    /// The betweenness centrality of each protein, if `has_betweenness` is set.
    pub betweenness: Option<Vec<f64>>,
    /// The null distribution of the fraction of hub-to-hub edges.
    pub rewiring_test: RewiringTest,
}

impl TopologySettings {
    /// Computes the topology metrics of `network`. Returns `None` if `progress` returns `false`.
    pub fn measure_network<'a>(
        self,
        network: &'a Network,
        progress: Progress,
    ) -> Option<NetworkTopology<'a>> {
        let (adjacency, components) =
            rayon::join(|| network.build_adjacency(), || network.find_components());
        let degrees = DegreeDistribution::from_adjacency(&adjacency);
        let (paths, (power_law, clustering)) = rayon::join(
            || PathLengths::from_adjacency(&adjacency, progress),
            || (degrees.fit_power_law(), compute_clustering(&adjacency)),
        );
        let (hubs, edges) =
            (Hubs::from_adjacency(&adjacency, self.hub_fraction), network.get_edges());
        Some(NetworkTopology {
            paths: paths?,
            betweenness: match self.has_betweenness {
                true => Some(compute_betweenness(&adjacency, progress)?),
                false => None,
            },
            rewiring_test: hubs.run_rewiring_test(
                edges,
                self.rewiring_count,
                self.seed,
                progress,
            )?,
            hub_edges: hubs.count_edges(edges),
            settings: self,
            network,
            adjacency,
            components,
            degrees,
            power_law,
            clustering,
            hubs,
        })
    }
}
