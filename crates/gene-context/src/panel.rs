//! The evidence that one panel genome provides for the query genes.

use cokin_genome::GeneIndex;

use crate::gene_order::{GeneOrder, normalize_pair};
use crate::orthologs::Orthologs;

/// The presence and arrangement of the query's orthologs in one genome. All gene indices refer to
/// the query genome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PanelGenome {
    pub(crate) present_genes: Vec<GeneIndex>,
    pub(crate) near_pairs: Vec<[GeneIndex; 2]>,
    pub(crate) divergent_pairs: Vec<[GeneIndex; 2]>,
    /// Whether the genome has gene coordinates. If `false`, it provides only co-conservation
    /// evidence.
    pub has_coordinates: bool,
    /// Whether the genome is the query genome or a strain of the same species, and therefore
    /// provides no evidence.
    pub is_own_species: bool,
}

impl PanelGenome {
    /// Maps the gene `order` of a genome to query gene indices using `orthologs`.
    pub fn new(order: &GeneOrder, orthologs: &Orthologs) -> Self {
        Self {
            present_genes: orthologs.queries.iter().flatten().copied().collect(),
            near_pairs: map_pairs(order.iter_near_pairs(), orthologs),
            divergent_pairs: map_pairs(order.iter_divergent_pairs(), orthologs),
            has_coordinates: order.has_coordinates(),
            is_own_species: orthologs.is_own_species,
        }
    }

    /// Returns the number of query genes that have an ortholog in this genome.
    pub fn count_orthologs(&self) -> usize {
        self.present_genes.len()
    }
}

/// Returns the distinct pairs of query genes whose orthologs are among `pairs`, sorted.
fn map_pairs(
    pairs: impl Iterator<Item = [GeneIndex; 2]>,
    orthologs: &Orthologs,
) -> Vec<[GeneIndex; 2]> {
    let get_query = |gene: GeneIndex| orthologs.queries[gene.to_usize()];
    let mut pairs: Vec<_> = pairs
        .filter_map(|[first, second]| normalize_pair([get_query(first)?, get_query(second)?]))
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
