//! The output table schemas of the `time-split` step.

use cokin_evaluate::{AnnotationGain, KnowledgeLevel};
use cokin_ids::Proteins;
use cokin_ontology::{Namespace, Ontology, TermIndex};
use cokin_table::define_table;

define_table! {
    /// Each protein that gained a term, with the prior knowledge level in each namespace of a gain.
    pub struct TargetTable<'a> { proteins: &'a Proteins }
    "targets.tsv" for gains: &'r [AnnotationGain] {
        let [mf, bp, cc] = Namespace::ALL.map(|namespace| {
            Some(gains.iter().find(|gain| gain.namespace == namespace)?.knowledge_level.as_str())
        });
        /// The protein.
        protein: Protein = proteins.get_label(gains[0].protein),
        /// The prior knowledge level, if the protein gained a molecular function: `no`, `limited`
        /// or `partial`.
        mf: Text = mf,
        /// The prior knowledge level, if the protein gained a biological process: `no`, `limited`
        /// or `partial`.
        bp: Text = bp,
        /// The prior knowledge level, if the protein gained a cellular component: `no`, `limited`
        /// or `partial`.
        cc: Text = cc,
        /// The species of the protein, if the annotations specify species.
        species: Text [if proteins.iter_species_names().len() > 0] = proteins.get_species(gains[0].protein),
    }
}

define_table! {
    /// The gains of no- and limited-knowledge targets.
    pub struct TruthTable<'a> { ontology: &'a Ontology, proteins: &'a Proteins }
    "truth.tsv" for (gain, term): (&'r AnnotationGain, TermIndex) {
        /// The protein.
        protein: Protein = proteins.get_label(gain.protein),
        /// A GO term that the protein gained.
        term: Term = ontology.get_id(term).to_string(),
        /// `mf`, `bp` or `cc`.
        namespace: Text = gain.namespace.as_str(),
        /// The prior knowledge level of the protein: `no`, `limited` or `partial`.
        knowledge: Text = gain.knowledge_level.as_str(),
        /// The species of the protein, if the annotations specify species.
        species: Text [if proteins.iter_species_names().len() > 0] = proteins.get_species(gain.protein),
    }
}

define_table! {
    /// Targets and gained terms by namespace and kind.
    pub struct SplitSummaryTable<'a> { gains: &'a [AnnotationGain] }
    "summary.tsv" for (namespace, level): (Namespace, KnowledgeLevel) {
        let matching_gains = gains.iter().filter(|gain| (gain.namespace, gain.knowledge_level) == (namespace, level));
        /// `mf`, `bp` or `cc`.
        namespace: Text = namespace.as_str(),
        /// The prior knowledge level of the targets: `no`, `limited` or `partial`.
        knowledge: Text = level.as_str(),
        /// The number of targets.
        targets: Integer = matching_gains.clone().count(),
        /// The number of terms that the targets gained.
        terms: Integer = matching_gains.map(|gain| gain.terms.len()).sum::<usize>(),
    }
}

/// Iterates over the rows of [`TruthTable`] for the targets of `levels`.
pub fn iter_gained_terms<'a>(
    gains: &'a [AnnotationGain],
    levels: &[KnowledgeLevel],
) -> impl Iterator<Item = (&'a AnnotationGain, TermIndex)> {
    let gains = gains.iter().filter(|gain| levels.contains(&gain.knowledge_level));
    gains.flat_map(|gain| gain.terms.iter().map(move |&term| (gain, term)))
}
