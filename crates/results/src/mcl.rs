//! The output table schemas of the `mcl` step.

use cokin_ids::{ProteinIndex, Proteins};
use cokin_table::define_table;

define_table! {
    /// Each protein with its cluster.
    pub struct ClusterTable<'a> { proteins: &'a Proteins }
    "clusters.tsv" for (cluster_index, member): (usize, ProteinIndex) {
        /// The protein.
        protein: Protein = proteins.get_label(member),
        /// The cluster of the protein. Cluster 1 is the largest.
        cluster: Integer = cluster_index + 1,
    }
}

define_table! {
    /// The number of clusters of each size.
    pub struct ClusterSizeTable {}
    "sizes.tsv" for (cluster_count, size): (usize, usize) {
        /// The number of proteins in a cluster.
        size: Integer = size,
        /// The number of clusters with `size` proteins.
        clusters: Integer = cluster_count,
    }
}

define_table! {
    /// The statistics of the clustering, as one row.
    pub struct MclSummaryTable<'a> { clusters: &'a [Vec<ProteinIndex>] }
    "summary.tsv" for cut_edge_count: usize {
        let sizes = clusters.iter().map(Vec::len);
        /// The number of proteins.
        proteins: Integer = sizes.clone().sum::<usize>(),
        /// The number of clusters.
        clusters: Integer = clusters.len(),
        /// The size of the largest cluster.
        largest: Integer = sizes.clone().max(),
        /// The number of clusters with one protein.
        singletons: Integer = sizes.filter(|&size| size == 1).count(),
        /// The number of links between different clusters.
        edges_cut: Integer = cut_edge_count,
    }
}
