//! The information of a term, conditional on its parents.

use cokin_ontology::{Annotations, Ontology, TermIndex};
use rayon::prelude::*;

/// Returns, for each term, `log2((1 + proteins with all its parents) / (1 + proteins with it))`,
/// in bits. A root has 0.
pub fn compute_information_accretion(ontology: &Ontology, annotations: &Annotations) -> Vec<f64> {
    let mut proteins_by_term = vec![Vec::new(); ontology.len()];
    for (protein, term, _) in annotations.iter_rows() {
        for ancestor in ontology.get_ancestors(term) {
            if proteins_by_term[ancestor.to_usize()].last() != Some(&protein) {
                proteins_by_term[ancestor.to_usize()].push(protein);
            }
        }
    }
    let compute_accretion = |term: usize| {
        let mut parent_proteins: Vec<_> = ontology
            .get_parents(TermIndex::new(term))
            .iter()
            .map(|parent| &proteins_by_term[parent.to_usize()])
            .collect();
        parent_proteins.sort_by_key(|proteins| proteins.len());
        let all_parents_count = match &parent_proteins[..] {
            [] => return 0.0,
            [single_parent_proteins] => single_parent_proteins.len(),
            [smallest_set, other_sets @ ..] => (smallest_set.iter())
                .filter(|protein| {
                    other_sets.iter().all(|other_set| other_set.binary_search(protein).is_ok())
                })
                .count(),
        };
        ((1 + all_parents_count) as f64 / (1 + proteins_by_term[term].len()) as f64).log2()
    };
    (0..ontology.len()).into_par_iter().map(compute_accretion).collect()
}

#[cfg(test)]
mod tests {
    use cokin_ontology::{GoId, Namespace};

    use super::*;

    #[test]
    fn accretion_conditions_on_all_parents() {
        let ontology =
            Ontology::from_is_a(Namespace::Bp, &[(2, 1), (3, 1), (4, 2), (4, 3)]).unwrap();
        let pairs = [("a", 4), ("b", 2), ("b", 3), ("c", 2), ("c", 3), ("d", 2)];
        let annotations =
            Annotations::from_pairs(&ontology, pairs.map(|(id, number)| (id, GoId::new(number))));
        let expected = [0.0, 0.0, (5.0f64 / 4.0).log2(), 1.0];
        assert_eq!(compute_information_accretion(&ontology, &annotations), expected);
    }
}
