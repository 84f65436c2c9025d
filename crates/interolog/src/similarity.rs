//! The similarity of two proteins (Lin's measure under Couto's mean of best matches), in two forms.
//!
//! A [`SimilarityTarget`] compares any protein with a fixed one. But hiding a protein changes every
//! information content slightly, so each trial recomputes thousands of similarities. For those,
//! [`SimilarityTarget::find_match_candidates`] precomputes the matches that can be best in a trial.

use cokin_ontology::TermIndex;

use crate::view::{AnnotationView, compute_lin_similarity};

/// The rounding tolerance of the bounds that exclude a match.
const BOUND_TOLERANCE: f64 = 1e-9;

/// One protein's terms, indexed so that any term's best match costs one scan of its ancestors.
#[derive(Clone)]
pub(crate) struct SimilarityTarget {
    terms: Vec<TermIndex>,
    is_direct: Vec<bool>,
    /// For each term that the protein implies, its least informative direct term at or below it.
    best_descendants: Vec<Option<TermIndex>>,
    /// The memoized best match score of each term; NaN if not yet computed.
    match_scores: Vec<f64>,
    dirty_terms: Vec<TermIndex>,
}

/// A term of one protein, a term of another, and an ancestor that they share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MatchCandidate {
    term: TermIndex,
    other_term: TermIndex,
    common_ancestor: TermIndex,
    /// Whether this is the last candidate for `term`.
    is_last: bool,
}

/// The candidates that determine the mean best match of one protein's terms among another's.
#[derive(Clone, Debug, Default)]
pub(crate) struct MatchCandidates {
    term_count: usize,
    shared_count: usize,
    candidates: Vec<MatchCandidate>,
}

impl MatchCandidates {
    /// Returns the mean best match. `view` must hide neither protein.
    #[inline]
    pub fn compute_mean_match(&self, view: &AnnotationView) -> f64 {
        let (mut sum, mut best_score) = (self.shared_count as f64, 0.0);
        for candidate in &self.candidates {
            let score = view.compute_lin_similarity(
                candidate.term,
                candidate.other_term,
                candidate.common_ancestor,
            );
            best_score = if score > best_score { score } else { best_score };
            // Branchless, because a branch on `is_last` would be mispredicted.
            let completed_score = best_score * f64::from(u8::from(candidate.is_last));
            (sum, best_score) = (sum + completed_score, best_score - completed_score);
        }
        sum / self.term_count as f64
    }
}

impl SimilarityTarget {
    pub fn new(view: &AnnotationView) -> Self {
        let term_count = view.corpus.ontology.len();
        let (best_descendants, match_scores) = (vec![None; term_count], vec![f64::NAN; term_count]);
        Self {
            terms: Vec::new(),
            is_direct: vec![false; term_count],
            best_descendants,
            match_scores,
            dirty_terms: Vec::new(),
        }
    }

    /// Sets the target to the sorted `terms`. Call it again after `view` changes.
    pub fn set_terms(&mut self, view: &AnnotationView, terms: &[TermIndex]) {
        for term in self.dirty_terms.drain(..) {
            (self.best_descendants[term.to_usize()], self.match_scores[term.to_usize()]) =
                (None, f64::NAN);
        }
        self.terms.iter().for_each(|term| self.is_direct[term.to_usize()] = false);
        terms.clone_into(&mut self.terms);
        let ontology = view.corpus.ontology;
        for &term in terms {
            (self.is_direct[term.to_usize()], self.match_scores[term.to_usize()]) = (true, 1.0);
            for &ancestor in ontology.get_ancestors(term) {
                match self.best_descendants[ancestor.to_usize()] {
                    Some(current_term)
                        if view.get_information_content(current_term)
                            <= view.get_information_content(term) =>
                    {
                        continue;
                    }
                    Some(_) => {}
                    None if ontology.is_root(ancestor) => continue,
                    None => self.dirty_terms.push(ancestor),
                }
                self.best_descendants[ancestor.to_usize()] = Some(term);
            }
        }
    }

