//! The format-independent content of an ontology file.

use cokin_ontology::Term;

pub const FORMAT_HINT: &str = "provide the Gene Ontology's go-basic.obo or go.obo";

/// The terms of a file, with their line numbers if the format is line-based.
#[derive(Default)]
pub struct Release {
    pub version: Option<String>,
    pub terms: Vec<Term>,
    pub line_numbers: Vec<u64>,
}
