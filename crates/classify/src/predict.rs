//! The top category of each unclassified protein, with its supporting proteins.

use cokin_ids::ProteinIndex;
use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::labels::{CategoryIndex, Labels};
use crate::method::Method;
use crate::model::Model;

/// The maximum length of [`Prediction::supporters`].
pub const MAX_SUPPORTER_COUNT: usize = 25;

/// The predicted category of an unclassified protein.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The protein.
    pub protein: ProteinIndex,
    /// The top category. Ties are broken by name.
    pub category: CategoryIndex,
    /// The category's fraction of the votes, or its probability under the method.
    pub score: f64,
    /// The other categories with that score.
    pub tied_categories: Vec<CategoryIndex>,
    /// The base method (one of seven) that made the prediction.
    pub method: Method,
    /// Whether no neighbour is classified, which makes the prediction much less reliable.
    pub is_distant: bool,
    /// The number of neighbours (for the cluster vote, cluster members) that have `category`.
    pub supporter_count: usize,
    /// The first `MAX_SUPPORTER_COUNT` of those proteins. Empty for methods that ignore links.
    pub supporters: Vec<ProteinIndex>,
    /// The weight of `category` minus the weight of the next-ranked category. The maximum weight of
    /// a neighbour's vote is 1.
    pub margin: f64,
    pub(crate) total_weight: f64,
}

impl Prediction {
    /// Counts the neighbours that have `category` and whose edge is set in `edge_mask`, such as
    /// an edge between paralogs.
    pub fn count_supporters_on_edges(
        &self,
        graph: &Graph,
        labels: &Labels,
        edge_mask: &[bool],
    ) -> usize {
        let is_supporter = |&(neighbor, edge_index): &(ProteinIndex, usize)| {
            edge_mask[edge_index] && labels.get_categories(neighbor).contains(&self.category)
        };
        graph.adjacency.iter_links(self.protein).filter(is_supporter).count()
    }
}

/// Predicts a category for each unclassified protein for which `method` has nonzero weights.
pub fn predict_categories(graph: &Graph, labels: &Labels, method: Method) -> Vec<Prediction> {
    let model = Model::new(graph, labels);
    let mut supporters_by_cluster = FxHashMap::default();
    let predict_category = |protein| {
        let (method, weights) = model.compute_weights(method, protein);
        let mut winners = weights.iter_winners();
        let category = winners.next()?;
        let find_supporters = |candidates: &[ProteinIndex]| {
            let mut category_members = candidates
                .iter()
                .copied()
                .filter(|&candidate| labels.get_categories(candidate).contains(&category));
            let listed_supporters: Vec<_> =
                category_members.by_ref().take(MAX_SUPPORTER_COUNT).collect();
            (listed_supporters.len() + category_members.count(), listed_supporters)
        };
        let (supporter_count, supporters) = match method {
            Method::MajorityNeigh | Method::SampleNeigh | Method::NeighConnect => {
                find_supporters(graph.adjacency.get_neighbors(protein))
            }
            Method::MajorityClust => {
                let cluster = graph.components.get_component(protein);
                let cache_entry = supporters_by_cluster.entry(cluster);
                cache_entry
                    .or_insert_with(|| find_supporters(graph.components.get_members(cluster)))
                    .clone()
            }
            _ => (0, Vec::new()),
        };
        Some(Prediction {
            protein,
            category,
            score: weights.compute_probability(&[category])?,
            tied_categories: winners.collect(),
            method,
            is_distant: !graph.has_classified_neighbor(labels, protein),
            supporter_count,
            supporters,
            margin: weights.get_margin(),
            total_weight: weights.get_total_weight(),
        })
    };
    labels
        .iter_proteins()
        .filter(|&protein| !labels.is_classified(protein))
        .filter_map(predict_category)
        .collect()
}
