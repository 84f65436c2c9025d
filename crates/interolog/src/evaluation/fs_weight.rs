//! FS-weighted averaging (Chua, Sung and Wong 2006), as their script computes it.
//!
//! An edge's reliability `r` depends on annotations, so it changes with each hidden protein. But it
//! depends on the edge only through its source set. Sums of `r` are therefore stored as counts per
//! set, and re-evaluated in each trial.

use cokin_ids::ProteinIndex;
use cokin_network::SourcedNetwork;
use cokin_ontology::{Ontology, TermIndex};
use rayon::prelude::*;

use super::network::{AnnotatedNetwork, NetworkView};
use super::overlaps::NeighborhoodOverlaps;

/// The minimum depth of a shared term for an edge's endpoints to count as agreeing.
const MIN_DEPTH: u32 = 4;
/// The script's fixed penalty for proteins with few neighbours.
const LAMBDA: f64 = 1.0;

/// For each source set, the number of edges whose endpoints both have a term of at least
/// `MIN_DEPTH`, and the number whose endpoints share one.
pub(super) struct SourceAgreement<'a> {
    ontology: &'a Ontology,
    overlaps: &'a NeighborhoodOverlaps,
    counts: Vec<[i64; 2]>,
}

/// Statistics of the paths of at most two edges from the target to one protein.
#[derive(Clone, Copy, Default)]
struct PathStats {
    path_count: f64,
    shared_weight: f64,
    /// The maximum product of the weights along a path of two edges.
    max_transitive_weight: f64,
}

impl<'a> SourceAgreement<'a> {
    pub fn new(
        ontology: &'a Ontology,
        annotated_network: &AnnotatedNetwork,
        overlaps: &'a NeighborhoodOverlaps,
    ) -> Self {
        let SourcedNetwork { network, source_set_indices: set_of_edge, source_sets } =
            annotated_network.network.sourced_network;
        let get_terms = |node: ProteinIndex| &annotated_network.implied_terms[node.to_usize()];
        let agreements: Vec<_> = network
            .get_edges()
            .par_iter()
            .map(|&(left, right)| check_agreement(ontology, get_terms(left), get_terms(right)))
            .collect();
        let mut counts = vec![[0; 2]; source_sets.len()];
        for (&source_set, agreement) in set_of_edge.iter().zip(agreements) {
            add_counts(&mut counts[source_set as usize], agreement, 1);
        }
        Self { ontology, overlaps, counts }
    }

    /// Returns the score of each term of the proteins within two edges of `node`.
    pub fn compute_vote_scores(
        &self,
        network_view: &NetworkView,
        node: ProteinIndex,
    ) -> Vec<(TermIndex, f64)> {
        let (mut votes, mut total_weight) = (vec![0.0; self.ontology.len()], 1.0);
        for (voter, weight) in self.collect_voters(network_view, node) {
            let terms = network_view.get_implied_terms(voter);
            terms.iter().for_each(|term| votes[term.to_usize()] += weight);
            total_weight += if terms.is_empty() { 0.0 } else { weight };
        }
        let scores = self.ontology.iter_terms().zip(votes).filter(|&(_, votes)| votes > 0.0);
        scores.map(|(term, votes)| (term, votes / total_weight)).collect()
    }

