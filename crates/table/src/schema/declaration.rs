//! The schema types for result tables.

use std::fmt;

use crate::cell::Cell;

/// The data type of a column. For every type, an empty cell represents a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// An arbitrary string.
    Text,
    /// A protein ID.
    Protein,
    /// A GO accession.
    Term,
    /// An integer.
    Integer,
    /// A finite floating-point number.
    Real,
    /// A boolean, serialized as `yes` or `no`.
    Flag,
    /// A list of strings delimited by `|`.
    List,
}

/// The cardinality of a declared column in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occurrence {
    /// The column occurs exactly once.
    Required,
    /// The column occurs at most once, depending on the step's inputs and parameters.
    Optional,
    /// The column occurs zero or more times, with names derived from the step's inputs.
    Repeated,
}

/// The schema of one column.
#[derive(Clone, Copy, Debug)]
pub struct ColumnSchema {
    /// The column name in the header, or a placeholder for a repeated column.
    pub name: &'static str,
    /// The data type of the column.
    pub column_type: ColumnType,
    /// The cardinality of the column.
    pub occurrence: Occurrence,
    /// The user-facing description of the column.
    pub doc: &'static str,
}

/// The schema of one result table.
#[derive(Clone, Copy, Debug)]
pub struct TableSchema {
    /// The file name pattern, in which a single `*` wildcard matches any substring.
    pub file_name: &'static str,
    /// The user-facing description of a row.
    pub doc: &'static str,
    /// The column schemas, in output order.
    pub columns: &'static [ColumnSchema],
}

impl TableSchema {
    /// Returns the column schema that matches the header name `name`.
    pub fn find_column(&self, name: &str) -> Option<&'static ColumnSchema> {
        let is_repeated = |column: &&ColumnSchema| column.occurrence == Occurrence::Repeated;
        let fixed_column =
            self.columns.iter().find(|column| column.name == name && !is_repeated(column));
        fixed_column.or_else(|| self.columns.iter().find(is_repeated))
    }
}

/// Receives the cells of one row.
pub trait CellSink {
    /// Appends one cell.
    fn push_cell(&mut self, cell: &(impl Cell + ?Sized));
}

/// A result table, which stores the state shared by all rows.
pub trait ResultTable: Copy + Sync {
    /// The table schema.
    const SCHEMA: &TableSchema;

    /// Returns the column names of this table instance.
    fn get_header(&self) -> Vec<String>;
}

/// A result table whose rows are each computed from one `Item`.
pub trait FormatRow<Item>: ResultTable {
    /// Pushes the cells of the row for `item` to `sink`, in header order.
    fn format_row(&self, item: Item, sink: &mut impl CellSink);
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "text",
            Self::Protein => "protein",
            Self::Term => "GO term",
            Self::Integer => "integer",
            Self::Real => "number",
            Self::Flag => "yes or no",
            Self::List => "list",
        })
    }
}
