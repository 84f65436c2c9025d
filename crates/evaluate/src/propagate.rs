//! Propagates one target's scores to ancestor terms.

use std::cmp::Reverse;

use cokin_ontology::{Ontology, TermIndex};
use schemars::JsonSchema;
use serde::Deserialize;

/// How a term's score reaches its parents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Propagation {
    /// A term takes the largest of its own score and its children's.
    #[default]
    Max,
    /// Only a term without a score takes its children's largest.
    Fill,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    score: f64,
    is_visited: bool,
    is_fixed: bool,
}

/// Reusable buffers for propagating the scores of one target at a time.
pub(crate) struct Propagator<'a> {
    ontology: &'a Ontology,
    propagation: Propagation,
    slots: Vec<Slot>,
    visited_terms: Vec<TermIndex>,
}

impl<'a> Propagator<'a> {
    pub fn new(ontology: &'a Ontology, propagation: Propagation) -> Self {
        Self {
            ontology,
            propagation,
            slots: vec![Slot::default(); ontology.len()],
            visited_terms: Vec::new(),
        }
    }

    /// Returns the predicted terms and their ancestors with scores, independent of the input order.
    pub fn propagate_scores(
        &mut self,
        predictions: impl Iterator<Item = (TermIndex, f64)>,
    ) -> impl Iterator<Item = (TermIndex, f64)> {
        self.visited_terms.drain(..).for_each(|term| self.slots[term.to_usize()] = Slot::default());
        for (term, score) in predictions.filter(|&(_, score)| score > 0.0) {
            self.visit_term(term);
            let slot = &mut self.slots[term.to_usize()];
            slot.score = slot.score.max(score);
            slot.is_fixed = self.propagation == Propagation::Fill;
        }
        let mut next_index = 0;
        while let Some(&term) = self.visited_terms.get(next_index) {
            self.ontology.get_parents(term).iter().for_each(|&parent| self.visit_term(parent));
            next_index += 1;
        }
        // A term has more ancestors than any of its parents, so children come first.
        self.visited_terms.sort_by_cached_key(|&term| {
            (Reverse(self.ontology.get_ancestors(term).len() as u32), term)
        });
        for &term in &self.visited_terms {
            let score = self.slots[term.to_usize()].score;
            for parent in self.ontology.get_parents(term) {
                let slot = &mut self.slots[parent.to_usize()];
                if !slot.is_fixed {
                    slot.score = slot.score.max(score);
                }
            }
        }
        self.visited_terms.iter().map(|&term| (term, self.slots[term.to_usize()].score))
    }

    fn visit_term(&mut self, term: TermIndex) {
        if !std::mem::replace(&mut self.slots[term.to_usize()].is_visited, true) {
            self.visited_terms.push(term);
        }
    }
}
