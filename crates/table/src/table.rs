//! A streaming reader of table rows.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Display;

use crate::column_names::ColumnNames;
use crate::error::{Error, Result};
use crate::header::{Columns, has_row_numbers};
use crate::layout::{Header, Layout, is_blank, is_comment, is_rule};
use crate::lines::Lines;
use crate::row::{Row, RowState};
use crate::source::Source;
use crate::split::{Separator, SplitLine};
use crate::value::has_decimal_comma;

/// The maximum number of rows sampled for layout detection. [`SAMPLE_BYTES`] also limits it.
const SAMPLE_ROWS: usize = 60;
const SAMPLE_BYTES: usize = 1 << 20;
/// The maximum number of continuation lines of a quoted cell.
const MAX_CELL_LINES: usize = 20;
/// The maximum column count: 20 times the column count of a matrix of 100,000 genomes.
const MAX_COLUMN_COUNT: usize = 2_000_000;

/// A streaming table reader.
pub struct Table<'a> {
    state: RowState<'a>,
    lines: Lines<'a>,
    lookahead: VecDeque<(u64, String)>,
    /// The line number of the header, and the header text unless the line is a comment.
    header_line: (u64, String),
    comments: Vec<String>,
    line_length: usize,
}

impl Source {
    /// Opens a row reader that skips the title, comments and empty rows.
    pub fn open_table(&self, header: Header) -> Result<Table<'_>> {
        let column_names = self.get_column_names();
        self.mark_column_names_applied();
        let header = match (column_names.has_header(), header) {
            (Some(true), _) => Header::Required,
            (Some(false), _) => Header::Absent,
            (None, Header::Required) if column_names.iter_names().next().is_some() => {
                Header::Optional(&[])
            }
            (None, header) => header,
        };
        Table::new(self, header)
    }
}

impl<'a> Table<'a> {
    fn new(source: &'a Source, header: Header) -> Result<Self> {
        let mut lines = source.open_lines()?;
        let (mut lookahead, mut comments) = (VecDeque::new(), Vec::new());
        let (mut sample_bytes, mut last_comment_line) = (0, 0);
        while lookahead.len() < SAMPLE_ROWS && (sample_bytes < SAMPLE_BYTES || lookahead.len() < 4)
        {
            match lines.read_line()? {
                Some((_, line)) if line.len() > MAX_COLUMN_COUNT && has_too_many_cells(line) => {
                    let message =
                        format!("the row exceeds the limit of {MAX_COLUMN_COUNT} columns");
                    let hint = "check the input path and the file format";
                    return Err(lines.build_error(message).with_hint(hint));
                }
                Some((line_number, line)) if lookahead.is_empty() && is_comment(line) => {
                    comments.push(line.to_owned());
                    last_comment_line = line_number;
                }
                Some((_, line)) if is_blank(line) => {}
                Some((line_number, line)) => {
                    sample_bytes += line.len();
                    lookahead.push_back((line_number, line.to_owned()));
                }
                None => break,
            }
        }
        let sample: Vec<_> = lookahead
            .iter()
            .map(|(_, line)| line.as_str())
            .filter(|line| !is_comment(line))
            .collect();
        let find_preceding_comment = |row_index: usize| {
            let end = (0..lookahead.len())
                .filter(|&line_index| !is_comment(&lookahead[line_index].1))
                .nth(row_index)
                .unwrap_or(0);
            let lines_below_title = lookahead.range(..end).map(|(_, line)| line);
            let preceding_lines = comments.iter().chain(lines_below_title).map(String::as_str);
            preceding_lines.rev().find(|line| is_comment(line) && !is_rule(line))
        };
        let layout = Layout::from_sample(&sample, find_preceding_comment, header);

        let state = RowState {
            source,
            separator: layout.separator,
            columns: Columns::new(layout.column_count),
            decimal_comma_columns: BTreeSet::new(),
            current_line: SplitLine::default(),
            line_number: 0,
        };
        let header_line = (last_comment_line, String::new());
        let mut table = Self { state, lines, lookahead, header_line, comments, line_length: 0 };
        for _ in 0..layout.title_line_count {
            table.advance_row()?;
        }
        source.set_count("title lines skipped", layout.title_line_count as u64);
        if let Some(header_row) = layout.header_row {
            if header_row.is_row && table.advance_row()? {
                table.header_line = (table.state.line_number, table.get_line().to_owned());
            }
            table.state.columns.set_header(Some(header_row.cells));
        } else if header == Header::Required {
            return Err(source
                .build_error("the file has no rows")
                .with_hint("it needs a header and at least one row"));
        }
        table.apply_user_names()?;
        if table.lookahead.iter().any(|(_, line)| line.contains(',')) {
            let rows = table.peek_rows();
            let cells = rows.iter().flat_map(|row| row.iter().enumerate());
            table.state.decimal_comma_columns = cells
                .filter(|(_, cell)| has_decimal_comma(cell))
                .map(|(column_index, _)| column_index)
                .collect();
        }
        Ok(table)
    }

