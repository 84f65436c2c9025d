//! Reads a result table with strict schema validation: a missing column is an error.

use super::declaration::{ColumnType, Occurrence, TableSchema};
use crate::error::Result;
use crate::layout::Header;
use crate::row::Row;
use crate::source::Source;
use crate::table::Table;

/// One row of a result table, with cells accessed by declared column name.
#[derive(Clone, Copy)]
pub struct ResultRow<'a> {
    schema: &'a TableSchema,
    header: &'a [String],
    row: Row<'a>,
}

impl<'a> ResultRow<'a> {
    /// Returns the cell in the column `name`, or `None` if the file lacks that optional column.
    ///
    /// # Panics
    /// If the schema does not declare `name`.
    pub fn get_cell(self, name: &str) -> Option<&'a str> {
        let file_name = self.schema.file_name;
        assert!(self.schema.find_column(name).is_some(), "{file_name} has no column `{name}`");
        self.header.iter().position(|column| column == name).map(|index| self.row.get(index))
    }

    /// Iterates over the column names and their cells.
    pub fn iter_cells(self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.header.iter().map(String::as_str).zip(self.row.iter_cells())
    }

    /// Returns the underlying `Row`, which provides access by column index and creates errors with
    /// the line number.
    pub fn get_row(self) -> Row<'a> {
        self.row
    }
}

impl TableSchema {
    /// Calls `visit` with each row and its cells in the columns `names`, which must all exist.
    pub fn read_columns<const N: usize>(
        &self,
        source: &Source,
        names: [&str; N],
        mut visit: impl FnMut(Row, [&str; N]) -> Result<()>,
    ) -> Result<()> {
        let mut table = source.open_table(Header::Required)?;
        let mut column_indices = [0; N];
        for (column_index, name) in column_indices.iter_mut().zip(names) {
            assert!(self.find_column(name).is_some(), "{} has no column `{name}`", self.file_name);
            *column_index = table.require_column(&[name])?;
        }
        while let Some(row) = table.read_row()? {
            row.validate_width()?;
            visit(row, column_indices.map(|column_index| row.get(column_index)))?;
        }
        Ok(())
    }

    /// Returns the header, which must contain every required column.
    pub fn read_header(&self, source: &Source) -> Result<Vec<String>> {
        Ok(self.open_table(source)?.get_column_names().unwrap_or_default().to_vec())
    }

    /// Calls `visit` with each row. The header must contain every required column.
    pub fn read_rows(
        &self,
        source: &Source,
        mut visit: impl FnMut(ResultRow) -> Result<()>,
    ) -> Result<()> {
        let mut table = self.open_table(source)?;
        let header = table.get_column_names().unwrap_or_default().to_vec();
        while let Some(row) = table.read_row()? {
            row.validate_width()?;
            visit(ResultRow { schema: self, header: &header, row })?;
        }
        Ok(())
    }

    /// Returns whether `header` contains every required column and no undeclared column.
    pub fn matches_header(&self, header: &[impl AsRef<str>]) -> bool {
        let names = header.iter().map(AsRef::as_ref);
        self.iter_required_names().all(|required| names.clone().any(|name| name == required))
            && names.clone().all(|name| self.find_column(name).is_some())
    }

    /// Returns an error if the file contains an undeclared column or a cell that does not match its
    /// column type.
    pub fn validate_file(&self, source: &Source) -> Result<()> {
        let validate_row = |row: ResultRow| {
            row.iter_cells().try_for_each(|(name, cell)| match self.find_column(name) {
                Some(column) if cell.is_empty() || column.column_type.accepts_cell(cell) => Ok(()),
                Some(column) => Err(row.row.build_error(format!(
                    "column `{name}`: expected {}, found `{cell}`",
                    column.column_type
                ))),
                None => Err(row.row.build_error(format!("column `{name}` is not declared"))),
            })
        };
        self.read_rows(source, validate_row)
    }

    fn open_table<'a>(&self, source: &'a Source) -> Result<Table<'a>> {
        let table = source.open_table(Header::Required)?;
        self.iter_required_names().try_for_each(|name| table.require_column(&[name]).map(drop))?;
        Ok(table)
    }

    fn iter_required_names(&self) -> impl Iterator<Item = &'static str> {
        let columns = self.columns.iter();
        columns.filter(|column| column.occurrence == Occurrence::Required).map(|column| column.name)
    }
}

impl ColumnType {
    fn accepts_cell(self, cell: &str) -> bool {
        match self {
            Self::Text | Self::Protein | Self::Term | Self::List => true,
            Self::Integer => cell.parse::<i128>().is_ok(),
            Self::Real => cell.parse::<f64>().is_ok(),
            Self::Flag => matches!(cell, "yes" | "no"),
        }
    }
}
