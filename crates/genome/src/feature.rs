//! A feature as parsed from its source file, retained so that the genome can be serialized again.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::location::Location;

/// A GenBank qualifier or one value of a GFF3 attribute. A flag such as `/pseudo` has no value.
pub type Qualifier = (Cow<'static, str>, Option<String>);

/// An entry of a GenBank feature table, or a row of GFF3.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// The feature key, such as `CDS` or `tRNA`.
    pub kind: Cow<'static, str>,
    /// The segments on this contig.
    pub location: Location,
    /// The qualifiers in file order. Duplicate keys are allowed. A GenBank value contains a line
    /// feed at each line wrap in the file.
    pub qualifiers: Vec<Qualifier>,
    /// The format-specific fields.
    pub syntax: FeatureSyntax,
}

/// The format that a feature was read from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FeatureSyntax {
    /// GenBank.
    GenBank {
        /// The verbatim location string, unless the location is a single range.
        location_text: Option<String>,
    },
    /// GFF3.
    Gff3 {
        /// Column 2: the program that created the feature.
        program: String,
        /// Column 6: the score.
        score: String,
        /// Column 7: the strand, which may be `.` or `?`.
        strand: char,
        /// Column 8: the number of bases before the first complete codon.
        phase: Option<u8>,
    },
}

impl Feature {
    /// Returns whether the feature is a coding sequence.
    pub fn is_cds(&self) -> bool {
        self.kind.eq_ignore_ascii_case("CDS")
    }

    /// Returns whether the feature has the qualifier `key` (case-insensitive).
    pub fn has_qualifier(&self, key: &str) -> bool {
        self.qualifiers.iter().any(|(name, _)| name.eq_ignore_ascii_case(key))
    }

    /// Iterates over the values of the qualifier `key` (case-insensitive).
    pub fn iter_values(&self, key: &str) -> impl Iterator<Item = &str> {
        let matches =
            self.qualifiers.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(key));
        matches.filter_map(|(_, value)| value.as_deref())
    }

    /// Returns the first non-empty value of the qualifier `key`, trimmed.
    pub fn find_value(&self, key: &str) -> Option<&str> {
        self.iter_values(key).map(str::trim).find(|value| !value.is_empty())
    }
}
