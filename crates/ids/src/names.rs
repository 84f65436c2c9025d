//! Matches the names of genomes, whose case and punctuation R and tree programs rewrite.

use cokin_text::normalize_name;
use rustc_hash::FxHashMap;

/// Returns, for each of `query_names`, the value in `entries` with that exact name or else the only
/// remaining one that matches ignoring case and punctuation. No value is returned twice.
///
/// ```
/// let leaves = [("E_coli", 1), ("B.subtilis", 2), ("b subtilis", 3)];
/// let found = cokin_ids::match_names(&["e. coli", "B_subtilis"], leaves);
/// assert_eq!(found, [Some(1), None]);
/// ```
pub fn match_names<'a, T>(
    query_names: &[impl AsRef<str>],
    entries: impl IntoIterator<Item = (&'a str, T)>,
) -> Vec<Option<T>> {
    let mut values_by_name: FxHashMap<_, _> = entries.into_iter().collect();
    let exact_matches: Vec<_> =
        query_names.iter().map(|name| values_by_name.remove(name.as_ref())).collect();
    let mut values_by_normalized_name = FxHashMap::<_, Vec<_>>::default();
    for (name, value) in values_by_name {
        values_by_normalized_name.entry(normalize_name(name)).or_default().push(value);
    }
    let mut take_normalized_match = |name: &str| {
        values_by_normalized_name
            .remove(&normalize_name(name))
            .filter(|values| values.len() == 1)?
            .pop()
    };
    query_names
        .iter()
        .zip(exact_matches)
        .map(|(name, exact_match)| exact_match.or_else(|| take_normalized_match(name.as_ref())))
        .collect()
}
