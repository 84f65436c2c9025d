//! The standard baselines, whose scores are vote fractions and not probabilities.

use cokin_evaluate::compute_knn_scores;
use cokin_ids::ProteinIndex;

use crate::annotation_index::ScoredTerm;
use crate::evidence::EvidenceSet;
use crate::links::Link;
use crate::sources::homologs::Homologs;
use crate::sources::interactions::Interactions;
use crate::view::AnnotationView;

/// Returns each term's frequency among the annotated proteins, if it is at least `min_score`.
pub fn compute_naive_scores(view: &AnnotationView, min_score: f32) -> Vec<ScoredTerm> {
    let terms = view.evidence.get_ontology().iter_terms();
    let scored_terms = terms.map(|term| (term, view.get_frequency(term)));
    scored_terms.filter(|&(_, score)| score > 0.0 && score >= min_score).collect()
}

/// Returns the interactors of `protein` or, if it is in no network, those of its best homolog.
pub fn get_neighbor_links<'a>(evidence: &'a EvidenceSet, protein: ProteinIndex) -> &'a [Link] {
    let find_interactors = |protein| evidence.find_links(Interactions::NAME, protein);
    match (find_interactors(protein), evidence.find_links(Homologs::NAME, protein).first()) {
        ([], Some(homolog)) => find_interactors(homolog.target),
        (links, _) => links,
    }
}

/// Returns, for each term, the fraction of the annotated `links`' weight that has the term.
pub fn compute_vote_scores(view: &AnnotationView, links: &[Link]) -> Vec<ScoredTerm> {
    let neighbors = links.iter().map(|link| {
        (link.weight.into(), view.get_terms(link.target).closure.iter().map(|&(term, _)| term))
    });
    compute_knn_scores(neighbors).into_iter().map(|(term, score)| (term, score as f32)).collect()
}
