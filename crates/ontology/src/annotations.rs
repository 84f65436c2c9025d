//! The terms of each protein.

use std::collections::BTreeMap;

use cokin_collections::JaggedArray;
use cokin_ids::{ProteinIndex, Proteins};

use crate::{EvidenceCodes, Namespace, Ontology, TermIndex};

/// For each protein, the terms annotated directly to it, with their evidence. A protein may have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    proteins: Proteins,
    /// Three lists per protein, one for each namespace.
    terms: JaggedArray<TermIndex>,
    /// One for each item of `terms`.
    evidence: Vec<EvidenceCodes>,
}

fn get_list_index(protein: ProteinIndex, namespace: Namespace) -> usize {
    Namespace::ALL.len() * protein.to_usize() + namespace.to_index()
}

impl Annotations {
    /// Collects `rows` in any order. The codes of rows with equal protein and term are merged.
    pub fn new(
        ontology: &Ontology,
        proteins: Proteins,
        rows: impl IntoIterator<Item = (ProteinIndex, TermIndex, EvidenceCodes)>,
    ) -> Self {
        let mut rows: Vec<_> = (rows.into_iter())
            .map(|(protein, term, codes)| {
                (get_list_index(protein, ontology.get_namespace(term)), term, codes)
            })
            .collect();
        rows.sort_unstable_by_key(|row| (row.0 as u64) << 32 | u64::from(row.1.0));
        rows.dedup_by(|duplicate, retained| {
            let is_duplicate = (duplicate.0, duplicate.1) == (retained.0, retained.1);
            if is_duplicate {
                retained.2 = retained.2 | duplicate.2;
            }
            is_duplicate
        });
        let mut lengths = vec![0; Namespace::ALL.len() * proteins.len()];
        rows.iter().for_each(|row| lengths[row.0] += 1);
        Self {
            proteins,
            terms: JaggedArray::from_lengths(lengths, rows.iter().map(|row| row.1).collect()),
            evidence: rows.iter().map(|row| row.2).collect(),
        }
    }

    /// Returns the proteins, with their species if known.
    pub fn get_proteins(&self) -> &Proteins {
        &self.proteins
    }

    /// Returns the number of distinct `(protein, term)` pairs.
    pub fn len(&self) -> usize {
        self.evidence.len()
    }

    /// Returns whether no protein has a term.
    pub fn is_empty(&self) -> bool {
        self.evidence.is_empty()
    }

    /// Returns the number of distinct `(protein, term, code)` triples.
    pub(crate) fn count_evidence_triples(&self) -> usize {
        self.evidence.iter().map(|codes| codes.len()).sum()
    }

    /// Returns the sorted direct terms of `protein` in `namespace`.
    #[inline]
    pub fn get_terms(&self, protein: ProteinIndex, namespace: Namespace) -> &[TermIndex] {
        &self.terms[get_list_index(protein, namespace)]
    }

    /// Returns the evidence codes of each term in [`get_terms`](Self::get_terms).
    pub fn get_evidence(&self, protein: ProteinIndex, namespace: Namespace) -> &[EvidenceCodes] {
        &self.evidence[self.terms.get_range(get_list_index(protein, namespace))]
    }

    /// Returns the direct terms of `protein`, ordered by namespace.
    pub fn get_all_terms(&self, protein: ProteinIndex) -> &[TermIndex] {
        let [first_range, _, last_range] = Namespace::ALL
            .map(|namespace| self.terms.get_range(get_list_index(protein, namespace)));
        &self.terms.get_items()[first_range.start..last_range.end]
    }

    /// Returns the terms of `protein` in `namespace` and their non-root ancestors, sorted.
    pub fn compute_closure(
        &self,
        ontology: &Ontology,
        protein: ProteinIndex,
        namespace: Namespace,
    ) -> Vec<TermIndex> {
        ontology.compute_closure(self.get_terms(protein, namespace))
    }

    /// Iterates over the proteins that have a term in `namespace`.
    pub fn iter_annotated_proteins(
        &self,
        namespace: Namespace,
    ) -> impl Iterator<Item = ProteinIndex> + Clone {
        self.proteins
            .iter_indices()
            .filter(move |&protein| !self.get_terms(protein, namespace).is_empty())
    }