    fn collect_voters(
        &self,
        network_view: &NetworkView,
        node: ProteinIndex,
    ) -> Vec<(ProteinIndex, f64)> {
        let (adjacency, edge_sets) = (
            &network_view.annotated_network.network.adjacency,
            &network_view.annotated_network.network.sourced_network.source_set_indices,
        );
        let set_reliabilities = self.compute_reliabilities(network_view);
        let get_reliability = |source_set: u32| set_reliabilities[source_set as usize];
        let degrees = self.overlaps.degrees.iter();
        let strengths: Vec<f64> = degrees
            .map(|set_degrees| {
                set_degrees
                    .iter()
                    .map(|&(source_set, edge_count)| get_reliability(source_set) * edge_count)
                    .sum()
            })
            .collect();
        let compute_pair_weight = |u: ProteinIndex, v: ProteinIndex, shared_weight: f64| {
            let compute_endpoint_weight = |endpoint: ProteinIndex| {
                2.0 * shared_weight
                    / (1.0 + strengths[endpoint.to_usize()] + shared_weight + LAMBDA)
            };
            compute_endpoint_weight(u) * compute_endpoint_weight(v)
        };
        let compute_edge_weight = |u, v, edge: usize| {
            let triangles = self.overlaps.triangles[edge].iter();
            let common_neighbor_weight: f64 = triangles
                .map(|&([left, right], count)| {
                    get_reliability(left) * get_reliability(right) * count
                })
                .sum();
            compute_pair_weight(
                u,
                v,
                2.0 * get_reliability(edge_sets[edge]) + common_neighbor_weight,
            )
        };

        let mut stats_by_node = vec![PathStats::default(); adjacency.count_nodes()];
        for (w, first_edge) in adjacency.iter_links(node) {
            stats_by_node[w.to_usize()].path_count += 1.0;
            stats_by_node[w.to_usize()].shared_weight +=
                2.0 * get_reliability(edge_sets[first_edge]);
            let first_edge_weight = compute_edge_weight(node, w, first_edge);
            for (v, second_edge) in adjacency.iter_links(w).filter(|&(v, _)| v != node) {
                let path_stats = &mut stats_by_node[v.to_usize()];
                path_stats.path_count += 1.0;
                path_stats.shared_weight += get_reliability(edge_sets[first_edge])
                    * get_reliability(edge_sets[second_edge]);
                path_stats.max_transitive_weight = path_stats
                    .max_transitive_weight
                    .max(first_edge_weight * compute_edge_weight(w, v, second_edge));
            }
        }
        let reachable_nodes = (0..)
            .map(ProteinIndex)
            .zip(stats_by_node)
            .filter(|(_, path_stats)| path_stats.path_count > 0.0);
        reachable_nodes
            .map(|(v, path_stats)| {
                (
                    v,
                    path_stats.path_count
                        * compute_pair_weight(node, v, path_stats.shared_weight)
                            .max(path_stats.max_transitive_weight),
                )
            })
            .collect()
    }

    /// Returns the reliability of each source set, with the hidden protein's edges re-evaluated.
    fn compute_reliabilities(&self, network_view: &NetworkView) -> Vec<f64> {
        let AnnotatedNetwork { network, implied_terms: implied, .. } =
            network_view.annotated_network;
        let mut counts = self.counts.clone();
        for &node in network_view.hidden_nodes {
            let is_unique_edge = |&(neighbor, _): &(ProteinIndex, usize)| {
                neighbor > node || !network_view.hidden_nodes.contains(&neighbor)
            };
            for (neighbor, edge) in network.adjacency.iter_links(node).filter(is_unique_edge) {
                let counts = &mut counts[network.sourced_network.source_set_indices[edge] as usize];
                add_counts(
                    counts,
                    check_agreement(
                        self.ontology,
                        &implied[node.to_usize()],
                        &implied[neighbor.to_usize()],
                    ),
                    -1,
                );
                add_counts(
                    counts,
                    check_agreement(
                        self.ontology,
                        network_view.get_implied_terms(node),
                        network_view.get_implied_terms(neighbor),
                    ),
                    1,
                );
            }
        }
        let mut source_counts = vec![[0; 2]; self.overlaps.source_count];
        for (sources, &counts) in self.overlaps.sources.iter().zip(&counts) {
            sources.iter().for_each(|&source| add_counts(&mut source_counts[source], counts, 1));
        }
        let compute_error_rate = |&source: &usize| {
            let [eligible_count, agreeing_count] = source_counts[source].map(|count| count as f64);
            1.0 - (agreeing_count + 0.5) / (eligible_count + 1.0)
        };
        self.overlaps
            .sources
            .iter()
            .map(|source_set| 1.0 - source_set.iter().map(compute_error_rate).product::<f64>())
            .collect()
    }
}

/// Returns whether both endpoints have a term of at least `MIN_DEPTH`, and whether they share one.
fn check_agreement(ontology: &Ontology, left: &[TermIndex], right: &[TermIndex]) -> [i64; 2] {
    let is_deep = |term: &&TermIndex| ontology.get_depth(**term) >= MIN_DEPTH;
    let is_eligible =
        left.iter().any(|term| is_deep(&term)) && right.iter().any(|term| is_deep(&term));
    let has_shared_term =
        is_eligible && left.iter().filter(is_deep).any(|term| right.binary_search(term).is_ok());
    [is_eligible.into(), has_shared_term.into()]
}

fn add_counts(counts: &mut [i64; 2], increment: [i64; 2], multiplier: i64) {
    *counts = [counts[0] + multiplier * increment[0], counts[1] + multiplier * increment[1]];
}
