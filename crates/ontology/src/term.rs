//! Terms, accessions, namespaces and relations.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A GO accession, stable across releases. An index into one loaded ontology is a
/// [`TermIndex`](crate::TermIndex).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GoId(u32);

/// The error for text that is not a GO accession.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid GO id `{0}`: expected `GO:` and seven digits")]
pub struct ParseGoIdError(pub String);

impl GoId {
    /// Returns the numeric part of the accession.
    pub const fn get_number(self) -> u32 {
        self.0
    }

    /// Creates the accession with `number`.
    ///
    /// # Panics
    /// If `number` has more than seven digits.
    pub const fn new(number: u32) -> Self {
        assert!(number < 10_000_000, "GO id `number` must have at most seven digits");
        Self(number)
    }

    /// Parses the accession at the start of `text`. Also accepts `go:` and the `GO_` of a URL.
    #[inline]
    pub fn parse_prefix(text: &[u8]) -> Option<Self> {
        let ([b'G' | b'g', b'O' | b'o', b':' | b'_', digits @ ..], suffix) =
            text.split_first_chunk::<10>()?
        else {
            return None;
        };
        (digits.iter().all(u8::is_ascii_digit) && !suffix.first().is_some_and(u8::is_ascii_digit))
            .then(|| Self(digits.iter().fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0'))))
    }

    /// Returns the ten ASCII bytes, such as `GO:0008150`, for bulk output.
    #[inline]
    pub fn to_bytes(self) -> [u8; 10] {
        let (mut text, mut remaining_value) = (*b"GO:0000000", self.0);
        for digit in text[3..].iter_mut().rev() {
            *digit += (remaining_value % 10) as u8;
            remaining_value /= 10;
        }
        text
    }
}

impl FromStr for GoId {
    type Err = ParseGoIdError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, ParseGoIdError> {
        let id = Self::parse_prefix(text.as_bytes()).filter(|_| text.len() == 10);
        id.ok_or_else(|| ParseGoIdError(text.to_owned()))
    }
}

impl fmt::Display for GoId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GO:{:07}", self.0)
    }
}

/// One of the three GO namespaces, which are always processed separately.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Namespace {
    /// Molecular function.
    Mf,
    /// Biological process.
    Bp,
    /// Cellular component.
    Cc,
}

impl Namespace {
    /// The namespaces in the order of results.
    pub const ALL: [Self; 3] = [Self::Mf, Self::Bp, Self::Cc];

    /// Returns the index in [`ALL`](Self::ALL).
    pub const fn to_index(self) -> usize {
        self as usize
    }

    /// Returns `mf`, `bp` or `cc`.
    pub const fn as_str(self) -> &'static str {
        ["mf", "bp", "cc"][self.to_index()]
    }

    /// Returns the name for use in prose, such as "molecular function".
    pub const fn get_display_name(self) -> &'static str {
        ["molecular function", "biological process", "cellular component"][self.to_index()]
    }

    /// Parses a short name such as `mf`, or an OBO name such as `molecular_function`.
    pub fn parse_name(text: &str) -> Option<Self> {
        match text {
            "mf" | "molecular_function" => Some(Self::Mf),
            "bp" | "biological_process" => Some(Self::Bp),
            "cc" | "cellular_component" => Some(Self::Cc),
            _ => None,
        }
    }
}

impl fmt::Display for Namespace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A kind of edge from a term to a parent.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// The term is a kind of its parent. These edges are always followed.
    IsA,
    /// The term is a part of its parent.
    PartOf,
    /// The term regulates its parent, positively, negatively or in an unstated way.
    Regulates,
}

impl Relation {
    /// The relations over which an annotation propagates to the parent.
    pub const DEFAULT_RELATIONS: &[Self] = &[Self::IsA, Self::PartOf];
}

/// One term of a release, before its links are resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// The accession.
    pub id: GoId,
    /// The name.
    pub name: String,
    /// The namespace. If `None`, it is inherited from an `is_a` parent.
    pub namespace: Option<Namespace>,
    /// The edges to the term's parents.
    pub parents: Vec<(Relation, GoId)>,
    /// The accessions that were merged into the term.
    pub alt_ids: Vec<GoId>,
    /// Whether the term is obsolete.
    pub is_obsolete: bool,
    /// Whether the term is in the subset `gocheck_do_not_annotate`.
    pub is_too_general: bool,
    /// The replacement terms, if `is_obsolete` is true.
    pub replaced_by: Vec<GoId>,
}

impl Term {
    /// Creates a non-obsolete term with `id` and otherwise empty fields.
    pub fn new(id: GoId) -> Self {
        Self {
            id,
            name: String::new(),
            namespace: None,
            parents: Vec::new(),
            alt_ids: Vec::new(),
            is_obsolete: false,
            is_too_general: false,
            replaced_by: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accession_requires_seven_digits() {
        assert_eq!("GO:0008150".parse(), Ok(GoId::new(8150)));
        assert_eq!("go_0008150".parse(), Ok(GoId::new(8150)));
        assert_eq!(&GoId::new(1990139).to_bytes(), b"GO:1990139");
        for invalid_id in ["GO:8150", "GO:00081500", "GO:0008150x", "HP:0008150", ""] {
            assert!(invalid_id.parse::<GoId>().is_err(), "{invalid_id}");
        }
    }
}
