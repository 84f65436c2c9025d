//! The output table schemas of the `classify` step.

use cokin_classify::{Accuracy, Graph, Labels, Prediction, Reliability};
use cokin_formats::cog::CogCategory;
use cokin_ids::Proteins;
use cokin_stats::compute_ratio;
use cokin_table::{Joined, define_table};

use crate::format_decimal;
use crate::network::NameLookup;

define_table! {
    /// The best category of each unclassified protein, its accuracy and its support.
    pub struct CategoryPredictionTable<'a> {
        proteins: &'a Proteins, graph: &'a Graph, labels: &'a Labels, is_cog: bool, get_names: NameLookup<'a>,
        paralog_flags: Option<&'a [bool]>,
    }
    "predictions.tsv" for (prediction, reliability): (&'r Prediction, &'r Reliability) {
        let (category, supporters) = (labels.get_name(prediction.category), prediction.supporters.iter().copied());
        let interval = reliability.margin_accuracy.map(Accuracy::compute_interval);
        /// The protein.
        protein: Protein = proteins.get_label(prediction.protein),
        /// The category with the largest weight.
        category: Text = category,
        /// The weight of the category as a fraction of the total weight. The score is not a
        /// probability.
        score: Real = format_decimal(prediction.score),
        /// The method that made the prediction.
        method: Text = prediction.method.get_name(),
        /// The gene name.
        name: Text = get_names(prediction.protein).0,
        /// The product.
        product: Text = get_names(prediction.protein).1,
        /// The name of the COG category.
        category_name: Text = CogCategory::from_letter(category).filter(|_| is_cog).map(|cog| cog.name),
        /// The accuracy of the method on hidden proteins with the same kind and amount of support.
        accuracy: Real = format_decimal(reliability.support_accuracy.map(|accuracy| accuracy.value)),
        /// The accuracy of the method on hidden proteins with the same kind of support and a
        /// comparable vote margin. Sort by this column.
        accuracy_at_score: Real = format_decimal(reliability.margin_accuracy.map(|accuracy| accuracy.value)),
        /// The other categories with the same weight as `category`.
        tied_with: List = Joined(prediction.tied_categories.iter().map(|&category| labels.get_name(category))),
        /// The number of neighbours that have the category, or of cluster members for
        /// `majority-clust`.
        support: Integer = prediction.supporter_count,
        /// The number of supporting neighbours that are paralogs, if the network flags paralogs.
        paralog_support: Integer = paralog_flags.map(|flags| prediction.count_supporters_on_edges(graph, labels, flags)),
        /// The first 25 of the supporting proteins.
        supporters: List = Joined(supporters.clone().map(|protein| proteins.get_label(protein))),
        /// The gene names of the proteins in `supporters`.
        supporter_names: List = Joined(supporters.map(|protein| get_names(protein).0).filter(|name| !name.is_empty())),
        /// The weight of the category minus the weight of the next-ranked category. The strongest
        /// link of the network has weight 1.
        margin: Real = format_decimal(prediction.margin),
        /// The lower bound of the 95% interval of `accuracy_at_score`.
        accuracy_low: Real = format_decimal(interval.map(|[low, _]| low)),
        /// The upper bound of the 95% interval of `accuracy_at_score`.
        accuracy_high: Real = format_decimal(interval.map(|[_, high]| high)),
        /// Whether the accuracy is only an upper bound, because the network does not flag paralogs.
        upper_bound: Flag = paralog_flags.is_none(),
    }
}

define_table! {
    /// The coverage and the expected accuracy of all predictions, as one row.
    pub struct CategorySummaryTable { unclassified_count: usize, is_upper_bound: bool }
    "summary.tsv" for (prediction_count, accuracy): (usize, Option<Accuracy>) {
        let interval = accuracy.map(Accuracy::compute_interval);
        /// The number of unclassified proteins in `labels` or in the network.
        unclassified: Integer = unclassified_count,
        /// The number of unclassified proteins with a predicted category.
        predictions: Integer = prediction_count,
        /// The fraction of the unclassified proteins with a predicted category.
        coverage: Real = format_decimal(compute_ratio(prediction_count as f64, unclassified_count as f64)),
        /// The mean `accuracy_at_score` of the predictions.
        accuracy: Real = format_decimal(accuracy.map(|accuracy| accuracy.value)),
        /// The lower bound of the 95% interval of `accuracy`.
        accuracy_low: Real = format_decimal(interval.map(|[low, _]| low)),
        /// The upper bound of the 95% interval of `accuracy`.
        accuracy_high: Real = format_decimal(interval.map(|[_, high]| high)),
        /// Whether the accuracy is only an upper bound, because the network does not flag paralogs.
        upper_bound: Flag = is_upper_bound,
    }
}
