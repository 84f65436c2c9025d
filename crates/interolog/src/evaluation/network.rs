//! The full interaction network of a species, with the annotations that are not masked in a trial.

use cokin_collections::JaggedArray;
use cokin_ids::{IdMap, ProteinIndex};
use cokin_network::{Adjacency, SourcedNetwork};
use cokin_ontology::TermIndex;
use rustc_hash::FxHashMap;

use super::method::Method;
use super::overlaps::NeighborhoodOverlaps;
use crate::analysis::TransferAnalysis;
use crate::join_checks::join_species_nodes;

/// One species' full network, joined to an analysis.
pub struct SpeciesNetwork<'a> {
    pub(super) sourced_network: &'a SourcedNetwork,
    pub(super) adjacency: Adjacency,
    pub(super) rows: Vec<Option<ProteinIndex>>,
    pub(super) nodes: Vec<Option<ProteinIndex>>,
    pub(super) overlaps: Option<NeighborhoodOverlaps>,
}

impl<'a> SpeciesNetwork<'a> {
    /// `rows` maps each node to its protein index in the annotations, and `nodes` maps each
    /// conserved protein to its node index. Precomputes only the data that `methods` require.
    pub fn new(
        sourced_network: &'a SourcedNetwork,
        rows: Vec<Option<ProteinIndex>>,
        nodes: Vec<Option<ProteinIndex>>,
        methods: &[Method],
    ) -> Self {
        let adjacency = sourced_network.network.build_adjacency();
        let overlaps = methods
            .contains(&Method::FsWeighted)
            .then(|| NeighborhoodOverlaps::new(sourced_network, &adjacency));
        Self { sourced_network, adjacency, rows, nodes, overlaps }
    }

    /// Joins the nodes of the network of `species` to the annotations and the conserved proteins
    /// of `analysis`.
    pub fn from_analysis(
        analysis: &TransferAnalysis,
        species: &str,
        sourced_network: &'a SourcedNetwork,
        idmap: &IdMap,
        methods: &[Method],
    ) -> Self {
        let (members, nodes) =
            (analysis.conserved.get_proteins(), sourced_network.network.get_proteins());
        let rows = join_species_nodes(species, nodes, analysis.annotations.get_proteins(), idmap);
        let find_node = |member| {
            let is_in_species = members.get_species(member) == Some(species);
            nodes.find_protein(members.get_id(member)).filter(|_| is_in_species)
        };
        Self::new(sourced_network, rows, members.iter_indices().map(find_node).collect(), methods)
    }
}

/// A network with the terms of one namespace.
pub(super) struct AnnotatedNetwork<'a> {
    pub network: &'a SpeciesNetwork<'a>,
    /// For each node, its terms and their ancestors.
    pub implied_terms: JaggedArray<TermIndex>,
    pub(super) term_counts: Vec<u32>,
    pub(super) annotated_count: usize,
    /// The nodes of each row: several if an id map resolves them to one protein.
    pub(super) nodes_by_row: FxHashMap<ProteinIndex, Vec<ProteinIndex>>,
}

/// An [`AnnotatedNetwork`] with the hidden nodes of one trial.
pub(super) struct NetworkView<'a> {
    pub annotated_network: &'a AnnotatedNetwork<'a>,
    pub hidden_nodes: &'a [ProteinIndex],
    /// The terms that the hidden nodes still imply.
    pub(super) retained_terms: Vec<TermIndex>,
}

impl NetworkView<'_> {
    #[inline]
    pub fn get_implied_terms(&self, node: ProteinIndex) -> &[TermIndex] {
        if self.hidden_nodes.contains(&node) {
            &self.retained_terms
        } else {
            &self.annotated_network.implied_terms[node.to_usize()]
        }
    }

    /// Returns the number of proteins with `term`, divided by the annotated count plus 1.
    pub fn compute_frequency(&self, term: TermIndex) -> f64 {
        let (mut count, mut annotated_count) = (
            self.annotated_network.term_counts[term.to_usize()],
            self.annotated_network.annotated_count,
        );
        for node in self.hidden_nodes {
            let had_term =
                self.annotated_network.implied_terms[node.to_usize()].binary_search(&term).is_ok();
            count -= u32::from(had_term && self.retained_terms.binary_search(&term).is_err());
            annotated_count -= usize::from(self.retained_terms.is_empty());
        }
        f64::from(count) / (annotated_count + 1) as f64
    }

    /// Returns the neighbour count of `node` per term, and its number of annotated neighbours.
    pub fn count_neighbor_terms(&self, node: ProteinIndex) -> (FxHashMap<TermIndex, u32>, usize) {
        let (mut term_counts, mut annotated_count) = (FxHashMap::default(), 0);
        for &neighbor in self.annotated_network.network.adjacency.get_neighbors(node) {
            let terms = self.get_implied_terms(neighbor);
            terms.iter().for_each(|&term| *term_counts.entry(term).or_default() += 1);
            annotated_count += usize::from(!terms.is_empty());
        }
        (term_counts, annotated_count)
    }
}
