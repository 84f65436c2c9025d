//! The information content of terms, and the similarity of proteins that follows from it.

use std::sync::OnceLock;

use cokin_ids::ProteinIndex;
use cokin_ontology::{Annotations, Namespace, Ontology, TermIndex, compute_information_content};

use crate::ancestor_masks::AncestorMasks;
use crate::method::{Combine, Measure};

/// The annotations of one namespace, and the information content of each term.
///
/// A term's information is `ln(N / n)`, where `n` of the `N` annotated proteins have it or a
/// descendant. To count over a subset of species, call [`Annotations::retain_proteins`] first.
#[derive(Debug)]
pub struct Corpus<'a> {
    /// The ontology.
    pub ontology: &'a Ontology,
    /// The annotations, in all namespaces.
    pub annotations: &'a Annotations,
    pub(crate) namespace: Namespace,
    protein_counts: Vec<u32>,
    annotated_count: usize,
    information: Vec<f64>,
    ancestor_masks: Vec<OnceLock<AncestorMasks>>,
}

impl<'a> Corpus<'a> {
    /// Counts the proteins annotated with each term or its descendants.
    pub fn new(ontology: &'a Ontology, annotations: &'a Annotations, namespace: Namespace) -> Self {
        let mut protein_counts = annotations.count_proteins_by_term(ontology);
        for term in ontology.iter_terms().filter(|&term| ontology.get_namespace(term) != namespace)
        {
            protein_counts[term.to_usize()] = 0;
        }
        let annotated_count = annotations.iter_annotated_proteins(namespace).count();
        let compute_information = |&count: &u32| match count {
            0 => 0.0,
            _ => compute_information_content(annotated_count as u32, count),
        };
        let information = protein_counts.iter().map(compute_information).collect();
        let ancestor_masks =
            annotations.get_proteins().iter_indices().map(|_| OnceLock::new()).collect();
        Self {
            ontology,
            annotations,
            namespace,
            protein_counts,
            annotated_count,
            information,
            ancestor_masks,
        }
    }

    /// Returns the number of proteins that have a term in the namespace.
    pub fn count_annotated(&self) -> usize {
        self.annotated_count
    }

    /// Returns the number of proteins that have `term` or a descendant.
    pub fn get_protein_count(&self, term: TermIndex) -> u32 {
        self.protein_counts[term.to_usize()]
    }

    /// Returns the information of `term` in nats, or 0 if no protein has it.
    #[inline]
    pub fn get_information(&self, term: TermIndex) -> f64 {
        self.information[term.to_usize()]
    }

    /// Returns the sorted direct terms of `protein` in the namespace.
    #[inline]
    pub fn get_terms(&self, protein: ProteinIndex) -> &'a [TermIndex] {
        self.annotations.get_terms(protein, self.namespace)
    }

    /// Returns Lin's measure with Couto's best-match average, or `None` if a protein has no term.
    pub fn compute_similarity(
        &self,
        protein_a: ProteinIndex,
        protein_b: ProteinIndex,
    ) -> Option<f64> {
        self.compare_proteins(protein_a, protein_b, Measure::Lin, Combine::Bma)
    }

    /// Scores two proteins by their terms' most informative common ancestors.
    pub(crate) fn compare_proteins(
        &self,
        protein_a: ProteinIndex,
        protein_b: ProteinIndex,
        measure: Measure,
        combine: Combine,
    ) -> Option<f64> {
        let (rows, columns) = (self.get_terms(protein_a), self.get_terms(protein_b));
        if rows.is_empty() || columns.is_empty() {
            return None;
        }
        let mut cells = self
            .get_ancestor_masks(protein_a)
            .compute_shared_information(self.get_ancestor_masks(protein_b), |term| {
                self.get_information(term)
            });
        let column_information: Vec<_> =
            columns.iter().map(|&term| self.get_information(term)).collect();
        for (cells, &term) in cells.chunks_mut(columns.len()).zip(rows) {
            let row_information = self.get_information(term);
            for (cell, &other_information) in cells.iter_mut().zip(&column_information) {
                *cell = measure.compute_score(*cell, row_information, other_information);
            }
            if let Ok(column_index) = columns.binary_search(&term) {
                cells[column_index] = measure.compute_self_score(row_information);
            }
        }
        Some(combine.combine_scores(&cells, columns.len()))
    }

    fn get_ancestor_masks(&self, protein: ProteinIndex) -> &AncestorMasks {
        let build_masks =
            || AncestorMasks::new(self.ontology, &self.protein_counts, self.get_terms(protein));
        self.ancestor_masks[protein.to_usize()].get_or_init(build_masks)
    }
}
