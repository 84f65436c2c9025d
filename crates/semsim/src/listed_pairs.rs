//! Scores an explicit list of protein pairs or term pairs.

use cokin_ids::ProteinIndex;
use cokin_ontology::{Namespace, TermIndex};
use cokin_progress::Progress;
use rayon::prelude::*;

use crate::corpus::Corpus;
use crate::method::Method;
use crate::resolved_list::ResolvedList;
use crate::score::Score;
use crate::scorer::Scorer;

/// The number of pairs scored between progress updates.
const BATCH_SIZE: usize = 1 << 16;

/// The scores for a list of term pairs.
#[derive(Debug)]
pub struct TermPairScores {
    /// The score of each pair, or `None` if the pair cannot be scored.
    pub scores: Vec<Option<Score>>,
    /// The number of pairs whose terms are in different namespaces.
    pub cross_namespace_count: usize,
    /// The number of listed terms with no annotated protein.
    pub unused_term_count: usize,
}

impl ResolvedList<'_, ProteinIndex> {
    /// Scores each name pair in `pairs`. Returns `None` if `progress` cancels.
    pub fn score_pairs(
        &self,
        scorer: &Scorer,
        pairs: &[[ProteinIndex; 2]],
        progress: Progress,
    ) -> Option<Vec<Option<Score>>> {
        score_in_batches(pairs, progress, |[a, b]| {
            scorer.score_proteins(self.get(a)?, self.get(b)?)
        })
    }
}

impl ResolvedList<'_, TermIndex> {
    /// Scores each name pair in `pairs` in the namespace of its terms, using the annotations of
    /// `corpus`. Returns `None` if `progress` cancels.
    pub fn score_pairs(
        &self,
        corpus: &Corpus,
        method: Method,
        pairs: &[[ProteinIndex; 2]],
        progress: Progress,
    ) -> Option<TermPairScores> {
        let Corpus { ontology, annotations, .. } = *corpus;
        let corpora = Namespace::ALL.map(|namespace| Corpus::new(ontology, annotations, namespace));
        let scorers = corpora.each_ref().map(|corpus| Scorer::new(corpus, method));
        let get_namespace_index = |term| ontology.get_namespace(term).to_index();
        let find_terms = |[a, b]: [ProteinIndex; 2]| self.get(a).zip(self.get(b));
        let term_pairs = pairs.iter().copied().filter_map(find_terms);
        let is_unused = |term| corpora[get_namespace_index(term)].get_protein_count(term) == 0;
        Some(TermPairScores {
            scores: score_in_batches(pairs, progress, |pair| {
                let (a, b) = find_terms(pair)?;
                scorers[get_namespace_index(a)].score_terms(a, b)
            })?,
            cross_namespace_count: term_pairs
                .filter(|&(a, b)| get_namespace_index(a) != get_namespace_index(b))
                .count(),
            unused_term_count: self.iter_resolved().filter(|&(_, term)| is_unused(term)).count(),
        })
    }
}

fn score_in_batches(
    pairs: &[[ProteinIndex; 2]],
    progress: Progress,
    score_pair: impl Fn([ProteinIndex; 2]) -> Option<f64> + Sync,
) -> Option<Vec<Option<Score>>> {
    let mut scores = Vec::with_capacity(pairs.len());
    for batch in pairs.chunks(BATCH_SIZE) {
        progress(scores.len() as u64, pairs.len() as u64).then_some(())?;
        scores.par_extend(batch.par_iter().map(|&pair| score_pair(pair).map(Score::new)));
    }
    Some(scores)
}
