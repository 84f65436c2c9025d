//! The output table schemas of the `topology` step.

use cokin_ids::ProteinIndex;
use cokin_stats::{compute_mean, compute_ratio, compute_standard_deviation};
use cokin_table::define_table;
use cokin_topology::{NetworkTopology, compute_assortativity};

use crate::format_decimal;

define_table! {
    /// The statistics of the network, as one row. An undefined statistic is empty.
    pub struct TopologySummaryTable {}
    "summary.tsv" for topology: &'r NetworkTopology<'r> {
        let (proteins, edges) = (topology.network.get_proteins(), topology.network.get_edges());
        let (adjacency, clustering) = (&topology.adjacency, topology.clustering.iter().copied());
        let degrees: Vec<_> = proteins.iter_indices().map(|node| adjacency.get_degree(node) as f64).collect();
        let (line, power_law) = (topology.degrees.fit_log_log_line(), topology.power_law);
        /// The number of proteins.
        nodes: Integer = proteins.len(),
        /// The number of links.
        edges: Integer = edges.len(),
        /// The number of connected components, or clusters.
        components: Integer = topology.components.len(),
        /// The mean `clustering` of the proteins with two or more links.
        mean_clustering: Real = format_decimal(compute_mean(clustering.clone().flatten())),
        /// The mean length of the shortest path between two connected proteins.
        mean_path: Real = format_decimal(topology.paths.compute_mean()),
        /// The maximum length of a shortest path between two connected proteins.
        diameter: Integer = topology.paths.get_diameter(),
        /// The negated slope of the degree distribution on log-log axes.
        gamma: Real = format_decimal(line.map(|line| 0.0 - line.slope)),
        /// The number of hubs.
        hubs: Integer = topology.hubs.count_hubs(),
        /// The number of links between two hubs.
        hub_hub_edges: Integer = topology.hub_edges.hub_hub_count,
        /// The number of links with a hub at either end.
        hub_edges: Integer = topology.hub_edges.incident_count,
        /// The fraction of `hub_edges` that connect two hubs.
        hub_hub_share: Real = format_decimal(topology.hub_edges.compute_hub_hub_fraction()),
        /// The lowest degree of a hub.
        hub_degree: Integer = topology.hubs.get_min_degree(),
        /// The number of proteins in the largest component.
        largest_component: Integer = topology.components.iter().next().map(<[_]>::len),
        /// The mean number of links of a protein.
        mean_degree: Real = format_decimal(compute_mean(degrees.iter().copied())),
        /// The standard deviation of the number of links per protein.
        sd_degree: Real = format_decimal(compute_standard_deviation(&degrees)),
        /// The maximum number of links of a protein.
        max_degree: Integer = topology.degrees.get_counts().last().map(|(degree, _)| degree),
        /// The mean `clustering`, with 0 for a protein with one link.
        mean_clustering_with_zeros: Real = format_decimal(compute_mean(clustering.map(Option::unwrap_or_default))),
        /// The correlation of the degrees at the two ends of a link.
        assortativity: Real = format_decimal(compute_assortativity(adjacency, edges)),
        /// The correlation of the points that `gamma` is fitted to.
        gamma_r: Real = format_decimal(line.and_then(|line| line.correlation)),
        /// The intercept of the line fitted for `gamma`.
        gamma_intercept: Real = format_decimal(line.map(|line| line.intercept)),
        /// The exponent of a power law, fitted to the highest degrees by maximum likelihood.
        power_law_alpha: Real = format_decimal(power_law.map(|fit| fit.alpha)),
        /// The minimum degree in the power-law fit.
        power_law_xmin: Integer = power_law.map(|fit| fit.x_min),
        /// The number of proteins in the power-law fit.
        power_law_nodes: Integer = power_law.map(|fit| fit.tail_size),
        /// The Kolmogorov-Smirnov distance of the power-law fit.
        power_law_ks: Real = format_decimal(power_law.map(|fit| fit.ks_distance)),
        /// The number of random networks with the same degrees.
        rewirings: Integer = topology.settings.rewiring_count,
        /// The mean `hub_hub_share` of the random networks.
        rewired_hub_hub_share: Real = format_decimal(topology.rewiring_test.mean),
        /// The standard deviation of `hub_hub_share` over the random networks.
        rewired_sd: Real = format_decimal(topology.rewiring_test.standard_deviation),
        /// The z-score of the observed `hub_hub_share` relative to the random networks.
        rewired_z: Real = format_decimal(topology.rewiring_test.z_score),
        /// The fraction of all networks, random and observed, whose `hub_hub_share` is at least the
        /// observed value.
        rewired_p: Real = format_decimal(topology.rewiring_test.p_value),
    }
}

define_table! {
    /// The position of each protein in the network.
    pub struct NodeTable<'a> { topology: &'a NetworkTopology<'a> }
    "nodes.tsv" for node: ProteinIndex {
        let betweenness = topology.betweenness.as_ref().map(|scores| scores[node.to_usize()]);
        /// The protein.
        protein: Protein = topology.network.get_proteins().get_label(node),
        /// The number of links of the protein.
        degree: Integer = topology.adjacency.get_degree(node),
        /// The fraction of the pairs of the protein's neighbours that are linked.
        clustering: Real = format_decimal(topology.clustering[node.to_usize()]),
        /// The connected component of the protein. Component 1 is the largest.
        component: Integer = topology.components.get_component(node).0 + 1,
        /// The number of shortest paths through the protein, if requested.
        betweenness: Real [if topology.betweenness.is_some()] = format_decimal(betweenness),
        /// Whether the protein is a hub: one of the proteins with the highest degrees.
        hub: Flag = topology.hubs.get_hub_flags()[node.to_usize()],
    }
}

define_table! {
    /// The size of each connected component, largest first.
    pub struct ComponentTable<'a> { topology: &'a NetworkTopology<'a> }
    "components.tsv" for (component_index, members): (usize, &'r [ProteinIndex]) {
        /// The component.
        component: Integer = component_index + 1,
        /// The number of proteins in the component.
        nodes: Integer = members.len(),
        /// The number of links in the component.
        edges: Integer = members.iter().map(|&node| topology.adjacency.get_degree(node)).sum::<usize>() / 2,
    }
}

define_table! {
    /// The number of proteins with each degree.
    pub struct DegreeTable { node_count: usize }
    "degrees.tsv" for (degree, protein_count): (usize, usize) {
        /// The number of links of a protein.
        degree: Integer = degree,
        /// The number of proteins with `degree` links.
        proteins: Integer = protein_count,
        /// The fraction of all proteins that have `degree` links.
        share: Real = format_decimal(compute_ratio(protein_count as f64, node_count as f64)),
    }
}

define_table! {
    /// The number of protein pairs at each shortest-path distance.
    pub struct PathTable {}
    "paths.tsv" for (length, pair_count): (usize, u64) {
        /// The number of links on a shortest path.
        length: Integer = length,
        /// The number of protein pairs at distance `length`.
        pairs: Integer = pair_count,
    }
}
