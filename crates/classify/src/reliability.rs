//! Estimates the accuracy of a prediction from held-out proteins similar to its target.
//!
//! Paralogs share both a profile and a category, and most unclassified proteins have no classified
//! paralog. For such targets, each test protein is therefore held out together with its entire
//! paralog family.

use std::collections::btree_map::{BTreeMap, Entry};

use cokin_ids::ProteinIndex;
use cokin_network::Components;
use cokin_progress::Progress;
use cokin_stats::compute_mean;

use crate::calibration::{Accuracy, Calibration, HiddenPrediction, Support};
use crate::distribution::{Distribution, VoteOutcome};
use crate::graph::Graph;
use crate::labels::Labels;
use crate::method::Method;
use crate::model::Model;
use crate::predict::Prediction;
use crate::validate::{HoldOut, Validation};

/// The maximum number of random splits. Each protein is tested once, and this split count covers
/// nearly all proteins.
const MAX_SPLIT_COUNT: u64 = 100;

/// The minimum number of held-out proteins without a classified neighbour. Below this count, the
/// other held-out proteins are used as substitutes.
const MIN_DISTANT_COUNT: usize = 20;

/// The accuracy of the top category on held-out proteins with the same kind of support.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reliability {
    /// The accuracy on held-out proteins with a similar fraction of classified voters.
    pub support_accuracy: Option<Accuracy>,
    /// The accuracy on held-out proteins whose top category has a similar margin.
    pub margin_accuracy: Option<Accuracy>,
}

/// Returns the expected fraction of correct predictions, among the predictions with a known
/// accuracy. Their sampling errors are correlated, so the confidence interval has the width of a
/// typical single prediction's interval.
pub fn compute_mean_accuracy(reliabilities: &[Reliability]) -> Option<Accuracy> {
    let accuracies = reliabilities.iter().filter_map(|reliability| reliability.margin_accuracy);
    let mean_error =
        compute_mean(accuracies.clone().map(|accuracy| accuracy.sample_size.powf(-0.5)))?;
    Some(Accuracy {
        value: compute_mean(accuracies.map(|accuracy| accuracy.value))?,
        sample_size: mean_error.powi(-2),
    })
}

/// The grouping key of predictions that are calibrated together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SupportKind {
    method_index: usize,
    /// Whether no neighbour is classified.
    is_distant: bool,
    has_classified_paralog: bool,
}

/// The parameters of reliability estimation.
#[derive(Clone, Copy, Debug)]
pub struct ReliabilitySettings {
    /// The requested classification method.
    pub method: Method,
    /// The number of random splits for a non-voting method. A value of 0 disables all reliability
    /// estimates.
    pub split_count: u64,
    /// The random seed of the splits.
    pub seed: u64,
}

impl ReliabilitySettings {
    /// Estimates the reliability of `predictions`. Returns `None` if `progress` returns `false`.
    pub fn estimate_reliabilities(
        self,
        graph: &Graph,
        labels: &Labels,
        predictions: &[Prediction],
        progress: Progress,
    ) -> Option<Vec<Reliability>> {
        if self.split_count == 0 || !labels.has_several_categories() {
            return Some(vec![Reliability::default(); predictions.len()]);
        }
        let model = Model::new(graph, labels);
        let family_votes =
            graph.families.iter().map(|members| model.count_votes(members)).collect();
        let tester = Tester { settings: self, graph, labels, family_votes };
        let mut calibrations = BTreeMap::new();
        let estimate_reliability = |prediction: &Prediction| {
            let (protein, method) = (prediction.protein, prediction.method);
            let kind = SupportKind {
                method_index: method.get_index(),
                is_distant: prediction.is_distant,
                has_classified_paralog: !tester.get_family_votes(protein).is_empty(),
            };
            if let Entry::Vacant(entry) = calibrations.entry(kind) {
                entry.insert(Calibration::new(&match method.is_vote() {
                    true => tester.test_similar_proteins(&model, kind),
                    false => tester.test_on_splits(kind, progress)?,
                }));
            }
            let support =
                tester.measure_support(protein, kind, prediction.margin, prediction.total_weight);
            let calibration = calibrations[&kind].as_ref();
            Some(Reliability {
                support_accuracy: calibration
                    .map(|calibration| calibration.get_sparsity_accuracy(support)),
                margin_accuracy: calibration
                    .map(|calibration| calibration.compute_accuracy(support)),
            })
        };
        predictions.iter().map(estimate_reliability).collect()
    }
}

/// Predicts the categories of held-out proteins.
struct Tester<'a> {
    settings: ReliabilitySettings,
    graph: &'a Graph,
    labels: &'a Labels,
    family_votes: Vec<Distribution>,
}

