//! Determines which terms are applicable to a species, based on the experimental evidence in that
//! species.
//!
//! Orthologs are conserved at the molecular level, but anatomy differs between species: yeast has
//! no neurons, and animals have no buds. Annotations with non-experimental evidence codes are
//! ignored, since they are often the result of annotation transfer.

use cokin_ids::ProteinIndex;
use rustc_hash::FxHashMap;

use crate::annotations::Annotations;
use crate::evidence::{Evidence, EvidenceCodes};
use crate::ontology::{Ontology, TermIndex};
use crate::term::Namespace;

/// The minimum number of experimentally annotated proteins in a namespace for a species to be
/// classified as well studied.
const MIN_STUDIED_PROTEIN_COUNT: u32 = 100;
/// A species is also classified as well studied if the highest annotated protein count of any
/// species is at most this multiple of its own count.
const MAX_STUDIED_PROTEIN_RATIO: u32 = 10;

/// The minimum expected protein count, at the term's frequency in the other species, for the
/// absence of the term from a species to be significant. The probability of observing zero proteins
/// is then below 5%.
const MIN_EXPECTED_COUNT: u64 = 3;

#[derive(Clone, Default)]
struct SpeciesEvidence {
    /// For each namespace, the number of proteins with an experimental annotation.
    annotated_counts: [u32; Namespace::ALL.len()],
    /// The number of proteins with experimental evidence for each term or a descendant.
    term_counts: FxHashMap<TermIndex, u32>,
}

/// The set of terms that are applicable to each species.
///
/// A term is applicable to a species if a protein of that species has experimental evidence for the
/// term or a descendant. A row without an evidence code is treated as experimental. Terms that
/// occur in all well-studied species are also applicable to a poorly studied species.
pub struct TermScope<'a> {
    ontology: &'a Ontology,
    annotations: &'a Annotations,
    species_indices: Vec<Option<usize>>,
    evidence: Vec<SpeciesEvidence>,
    /// The evidence counts aggregated over all species.
    pooled_evidence: SpeciesEvidence,
    /// For each namespace, the sorted indices of the well-studied species.
    studied_species: [Vec<usize>; Namespace::ALL.len()],
}

impl<'a> TermScope<'a> {
    /// Creates the scope. `species_indices` maps each protein of `annotations` to a species index
    /// less than `species_count`.
    pub fn new(
        ontology: &'a Ontology,
        annotations: &'a Annotations,
        species_indices: Vec<Option<usize>>,
        species_count: usize,
    ) -> Self {
        let mut evidence = vec![SpeciesEvidence::default(); species_count];
        let mut last_proteins = vec![None; ontology.len()];
        for protein in annotations.get_proteins().iter_indices() {
            let Some(species) = species_indices[protein.to_usize()] else { continue };
            let SpeciesEvidence { annotated_counts, term_counts } = &mut evidence[species];
            for namespace in Namespace::ALL {
                let mut terms = iter_experimental_terms(annotations, protein, namespace).peekable();
                annotated_counts[namespace.to_index()] += u32::from(terms.peek().is_some());
                for &term in terms.flat_map(|term| ontology.get_ancestors(term)) {
                    if last_proteins[term.to_usize()].replace(protein) != Some(protein) {
                        *term_counts.entry(term).or_default() += 1;
                    }
                }
            }
        }
        let studied_species = Namespace::ALL.map(|namespace| {
            let get_count =
                |species: usize| evidence[species].annotated_counts[namespace.to_index()];
            let max_count = (0..species_count).map(get_count).max().unwrap_or(0);
            let min_count =
                max_count.div_ceil(MAX_STUDIED_PROTEIN_RATIO).clamp(1, MIN_STUDIED_PROTEIN_COUNT);
            (0..species_count).filter(|&species| get_count(species) >= min_count).collect()
        });
        let mut pooled_evidence = SpeciesEvidence::default();
        for SpeciesEvidence { annotated_counts, term_counts } in &evidence {
            for (sum, count) in pooled_evidence.annotated_counts.iter_mut().zip(annotated_counts) {
                *sum += count;
            }
            for (&term, count) in term_counts {
                *pooled_evidence.term_counts.entry(term).or_default() += count;
            }
        }
        Self { ontology, annotations, species_indices, evidence, pooled_evidence, studied_species }
    }

    /// Returns whether `species` has enough experimental evidence in `namespace` for the absence of
    /// a term to be informative.
    pub fn is_well_studied(&self, species: usize, namespace: Namespace) -> bool {
        self.studied_species[namespace.to_index()].binary_search(&species).is_ok()
    }

    /// Counts the proteins of `species`, other than `hidden_protein`, that have experimental
    /// evidence for `term`.
    pub fn count_evidence(
        &self,
        species: usize,
        term: TermIndex,
        hidden_protein: Option<ProteinIndex>,
    ) -> u32 {
        let Some(&count) = self.evidence[species].term_counts.get(&term) else { return 0 };
        let is_counted = |protein: ProteinIndex| {
            self.species_indices[protein.to_usize()] == Some(species)
                && iter_experimental_terms(
                    self.annotations,
                    protein,
                    self.ontology.get_namespace(term),
                )
                .any(|own_term| self.ontology.implies_term(own_term, term))
        };
        count - u32::from(hidden_protein.is_some_and(is_counted))
    }

