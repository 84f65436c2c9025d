//! Reads the species column of a table.

use cokin_table::{Row, Source, SpellingNormalizer, Table, is_missing, strip_decimal_suffix};

/// Reads each row's species, and normalizes variants such as `HSA` to the spelling `hsa`.
pub struct SpeciesColumn {
    column: Option<usize>,
    normalizer: SpellingNormalizer,
}

impl SpeciesColumn {
    pub fn new(table: &Table, column: Option<usize>) -> Self {
        let rows = table.peek_rows();
        let sample =
            rows.iter().filter_map(|row| row.get(column?)).map(|cell| strip_decimal_suffix(cell));
        Self { column, normalizer: SpellingNormalizer::new(sample) }
    }

    /// Returns the species of `row`, or `None` if the column is absent or the value is missing.
    pub fn read_species(&mut self, row: Row) -> Option<&str> {
        let cell =
            Some(strip_decimal_suffix(row.get(self.column?))).filter(|cell| !is_missing(cell))?;
        Some(self.normalizer.normalize_spelling(cell))
    }

    /// Records the number of normalized values on `source`.
    pub fn record_counts(self, source: &Source) {
        source.add_count(
            "rows with a variant spelling of the species name",
            self.normalizer.get_normalized_count(),
        );
    }
}
