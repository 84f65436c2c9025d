//! CAFA's limit on the terms of one target.

use std::collections::HashSet;

use cokin_ontology::{Namespace, Ontology, TermIndex};

/// Retains `predictions`, in order, until a namespace has `max_term_count` distinct terms with a
/// score above 0. Returns the number of dropped predictions.
pub fn cap_terms(
    ontology: &Ontology,
    predictions: &mut Vec<(TermIndex, f64)>,
    max_term_count: usize,
) -> usize {
    let (original_count, mut terms_by_namespace) =
        (predictions.len(), Namespace::ALL.map(|_| HashSet::new()));
    predictions.retain(|&(term, score)| {
        let retained_terms = &mut terms_by_namespace[ontology.get_namespace(term).to_index()];
        let is_below_limit = retained_terms.len() < max_term_count;
        retained_terms.extend((is_below_limit && score > 0.0).then_some(term));
        is_below_limit
    });
    original_count - predictions.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cap_counts_distinct_nonzero_terms_in_input_order() {
        let ontology = Ontology::from_is_a(Namespace::Bp, &[(2, 1), (3, 1), (4, 1)]).unwrap();
        let [term_a, term_b, term_c] = [1, 2, 3].map(TermIndex);
        let mut predictions =
            vec![(term_a, 0.2), (term_a, 0.3), (term_c, 0.0), (term_b, 0.1), (term_c, 0.9)];
        assert_eq!(cap_terms(&ontology, &mut predictions, 2), 1);
        assert_eq!(predictions.last(), Some(&(term_b, 0.1)));
    }
}
