//! Parses the functional categories in one column of a table.

use std::collections::BTreeSet;

use cokin_ids::ProteinIndex;
use cokin_table::{SpellingNormalizer, equals_any_ignore_case};

use crate::attributes::{Attributes, Column};

/// Values that denote an unknown category.
const UNKNOWN_CATEGORIES: &[&str] =
    &["unclassified", "unknown", "function unknown", "unknown function"];

/// COG's "general function prediction only" and "function unknown".
const UNKNOWN_COGS: &[&str] = &["R", "S"];

/// The separators between the COG letters in a cell.
const COG_SEPARATORS: [char; 7] = [',', ';', ' ', '/', '+', '[', ']'];

/// A column with at least this many distinct single letters is a COG column, regardless of name.
const MIN_COG_LETTER_COUNT: usize = 12;

/// Reads the cells of a column as categories.
#[derive(Clone, Debug)]
pub struct Categories<'a> {
    column: Column<'a>,
    unclassified: &'a [String],
    normalizer: SpellingNormalizer,
    is_cog: bool,
}

impl<'a> Categories<'a> {
    /// Creates a parser for `column`. `unclassified` lists additional values to treat as unknown.
    pub fn new(table: &Attributes, column: Column<'a>, unclassified: &'a [String]) -> Self {
        let values = table.get_keys().iter_indices().flat_map(|key| column.iter_values(key));
        let normalizer = SpellingNormalizer::new(values.clone());
        let values = values.map(|value| normalizer.get(value));
        let values: BTreeSet<_> =
            values.filter(|value| !equals_any_ignore_case(value, UNKNOWN_CATEGORIES)).collect();
        let cog_value_count = values.iter().filter(|value| is_cog_list(value)).count();
        let single_letter_count = values.iter().filter(|value| value.len() == 1).count();
        let has_cog_name = column.get_name().to_lowercase().contains("cog");
        // Uses a majority threshold, so that one nonconforming cell does not cause a COG column to
        // be parsed as generic categories.
        let is_cog = has_cog_name && (2 * cog_value_count > values.len() || values.is_empty())
            || single_letter_count >= MIN_COG_LETTER_COUNT && cog_value_count == values.len();
        Self { column, unclassified, normalizer, is_cog }
    }

    /// Returns whether the column contains COG category letters.
    pub fn is_cog(&self) -> bool {
        self.is_cog
    }

    /// Returns whether the row of `key` has a category in a non-canonical spelling.
    pub fn has_variant_spelling(&self, key: ProteinIndex) -> bool {
        self.column.iter_values(key).any(|value| self.normalizer.get(value) != value)
    }

    /// Iterates over the categories of `key`. Splits COG's `EG` in two, and maps `TRUE` to `yes`.
    pub fn iter_categories(&self, key: ProteinIndex) -> impl Iterator<Item = &str> {
        let values = self.column.iter_values(key).map(|value| self.normalizer.get(value));
        let values = values.filter(|value| !equals_any_ignore_case(value, UNKNOWN_CATEGORIES));
        let parts = values.flat_map(move |value| {
            let has_letters = self.is_cog && is_cog_list(value);
            value.split_inclusive(move |_| has_letters)
        });
        let classified_values = parts.filter(move |&value| {
            let is_excluded_cog = UNKNOWN_COGS.contains(&value)
                || value.len() == 1 && value.starts_with(COG_SEPARATORS);
            !(equals_any_ignore_case(value, self.unclassified) || self.is_cog && is_excluded_cog)
        });
        classified_values.map(|value| match value {
            _ if equals_any_ignore_case(value, &["yes", "true"]) => "yes",
            _ if equals_any_ignore_case(value, &["no", "false"]) => "no",
            _ => value,
        })
    }
}

fn is_cog_list(value: &str) -> bool {
    value
        .chars()
        .all(|character| character.is_ascii_uppercase() || COG_SEPARATORS.contains(&character))
}

#[cfg(test)]
mod tests {
    use cokin_table::Source;

    use super::*;

    fn parse_categories(column: &str, cell: &str) -> String {
        let text = format!("protein\t{column}\nthrA\t{cell}\n");
        let table = crate::attributes::read_attributes(&Source::from_text("labels", text)).unwrap();
        let unclassified = ["other".to_owned()];
        let categories =
            Categories::new(&table, table.find_column(&[column]).unwrap(), &unclassified);
        categories.iter_categories(ProteinIndex(0)).collect::<Vec<_>>().join(",")
    }

    #[test]
    fn splits_only_cog_letters_and_drops_r_and_s() {
        assert_eq!(parse_categories("COG_category", "EGS|R|K"), "E,G,K");
        assert_eq!(parse_categories("COG cat", "E, G, S"), "E,G");
        assert_eq!(parse_categories("phenotype", "EGS|R"), "EGS,R");
        assert_eq!(parse_categories("cog", "COG0527"), "COG0527");
    }

    #[test]
    fn normalizes_case_variants() {
        assert_eq!(
            parse_categories("role", "Motility|MOTILITY.|Motility"),
            "Motility,Motility,Motility"
        );
    }

    #[test]
    fn drops_unknown_and_normalizes_booleans() {
        assert_eq!(parse_categories("role", "Unknown | Other | Motility | TRUE"), "Motility,yes");
    }
}
