//! Filters annotation records by evidence code and term, and parses the corresponding configuration
//! keys.

use cokin_text::find_closest_match;

use crate::evidence::{Evidence, EvidenceCodes};
use crate::ontology::{Ontology, TermIndex};
use crate::term::{GoId, ParseGoIdError};

/// GO:0005515, which is uninformative because nearly every tested protein has it.
pub const PROTEIN_BINDING: GoId = GoId::new(5515);

const NAMED_CODE_SETS: [(&str, EvidenceCodes); 3] = [
    ("curated", EvidenceCodes::CURATED),
    ("experimental", EvidenceCodes::EXPERIMENTAL),
    ("all", EvidenceCodes::ALL),
];

/// Selects the records to resolve. The default excludes only IEA.
#[derive(Clone, Debug, Default)]
pub struct AnnotationFilter {
    /// The codes to retain. `None` selects [`EvidenceCodes::CURATED`], and any row with
    /// [`is_preselected`](crate::AnnotationRecord::is_preselected).
    pub evidence: Option<EvidenceCodes>,
    /// Terms whose rows are dropped. Rows of their descendants are retained.
    pub excluded_terms: Vec<TermIndex>,
}

/// An invalid value of the key `evidence` or `exclude-terms`.
#[derive(Debug, thiserror::Error)]
pub enum FilterError {
    /// The value is neither an evidence code nor the name of an evidence code set.
    #[error("`evidence` value `{0}` is not an evidence code or a code set")]
    UnknownCode(String),
    /// The value is not a valid GO accession.
    #[error(transparent)]
    InvalidAccession(#[from] ParseGoIdError),
    /// The ontology has no non-obsolete term with this accession.
    #[error("`exclude-terms` has {0}, which is obsolete or unknown in `ontology`")]
    UnknownTerm(GoId),
}

impl FilterError {
    /// Returns the key that has the invalid value.
    pub fn get_key(&self) -> &'static str {
        if matches!(self, Self::UnknownCode(_)) { "evidence" } else { "exclude-terms" }
    }

    /// Returns a hint for resolving the error.
    pub fn format_hint(&self) -> String {
        match self {
            Self::UnknownCode(text) => {
                match find_closest_match(text, NAMED_CODE_SETS.map(|set| set.0)) {
                    Some(set) => format!("did you mean `{set}`?"),
                    None => {
                        "write `curated`, `experimental` or `all`, or codes such as IDA and IMP"
                            .into()
                    }
                }
            }
            Self::InvalidAccession(_) => "expected a GO accession, such as GO:0005515".into(),
            Self::UnknownTerm(_) => "correct the id, or remove it from `exclude-terms`".into(),
        }
    }
}

impl AnnotationFilter {
    /// Parses evidence codes and names of code sets. Returns `None` if `values` is empty.
    pub fn parse_codes(values: &[String]) -> Result<Option<EvidenceCodes>, FilterError> {
        iter_tokens(values).try_fold(None, |union: Option<EvidenceCodes>, token| {
            let named_set = NAMED_CODE_SETS.iter().find(|set| set.0.eq_ignore_ascii_case(token));
            let codes = named_set.map(|set| set.1).or(Evidence::parse_code(token).map(Into::into));
            let codes = codes.ok_or_else(|| FilterError::UnknownCode(token.to_owned()))?;
            Ok(Some(union.unwrap_or_default() | codes))
        })
    }

    /// Parses GO accessions.
    pub fn parse_accessions(values: &[String]) -> Result<Vec<GoId>, FilterError> {
        iter_tokens(values).map(|token| Ok(token.parse()?)).collect()
    }

    /// Parses GO accessions, each of which must exist in `ontology`.
    pub fn parse_terms(
        values: &[String],
        ontology: &Ontology,
    ) -> Result<Vec<TermIndex>, FilterError> {
        let find_term = |id| ontology.find_term(id).ok_or(FilterError::UnknownTerm(id));
        Self::parse_accessions(values)?.into_iter().map(find_term).collect()
    }

    /// Returns whether the filter excludes at least one curated evidence code.
    pub(crate) fn is_selective(&self) -> bool {
        self.evidence.is_some_and(|codes| codes & EvidenceCodes::CURATED != EvidenceCodes::CURATED)
    }
}

fn iter_tokens(values: &[String]) -> impl Iterator<Item = &str> {
    values.iter().flat_map(|value| value.split([',', ' '])).filter(|token| !token.is_empty())
}
