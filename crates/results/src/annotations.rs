//! The output table schemas of the `annotations` step, including the annotation table that other
//! steps also write.

use cokin_ids::ProteinIndex;
use cokin_ontology::{
    Annotations, Evidence, EvidenceCodes, GoId, Namespace, Ontology, TermIndex, TermResolution,
};
use cokin_table::{FixedPoint, define_table};

define_table! {
    /// A row for each protein, term and evidence code.
    pub struct AnnotationTable<'a> { ontology: &'a Ontology, annotations: &'a Annotations, has_electronic: bool }
    "annotations.tsv" for (protein, term, code): (ProteinIndex, TermIndex, Evidence) {
        let accession = ontology.get_id(term).to_bytes();
        /// The protein.
        protein: Protein = annotations.get_proteins().get_label(protein),
        /// The GO term.
        term: Term = str::from_utf8(&accession).ok(),
        /// The evidence code.
        evidence: Text = code.as_str(),
        /// The species of the protein, if an input specifies species.
        species: Text [if annotations.get_proteins().iter_species_names().len() > 0] =
            annotations.get_proteins().get_species(protein),
        /// Present if IEA rows were retained, in which case later steps also retain IEA rows.
        keep: Flag [if has_electronic] = true,
    }
}

impl<'a> AnnotationTable<'a> {
    /// Creates a table with the contents of `annotations`.
    pub fn new(ontology: &'a Ontology, annotations: &'a Annotations) -> Self {
        let has_electronic =
            annotations.iter_rows().any(|row| row.2.has_common_code(!EvidenceCodes::CURATED));
        Self { ontology, annotations, has_electronic }
    }

    /// Returns the rows of `protein`, sorted by term.
    pub fn list_rows(self, protein: ProteinIndex) -> Vec<(ProteinIndex, TermIndex, Evidence)> {
        let mut rows = Vec::new();
        for namespace in Namespace::ALL {
            let terms = self.annotations.get_terms(protein, namespace).iter();
            for (&term, codes) in terms.zip(self.annotations.get_evidence(protein, namespace)) {
                rows.extend(codes.iter().map(|code| (protein, term, code)));
            }
        }
        rows.sort_by_key(|row| row.1);
        rows
    }
}

define_table! {
    /// Each term's information accretion.
    pub struct AccretionTable<'a> { ontology: &'a Ontology }
    "ia.tsv" for (term, bits): (TermIndex, f64) {
        /// The GO term.
        term: Term = ontology.get_id(term).to_string(),
        /// The information that the term adds to its parents, in bits.
        ia: Real = FixedPoint(bits, 6),
    }
}

define_table! {
    /// Proteins and annotations by species and namespace.
    pub struct AnnotationSummaryTable {}
    "summary.tsv" for ((species, namespace), counts): ((Option<&'r str>, Namespace), (usize, usize)) {
        /// The species, or `unnamed`.
        species: Text = species.unwrap_or("unnamed"),
        /// `mf`, `bp` or `cc`.
        namespace: Text = namespace.as_str(),
        /// The number of proteins with a term.
        proteins: Integer = counts.0,
        /// The number of pairs of a protein and a term.
        annotations: Integer = counts.1,
    }
}

define_table! {
    /// The number of rows that each rule removed or changed.
    pub struct RuleTable {}
    "rules.tsv" for (rule, row_count): (&'r str, u64) {
        /// The action applied to the rows, and the reason for the action.
        rule: Text = rule,
        /// The number of rows.
        rows: Integer = row_count,
    }
}

define_table! {
    /// The terms that are obsolete, or unknown to the ontology.
    pub struct UnresolvedTermTable<'a> { ontology: &'a Ontology }
    "unplaced.tsv" for id: GoId {
        /// The GO term.
        term: Term = id.to_string(),
        /// `obsolete` or `unknown`.
        reason: Text = if ontology.resolve_id(id) == TermResolution::Unknown { "unknown" } else { "obsolete" },
    }
}
