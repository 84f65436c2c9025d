//! Resolves ground-truth terms, predictions and weights against an ontology according to CAFA's
//! rules.

use cokin_ids::ProteinIndex;
use cokin_ontology::{
    AnnotationRecords, Annotations, GoId, Ontology, ResolutionCounts, TermIndex, TermResolution,
};

/// Resolves the rows of `records` that pass the default evidence filter. Root terms are discarded,
/// so a protein annotated only with root terms is excluded from the targets.
pub fn resolve_truth(
    records: &AnnotationRecords,
    ontology: &Ontology,
) -> (Annotations, ResolutionCounts) {
    let (mut rows, mut counts) = (Vec::new(), ResolutionCounts::default());
    for row in &records.rows {
        if !row.matches_evidence(None) {
            counts.evidence_mismatch_count += 1;
            continue;
        }
        match resolve_term(&mut counts, ontology, row.term) {
            Some(term) if ontology.is_root(term) => counts.root_count += 1,
            Some(term) => rows.push((row.protein, term, row.evidence.into())),
            None => {}
        }
    }
    (Annotations::new(ontology, records.proteins.clone(), rows), counts)
}

/// Groups `(target, term, score)` tuples by target, and returns the terms and scores for each of
/// the `target_count` targets.
pub fn group_by_target(
    ontology: &Ontology,
    target_count: usize,
    predictions: impl IntoIterator<Item = (ProteinIndex, GoId, f64)>,
) -> (Vec<Vec<(TermIndex, f64)>>, ResolutionCounts) {
    let (mut terms_by_target, mut counts) =
        (vec![Vec::new(); target_count], ResolutionCounts::default());
    for (target, id, score) in predictions {
        let term = resolve_term(&mut counts, ontology, id);
        terms_by_target[target.to_usize()].extend(term.map(|term| (term, score)));
    }
    (terms_by_target, counts)
}

/// Returns each term's weight from `table`, and the number of terms missing from `table`. Missing
/// terms have weight 0.
pub fn resolve_weights(table: &[(GoId, f64)], ontology: &Ontology) -> (Vec<f64>, usize) {
    let mut weights = vec![None; ontology.len()];
    for &(id, weight) in table {
        if let TermResolution::Current(term) = ontology.resolve_id(id) {
            weights[term.to_usize()] = Some(weight);
        }
    }
    let missing_count = weights.iter().filter(|weight| weight.is_none()).count();
    (weights.into_iter().map(Option::unwrap_or_default).collect(), missing_count)
}

/// As in CAFA, an obsolete term is discarded even if it has a replacement.
fn resolve_term(counts: &mut ResolutionCounts, ontology: &Ontology, id: GoId) -> Option<TermIndex> {
    match ontology.resolve_id(id) {
        TermResolution::Replaced(_) => counts.record_resolution(id, TermResolution::Obsolete),
        resolution => counts.record_resolution(id, resolution),
    }
}