    /// Returns whether `term` is applicable to `species`, excluding the evidence of
    /// `hidden_protein`.
    pub fn allows_term(
        &self,
        species: usize,
        term: TermIndex,
        hidden_protein: Option<ProteinIndex>,
    ) -> bool {
        let namespace = self.ontology.get_namespace(term);
        let has_term = |species| self.count_evidence(species, term, hidden_protein) > 0;
        has_term(species)
            || !self.is_well_studied(species, namespace)
                && self.studied_species[namespace.to_index()].iter().copied().all(has_term)
    }

    /// Returns whether `species` lacks evidence for `term` or an ancestor, and that absence is
    /// statistically significant given the frequency in the other species. Unlike
    /// [`allows_term`](Self::allows_term), this method does not exclude rare terms, so it is
    /// suitable for prediction methods that weight their evidence.
    pub fn rules_out_term(&self, species: usize, term: TermIndex) -> bool {
        let (own, pooled) = (&self.evidence[species], &self.pooled_evidence);
        let namespace_index = self.ontology.get_namespace(term).to_index();
        let own_count = u64::from(own.annotated_counts[namespace_index]);
        let other_count = u64::from(pooled.annotated_counts[namespace_index]) - own_count;
        let is_significantly_absent = |ancestor| {
            !own.term_counts.contains_key(ancestor)
                && pooled.term_counts.get(ancestor).is_some_and(|&count| {
                    u64::from(count) * own_count >= MIN_EXPECTED_COUNT * other_count
                })
        };
        !own.term_counts.contains_key(&term)
            && self.ontology.get_ancestors(term).iter().any(is_significantly_absent)
    }
}

fn iter_experimental_terms(
    annotations: &Annotations,
    protein: ProteinIndex,
    namespace: Namespace,
) -> impl Iterator<Item = TermIndex> {
    let is_experimental = |codes: EvidenceCodes| {
        codes.has_common_code(EvidenceCodes::EXPERIMENTAL) || codes.contains(Evidence::NONE)
    };
    let terms = annotations.get_terms(protein, namespace).iter();
    let rows = terms.zip(annotations.get_evidence(protein, namespace));
    rows.filter(move |&(_, &codes)| is_experimental(codes)).map(|(&term, _)| term)
}

#[cfg(test)]
mod tests {
    use cokin_ids::Proteins;

    use super::*;
    use crate::term::GoId;

    /// Returns the terms from 2 to 5 that satisfy `is_selected` for each of three species. Terms 3
    /// and 4 are children of 2. Each row is a protein: `(species, term, code)`.
    fn list_terms(
        rows: &[(usize, u32, &str)],
        is_selected: impl Fn(&TermScope, usize, TermIndex) -> bool,
    ) -> [Vec<u32>; 3] {
        let ontology =
            Ontology::from_is_a(Namespace::Cc, &[(2, 1), (3, 2), (4, 2), (5, 1)]).unwrap();
        let find_term = |id| ontology.find_term(GoId::new(id)).unwrap();
        let proteins = Proteins::from_ids((0..rows.len()).map(|index| index.to_string()));
        let annotation_rows = (0..).zip(rows).map(|(index, &(_, id, code))| {
            let codes = [Evidence::parse_code(code).unwrap()].into_iter().collect();
            (ProteinIndex(index), find_term(id), codes)
        });
        let annotations = Annotations::new(&ontology, proteins, annotation_rows);
        let species_indices = rows.iter().map(|row| Some(row.0)).collect();
        let scope = TermScope::new(&ontology, &annotations, species_indices, 3);
        [0, 1, 2].map(|species| {
            (2..=5).filter(|&id| is_selected(&scope, species, find_term(id))).collect()
        })
    }

    fn list_allowed_terms(rows: &[(usize, u32, &str)], hidden_row: Option<u32>) -> [Vec<u32>; 3] {
        let hidden_protein = hidden_row.map(ProteinIndex);
        list_terms(rows, |scope, species, term| scope.allows_term(species, term, hidden_protein))
    }

    #[test]
    fn excludes_significantly_absent_branch() {
        // Term 2 has an expected count of 4 * 4/4 in species 0, so its rare child term 4 is also
        // excluded. Term 5 has an expected count of 4 * 4/4 in species 1. Species 2 has no
        // proteins, so all its expected counts are 0.
        let rows = [[(0, 5, "IDA"); 4].as_slice(), &[(1, 3, "IDA"); 3], &[(1, 4, "IDA")]].concat();
        let excluded_terms =
            list_terms(&rows, |scope, species, term| scope.rules_out_term(species, term));
        assert_eq!(excluded_terms, [vec![2, 3, 4], vec![5], vec![]]);
    }

    #[test]
    fn requires_experimental_evidence_or_consensus_of_studied_species() {
        let rows = [(0, 3, "IDA"), (1, 4, "IMP"), (1, 3, "ISS"), (2, 5, "IBA")];
        assert_eq!(list_allowed_terms(&rows, None), [vec![2, 3], vec![2, 4], vec![2]]);
    }

    #[test]
    fn ignores_evidence_of_held_out_protein() {
        let rows = [(0, 3, "IDA"), (0, 4, "IDA")];
        assert_eq!(list_allowed_terms(&rows, Some(0))[0], [2, 4]);
    }

    #[test]
    fn allows_every_term_without_experimental_evidence() {
        assert_eq!(list_allowed_terms(&[(0, 3, "ISS")], None)[1], [2, 3, 4, 5]);
    }
}
