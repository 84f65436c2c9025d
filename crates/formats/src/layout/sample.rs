//! A sample of the first rows of a table, used to validate its columns.

use cokin_table::{Table, is_missing_id};
use rustc_hash::FxHashSet;

/// The cells of the first rows.
pub struct Sample {
    pub rows: Vec<Vec<String>>,
}

impl Sample {
    pub fn from_table(table: &Table) -> Self {
        Self { rows: table.peek_rows() }
    }

    /// Returns the maximum cell count of the sampled rows, excluding trailing empty cells.
    pub fn get_max_width(&self) -> usize {
        let get_width = |row: &Vec<String>| row.iter().rposition(|cell| !cell.is_empty());
        self.rows.iter().filter_map(get_width).max().map_or(0, |last_index| last_index + 1)
    }

    /// Iterates over the non-missing cells of `column`.
    pub fn iter_values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let cells = self.rows.iter().filter_map(move |row| row.get(column));
        cells.map(String::as_str).filter(|cell| !is_missing_id(cell))
    }

    pub fn has_values(&self, column: usize) -> bool {
        self.iter_values(column).next().is_some()
    }

    pub fn collect_distinct(&self, column: usize) -> FxHashSet<&str> {
        self.iter_values(column).collect()
    }

    /// Returns whether more than half of the values in `column` satisfy `predicate`, so that one
    /// invalid row is reported at its line and does not change the layout.
    pub fn has_mostly(&self, column: usize, predicate: impl Fn(&str) -> bool) -> bool {
        self.iter_values(column).map(|cell| if predicate(cell) { 1 } else { -1 }).sum::<i32>() > 0
    }

    /// Like [`has_mostly`](Self::has_mostly), but a missing value does not satisfy `predicate`, and
    /// the threshold is at least half of the rows.
    pub fn is_filled_with(&self, column: usize, predicate: impl Fn(&str) -> bool) -> bool {
        2 * self.iter_values(column).filter(|cell| predicate(cell)).count()
            >= self.rows.len().max(1)
    }

    pub fn has_any(&self, column: usize, predicate: impl Fn(&str) -> bool) -> bool {
        self.iter_values(column).any(predicate)
    }

    /// Returns whether `column` has values, and all of them satisfy `predicate`.
    pub fn has_only(&self, column: usize, predicate: impl Fn(&str) -> bool) -> bool {
        self.has_values(column) && self.iter_values(column).all(predicate)
    }

    /// Returns whether `column` contains consecutive row numbers starting at 0 or 1. Requires at
    /// least 4 rows.
    pub fn is_row_counter(&self, column: usize) -> bool {
        let is_sequence_from = |start: usize| {
            self.iter_values(column)
                .map(|cell| cell.parse().ok())
                .eq((start..start + self.rows.len()).map(Some))
        };
        self.rows.len() >= 4 && (is_sequence_from(0) || is_sequence_from(1))
    }
}
