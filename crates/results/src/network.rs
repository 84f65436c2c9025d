//! The schema of the edge table written by every step that outputs a network.

use cokin_ids::ProteinIndex;
use cokin_network::Network;
use cokin_table::define_table;

/// Returns the gene name and the product of a protein. Each is empty if unknown.
pub type NameLookup<'a> = &'a (dyn Fn(ProteinIndex) -> (&'a str, &'a str) + Sync);

define_table! {
    /// The edge list of a network.
    pub struct EdgeTable<'a> { network: &'a Network, paralog_flags: Option<&'a [bool]> }
    "edges.tsv" for edge_index: usize {
        let (source, target) = network.get_edges()[edge_index];
        /// The first protein of the link.
        protein_a: Protein = network.get_proteins().get_label(source),
        /// The second protein of the link.
        protein_b: Protein = network.get_proteins().get_label(target),
        /// The link's weight.
        score: Real [if network.get_weights().is_some()] =
            network.get_weights().map(|weights| weights[edge_index]),
        /// Whether the two proteins are paralogs.
        paralogs: Flag [if paralog_flags.is_some()] = paralog_flags.map(|flags| flags[edge_index]),
    }
}