    /// Renames and removes columns according to the user-specified column names, and removes a row
    /// number column.
    fn apply_user_names(&mut self) -> Result<()> {
        let source = self.state.source;
        if source.get_column_names().is_empty() && !self.state.columns.starts_unnamed() {
            return Ok(());
        }
        let rows = self.peek_rows();
        let max_width = rows.iter().map(Vec::len).max().unwrap_or(usize::MAX);
        let ignored_indices =
            (self.state.columns).assign_user_names(source.get_column_names(), max_width).map_err(
                |message| self.build_header_error(message).with_hint(self.format_column_list()),
            )?;
        let columns = &mut self.state.columns;
        let has_row_numbers = columns.starts_unnamed()
            && has_row_numbers(columns.get_names().unwrap_or_default(), &rows);
        source.set_count("unnamed first column of row numbers skipped", has_row_numbers.into());
        columns.remove_columns(ignored_indices.into_iter().chain(has_row_numbers.then_some(0)));
        Ok(())
    }

    /// Assigns the column names of a known layout. Skips columns that are absent from the table,
    /// and names and columns that the user has already assigned.
    pub fn apply_layout(&mut self, layout_names: &ColumnNames) {
        let max_width = self.peek_rows().iter().map(Vec::len).max().unwrap_or(0);
        self.state.columns.assign_layout_names(layout_names, max_width);
    }

    /// Returns whether header detection can be overridden, which requires that the user did not
    /// specify whether a header exists.
    fn is_header_revisable(&self) -> bool {
        self.state.source.get_column_names().has_header().is_none()
            && self.state.columns.removed_indices.is_empty()
    }

    /// Treats the detected header row as the first data row, so that a format-specific reader can
    /// override header detection. Must be called before the first row is read. Returns `false` if
    /// the header cannot be overridden.
    pub fn restore_header_as_row(&mut self) -> bool {
        if !self.is_header_revisable() || self.header_line.1.is_empty() {
            return false;
        }
        self.lookahead.push_front((self.header_line.0, std::mem::take(&mut self.header_line.1)));
        self.state.columns.set_header(None);
        true
    }

    /// The inverse of [`restore_header_as_row`](Self::restore_header_as_row).
    pub fn take_row_as_header(&mut self) -> Result<bool> {
        if !self.is_header_revisable() || self.has_header() || !self.advance_row()? {
            return Ok(false);
        }
        self.header_line = (self.state.line_number, self.get_line().to_owned());
        let cells = self.parse_row()?.iter_cells().map(str::to_owned).collect();
        self.state.columns.set_header(Some(cells));
        Ok(true)
    }

