//! Scores one pair of terms or proteins, by any method.

use cokin_ids::ProteinIndex;
use cokin_ontology::TermIndex;

use crate::corpus::Corpus;
use crate::lineage::Lineages;
use crate::method::{Measure, Method, Shared, compute_jaccard_index};

/// A method with its precomputed data for one corpus.
#[derive(Debug)]
pub struct Scorer<'a> {
    pub(crate) corpus: &'a Corpus<'a>,
    pub(crate) method: Method,
    /// `Some` only for the methods that use every common ancestor.
    pub(crate) lineages: Option<Lineages<'a>>,
}

impl<'a> Scorer<'a> {
    /// Precomputes the data that `method` requires for `corpus`.
    pub fn new(corpus: &'a Corpus<'a>, method: Method) -> Self {
        let Method { measure, shared, .. } = method;
        let needs_lineages =
            measure == Measure::Wang || measure.uses_shared_information() && shared != Shared::Mica;
        Self { corpus, method, lineages: needs_lineages.then(|| Lineages::new(corpus, method)) }
    }

    /// Returns the similarity of two terms, or `None` if either is in another namespace.
    ///
    /// An unused term has no information, so Lin, Jiang-Conrath and Rel score it 0 with others.
    pub fn score_terms(&self, term_a: TermIndex, term_b: TermIndex) -> Option<f64> {
        let (corpus, ontology, measure) = (self.corpus, self.corpus.ontology, self.method.measure);
        if [term_a, term_b].map(|term| ontology.get_namespace(term)) != [corpus.namespace; 2] {
            return None;
        }
        if measure.compares_sets() {
            return Some(self.score_sets(&[term_a], &[term_b]));
        }
        let is_unused =
            corpus.get_protein_count(term_a) == 0 || corpus.get_protein_count(term_b) == 0;
        let uses_term_information =
            matches!(measure, Measure::Lin | Measure::JiangConrath | Measure::Rel);
        Some(match &self.lineages {
            _ if uses_term_information && term_a == term_b => {
                measure.compute_self_score(corpus.get_information(term_a))
            }
            _ if uses_term_information && is_unused => 0.0,
            // An unused term's Resnik self-score is its most informative used ancestor's, not 0.
            Some(lineages) if !(measure == Measure::Resnik && is_unused && term_a == term_b) => {
                lineages.score_pair(term_a, term_b)
            }
            _ => {
                let common_ancestors = ontology
                    .get_ancestors(term_a)
                    .iter()
                    .filter(|&&ancestor| ontology.implies_term(term_b, ancestor));
                let shared_information = common_ancestors
                    .map(|&ancestor| corpus.get_information(ancestor))
                    .fold(0.0, f64::max);
                measure.compute_score(
                    shared_information,
                    corpus.get_information(term_a),
                    corpus.get_information(term_b),
                )
            }
        })
    }

    /// Returns the similarity of two proteins, or `None` if either has no term.
    pub fn score_proteins(&self, protein_a: ProteinIndex, protein_b: ProteinIndex) -> Option<f64> {
        let Method { measure, combine, .. } = self.method;
        let (rows, columns) = (self.corpus.get_terms(protein_a), self.corpus.get_terms(protein_b));
        match &self.lineages {
            _ if rows.is_empty() || columns.is_empty() => None,
            _ if measure.compares_sets() => Some(self.score_sets(rows, columns)),
            Some(lineages) => {
                let score_row = |&term_a| {
                    columns.iter().map(move |&term_b| lineages.score_pair(term_a, term_b))
                };
                Some(combine.combine_scores(
                    &rows.iter().flat_map(score_row).collect::<Vec<_>>(),
                    columns.len(),
                ))
            }
            None => self.corpus.compare_proteins(protein_a, protein_b, measure, combine),
        }
    }

    /// Returns the weight of `term` in a set-based measure.
    pub(crate) fn get_weight(&self, term: TermIndex) -> f64 {
        if self.method.measure == Measure::Simgic { self.corpus.get_information(term) } else { 1.0 }
    }

    fn score_sets(&self, first_terms: &[TermIndex], second_terms: &[TermIndex]) -> f64 {
        let [first_terms, second_terms] =
            [first_terms, second_terms].map(|terms| self.corpus.ontology.compute_closure(terms));
        let get_weight = |&term: &TermIndex| self.get_weight(term);
        let intersection =
            first_terms.iter().filter(|term| second_terms.binary_search(term).is_ok());
        let intersection_weight =
            intersection.map(get_weight).fold(0.0, |sum, weight| sum + weight);
        compute_jaccard_index(
            intersection_weight,
            first_terms.iter().map(get_weight).sum(),
            second_terms.iter().map(get_weight).sum(),
        )
    }
}
