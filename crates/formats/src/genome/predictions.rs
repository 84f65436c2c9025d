//! Marks predicted GO terms in an exported genome, and detects the markers when the file is parsed.

use cokin_genome::{Feature, FeatureSyntax, Gene};
use cokin_ontology::{GoId, Namespace};

/// The prefix of the note written for each predicted term, in both GenBank and GFF3.
const NOTE_PREFIX: &str = "predicted by cokin: ";

/// The `inference` qualifier value for a feature with predictions, in INSDC's
/// `CATEGORY:TYPE:PROGRAM:VERSION` format.
const INFERENCE: &str =
    concat!("DESCRIPTION:ab initio prediction:cokin:", env!("CARGO_PKG_VERSION"));

/// A GO term that is predicted for a gene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PredictedTerm<'a> {
    /// The term.
    pub term: GoId,
    /// The term's name.
    pub name: &'a str,
    /// The term's GO namespace.
    pub namespace: Namespace,
    /// The predicted probability that the term applies to the protein.
    pub score: f32,
}

/// Adds the elements of `terms` that `gene` is not already annotated with to `feature`, a CDS of
/// `gene`.
///
/// GenBank output uses `/db_xref`, since INSDC defines no GO qualifier. GFF3 output uses
/// `Ontology_term` and NCBI's `go_function` with the evidence code IEA. Both formats include an
/// `inference` qualifier and a note with each score.
pub fn add_predictions(feature: &mut Feature, gene: &Gene, terms: &[PredictedTerm]) {
    let new_terms: Vec<_> = terms.iter().filter(|entry| !gene.has_term(entry.term)).collect();
    let is_gff3 = matches!(feature.syntax, FeatureSyntax::Gff3 { .. });
    let mut add_value =
        |key: &'static str, value| feature.qualifiers.push((key.into(), Some(value)));
    if !new_terms.is_empty() {
        add_value("inference", INFERENCE.to_owned());
    }
    for PredictedTerm { term, name, namespace, score } in new_terms {
        let name = name
            .replace(|character| !matches!(character, ' '..='~') || "|;".contains(character), " ");
        let accession = term.to_string();
        if is_gff3 {
            let key = match namespace {
                Namespace::Mf => "go_function",
                Namespace::Bp => "go_process",
                Namespace::Cc => "go_component",
            };
            add_value(key, format!("{name}|{}||IEA", &accession[3..]));
        }
        add_value(if is_gff3 { "Ontology_term" } else { "db_xref" }, accession);
        let note = format!("{NOTE_PREFIX}{term} - {name} [Evidence IEA], score {score:.3}");
        add_value(if is_gff3 { "Note" } else { "note" }, note);
    }
}

/// Removes the qualifiers that [`add_predictions`] added to `feature` in a previous run.
pub fn remove_predictions(feature: &mut Feature) {
    let accessions: Vec<_> = iter_predicted_terms(feature).map(|term| term.to_string()).collect();
    if accessions.is_empty() {
        return;
    }
    feature.qualifiers.retain_mut(|(key, value)| {
        let is_marker = |part: &&str| parse_prediction_note(part).is_some();
        if let Some(note) =
            value.as_mut().filter(|note| note.split(';').any(|part| is_marker(&part)))
        {
            let other_parts: Vec<_> = note.split(';').filter(|part| !is_marker(part)).collect();
            *note = other_parts.join(";").trim().to_owned();
            return !note.is_empty();
        }
        let value = value.as_deref().unwrap_or_default();
        let is_term = |accession: &String| {
            value == accession || value.ends_with(&format!("|{}||IEA", &accession[3..]))
        };
        let is_inference = key == "inference" && value.contains("prediction:cokin:");
        !(is_inference || accessions.iter().any(is_term))
    });
}

/// Returns the GO id in `note` if `note` is a prediction marker.
fn parse_prediction_note(note: &str) -> Option<GoId> {
    // Another program may have inserted a line break at any space in `note`.
    let mut words = note.split_whitespace();
    let has_prefix = NOTE_PREFIX.split_whitespace().all(|expected| words.next() == Some(expected));
    GoId::parse_prefix(words.next().filter(|_| has_prefix)?.as_bytes())
}

/// Iterates over the terms that `feature` marks as predicted.
pub fn iter_predicted_terms(feature: &Feature) -> impl Iterator<Item = GoId> {
    // NCBI's tools join the notes of a feature with semicolons.
    feature.iter_values("note").flat_map(|note| note.split(';')).filter_map(parse_prediction_note)
}
