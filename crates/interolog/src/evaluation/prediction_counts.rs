//! Evaluates one protein's predictions against its hidden terms.

use std::ops::AddAssign;

use cokin_ontology::{Ontology, TermIndex};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// Counts that are summed over proteins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PredictionCounts {
    /// The number of predicted terms.
    pub prediction_count: u32,
    /// The number of predictions that are a true term or an ancestor of one.
    pub correct_count: u32,
    /// The number of predictions that equal a true term.
    pub exact_count: u32,
    /// The number of true terms that were predicted, or of which an ancestor was.
    pub recalled_count: u32,
    /// The number of proteins whose predictions have a positive weight.
    pub informative_protein_count: u32,
    /// The sum over proteins of the true fraction of the predicted information.
    pub weighted_precision: f64,
    /// The sum over proteins of the predicted fraction of the true information.
    pub weighted_recall: f64,
}

impl AddAssign for PredictionCounts {
    fn add_assign(&mut self, other: Self) {
        self.prediction_count += other.prediction_count;
        self.correct_count += other.correct_count;
        self.exact_count += other.exact_count;
        self.recalled_count += other.recalled_count;
        self.informative_protein_count += other.informative_protein_count;
        self.weighted_precision += other.weighted_precision;
        self.weighted_recall += other.weighted_recall;
    }
}

/// One protein's hidden terms.
pub(super) struct GroundTruth<'a> {
    ontology: &'a Ontology,
    weights: &'a [f64],
    direct_terms: &'a [TermIndex],
    implied_terms: Vec<TermIndex>,
}

impl<'a> GroundTruth<'a> {
    pub fn new(ontology: &'a Ontology, weights: &'a [f64], direct_terms: &'a [TermIndex]) -> Self {
        Self {
            ontology,
            weights,
            direct_terms,
            implied_terms: ontology.compute_closure(direct_terms),
        }
    }

    /// Returns, for each distinct score in descending order, the counts of all terms that reach it.
    /// A duplicate term counts at its higher score.
    pub fn evaluate_predictions(
        &self,
        mut predictions: Vec<(TermIndex, f64)>,
    ) -> Vec<(f64, PredictionCounts)> {
        predictions
            .sort_unstable_by(|left, right| left.0.cmp(&right.0).then(right.1.total_cmp(&left.1)));
        predictions.dedup_by_key(|prediction| prediction.0);
        predictions.sort_by(|left, right| right.1.total_cmp(&left.1));

        let is_true = |term: &TermIndex| self.implied_terms.binary_search(term).is_ok();
        let true_weight: f64 =
            self.implied_terms.iter().map(|term| self.weights[term.to_usize()]).sum();
        let (mut counts, mut missed_terms) =
            (PredictionCounts::default(), self.direct_terms.to_vec());
        let (mut visited_terms, mut pending_terms) = (FxHashSet::default(), Vec::new());
        let (mut predicted_weight, mut correct_weight) = (0.0, 0.0);
        let mut counts_by_score = Vec::new();
        for tied_predictions in predictions.chunk_by(|left, right| left.1 == right.1) {
            for &(term, _) in tied_predictions {
                counts.prediction_count += 1;
                if is_true(&term) {
                    counts.correct_count += 1;
                    counts.exact_count += u32::from(self.direct_terms.contains(&term));
                    missed_terms.retain(|&true_term| !self.ontology.implies_term(true_term, term));
                }
                pending_terms.push(term);
            }
            while let Some(term) = pending_terms.pop() {
                if !self.ontology.is_root(term) && visited_terms.insert(term) {
                    predicted_weight += self.weights[term.to_usize()];
                    correct_weight +=
                        if is_true(&term) { self.weights[term.to_usize()] } else { 0.0 };
                    pending_terms.extend(self.ontology.get_parents(term));
                }
            }
            let compute_correct_fraction = |total_weight: f64| {
                if total_weight > 0.0 { correct_weight / total_weight } else { 0.0 }
            };
            counts.recalled_count = (self.direct_terms.len() - missed_terms.len()) as u32;
            counts.informative_protein_count = u32::from(predicted_weight > 0.0);
            (counts.weighted_precision, counts.weighted_recall) =
                (compute_correct_fraction(predicted_weight), compute_correct_fraction(true_weight));
            counts_by_score.push((tied_predictions[0].1, counts));
        }
        counts_by_score
    }
}

#[cfg(test)]
mod tests {
    use cokin_ontology::Namespace;

    use super::*;

    #[test]
    fn counts_ancestor_as_correct_and_descendant_as_incorrect() {
        // Index 0 is the root, 1, 2 and 3 form a chain below it, and 4 is a sibling of 1.
        let ontology =
            Ontology::from_is_a(Namespace::Bp, &[(1, 0), (2, 1), (3, 2), (4, 0)]).unwrap();
        let (weights, direct_terms) = ([0.0, 1.0, 1.0, 1.0, 1.0], [TermIndex(2), TermIndex(4)]);
        let counts_by_score = GroundTruth::new(&ontology, &weights, &direct_terms)
            .evaluate_predictions(vec![(TermIndex(3), 0.4), (TermIndex(1), 0.9)]);
        let to_count_array = |counts: PredictionCounts| {
            [
                counts.prediction_count,
                counts.correct_count,
                counts.exact_count,
                counts.recalled_count,
            ]
        };
        assert_eq!(to_count_array(counts_by_score[0].1), [1, 1, 0, 1]);
        assert_eq!(to_count_array(counts_by_score[1].1), [2, 1, 0, 1]);
        assert_eq!(counts_by_score[1].1.weighted_precision, 2.0 / 3.0);
    }
}