impl Tester<'_> {
    fn get_family_votes(&self, protein: ProteinIndex) -> &Distribution {
        &self.family_votes[self.graph.families.get_component(protein).to_usize()]
    }

    /// Returns whether the classified `protein` is a valid test case for a target of `kind`.
    fn is_testable(&self, protein: ProteinIndex, kind: SupportKind) -> bool {
        let min_vote_count = if kind.has_classified_paralog { 2.0 } else { 1.0 };
        self.labels.is_classified(protein)
            && self.get_family_votes(protein).get_total_weight().round() >= min_vote_count
    }

    /// Iterates over the neighbours of `protein` and their weights. Excludes the paralog family of
    /// `protein` unless `kind.has_classified_paralog` is `true`.
    fn iter_visible_neighbors(
        &self,
        protein: ProteinIndex,
        kind: SupportKind,
    ) -> impl Iterator<Item = (ProteinIndex, f64)> {
        let get_family = |protein| self.graph.families.get_component(protein);
        let neighbors = self.graph.iter_voters(protein, self.settings.method == Method::Auto);
        neighbors.filter(move |&(neighbor, _)| {
            kind.has_classified_paralog || get_family(neighbor) != get_family(protein)
        })
    }

    /// Computes the support for a target or a held-out protein from the `margin` and `total_weight`
    /// of its vote.
    fn measure_support(
        &self,
        protein: ProteinIndex,
        kind: SupportKind,
        margin: f64,
        total_weight: f64,
    ) -> Support {
        let (mut voter_count, mut neighbor_count, mut neighbor_weight) = (0, 0, 0.0);
        for (neighbor, weight) in self.iter_visible_neighbors(protein, kind) {
            voter_count += usize::from(self.labels.is_classified(neighbor));
            (neighbor_count, neighbor_weight) = (neighbor_count + 1, neighbor_weight + weight);
        }
        let count_members = |sets: &Components| sets.get_members(sets.get_component(protein)).len();
        match Method::ALL[kind.method_index] {
            Method::MajorityNeigh => {
                Support::new(margin, voter_count, neighbor_count, neighbor_weight)
            }
            Method::MajorityClust => {
                let hidden_count = if kind.has_classified_paralog {
                    1
                } else {
                    count_members(&self.graph.families)
                };
                let member_count = count_members(&self.graph.components) - hidden_count;
                Support::new(
                    margin,
                    total_weight.round() as usize,
                    member_count,
                    member_count as f64,
                )
            }
            _ => Support::new(margin, voter_count, neighbor_count, total_weight),
        }
    }

    fn build_prediction(
        &self,
        protein: ProteinIndex,
        kind: SupportKind,
        outcome: VoteOutcome,
    ) -> HiddenPrediction {
        HiddenPrediction {
            family: self.graph.families.get_component(protein),
            support: self.measure_support(protein, kind, outcome.margin, outcome.total_weight),
            success_probability: outcome.success_probability,
        }
    }

    /// Runs deterministic leave-one-out validation on the classified proteins. The accuracy for a
    /// distant target is estimated from distant proteins or, if there are too few, from proteins
    /// with their neighbours held out.
    fn test_similar_proteins(&self, model: &Model, kind: SupportKind) -> Vec<HiddenPrediction> {
        let proteins =
            self.labels.iter_proteins().filter(|&protein| self.is_testable(protein, kind));
        let test_protein = |protein| self.test_vote(model, protein, kind);
        if kind.is_distant {
            let is_distant = |&protein: &ProteinIndex| {
                !self
                    .iter_visible_neighbors(protein, kind)
                    .any(|(neighbor, _)| self.labels.is_classified(neighbor))
            };
            let predictions: Vec<_> =
                proteins.clone().filter(is_distant).filter_map(test_protein).collect();
            if predictions.len() >= MIN_DISTANT_COUNT
                && Accuracy::measure_predictions(&predictions).is_some()
            {
                return predictions;
            }
        }
        proteins.filter_map(test_protein).collect()
    }

    fn test_vote(
        &self,
        model: &Model,
        protein: ProteinIndex,
        kind: SupportKind,
    ) -> Option<HiddenPrediction> {
        let true_categories = self.labels.get_categories(protein);
        let voters = self.iter_visible_neighbors(protein, kind);
        let outcome = if Method::ALL[kind.method_index] == Method::MajorityNeigh {
            model.count_weighted_votes(voters).evaluate_vote(true_categories)
        } else {
            let mut hidden: Vec<_> =
                voters.filter(|_| kind.is_distant).map(|(voter, _)| voter).collect();
            let excluded = if kind.has_classified_paralog {
                hidden.push(protein);
                model.count_votes(&hidden)
            } else {
                model.extend_votes(self.get_family_votes(protein), &hidden)
            };
            model.get_ranked_vote(protein).evaluate_without(&excluded, true_categories)
        };
        Some(self.build_prediction(protein, kind, outcome?))
    }

    /// Tests each protein in the first random split that holds it out. For a distant target, a
    /// split holds out entire clusters.
    fn test_on_splits(
        &self,
        kind: SupportKind,
        progress: Progress,
    ) -> Option<Vec<HiddenPrediction>> {
        let hold_out = match kind {
            SupportKind { is_distant: true, .. } => HoldOut::Components,
            SupportKind { has_classified_paralog: true, .. } => HoldOut::Proteins,
            _ => HoldOut::Families,
        };
        let test_split = |model: &Model, proteins: &[ProteinIndex]| -> Vec<_> {
            let test_protein = |&protein: &ProteinIndex| {
                let (_, weights) = model.compute_weights(Method::ALL[kind.method_index], protein);
                Some((protein, weights.evaluate_vote(self.labels.get_categories(protein))?))
            };
            proteins
                .iter()
                .filter(|&&protein| self.is_testable(protein, kind))
                .filter_map(test_protein)
                .collect()
        };
        let ReliabilitySettings { split_count, seed, .. } = self.settings;
        let validation = Validation::new(self.graph, self.labels, hold_out);
        let splits = validation.evaluate_splits(
            split_count.min(MAX_SPLIT_COUNT),
            seed,
            progress,
            test_split,
        )?;
        // For duplicate keys, `collect` retains the last value.
        let outcomes: BTreeMap<_, _> = splits.into_iter().rev().flatten().collect();
        Some(
            outcomes
                .into_iter()
                .map(|(protein, outcome)| self.build_prediction(protein, kind, outcome))
                .collect(),
        )
    }
}
