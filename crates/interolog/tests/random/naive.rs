//! Reference implementations that follow the definitions directly, without caching or hiding.

use std::collections::{BTreeMap, BTreeSet};

use cokin_ids::ProteinIndex;
use cokin_interolog::{GroupSelection, Rule, Subgraph, exceeds_threshold};
use cokin_network::SourcedNetwork;
use cokin_ontology::{Annotations, TermIndex};
use cokin_semsim::Corpus;

use crate::case::{NAMESPACE, TestCase};

fn compute_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values: Vec<_> = values.into_iter().collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn enumerate_pairs<T: Copy>(items: &[T]) -> Vec<(T, T)> {
    (0..items.len())
        .flat_map(|right| (0..right).map(move |left| (items[left], items[right])))
        .collect()
}

pub struct ReferenceImplementation<'a> {
    case: &'a TestCase,
    corpus: Corpus<'a>,
}

impl<'a> ReferenceImplementation<'a> {
    pub fn new(case: &'a TestCase, annotations: &'a Annotations) -> Self {
        Self { case, corpus: Corpus::new(&case.ontology, annotations, NAMESPACE) }
    }

    /// Returns each new term of `member` by each rule, with its maximum coherence.
    pub fn find_candidates(&self, member: ProteinIndex) -> BTreeMap<(TermIndex, Rule), f64> {
        let (conserved, mut candidates) = (&self.case.conserved, BTreeMap::new());
        let known_terms = self.case.ontology.compute_closure(self.get_terms(member));
        for subgraph in conserved.get_subgraphs() {
            let groups: Vec<_> = subgraph
                .groups
                .iter()
                .map(|&group| conserved.get_groups().get_members(group))
                .collect();
            let Some(group_members) = groups.iter().find(|members| members.contains(&member))
            else {
                continue;
            };
            let links = self.collect_links(subgraph);
            let compute_species_similarity = |species| {
                self.compute_mean_similarity(
                    links.iter().copied().filter(|link| conserved.get_species(link.0) == species),
                )
            };
            let neighbor_similarity = compute_mean(
                conserved
                    .get_proteins()
                    .iter_species_names()
                    .filter_map(compute_species_similarity),
            );
            let group_similarities: Vec<_> = groups
                .iter()
                .filter_map(|members| self.compute_ortholog_similarity(members))
                .collect();
            let ortholog_similarity =
                compute_mean(group_similarities.iter().copied()).unwrap_or(0.0);
            let standard_deviation = compute_mean(
                group_similarities
                    .iter()
                    .map(|similarity| (similarity - ortholog_similarity).powi(2)),
            )
            .unwrap_or(0.0)
            .sqrt();
            let z_score = (self.compute_ortholog_similarity(group_members).unwrap_or(0.0)
                - ortholog_similarity)
                / (standard_deviation / (group_similarities.len() as f64).sqrt());
            let is_selected = self.case.rules.selection == GroupSelection::All
                || standard_deviation >= 1e-12 && z_score < -2.326_347_874;

            let ortholog_candidates = self
                .find_consensus_terms(group_members)
                .into_iter()
                .filter(|_| is_selected)
                .map(|term| (term, Rule::Ortholog));
            let neighbor_candidates = self
                .find_neighbor_terms(member, &links)
                .into_iter()
                .map(|term| (term, Rule::Neighbor));
            for key in ortholog_candidates
                .chain(neighbor_candidates)
                .filter(|key| !known_terms.contains(&key.0))
            {
                let max_coherence = candidates.entry(key).or_insert(0.0);
                *max_coherence =
                    ortholog_similarity.max(neighbor_similarity.unwrap_or(0.0)).max(*max_coherence);
            }
        }
        candidates
    }

