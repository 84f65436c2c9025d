//! Parses the cells of a row as ids and numbers.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::error::{Error, Result};
use crate::header::Columns;
use crate::source::Source;
use crate::split::{Separator, SplitLine};
use crate::value::{
    is_date, is_missing, is_rounded_id, matches_thousands_format, parse_number,
    strip_decimal_suffix,
};

/// The current row of a table, and the table properties required to parse its cells.
pub(crate) struct RowState<'a> {
    pub source: &'a Source,
    pub separator: Separator,
    pub columns: Columns,
    /// The indices of the columns in which a sampled row has a decimal comma, as in `0,25`.
    pub decimal_comma_columns: BTreeSet<usize>,
    pub current_line: SplitLine,
    pub line_number: u64,
}

impl RowState<'_> {
    /// Returns whether the comma of `1,234` is a decimal separator in the column `column_index`.
    fn has_decimal_commas(&self, column_index: usize) -> bool {
        self.separator == Separator::Byte(b';')
            || self.decimal_comma_columns.contains(&column_index)
    }
}

/// One row of a [`Table`](crate::Table). Cells are trimmed and unquoted.
#[derive(Clone, Copy)]
pub struct Row<'a>(&'a RowState<'a>);

impl<'a> Row<'a> {
    pub(crate) fn new(state: &'a RowState<'a>) -> Self {
        Self(state)
    }

    /// Returns the number of the line on which the row starts.
    pub fn get_line_number(self) -> u64 {
        self.0.line_number
    }

    /// Iterates over the cells in column order.
    pub fn iter_cells(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.0.current_line.iter_cells()
    }

    /// Returns the number of cells.
    pub fn count_cells(self) -> usize {
        self.0.current_line.spans.len()
    }

    /// Returns the cell at `column_index`, or `""` if the index is out of range.
    #[inline]
    pub fn get(self, column_index: usize) -> &'a str {
        let current_line = &self.0.current_line;
        current_line.spans.get(column_index).map_or("", |span| &current_line.text[span.clone()])
    }

    /// Parses the cell at `column_index` as an id, and strips the `.0` that a data frame appends.
    /// Fails if the cell is empty, or if a spreadsheet converted it to a date or a rounded number.
    #[inline]
    pub fn parse_id(self, column_index: usize) -> Result<&'a str> {
        match self.get(column_index) {
            "" => Err(self
                .build_error(format!("{} is empty", self.describe_column(column_index)))
                .with_hint("fill in the id, or delete the row")),
            id if is_date(id) => Err(self
                .build_error(format!("id `{id}` looks like a gene name that a spreadsheet converted to a date"))
                .with_hint("restore the gene name (such as MARCH1 or SEPT2), and format the column as text")),
            id if is_rounded_id(id) => Err(self
                .build_error(format!("`{id}` looks like an id that a spreadsheet converted to a number"))
                .with_hint("restore the id, and format the column as text")),
            id => Ok(strip_decimal_suffix(id)),
        }
    }

    /// Parses the cell at `column_index` as a finite number. Returns `None` if it [`is_missing`].
    #[inline]
    pub fn parse_number(self, column_index: usize) -> Result<Option<f64>> {
        match self.get(column_index).parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ => self.parse_nonstandard_number(column_index),
        }
    }

    #[cold]
    fn parse_nonstandard_number(self, column_index: usize) -> Result<Option<f64>> {
        let cell = self.get(column_index);
        if is_missing(cell) {
            return Ok(None);
        }
        if !self.0.has_decimal_commas(column_index) && matches_thousands_format(cell) {
            let error = self.build_error(format!(
                "ambiguous number `{cell}`: the comma may separate decimals or thousands"
            ));
            return Err(
                error.with_hint("write numbers with a decimal point and no thousands separator")
            );
        }
        match parse_number(cell) {
            Some(number) => Ok(Some(number)),
            None => Err(self
                .build_error(format!(
                    "`{cell}` in {} is not a number",
                    self.describe_column(column_index)
                ))
                .with_hint("write a number, or leave the cell empty if it is unknown")),
        }
    }

    /// Fails if the row has fewer cells than the table has columns, or non-empty extra cells.
    pub fn validate_width(self) -> Result<()> {
        self.validate_cell_count(self.0.columns.column_count)
    }

    /// Like [`validate_width`](Self::validate_width), but requires only `min_cell_count` cells,
    /// since editors strip trailing empty cells.
    pub fn validate_cell_count(self, min_cell_count: usize) -> Result<()> {
        let column_count = self.0.columns.column_count;
        if self.count_cells() >= min_cell_count
            && self.iter_cells().skip(column_count).all(str::is_empty)
        {
            return Ok(());
        }
        let error = self.build_error(format!(
            "the row has {} cells, but the table has {column_count} columns",
            self.count_cells()
        ));
        Err(error
            .with_hint("write one cell per column, and quote any cell that contains the separator"))
    }

    /// Builds an error at the line of this row.
    pub fn build_error(self, message: impl Display) -> Error {
        self.0.source.build_error(message).with_line_number(self.0.line_number)
    }

    /// Formats a column for a message, by name if it has one and otherwise by number, as in "column
    /// `score`" or "column 3".
    pub fn describe_column(self, column_index: usize) -> String {
        self.0.columns.describe_column(column_index)
    }
}
