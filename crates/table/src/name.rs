//! Matches column names, ignoring case, spaces and punctuation.

use cokin_text::is_same_name;

/// Common column names, as normalized by [`stem_column_name`].
const COMMON_COLUMN_NAMES: &[&str] = &[
    "accession",
    "bait",
    "col",
    "column",
    "entry",
    "family",
    "from",
    "gene",
    "geneid",
    "genename",
    "genes",
    "genesymbol",
    "genome",
    "go",
    "goid",
    "goterm",
    "id",
    "ids",
    "interactor",
    "locus",
    "locustag",
    "name",
    "node",
    "partner",
    "prey",
    "protein",
    "proteinid",
    "proteins",
    "query",
    "score",
    "source",
    "symbol",
    "target",
    "targets",
    "term",
    "to",
    "uniprot",
    "uniprotid",
    "weight",
];

/// Words that occur in compound column names, such as `partner_orf` or `Entrez Gene A`.
const QUALIFYING_WORDS: &[&str] = &[
    "a",
    "b",
    "ensembl",
    "entrez",
    "first",
    "hit",
    "interacting",
    "left",
    "official",
    "orf",
    "other",
    "right",
    "second",
    "subject",
    "systematic",
    "tag",
    "x",
    "y",
];

/// Normalizes `name` and strips a pair suffix: `Protein_A` and `protein2` become `protein`.
pub fn stem_column_name(name: &str) -> String {
    let mut stem = cokin_text::normalize_name(name);
    if !COMMON_COLUMN_NAMES.contains(&stem.as_str()) && stem.ends_with(['a', 'b', '1', '2']) {
        stem.pop();
    }
    stem
}

/// Returns whether `cell` is a common column name, or a compound of common column name tokens.
pub fn is_column_name(cell: &str) -> bool {
    let is_common = |word: &str| COMMON_COLUMN_NAMES.contains(&stem_column_name(word).as_str());
    let is_qualifying = |word: &str| matches_any_name(word, QUALIFYING_WORDS);
    let words: Vec<_> = cell.split(['_', ' ', '.', '-']).filter(|word| !word.is_empty()).collect();
    is_common(cell)
        || words.len() > 1
            && words.iter().any(|word| word.len() > 1)
            && words.iter().all(|word| is_common(word) || is_qualifying(word))
}

/// Returns whether `name` matches one of `candidate_names` by [`is_same_name`].
pub fn matches_any_name(name: &str, candidate_names: &[impl AsRef<str>]) -> bool {
    candidate_names.iter().any(|candidate| is_same_name(name, candidate.as_ref()))
}

/// Returns the index in `header` of the first of `candidate_names` that it contains.
/// An exact match takes precedence over a normalized match.
pub fn find_column(header: &[impl AsRef<str>], candidate_names: &[&str]) -> Option<usize> {
    let iter_names = || header.iter().map(AsRef::as_ref);
    candidate_names.iter().find_map(|&candidate| {
        let exact_index = iter_names().position(|name| name == candidate);
        exact_index.or_else(|| iter_names().position(|name| is_same_name(name, candidate)))
    })
}