    /// Yields `(protein, term, codes)`, ordered by protein, namespace and term.
    pub fn iter_rows(&self) -> impl Iterator<Item = (ProteinIndex, TermIndex, EvidenceCodes)> {
        let pairs = (self.proteins.iter_indices()).flat_map(|protein| {
            self.get_all_terms(protein).iter().map(move |&term| (protein, term))
        });
        pairs.zip(&self.evidence).map(|((protein, term), &codes)| (protein, term, codes))
    }

    /// Returns the number of proteins that have at least one annotation.
    pub fn count_annotated_proteins(&self) -> usize {
        self.proteins
            .iter_indices()
            .filter(|&protein| !self.get_all_terms(protein).is_empty())
            .count()
    }

    /// Returns `(annotated protein count, annotation count)` for each species and namespace.
    pub fn count_by_species(&self) -> BTreeMap<(Option<&str>, Namespace), (usize, usize)> {
        let mut counts = BTreeMap::<_, (usize, usize)>::new();
        for namespace in Namespace::ALL {
            for protein in self.iter_annotated_proteins(namespace) {
                let entry =
                    counts.entry((self.proteins.get_species(protein), namespace)).or_default();
                *entry = (entry.0 + 1, entry.1 + self.get_terms(protein, namespace).len());
            }
        }
        counts
    }

    /// Returns, for each term of `ontology`, the number of proteins with it or a descendant.
    pub fn count_proteins_by_term(&self, ontology: &Ontology) -> Vec<u32> {
        let (mut counts, mut last_proteins) = (vec![0; ontology.len()], vec![None; ontology.len()]);
        for (protein, term, _) in self.iter_rows() {
            for ancestor in ontology.get_ancestors(term) {
                let is_new = last_proteins[ancestor.to_usize()].replace(protein) != Some(protein);
                counts[ancestor.to_usize()] += u32::from(is_new);
            }
        }
        counts
    }

    /// Returns the annotations with one of `allowed_codes`. Protein indices are preserved.
    pub fn with_evidence(&self, allowed_codes: EvidenceCodes) -> Self {
        self.filter_codes(|_, codes| codes & allowed_codes)
    }

    /// Returns the annotations of the proteins that satisfy `should_retain`, preserving indices.
    pub fn retain_proteins(&self, should_retain: impl Fn(ProteinIndex) -> bool) -> Self {
        self.filter_codes(
            |protein, codes| if should_retain(protein) { codes } else { EvidenceCodes::default() },
        )
    }

    fn filter_codes(
        &self,
        filter_codes: impl Fn(ProteinIndex, EvidenceCodes) -> EvidenceCodes,
    ) -> Self {
        let (mut terms, mut evidence) = (JaggedArray::default(), Vec::new());
        for protein in self.proteins.iter_indices() {
            for namespace in Namespace::ALL {
                let codes = self.get_evidence(protein, namespace).iter();
                let retained = (self.get_terms(protein, namespace).iter())
                    .zip(codes.map(|&codes| filter_codes(protein, codes)))
                    .filter(|(_, codes)| !codes.is_empty());
                terms.push(retained.map(|(&term, codes)| {
                    evidence.push(codes);
                    term
                }));
            }
        }
        Self { proteins: self.proteins.clone(), terms, evidence }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GoId;

    #[test]
    fn counts_protein_once_per_ancestor() {
        let ontology = Ontology::from_is_a(Namespace::Cc, &[(2, 1), (3, 2), (4, 2)]).unwrap();
        let pairs = [("a", 3), ("a", 4), ("b", 4)].map(|(id, term)| (id, GoId::new(term)));
        let annotations = Annotations::from_pairs(&ontology, pairs);
        assert_eq!(annotations.count_proteins_by_term(&ontology), [2, 2, 1, 2]);

        let filtered_annotations =
            annotations.retain_proteins(|protein| protein == ProteinIndex(1));
        assert_eq!(filtered_annotations.count_proteins_by_term(&ontology), [1, 1, 0, 1]);
        assert_eq!(filtered_annotations.get_terms(ProteinIndex(1), Namespace::Cc), [TermIndex(3)]);
    }
}
