//! CAFA's nearest-neighbour baselines: BLAST-KNN, and the same weighted voting applied to network
//! neighbours.

use cokin_ontology::TermIndex;
use rustc_hash::FxHashMap;

/// Returns, for each term in ascending order, the weighted fraction of neighbours annotated with
/// the term.
///
/// Each neighbour consists of a weight, such as a bit score, and a set of distinct terms that
/// includes their ancestors. Unannotated neighbours are excluded from the total weight.
pub fn compute_knn_scores<Terms: IntoIterator<Item = TermIndex>>(
    neighbors: impl IntoIterator<Item = (f64, Terms)>,
) -> Vec<(TermIndex, f64)> {
    let (mut weight_sums, mut total_weight) = (FxHashMap::<_, f64>::default(), 0.0);
    for (weight, terms) in neighbors {
        let mut terms = terms.into_iter().peekable();
        total_weight += if terms.peek().is_some() { weight } else { 0.0 };
        terms.for_each(|term| *weight_sums.entry(term).or_default() += weight);
    }
    let mut scores: Vec<_> =
        weight_sums.into_iter().map(|(term, sum)| (term, sum / total_weight)).collect();
    scores.sort_unstable_by_key(|&(term, _)| term);
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn excludes_unannotated_neighbor_from_total_weight() {
        let [parent, child] = [1, 2].map(TermIndex);
        let neighbors = [(300.0, vec![parent, child]), (100.0, vec![parent]), (900.0, vec![])];
        assert_eq!(compute_knn_scores(neighbors), [(parent, 1.0), (child, 0.75)]);
    }
}
