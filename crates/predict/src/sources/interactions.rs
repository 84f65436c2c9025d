//! The evidence source for physical protein interactions.

use cokin_ids::ProteinIndex;
use cokin_network::Network;

use crate::links::{Link, Links, iter_scaled_edges, sum_link_weights};
use crate::source::{EvidenceSource, RelativeUsage, TokenQuery, Vote, VoteStatistic, VoterQuery};

/// The vote of the proteins that share an interactor with the query protein.
const SECOND: &str = "second";
/// The vote of the interactors of the query protein's orthologs and closest homologs.
const OF_RELATIVES: &str = "of_relatives";

/// The interactions of all species.
pub struct Interactions(Links);

impl Interactions {
    /// The name of the source.
    pub const NAME: &str = "networks";

    /// Merges `networks`, each paired with its `protein_indices`. Weights are divided by each
    /// network's maximum, and edges without a positive weight are dropped.
    pub fn new(networks: &[(&Network, &[ProteinIndex])], protein_count: usize) -> Self {
        let edges = networks.iter().flat_map(|(network, protein_indices)| {
            iter_scaled_edges(network, protein_indices, f64::MIN_POSITIVE)
        });
        Self(Links::from_edges(protein_count, edges))
    }

    fn get_degree(&self, protein: ProteinIndex) -> usize {
        self.0.get_links(protein).len()
    }

    /// Iterates over the interactors of `protein`. Each weight is divided by the square root of the
    /// interactor's degree, to down-weight hubs.
    fn iter_weighted_neighbors(&self, protein: ProteinIndex) -> impl Iterator<Item = Link> {
        self.0.get_links(protein).iter().map(|link| {
            Link::new(
                link.target,
                link.weight / (self.get_degree(link.target).max(1) as f32).sqrt(),
            )
        })
    }

    /// Sums the weights of the interactors of `proteins` that satisfy `can_vote`. Each weight is
    /// multiplied by the weight of the corresponding element of `proteins`.
    fn sum_neighbors(
        &self,
        proteins: impl Iterator<Item = (ProteinIndex, f32)>,
        query: &VoterQuery,
    ) -> Vec<Link> {
        sum_link_weights(proteins.flat_map(|(protein, weight)| {
            let links = self.iter_weighted_neighbors(protein);
            links
                .filter(|link| (query.can_vote)(link.target))
                .map(move |link| (link.target, weight * link.weight))
        }))
    }
}

impl EvidenceSource for Interactions {
    fn get_name(&self) -> &str {
        Self::NAME
    }

    fn get_links(&self) -> Option<&Links> {
        Some(&self.0)
    }

    fn get_links_mut(&mut self) -> Option<&mut Links> {
        Some(&mut self.0)
    }

    fn list_votes(&self) -> Vec<Vote> {
        vec![
            Vote {
                max_weight: 0.1,
                half_saturation: 0.5,
                is_within_species: true,
                has_tokens: true,
                statistics: &[VoteStatistic::TopSupporterCloseness, VoteStatistic::SupporterCount],
                ..Vote::new("direct", "interactors")
            },
            Vote { is_within_species: true, ..Vote::new(SECOND, "shares interactors with") },
            Vote { has_tokens: true, ..Vote::new(OF_RELATIVES, "interactors of relatives") },
        ]
    }

    fn collect_voters(&self, vote: &Vote, query: &VoterQuery) -> Vec<Link> {
        let neighbors = self.iter_weighted_neighbors(query.protein);
        match vote.name {
            SECOND => self.sum_neighbors(
                neighbors.take(30).map(|link| (link.target, link.weight.powi(2))),
                query,
            ),
            OF_RELATIVES => {
                let has_neighbors = |relative| self.get_degree(relative) > 0;
                let relatives = query.sources.iter().flat_map(|source| {
                    source.find_relatives(query.protein, RelativeUsage::Interactors, &has_neighbors)
                });
                let weight_relative = |link: Link| {
                    (link.target, link.weight / (self.get_degree(link.target) as f32).sqrt())
                };
                self.sum_neighbors(relatives.map(weight_relative), query)
            }
            _ => neighbors.collect(),
        }
    }

    fn add_tokens(&self, query: &TokenQuery, add_number: &mut dyn FnMut(&str, u64, f32)) {
        if query.species.is_some() {
            add_number("degree", 0, (self.get_degree(query.protein) as f32 + 1.0).log2());
        }
    }

    fn describe_gap(&self, _protein: ProteinIndex) -> Option<&'static str> {
        Some("no interactor")
    }
}
