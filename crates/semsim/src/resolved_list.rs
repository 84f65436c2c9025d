//! Resolves a user's list of proteins or terms, and records why an entry cannot be scored.

use cokin_ids::{IdMap, Join, ProteinIndex, Proteins};
use cokin_ontology::{GoId, Namespace, Ontology, TermIndex, TermResolution};

use crate::corpus::Corpus;

/// The reason why an entry of a list has no score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum UnscoredReason {
    /// The id matches several annotated proteins.
    #[error("could be several proteins")]
    AmbiguousProtein,
    /// The protein has terms only in other namespaces.
    #[error("no term in {0}")]
    NoTerm(Namespace),
    /// The id matches no annotated protein.
    #[error("not in the annotations")]
    UnknownProtein,
    /// The entry is not a GO accession.
    #[error("not a GO id")]
    InvalidAccession,
    /// The term is obsolete, and has no unique replacement.
    #[error("obsolete")]
    ObsoleteTerm,
    /// The accession is not in the ontology.
    #[error("not in the ontology")]
    UnknownTerm,
}

/// A list of names, each resolved to a protein or a term.
#[derive(Debug)]
pub struct ResolvedList<'a, T> {
    /// The names in the input list.
    pub names: &'a Proteins,
    resolutions: Vec<Result<T, UnscoredReason>>,
}

impl<'a, T: Copy> ResolvedList<'a, T> {
    fn new(
        names: &'a Proteins,
        resolve_name: impl Fn(ProteinIndex) -> Result<T, UnscoredReason>,
    ) -> Self {
        Self { names, resolutions: names.iter_indices().map(resolve_name).collect() }
    }

    /// Returns the protein or term of `name`, if it can be scored.
    pub fn get(&self, name: ProteinIndex) -> Option<T> {
        self.resolutions[name.to_usize()].ok()
    }

    /// Iterates over the names that can be scored, with their proteins or terms.
    pub fn iter_resolved(&self) -> impl Iterator<Item = (ProteinIndex, T)> {
        self.names.iter_indices().filter_map(|name| Some((name, self.get(name)?)))
    }

    /// Iterates over the labels that cannot be scored, with the reason.
    pub fn iter_unscored(&self) -> impl Iterator<Item = (&'a str, UnscoredReason)> {
        let labels = self.names.iter_indices().map(|name| self.names.get_label(name));
        labels.zip(&self.resolutions).filter_map(|(label, result)| Some((label, result.err()?)))
    }
}

impl<'a> ResolvedList<'a, ProteinIndex> {
    /// Creates a list of all proteins in the annotations of `corpus`.
    pub fn from_corpus(corpus: &Corpus<'a>) -> Self {
        Self::new(corpus.annotations.get_proteins(), |protein| require_terms(corpus, protein))
    }

    /// Resolves `names` using `join`, which maps them to the annotated proteins of `corpus` through
    /// `idmap`.
    pub fn from_join(corpus: &Corpus, names: &'a Proteins, join: &Join, idmap: &IdMap) -> Self {
        let is_ambiguous = |id| {
            corpus.annotations.get_proteins().find_all_by_id(id).len() > 1
                || idmap.find_primary_ids(id).len() > 1
        };
        Self::new(names, |name| match join.get(name) {
            Some(protein) => require_terms(corpus, protein),
            None if is_ambiguous(names.get_id(name)) => Err(UnscoredReason::AmbiguousProtein),
            None => Err(UnscoredReason::UnknownProtein),
        })
    }
}

impl<'a> ResolvedList<'a, TermIndex> {
    /// Resolves `names` as GO accessions. Returns `None` unless the majority of `names` are
    /// accessions.
    pub fn from_accessions(ontology: &Ontology, names: &'a Proteins) -> Option<Self> {
        let parse_name = |name| names.get_label(name).parse::<GoId>().ok();
        let resolve_name = |name| match ontology
            .resolve_id(parse_name(name).ok_or(UnscoredReason::InvalidAccession)?)
        {
            TermResolution::Obsolete => Err(UnscoredReason::ObsoleteTerm),
            resolution => resolution.get_term().ok_or(UnscoredReason::UnknownTerm),
        };
        let accession_count = names.iter_indices().filter_map(parse_name).count();
        (2 * accession_count > names.len()).then(|| Self::new(names, resolve_name))
    }
}

fn require_terms(corpus: &Corpus, protein: ProteinIndex) -> Result<ProteinIndex, UnscoredReason> {
    match corpus.get_terms(protein) {
        [] => Err(UnscoredReason::NoTerm(corpus.namespace)),
        _ => Ok(protein),
    }
}
