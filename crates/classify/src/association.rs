//! Association of categories with clusters, degrees and neighbours (the paper's Figures 2, 4, 5).

use std::collections::BTreeMap;

use cokin_ids::ProteinIndex;
use cokin_stats::{compute_mean, compute_ratio};

use crate::distribution::{Distribution, VoteAccumulator};
use crate::graph::Graph;
use crate::labels::{CategoryIndex, Labels};

/// Descriptive statistics of a labelled network. No label is masked, so these are not accuracies.
#[derive(Clone, Copy, Debug)]
pub struct Association<'a> {
    /// The network.
    pub graph: &'a Graph,
    /// The categories of the network's proteins.
    pub labels: &'a Labels,
}

/// The category statistics of one cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterSummary {
    /// The number of proteins.
    pub size: usize,
    /// The number of classified proteins.
    pub classified_count: usize,
    /// The most frequent categories.
    pub majority_categories: Vec<CategoryIndex>,
    /// The fraction of classified proteins with the most frequent category, self-votes included.
    pub purity: Option<f64>,
    /// Whether one category is shared by every classified protein.
    pub is_pure: bool,
}

impl ClusterSummary {
    /// Returns the count and mean purity of the `clusters` that have at least three proteins, of
    /// which at least two are classified.
    pub fn compute_mean_purity(clusters: &[Self]) -> (usize, Option<f64>) {
        let clusters =
            clusters.iter().filter(|cluster| cluster.size >= 3 && cluster.classified_count >= 2);
        (clusters.clone().count(), compute_mean(clusters.filter_map(|cluster| cluster.purity)))
    }

    /// Groups the `clusters` that have at least two classified proteins by size, in ascending
    /// order.
    pub fn group_by_size(clusters: &[Self]) -> Vec<Vec<&Self>> {
        let clusters: Vec<_> =
            clusters.iter().rev().filter(|cluster| cluster.classified_count >= 2).collect();
        clusters.chunk_by(|left, right| left.size == right.size).map(<[_]>::to_vec).collect()
    }
}

/// The weight of one label in a set of proteins or links.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelShare {
    /// The category, or `None` for unclassified proteins.
    pub category: Option<CategoryIndex>,
    /// The number of votes.
    pub weight: f64,
    /// `weight` as a fraction of the total vote weight.
    pub fraction: f64,
}

fn iter_shares(votes: &Distribution, unclassified_weight: f64) -> impl Iterator<Item = LabelShare> {
    let total_weight = votes.get_total_weight() + unclassified_weight;
    let weights = votes.iter().map(|(category, weight)| (Some(category), weight));
    let weights = weights.chain([(None, unclassified_weight)]).filter(|(_, weight)| *weight > 0.0);
    weights.map(move |(category, weight)| LabelShare {
        category,
        weight,
        fraction: weight / total_weight,
    })
}

/// Counts of the unclassified proteins for which a vote yields a prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VoteCoverage {
    /// The number of unclassified proteins.
    pub unclassified_count: usize,
    /// The number of those with a classified neighbour.
    pub neighbor_covered_count: usize,
    /// The number of those with a classified protein in their cluster.
    pub cluster_covered_count: usize,
}

