//! The output table schemas of the `compare-networks` step.

use cokin_classify::{Graph, Labels, VoteCoverage};
use cokin_ids::{ProteinIndex, Proteins};
use cokin_network::Network;
use cokin_stats::{Ranking, compute_ratio};
use cokin_table::define_table;
use cokin_topology::Overlap;

use crate::format_decimal;

define_table! {
    /// The overlap of the two networks, as one row.
    pub struct OverlapSummaryTable<'a> { reference: &'a Network, overlap: &'a Overlap, ranking: &'a Ranking }
    "summary.tsv" for coverage: Option<VoteCoverage> {
        let (node_count, edge_count) = (overlap.protein_flags.len(), overlap.edge_flags.len());
        let (shared_count, findable_count) = (overlap.count_shared_edges(), overlap.findable_edge_count);
        let pair_count = node_count as f64 * (node_count as f64 - 1.0) / 2.0;
        /// The number of proteins in `network`.
        nodes: Integer = node_count,
        /// The number of links in `network`.
        edges: Integer = edge_count,
        /// The number of proteins in `reference`.
        reference_nodes: Integer = reference.get_proteins().len(),
        /// The number of links in `reference`.
        reference_edges: Integer = reference.get_edges().len(),
        /// The number of proteins in both `network` and `reference`.
        shared_nodes: Integer = overlap.count_shared_proteins(),
        /// The number of links in both `network` and `reference`.
        shared_edges: Integer = shared_count,
        /// The number of links of `reference` between two proteins of `network`.
        findable_edges: Integer = findable_count,
        /// The fraction of the links of `network` that `reference` has.
        precision: Real = format_decimal(compute_ratio(shared_count as f64, edge_count as f64)),
        /// The fraction of the findable links that `network` has.
        recall: Real = format_decimal(compute_ratio(shared_count as f64, findable_count as f64)),
        /// The precision of random pairs.
        chance_precision: Real = format_decimal(compute_ratio(findable_count as f64, pair_count)),
        /// The average precision of the ranking by link weight, over the links counted in
        /// `findable_edges`.
        average_precision: Real = format_decimal(ranking.compute_average_precision(findable_count)),
        /// The average precision of the ranking by link weight, over all links of `reference`.
        average_precision_all_links: Real = format_decimal(ranking.compute_average_precision(reference.get_edges().len())),
        /// The precision of the 100 best links.
        precision_at_100: Real = format_decimal(ranking.count_true_in_top(100).map(|count| count / 100.0)),
        /// The precision of the 1,000 best links.
        precision_at_1000: Real = format_decimal(ranking.count_true_in_top(1000).map(|count| count / 1000.0)),
        /// The number of proteins that `reference` lacks.
        only_in_network: Integer = node_count - overlap.count_shared_proteins(),
        /// With `labels`: the number of `only_in_network` proteins without a category.
        only_unclassified: Integer = coverage.map(|counts| counts.unclassified_count),
        /// The number of `only_unclassified` proteins with a classified neighbour.
        only_with_classified_neighbor: Integer = coverage.map(|counts| counts.neighbor_covered_count),
        /// The number of `only_unclassified` proteins in a cluster with a classified protein.
        only_with_classified_cluster: Integer = coverage.map(|counts| counts.cluster_covered_count),
    }
}

define_table! {
    /// Precision and recall among the best links.
    pub struct RankPrecisionTable { findable_count: usize }
    "precision.tsv" for (rank, hit_count): (usize, f64) {
        /// The number of top-ranked links evaluated.
        k: Integer = rank,
        /// The fraction of the top `k` links that are in `reference`.
        precision: Real = format_decimal(hit_count / rank as f64),
        /// The fraction of the findable links that are among the top `k` links.
        recall: Real = format_decimal(compute_ratio(hit_count, findable_count as f64)),
    }
}

define_table! {
    /// The proteins that `reference` lacks.
    pub struct ExclusiveProteinTable<'a> { proteins: &'a Proteins, graph: &'a Graph, labels: Option<&'a Labels> }
    "only_in_network.tsv" for node: ProteinIndex {
        /// The protein.
        protein: Protein = proteins.get_label(node),
        /// The number of links of the protein in `network`.
        degree: Integer = graph.get_adjacency().get_degree(node),
        /// With `labels`: whether the protein has a category.
        classified: Flag = labels.map(|labels| labels.is_classified(node)),
        /// With `labels`: whether a neighbour of the protein has a category.
        has_classified_neighbor: Flag = labels.map(|labels| graph.has_classified_neighbor(labels, node)),
    }
}