    /// Computes FS-weighted averaging for `node` of one network.
    pub fn compute_fs_weighted_scores(
        &self,
        sourced_network: &SourcedNetwork,
        node: ProteinIndex,
    ) -> BTreeMap<TermIndex, f64> {
        let (network, ontology) = (&sourced_network.network, &self.case.ontology);
        let nodes: Vec<_> = network.get_proteins().iter_indices().collect();
        let get_implied_terms = |node| {
            ontology.compute_closure(self.corpus.get_terms(
                self.case.proteins.find_protein(network.get_proteins().get_id(node)).unwrap(),
            ))
        };
        let collect_deep_terms = |node| {
            get_implied_terms(node)
                .into_iter()
                .filter(|&term| ontology.get_depth(term) >= 4)
                .collect::<BTreeSet<_>>()
        };
        let compute_source_reliability = |source: &String| {
            let edges = (0..network.get_edges().len())
                .filter(|&edge| sourced_network.get_sources(edge).contains(source));
            let endpoint_terms = edges
                .map(|edge| network.get_edges()[edge])
                .map(|(left, right)| (collect_deep_terms(left), collect_deep_terms(right)));
            let eligible_edges: Vec<_> = endpoint_terms
                .filter(|(left, right)| !left.is_empty() && !right.is_empty())
                .collect();
            (eligible_edges.iter().filter(|(left, right)| !left.is_disjoint(right)).count() as f64
                + 0.5)
                / (eligible_edges.len() as f64 + 1.0)
        };
        let compute_edge_reliability = |edge| {
            1.0 - sourced_network
                .get_sources(edge)
                .iter()
                .map(|source| 1.0 - compute_source_reliability(source))
                .product::<f64>()
        };
        let edge_reliabilities: Vec<_> =
            (0..network.get_edges().len()).map(compute_edge_reliability).collect();
        let get_reliability =
            |u, v| network.find_edge(u, v).map_or(0.0, |edge| edge_reliabilities[edge]);
        let compute_pair_weight = |u, v| {
            let shared_weight = 2.0 * get_reliability(u, v)
                + nodes.iter().map(|&w| get_reliability(u, w) * get_reliability(v, w)).sum::<f64>();
            let compute_endpoint_weight = |endpoint| {
                2.0 * shared_weight
                    / (2.0
                        + nodes.iter().map(|&w| get_reliability(endpoint, w)).sum::<f64>()
                        + shared_weight)
            };
            compute_endpoint_weight(u) * compute_endpoint_weight(v)
        };
        let (mut votes, mut total_weight) = (BTreeMap::new(), 1.0);
        for &v in nodes.iter().filter(|&&v| v != node && !get_implied_terms(v).is_empty()) {
            let common_neighbors: Vec<_> = nodes
                .iter()
                .copied()
                .filter(|&w| get_reliability(node, w) * get_reliability(w, v) > 0.0)
                .collect();
            let max_weight = common_neighbors
                .iter()
                .map(|&w| compute_pair_weight(node, w) * compute_pair_weight(w, v))
                .fold(compute_pair_weight(node, v), f64::max);
            let vote = (common_neighbors.len() + usize::from(get_reliability(node, v) > 0.0))
                as f64
                * max_weight;
            total_weight += vote;
            get_implied_terms(v)
                .into_iter()
                .for_each(|term| *votes.entry(term).or_insert(0.0) += vote);
        }
        votes.into_iter().map(|(term, vote)| (term, vote / total_weight)).collect()
    }

    fn get_terms(&self, member: ProteinIndex) -> &[TermIndex] {
        self.corpus.get_terms(self.case.get_row(member))
    }

    fn compute_similarity(&self, (left, right): (ProteinIndex, ProteinIndex)) -> Option<f64> {
        self.corpus.compute_similarity(self.case.get_row(left), self.case.get_row(right))
    }

    fn compute_mean_similarity(
        &self,
        pairs: impl Iterator<Item = (ProteinIndex, ProteinIndex)>,
    ) -> Option<f64> {
        let unannotated_similarity = (!self.case.rules.skip_unannotated).then_some(0.0);
        compute_mean(
            pairs.filter_map(|pair| self.compute_similarity(pair).or(unannotated_similarity)),
        )
    }

    fn compute_ortholog_similarity(&self, members: &[ProteinIndex]) -> Option<f64> {
        let get_species = |member| self.case.conserved.get_species(member);
        self.compute_mean_similarity(
            enumerate_pairs(members)
                .into_iter()
                .filter(|&(left, right)| get_species(left) != get_species(right)),
        )
    }

    fn collect_links(&self, subgraph: &Subgraph) -> Vec<(ProteinIndex, ProteinIndex)> {
        let is_in_subgraph = |group| subgraph.groups.contains(group);
        let interologs = self.case.conserved.get_interologs().iter();
        let internal_interologs = interologs
            .filter(|link| is_in_subgraph(&link.groups.0) && is_in_subgraph(&link.groups.1));
        internal_interologs.flat_map(|link| link.pairs.clone()).collect()
    }

    fn find_consensus_terms(&self, members: &[ProteinIndex]) -> Vec<TermIndex> {
        let conserved = &self.case.conserved;
        let has_majority = |term: &TermIndex, species| {
            let species_members =
                members.iter().filter(|&&protein| conserved.get_species(protein) == species);
            let member_terms: Vec<_> = species_members
                .map(|&protein| self.get_terms(protein))
                .filter(|terms| !terms.is_empty())
                .collect();
            2 * member_terms.iter().filter(|terms| terms.contains(term)).count()
                > member_terms.len()
        };
        let terms = self.case.ontology.iter_terms();
        terms
            .filter(|term| {
                conserved
                    .get_proteins()
                    .iter_species_names()
                    .any(|species| has_majority(term, species))
            })
            .collect()
    }

    fn find_neighbor_terms(
        &self,
        member: ProteinIndex,
        links: &[(ProteinIndex, ProteinIndex)],
    ) -> Vec<TermIndex> {
        let rules = self.case.rules;
        let directed_links = links.iter().flat_map(|&(left, right)| [(left, right), (right, left)]);
        let partners: Vec<_> =
            directed_links.filter(|link| link.0 == member).map(|link| link.1).collect();
        let is_similar = |pair| {
            self.compute_similarity(pair)
                .is_some_and(|similarity| exceeds_threshold(similarity, rules.neighbor_similarity))
        };
        let is_transferred = |term: &TermIndex| {
            let donors: Vec<_> = partners
                .iter()
                .copied()
                .filter(|&protein| self.get_terms(protein).contains(term))
                .collect();
            match self.get_terms(member) {
                [] => enumerate_pairs(&donors).into_iter().any(is_similar),
                _ => {
                    donors.iter().filter(|&&protein| is_similar((member, protein))).count()
                        > rules.neighbor_support
                }
            }
        };
        self.case.ontology.iter_terms().filter(is_transferred).collect()
    }
}