    /// Returns whether `term` is a direct term of the target.
    #[inline]
    pub fn has_term(&self, term: TermIndex) -> bool {
        self.is_direct[term.to_usize()]
    }

    /// Returns the mean, over `terms`, of each one's best match in the target.
    pub fn compute_mean_match(&mut self, view: &AnnotationView, terms: &[TermIndex]) -> f64 {
        let mut sum = 0.0;
        for &term in terms {
            if self.match_scores[term.to_usize()].is_nan() {
                let scores =
                    self.iter_common_ancestors(view, term).map(|(target_term, ancestor)| {
                        view.compute_lin_similarity(term, target_term, ancestor)
                    });
                self.match_scores[term.to_usize()] = scores.fold(0.0, f64::max);
                self.dirty_terms.push(term);
            }
            sum += self.match_scores[term.to_usize()];
        }
        sum / terms.len() as f64
    }

    /// Returns the similarity of two non-empty term sets.
    pub fn compute_similarity(
        &mut self,
        view: &AnnotationView,
        left_terms: &[TermIndex],
        right_terms: &[TermIndex],
    ) -> f64 {
        let means = [(left_terms, right_terms), (right_terms, left_terms)].map(
            |(source_terms, target_terms)| {
                self.set_terms(view, target_terms);
                self.compute_mean_match(view, source_terms)
            },
        );
        (means[0] + means[1]) / 2.0
    }

    /// Returns every match of `terms` in the target that is best with at most one third protein
    /// hidden. `view` must hide nothing, and `bounds` are
    /// [those of its corpus](crate::view::Corpus::compute_information_bounds).
    pub fn find_match_candidates(
        &self,
        view: &AnnotationView,
        bounds: &[(f64, f64)],
        terms: &[TermIndex],
    ) -> MatchCandidates {
        let (ontology, counts) = (view.corpus.ontology, view.corpus.protein_counts);
        let (get_lower_bound, get_upper_bound) = (
            |term: TermIndex| bounds[term.to_usize()].0,
            |term: TermIndex| bounds[term.to_usize()].1,
        );
        let mut match_candidates =
            MatchCandidates { term_count: terms.len(), ..MatchCandidates::default() };
        for &term in terms {
            if self.has_term(term) {
                match_candidates.shared_count += 1;
                continue;
            }
            let lower_bounds =
                self.iter_common_ancestors(view, term).map(|(target_term, ancestor)| {
                    compute_lin_similarity(
                        get_upper_bound(term),
                        get_upper_bound(target_term),
                        get_lower_bound(ancestor),
                    )
                });
            let min_best_score = lower_bounds.fold(0.0, f64::max);
            for (most_frequent_term, common_ancestor) in self.iter_common_ancestors(view, term) {
                if compute_lin_similarity(
                    get_lower_bound(term),
                    get_lower_bound(most_frequent_term),
                    get_upper_bound(common_ancestor),
                ) + BOUND_TOLERANCE
                    < min_best_score
                {
                    continue;
                }
                // A count decreases by at most 1, so a rarer term can tie but never score higher.
                let tied_terms = self.terms.iter().filter(|&&other_term| {
                    counts[other_term.to_usize()] == counts[most_frequent_term.to_usize()]
                        && ontology.implies_term(other_term, common_ancestor)
                });
                match_candidates.candidates.extend(tied_terms.map(|&other_term| MatchCandidate {
                    term,
                    other_term,
                    common_ancestor,
                    is_last: false,
                }));
            }
            if let Some(last_candidate) = match_candidates.candidates.last_mut() {
                last_candidate.is_last = true;
            }
        }
        match_candidates
    }

    /// Iterates over `(best target term, ancestor)` for each ancestor of `term` in the target.
    fn iter_common_ancestors(
        &self,
        view: &AnnotationView,
        term: TermIndex,
    ) -> impl Iterator<Item = (TermIndex, TermIndex)> {
        let ancestors = view.corpus.ontology.get_ancestors(term).iter();
        ancestors.filter_map(|&common_ancestor| {
            Some((self.best_descendants[common_ancestor.to_usize()]?, common_ancestor))
        })
    }
}