    /// Returns the source that the table is read from.
    pub fn get_source(&self) -> &'a Source {
        self.state.source
    }

    /// Returns whether the file has a header. Columns can have assigned names without one.
    pub fn has_header(&self) -> bool {
        self.state.columns.header.is_some()
    }

    /// Returns the verbatim header, before any column is renamed.
    pub fn get_header(&self) -> Option<&[String]> {
        self.state.columns.header.as_deref()
    }

    /// Returns the column names, or `None` if there is neither a header nor an assigned name.
    pub fn get_column_names(&self) -> Option<&[String]> {
        self.state.columns.get_names()
    }

    /// Returns the cell count of the header, or else the most frequent one in the sampled rows.
    pub fn get_column_count(&self) -> usize {
        self.state.columns.column_count
    }

    /// Returns whether splitting [`get_line`](Self::get_line) on tabs yields the columns, which is
    /// a precondition for fast-path parsing.
    pub fn has_plain_tsv_lines(&self) -> bool {
        self.state.separator == Separator::Byte(b'\t')
            && self.state.columns.removed_indices.is_empty()
    }

    /// Formats a column for a message, by name if it has one and otherwise by number, as in "column
    /// `score`" or "column 3".
    pub fn describe_column(&self, column_index: usize) -> String {
        self.state.columns.describe_column(column_index)
    }

    /// Formats the first 20 header cells, or the column count, for a hint.
    pub fn format_column_list(&self) -> String {
        match self.get_header() {
            Some(names) => format!("its columns are: {}", names[..names.len().min(20)].join(", ")),
            None => format!("it has {} columns and no header", self.get_column_count()),
        }
    }

    /// Returns the detected cell separator.
    pub fn get_separator(&self) -> Separator {
        self.state.separator
    }

    /// Returns the comment lines above the table, including their `#` or `!` prefix.
    pub fn get_comments(&self) -> &[String] {
        &self.comments
    }

    /// Returns the column index of the first match in `candidate_names`, like
    /// [`find_column`](crate::find_column). Assigned names take precedence over the header.
    pub fn find_column(&self, candidate_names: &[&str]) -> Option<usize> {
        self.find_assigned_column(candidate_names)
            .or_else(|| crate::name::find_column(self.get_column_names()?, candidate_names))
    }

    /// Like [`find_column`](Self::find_column), but searches only the user-specified names and then
    /// the layout-defined names.
    pub fn find_assigned_column(&self, candidate_names: &[&str]) -> Option<usize> {
        self.state.columns.find_assigned_column(candidate_names)
    }

    /// Like [`find_column`](Self::find_column), but fails with a list of the available columns.
    pub fn require_column(&self, candidate_names: &[&str]) -> Result<usize> {
        self.find_column(candidate_names).ok_or_else(|| {
            let error = self
                .build_header_error(format!("the table has no column `{}`", candidate_names[0]));
            error.with_hint(match self.has_header() {
                true => self.format_column_list(),
                false => "add a header row that names the columns".to_owned(),
            })
        })
    }

    /// Builds an error at the header line.
    pub fn build_header_error(&self, message: impl Display) -> Error {
        self.state.source.build_error(message).with_line_number(self.header_line.0.max(1))
    }

    /// Returns the cells of the buffered rows without consuming them, for format detection.
    pub fn peek_rows(&self) -> Vec<Vec<String>> {
        let split_row = |line| {
            let mut split_line = SplitLine::from_line(line, self.state.separator);
            split_line.remove_cells(&self.state.columns.removed_indices);
            split_line.iter_cells().map(str::to_owned).collect()
        };
        self.lookahead
            .iter()
            .map(|(_, line)| line.as_str())
            .filter(|line| !is_comment(line))
            .map(split_row)
            .collect()
    }

    /// Reads the next row. Returns `None` at the end of the file.
    #[inline]
    pub fn read_row(&mut self) -> Result<Option<Row<'_>>> {
        match self.advance_row()? {
            true => self.parse_row().map(Some),
            false => Ok(None),
        }
    }

    /// Advances to the next row without splitting it. Returns `false` at the end of the file.
    /// For readers that have a fast path over [`get_line`](Self::get_line) and fall back to
    /// [`parse_row`](Self::parse_row).
    pub fn advance_row(&mut self) -> Result<bool> {
        while let Some(line_number) = self.load_next_line()? {
            let line = self.state.current_line.text.as_str();
            if is_comment(line) {
                self.state.source.add_count("comment lines skipped", 1);
            } else if !is_blank(line) {
                if line != self.header_line.1 {
                    (self.state.line_number, self.line_length) = (line_number, line.len());
                    return Ok(true);
                }
                self.state.source.add_count("duplicate header rows skipped", 1);
            }
        }
        Ok(false)
    }

    /// Returns the text of the row that [`advance_row`](Self::advance_row) selected.
    pub fn get_line(&self) -> &str {
        &self.state.current_line.text[..self.line_length]
    }

    /// Splits the row that [`advance_row`](Self::advance_row) selected into cells.
    pub fn parse_row(&mut self) -> Result<Row<'_>> {
        self.state.current_line.text.truncate(self.line_length);
        if self.state.current_line.split_cells(self.state.separator, true) {
            self.join_quoted_lines()?;
        } else if self.state.current_line.spans.len() < self.state.columns.count_cells_per_line()
            && self.state.separator == Separator::Byte(b'\t')
        {
            // Two unrelated quotes in free text can enclose tabs: retry without quote parsing.
            if self.get_line().matches('\t').count() + 1
                == self.state.columns.count_cells_per_line()
            {
                self.state.current_line.text.truncate(self.line_length);
                self.state.current_line.split_cells(self.state.separator, false);
            }
        }
        self.state.current_line.remove_cells(&self.state.columns.removed_indices);
        Ok(Row::new(&self.state))
    }

    /// Like [`parse_row`](Self::parse_row), but splits only the first `byte_count` bytes, for a
    /// fast path that has parsed the remainder of the line.
    pub fn parse_row_prefix(&mut self, byte_count: usize) -> Row<'_> {
        self.line_length = byte_count;
        self.state.current_line.text.truncate(byte_count);
        self.state.current_line.split_cells(self.state.separator, true);
        Row::new(&self.state)
    }

    /// Appends the continuation lines of a quoted cell. If the result is not a complete row,
    /// the quote is treated as literal text.
    fn join_quoted_lines(&mut self) -> Result<()> {
        let column_count = self.state.columns.count_cells_per_line();
        let mut joined_line = self.get_line().to_owned();
        for lookahead_index in 0..MAX_CELL_LINES {
            if lookahead_index == self.lookahead.len() {
                let Some((line_number, line)) = self.lines.read_line()? else {
                    break;
                };
                self.lookahead.push_back((line_number, line.to_owned()));
            }
            joined_line = format!("{joined_line} {}", self.lookahead[lookahead_index].1);
            let mut split_line = SplitLine { text: joined_line.clone(), spans: Vec::new() };
            if !split_line.split_cells(self.state.separator, true) {
                if split_line.spans.len() == column_count
                    && (self.state.current_line.spans.len() < column_count
                        || SplitLine::from_line(
                            &self.lookahead[lookahead_index].1,
                            self.state.separator,
                        )
                        .spans
                        .len()
                            < column_count)
                {
                    self.lookahead.drain(..=lookahead_index);
                    (self.state.current_line, self.line_length) = (split_line, joined_line.len());
                }
                break;
            }
        }
        Ok(())
    }

    fn load_next_line(&mut self) -> Result<Option<u64>> {
        if let Some((line_number, line)) = self.lookahead.pop_front() {
            self.state.current_line.text = line;
            return Ok(Some(line_number));
        }
        Ok(self.lines.read_line()?.map(|(line_number, line)| {
            line.clone_into(&mut self.state.current_line.text);
            line_number
        }))
    }
}

fn has_too_many_cells(line: &str) -> bool {
    line.bytes().filter(|byte| matches!(byte, b'\t' | b',' | b';' | b' ')).count()
        > MAX_COLUMN_COUNT
}
