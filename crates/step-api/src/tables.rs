//! Writes a step's declared result tables.

use std::fs;

use cokin_table::{Cell, CellSink, ColumnType, FormatRow, ResultTable, Source, Writer};
use serde_json::{Map, Value};

use crate::context::StepContext;
use crate::error::Result;
use crate::output::OutputSpec;

impl StepContext<'_> {
    /// Writes `table` with one row for each of `items`.
    pub fn write_table<Item, T: FormatRow<Item>>(
        &self,
        table: T,
        items: impl IntoIterator<Item = Item>,
    ) -> Result<()> {
        self.write_named_table(T::SCHEMA.file_name, table, items)
    }

    /// Writes `table` to `file_name`, for a table whose declared file name contains a wildcard or
    /// whose schema is shared.
    pub fn write_named_table<Item>(
        &self,
        file_name: &str,
        table: impl FormatRow<Item>,
        items: impl IntoIterator<Item = Item>,
    ) -> Result<()> {
        let mut writer = self.create_table(file_name, &table)?;
        items.into_iter().try_for_each(|item| writer.write_item(&table, item))?;
        Ok(writer.finish_table()?)
    }

    /// Writes `table` in parallel, with the rows of `get_items(index)` in ascending index order.
    pub fn write_table_parallel<Item, T: FormatRow<Item>, Items: IntoIterator<Item = Item>>(
        &self,
        table: T,
        index_count: usize,
        get_items: impl Fn(usize) -> Items + Sync,
    ) -> Result<()> {
        self.write_named_table_parallel(T::SCHEMA.file_name, table, index_count, get_items)
    }

    /// Writes `table` as `file_name`, like [`write_table_parallel`](Self::write_table_parallel).
    pub fn write_named_table_parallel<Item, Items: IntoIterator<Item = Item>>(
        &self,
        file_name: &str,
        table: impl FormatRow<Item>,
        index_count: usize,
        get_items: impl Fn(usize) -> Items + Sync,
    ) -> Result<()> {
        let mut writer = self.create_table(file_name, &table)?;
        writer.write_rows_parallel(index_count, |index, rows| {
            get_items(index).into_iter().for_each(|item| rows.append_item(&table, item));
        })?;
        Ok(writer.finish_table()?)
    }

    /// Creates the output file for `table` and writes its header, for a step that streams the rows.
    pub fn create_table(
        &self,
        file_name: &str,
        table: &impl ResultTable,
    ) -> Result<Writer<fs::File>> {
        Ok(Writer::new(self.create_output_file(file_name)?, table.get_header()))
    }

    /// Writes the numeric `table` with a single row for `item`, and writes the unrounded values to
    /// [`OutputSpec::SUMMARY_JSON`].
    pub fn write_summary<Item: Copy, T: FormatRow<Item>>(
        &self,
        table: T,
        item: Item,
    ) -> Result<()> {
        let mut numbers = NumberSink(Vec::new());
        table.format_row(item, &mut numbers);
        let build_field = |(name, number): (String, Option<f64>)| {
            let value = match T::SCHEMA.find_column(&name).map(|column| column.column_type) {
                Some(ColumnType::Integer) => number.map(|number| number as i64).into(),
                _ => Value::from(number),
            };
            (name, value)
        };
        let fields: Map<_, _> =
            table.get_header().into_iter().zip(numbers.0).map(build_field).collect();
        let path = self.get_output_path(OutputSpec::SUMMARY_JSON.name)?;
        fs::write(path, format!("{:#}\n", Value::from(fields)))?;
        self.write_table(table, [item])
    }

    /// Validates each written table against its schema in `outputs`.
    pub(crate) fn validate_tables(&self, outputs: &[OutputSpec]) -> Result<()> {
        for entry in fs::read_dir(self.output_directory)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let output = outputs.iter().find(|output| output.matches_name(&name));
            if let Some(schema) = output.and_then(|output| output.schema) {
                schema.validate_file(&Source::from_file(name, &path))?;
            }
        }
        Ok(())
    }
}

struct NumberSink(Vec<Option<f64>>);

impl CellSink for NumberSink {
    fn push_cell(&mut self, cell: &(impl Cell + ?Sized)) {
        self.0.push(cell.to_number());
    }
}
