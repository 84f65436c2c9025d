//! Selects the genomes of a reference set by their attributes.

use std::collections::BTreeSet;

use cokin_ids::{ProteinIndex, Proteins, match_names};
use cokin_table::parse_flag;
use cokin_text::{find_closest_match, format_quantity};

use crate::error::ProfileError;
use crate::profiles::GenomeIndex;

/// A set of genomes, each paired with its row index in an attribute table.
pub struct ReferenceSet(Vec<(GenomeIndex, ProteinIndex)>);

impl ReferenceSet {
    /// Selects the `genomes` that occur in `keys`, the key column of the attribute table.
    pub fn new(genomes: &[String], keys: &Proteins) -> Result<Self, ProfileError> {
        let matches =
            match_names(genomes, keys.iter_indices().map(|row| (keys.get_label(row), row)));
        let matches = matches.into_iter().enumerate();
        let rows: Vec<_> =
            matches.filter_map(|(index, row)| Some((GenomeIndex::new(index), row?))).collect();
        if rows.is_empty() {
            let example_name = keys.iter_indices().next().map_or("", |row| keys.get_label(row));
            let message = format!(
                "`genomes` lists none of the {}: they have names like `{}`, and it has names like `{example_name}`",
                format_quantity(genomes.len(), "genome"),
                genomes[0]
            );
            let hint = "put the genome names in the first column of `genomes`; if `matrix` has genomes as rows, set `transposed`";
            return Err(ProfileError::new("genomes", message, hint));
        }
        Ok(Self(rows))
    }

    /// Returns the selected genomes.
    pub fn list_genomes(&self) -> Vec<GenomeIndex> {
        self.0.iter().map(|&(genome, _)| genome).collect()
    }

    /// Retains the genomes whose value in column `column_name` is in `expected_values`.
    /// `iter_values` yields the cells of that column. Returns the number of genomes with a missing
    /// value.
    pub fn retain_matches<'a, Values: Iterator<Item = &'a str>>(
        &mut self,
        column_name: &str,
        iter_values: impl Fn(ProteinIndex) -> Values,
        expected_values: &[String],
    ) -> Result<usize, ProfileError> {
        let rows: Vec<_> = self.0.iter().map(|&(_, row)| row).collect();
        let is_expected =
            |value| expected_values.iter().any(|expected| is_equivalent(value, expected));
        self.0.retain(|&(_, row)| iter_values(row).any(is_expected));
        if !self.0.is_empty() {
            return Ok(rows.into_iter().filter(|&row| iter_values(row).next().is_none()).count());
        }
        let values: BTreeSet<_> = rows.iter().flat_map(|&row| iter_values(row)).collect();
        let find_suggestion =
            |expected: &String| find_closest_match(expected, values.iter().copied());
        let hint = match expected_values.first().and_then(find_suggestion) {
            Some(suggestion) => format!("did you mean `{suggestion}`?"),
            None if values.is_empty() => "that column is empty for those genomes".to_owned(),
            None => format!(
                "their values are: {}",
                Vec::from_iter(values.into_iter().take(12)).join(", ")
            ),
        };
        let message = format!(
            "the reference set has no genomes: `{column_name}` is `{}` for none of {}",
            expected_values.join("` or `"),
            format_quantity(rows.len(), "genome")
        );
        Err(ProfileError::new("where", message, hint))
    }
}

/// Compares `value` with `expected`, ignoring case. `yes`, `TRUE` and `1` are equivalent.
fn is_equivalent(value: &str, expected: &str) -> bool {
    value.eq_ignore_ascii_case(expected.trim())
        || parse_flag(value).is_some_and(|flag| parse_flag(expected) == Some(flag))
}
