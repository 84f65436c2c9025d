//! Normalizes the spelling of the values in a category or species column.

use std::cmp::Reverse;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// Values of at most this many characters are codes, and are compared case-sensitively.
const MAX_CODE_LENGTH: usize = 2;

/// Unifies values that differ only in case, a trailing period or Unicode normalization form.
#[derive(Clone, Debug, Default)]
pub struct SpellingNormalizer {
    /// Maps each registered spelling and its [`compute_lookup_key`] to the canonical spelling.
    canonical_spellings: HashMap<String, String>,
    normalized_count: u64,
}

impl SpellingNormalizer {
    /// Creates a normalizer in which the most frequent spelling in `sample` is canonical.
    /// For a value that is not in `sample`, the first spelling seen is canonical.
    pub fn new<'a>(sample: impl IntoIterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        sample.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
        let mut values: Vec<_> = counts.into_iter().collect();
        values.sort_unstable_by_key(|&(value, count)| (Reverse(count), value));
        let mut normalizer = Self::default();
        values.into_iter().for_each(|(value, _)| normalizer.register_spelling(value));
        normalizer
    }

    /// Returns the canonical spelling of `value`, or `value` itself if it is not registered.
    pub fn get<'a>(&'a self, value: &'a str) -> &'a str {
        self.canonical_spellings.get(value).map_or(value, String::as_str)
    }

    /// Returns the canonical spelling of `value`, and registers `value` if it is new.
    pub fn normalize_spelling(&mut self, value: &str) -> &str {
        if !self.canonical_spellings.contains_key(value) {
            self.register_spelling(value);
        }
        let canonical = &self.canonical_spellings[value];
        self.normalized_count += u64::from(canonical != value);
        canonical
    }

    /// Returns how many values [`normalize_spelling`](Self::normalize_spelling) has changed.
    pub fn get_normalized_count(&self) -> u64 {
        self.normalized_count
    }

    fn register_spelling(&mut self, value: &str) {
        let canonical = self
            .canonical_spellings
            .entry(compute_lookup_key(value))
            .or_insert_with(|| value.to_owned())
            .clone();
        self.canonical_spellings.insert(value.to_owned(), canonical);
    }
}

fn compute_lookup_key(value: &str) -> String {
    let value: String = value.trim_end_matches('.').nfkc().collect();
    if value.chars().count() > MAX_CODE_LENGTH { value.to_lowercase() } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_variants_and_keeps_codes_distinct() {
        let values = ["MOTILITÉ", "Motilité", "Motilité", "Motilite\u{301}.", "a", "A", "G+", "G-"];
        let normalizer = SpellingNormalizer::new(values);
        let canonical = values.map(|value| normalizer.get(value));
        assert_eq!(canonical[..4], ["Motilité"; 4]);
        assert_eq!(canonical[4..], values[4..]);
    }
}
