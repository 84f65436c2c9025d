//! Builds benchmarks from the annotations added between two releases.

use cokin_ids::{ProteinIndex, Proteins, Taxa};
use cokin_ontology::{Annotations, Namespace, Ontology, TermIndex, TermResolution};

/// CAFA's knowledge level of a target in the earlier release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnowledgeLevel {
    /// It had no term at all.
    No,
    /// It had terms only in other namespaces.
    Limited,
    /// It had terms in this namespace.
    Partial,
}

impl KnowledgeLevel {
    /// All levels, in ascending order.
    pub const ALL: [Self; 3] = [Self::No, Self::Limited, Self::Partial];

    /// Returns `no`, `limited` or `partial`.
    pub fn as_str(self) -> &'static str {
        ["no", "limited", "partial"][self as usize]
    }
}

/// The terms added to one protein in one namespace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnnotationGain {
    /// The protein, among those of the later release.
    pub protein: ProteinIndex,
    /// The namespace.
    pub namespace: Namespace,
    /// Its knowledge level in the earlier release.
    pub knowledge_level: KnowledgeLevel,
    /// Its later terms that no earlier one implies. There is at least one.
    pub terms: Vec<TermIndex>,
}

/// The error returned when a protein's species name differs between the earlier and the later
/// release.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{id}` has the species `{earlier_name}` in `before`, but `{later_name}` in `after`")]
pub struct RenamedSpeciesError {
    id: String,
    earlier_name: String,
    later_name: String,
}

/// Returns an error if a species that occurs only in `later` shares a protein id with a species
/// that occurs only in `earlier`. If both names denote the same species, its earlier annotations
/// would be both ground truth and training data.
pub fn check_species_names(
    earlier: &Proteins,
    later: &Proteins,
) -> Result<(), RenamedSpeciesError> {
    fn list_unmatched_species<'a>(proteins: &'a Proteins, other: &Proteins) -> Vec<&'a str> {
        let is_unmatched =
            |name: &&str| Taxa::default().match_species(name, other.iter_species_names()).is_err();
        proteins.iter_species_names().filter(is_unmatched).collect()
    }
    let (old_names, new_names) =
        (list_unmatched_species(earlier, later), list_unmatched_species(later, earlier));
    let find_renaming = |protein| {
        let later_name =
            later.get_species(protein).filter(|name| new_names.binary_search(name).is_ok())?;
        let namesakes = earlier.find_all_by_id(later.get_id(protein)).iter();
        let earlier_name = namesakes
            .filter_map(|&namesake| earlier.get_species(namesake))
            .find(|name| old_names.binary_search(name).is_ok())?;
        let [id, earlier_name, later_name] =
            [later.get_id(protein), earlier_name, later_name].map(str::to_owned);
        Some(RenamedSpeciesError { id, earlier_name, later_name })
    };
    later.iter_indices().find_map(find_renaming).map_or(Ok(()), Err)
}

/// Returns `annotations` extended with the successors of the terms that `later_ontology` merges or
/// replaces. A successor is not an annotation gain, because only the id has changed. If `ontology`
/// does not contain a successor, its ancestors are added instead, consistent with the scoring of
/// the later release.
pub fn add_renumbered_terms(
    ontology: &Ontology,
    later_ontology: &Ontology,
    annotations: &Annotations,
) -> Annotations {
    let mut rows: Vec<_> = annotations.iter_rows().collect();
    for (protein, term, codes) in annotations.iter_rows() {
        if let TermResolution::Merged(successor) | TermResolution::Replaced(successor) =
            later_ontology.resolve_id(ontology.get_id(term))
        {
            let find_earlier_term = |term| ontology.find_term(later_ontology.get_id(term));
            let terms: Vec<_> = match find_earlier_term(successor) {
                Some(term) => vec![term],
                None => later_ontology
                    .compute_closure(&[successor])
                    .into_iter()
                    .filter_map(find_earlier_term)
                    .collect(),
            };
            let non_roots = terms.into_iter().filter(|&term| !ontology.is_root(term));
            rows.extend(non_roots.map(|term| (protein, term, codes)));
        }
    }
    Annotations::new(ontology, annotations.get_proteins().clone(), rows)
}

/// Returns the added terms by protein and namespace. `find_earlier_protein` maps a protein of
/// `later_annotations` to its index in `earlier_annotations`.
pub fn find_annotation_gains(
    ontology: &Ontology,
    earlier_annotations: &Annotations,
    later_annotations: &Annotations,
    find_earlier_protein: impl Fn(ProteinIndex) -> Option<ProteinIndex>,
) -> Vec<AnnotationGain> {
    let find_gain = |protein, namespace| {
        let known_terms = find_earlier_protein(protein)
            .map_or(&[][..], |earlier_protein| earlier_annotations.get_all_terms(earlier_protein));
        let mut terms = later_annotations.get_terms(protein, namespace).to_vec();
        terms.retain(|&term| {
            !known_terms.iter().any(|&known_term| ontology.implies_term(known_term, term))
        });
        let knowledge_level = match known_terms {
            [] => KnowledgeLevel::No,
            _ if known_terms
                .iter()
                .any(|&known_term| ontology.get_namespace(known_term) == namespace) =>
            {
                KnowledgeLevel::Partial
            }
            _ => KnowledgeLevel::Limited,
        };
        (!terms.is_empty()).then_some(AnnotationGain { protein, namespace, knowledge_level, terms })
    };
    (later_annotations.get_proteins().iter_indices())
        .flat_map(|protein| Namespace::ALL.map(|namespace| find_gain(protein, namespace)))
        .flatten()
        .collect()
}
