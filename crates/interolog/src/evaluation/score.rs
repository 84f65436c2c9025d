//! Trial results and the metrics computed from them.

use cokin_ids::ProteinIndex;
use serde::{Deserialize, Serialize};

use super::method::Method;
use super::prediction_counts::PredictionCounts;
use crate::tolerance::exceeds_threshold;

/// The results of all methods on one protein of a subgraph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProteinResult {
    /// The index of the conserved protein.
    pub protein: ProteinIndex,
    /// The maximum coherence of its subgraphs with no term hidden. Determines whether it is tested.
    pub max_coherence: f64,
    /// The number of its direct terms.
    pub term_count: u32,
    /// For each method and each score in descending order, the counts of the terms that reach it.
    pub(super) counts_by_method: Vec<(Method, Vec<(f64, PredictionCounts)>)>,
}

/// One method's results on a set of proteins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MethodScore {
    /// The number of annotated proteins that were tested.
    pub protein_count: u32,
    /// The number of their direct terms.
    pub term_count: u32,
    /// The counts of their predictions.
    pub counts: PredictionCounts,
    /// The number of predictions for unannotated proteins, which cannot be verified.
    pub unverifiable_count: u32,
}

impl MethodScore {
    /// Scores `method` at `threshold`, on the proteins of subgraphs above `coherence_threshold`.
    pub fn from_results<'a>(
        results: impl IntoIterator<Item = &'a ProteinResult>,
        coherence_threshold: f64,
        method: Method,
        threshold: f64,
    ) -> Self {
        let mut score = Self::default();
        for result in results
            .into_iter()
            .filter(|result| exceeds_threshold(result.max_coherence, coherence_threshold))
        {
            let counts_by_score = result
                .counts_by_method
                .iter()
                .filter(|entry| entry.0 == method)
                .flat_map(|entry| &entry.1);
            let last_entry = counts_by_score
                .take_while(|entry| method.passes_threshold(entry.0, threshold))
                .last();
            let counts = last_entry.map(|entry| entry.1).unwrap_or_default();
            if result.term_count == 0 {
                score.unverifiable_count += counts.prediction_count;
            } else {
                score.protein_count += 1;
                score.term_count += result.term_count;
                score.counts += counts;
            }
        }
        score
    }

    /// Returns the fraction of predictions that are a hidden term or an ancestor of one.
    pub fn compute_precision(&self) -> Option<f64> {
        compute_ratio(self.counts.correct_count, self.counts.prediction_count)
    }

    /// Returns the fraction of hidden terms that were predicted, or of which an ancestor was.
    pub fn compute_recall(&self) -> Option<f64> {
        compute_ratio(self.counts.recalled_count, self.term_count)
    }

    /// Returns the fraction of predictions that equal a hidden term.
    pub fn compute_exact_precision(&self) -> Option<f64> {
        compute_ratio(self.counts.exact_count, self.counts.prediction_count)
    }

    /// Returns the fraction of hidden terms that were predicted exactly.
    pub fn compute_exact_recall(&self) -> Option<f64> {
        compute_ratio(self.counts.exact_count, self.term_count)
    }

    /// Returns CAFA's information-weighted precision, averaged over proteins with a prediction.
    pub fn compute_weighted_precision(&self) -> Option<f64> {
        compute_ratio(self.counts.weighted_precision, self.counts.informative_protein_count)
    }

    /// Returns CAFA's information-weighted recall, averaged over the tested proteins.
    pub fn compute_weighted_recall(&self) -> Option<f64> {
        compute_ratio(self.counts.weighted_recall, self.protein_count)
    }

    /// Returns the precision with predictions for unannotated proteins as errors, as in the paper.
    pub fn compute_precision_with_unverifiable(&self) -> Option<f64> {
        compute_ratio(
            self.counts.correct_count,
            self.counts.prediction_count + self.unverifiable_count,
        )
    }
}

fn compute_ratio(numerator: impl Into<f64>, denominator: u32) -> Option<f64> {
    (denominator > 0).then(|| numerator.into() / f64::from(denominator))
}