impl Association<'_> {
    /// Returns a summary of each cluster, in descending order of size.
    pub fn summarize_clusters(self) -> Vec<ClusterSummary> {
        let mut accumulator = VoteAccumulator::new(self.labels);
        let summarize_cluster = |members: &[ProteinIndex]| {
            let votes = accumulator.count_votes(self.labels, members);
            let category_lists = members
                .iter()
                .map(|&protein| self.labels.get_categories(protein))
                .filter(|categories| !categories.is_empty());
            let category_lists: Vec<_> = category_lists.collect();
            let is_shared =
                |category| category_lists.iter().all(|categories| categories.contains(category));
            ClusterSummary {
                size: members.len(),
                classified_count: category_lists.len(),
                majority_categories: votes.iter_winners().collect(),
                purity: compute_mean(
                    category_lists
                        .iter()
                        .filter_map(|categories| votes.compute_win_probability(categories)),
                ),
                is_pure: category_lists
                    .first()
                    .is_some_and(|first_categories| first_categories.iter().any(is_shared)),
            }
        };
        self.graph.components.iter().map(summarize_cluster).collect()
    }

    /// Returns, for each observed degree, the label distribution of the proteins with that degree.
    pub fn count_labels_by_degree(self) -> Vec<(usize, LabelShare)> {
        let mut accumulator = VoteAccumulator::new(self.labels);
        let mut shares = Vec::new();
        for (degree, proteins) in self.graph.proteins_by_degree.iter().enumerate() {
            let votes = accumulator.count_votes(self.labels, proteins);
            shares.extend(
                iter_shares(&votes, self.count_unclassified(proteins)).map(|share| (degree, share)),
            );
        }
        shares
    }

    /// Returns, for each degree, the label distribution of the neighbours of the unclassified
    /// proteins with that degree.
    pub fn count_labels_near_unclassified(self) -> Vec<(usize, LabelShare)> {
        let mut accumulator = VoteAccumulator::new(self.labels);
        let mut shares = Vec::new();
        for (degree, proteins) in self.graph.proteins_by_degree.iter().enumerate() {
            let mut proteins = proteins.clone();
            proteins.retain(|&protein| !self.labels.is_classified(protein));
            let (votes, unclassified_count) =
                self.count_neighbor_votes(&proteins, &mut accumulator);
            shares.extend(iter_shares(&votes, unclassified_count).map(|share| (degree, share)));
        }
        shares
    }

    /// Returns `(category, neighbour's label, enrichment)` tuples. The enrichment is the label's
    /// frequency among the category's links, divided by its frequency among all link endpoints.
    pub fn compute_enrichments(self) -> Vec<(Option<CategoryIndex>, LabelShare, Option<f64>)> {
        let preferences = self.compute_link_preferences();
        let endpoint_counts: BTreeMap<_, _> = (preferences.iter())
            .map(|(category, votes, unclassified_count)| {
                (*category, votes.get_total_weight() + unclassified_count)
            })
            .collect();
        let total_count: f64 = endpoint_counts.values().sum();
        let compute_enrichment = |share: LabelShare| {
            compute_ratio(share.fraction * total_count, endpoint_counts[&share.category])
        };
        let rows = preferences.iter().flat_map(|(category, votes, unclassified_count)| {
            iter_shares(votes, *unclassified_count)
                .map(|share| (*category, share, compute_enrichment(share)))
        });
        rows.collect()
    }

    /// Returns the numbers of edges with 0, 1 and 2 unclassified endpoints.
    pub fn count_edges_by_unclassified(self) -> [usize; 3] {
        let mut endpoint_counts = [0; 3];
        let count_unclassified = |protein| usize::from(!self.labels.is_classified(protein));
        for protein in self.labels.iter_proteins() {
            for &neighbor in self.graph.adjacency.get_neighbors(protein) {
                endpoint_counts[count_unclassified(protein) + count_unclassified(neighbor)] += 1;
            }
        }
        endpoint_counts.map(|count| count / 2)
    }

    /// Returns `(category, votes, unclassified_count)` for the neighbours of each category's
    /// proteins. The unclassified proteins are last, with category `None`.
    fn compute_link_preferences(self) -> Vec<(Option<CategoryIndex>, Distribution, f64)> {
        let mut proteins_by_category = vec![Vec::new(); self.labels.iter_categories().len()];
        let mut unclassified_proteins = Vec::new();
        for protein in self.labels.iter_proteins() {
            self.labels
                .get_categories(protein)
                .iter()
                .for_each(|category| proteins_by_category[category.to_usize()].push(protein));
            unclassified_proteins
                .extend(Some(protein).filter(|&protein| !self.labels.is_classified(protein)));
        }
        let mut accumulator = VoteAccumulator::new(self.labels);
        let protein_sets = self
            .labels
            .iter_categories()
            .map(Some)
            .zip(proteins_by_category)
            .chain([(None, unclassified_proteins)]);
        let preferences =
            protein_sets.filter(|(_, members)| !members.is_empty()).map(|(category, members)| {
                let (votes, unclassified_count) =
                    self.count_neighbor_votes(&members, &mut accumulator);
                (category, votes, unclassified_count)
            });
        preferences.collect()
    }

    /// Computes the vote coverage of the unclassified proteins that satisfy `should_include`.
    pub fn compute_coverage(self, should_include: impl Fn(ProteinIndex) -> bool) -> VoteCoverage {
        let mut coverage = VoteCoverage::default();
        for members in self.graph.components.iter() {
            let has_classified_member =
                members.iter().any(|&protein| self.labels.is_classified(protein));
            for &protein in members
                .iter()
                .filter(|&&protein| should_include(protein) && !self.labels.is_classified(protein))
            {
                coverage.unclassified_count += 1;
                coverage.neighbor_covered_count +=
                    usize::from(self.graph.has_classified_neighbor(self.labels, protein));
                coverage.cluster_covered_count += usize::from(has_classified_member);
            }
        }
        coverage
    }

    fn count_unclassified(self, proteins: &[ProteinIndex]) -> f64 {
        proteins.iter().filter(|&&protein| !self.labels.is_classified(protein)).count() as f64
    }

    /// Sums the neighbours' votes. The links of a protein with `c` categories have weight `1/c`.
    fn count_neighbor_votes(
        self,
        proteins: &[ProteinIndex],
        accumulator: &mut VoteAccumulator,
    ) -> (Distribution, f64) {
        let mut unclassified_count = 0.0;
        for &protein in proteins {
            let weight = 1.0 / self.labels.get_categories(protein).len().max(1) as f64;
            let neighbors = self.graph.adjacency.get_neighbors(protein);
            accumulator.add_votes(self.labels, neighbors, weight);
            unclassified_count += weight * self.count_unclassified(neighbors);
        }
        (accumulator.take_distribution(), unclassified_count)
    }
}
