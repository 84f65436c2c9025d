//! Selects the terms of a protein that are masked in a trial.

use cokin_ontology::{Ontology, TermIndex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What is hidden in one trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HideMode {
    /// All of a protein's terms in the namespace.
    Protein,
    /// One most specific term, with the ancestors that only it implies. A protein's trials are pooled.
    Term,
}

/// Returns, for each trial, the direct terms that remain visible.
pub(crate) fn build_trials(
    ontology: &Ontology,
    direct_terms: &[TermIndex],
    hide_mode: HideMode,
) -> Vec<Vec<TermIndex>> {
    if hide_mode == HideMode::Protein || direct_terms.is_empty() {
        return vec![Vec::new()];
    }
    let specific_terms = ontology.select_most_specific(direct_terms);
    let remove_term = |hidden_term: &TermIndex| {
        let other_terms = specific_terms.iter().filter(|other_term| *other_term != hidden_term);
        let is_retained = |term: &TermIndex| {
            other_terms.clone().any(|&other_term| ontology.implies_term(other_term, *term))
        };
        direct_terms.iter().copied().filter(is_retained).collect()
    };
    specific_terms.iter().map(remove_term).collect()
}
