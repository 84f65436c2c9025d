//! Parses the user-specified column names that follow a path, as in
//! `edges.tsv#protein_a=bait,score=5`.

use std::fmt;
use std::str::FromStr;

use cokin_text::is_same_name;

use crate::name::find_column;
use crate::value::{is_digits, parse_flag};

/// Column name overrides for one table, which take precedence over its header.
///
/// The string representation is a comma-separated list of the following items, where `COLUMN` is a
/// header cell or a 1-based column number:
///
/// | Item | Effect |
/// |---|---|
/// | `NAME=COLUMN` | Gives `COLUMN` the name `NAME` |
/// | `NAME` | Names the column at the item's position in the list. An empty item skips a column. |
/// | `ignore=COLUMN` | Removes `COLUMN` from the table |
/// | `header=yes`, `header=no` | Declares whether the first row is a header |
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColumnNames {
    pub(crate) assignments: Vec<(String, ColumnSelector)>,
    pub(crate) ignored_columns: Vec<ColumnSelector>,
    has_header: Option<bool>,
}

/// A selector for one column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ColumnSelector {
    Index(usize),
    HeaderCell(String),
}

impl ColumnSelector {
    fn parse_text(text: &str) -> Result<Self, String> {
        if !is_digits(text) {
            return Ok(Self::HeaderCell(text.to_owned()));
        }
        match text.parse::<usize>() {
            Ok(number @ 1..) => Ok(Self::Index(number - 1)),
            _ => Err(format!("`{text}` is not a column number; the first column is 1")),
        }
    }

    /// Returns the index of the column in a table with `header` and `column_count` columns.
    pub fn find_index(&self, header: &[String], column_count: usize) -> Option<usize> {
        match self {
            Self::Index(index) => Some(*index).filter(|&index| index < column_count),
            Self::HeaderCell(name) => find_column(header, &[name]),
        }
    }
}

impl fmt::Display for ColumnSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "{}", index + 1),
            Self::HeaderCell(name) => write!(f, "`{name}`"),
        }
    }
}

impl ColumnNames {
    /// Returns whether the column specification is empty.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Iterates over the assigned names.
    pub fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.assignments.iter().map(|(name, _)| name.as_str())
    }

    /// Returns the index of the column that is assigned one of `candidate_names`, if it is selected
    /// by column number.
    pub fn find_numbered_column(&self, candidate_names: &[&str]) -> Option<usize> {
        let names: Vec<_> = self.iter_names().collect();
        self.assignments[find_column(&names, candidate_names)?].1.find_index(&[], usize::MAX)
    }

    /// Returns whether the table has a header, if that is declared or implied by a selector.
    pub fn has_header(&self) -> Option<bool> {
        let mut selectors =
            self.assignments.iter().map(|(_, selector)| selector).chain(&self.ignored_columns);
        let selects_by_header =
            selectors.any(|selector| matches!(selector, ColumnSelector::HeaderCell(_)));
        self.has_header.or(selects_by_header.then_some(true))
    }

    fn add_assignment(&mut self, name: &str, selector: ColumnSelector) -> Result<(), String> {
        if self.iter_names().any(|other_name| is_same_name(other_name, name)) {
            return Err(format!("the name `{name}` is assigned to two columns"));
        }
        self.assignments.push((name.to_owned(), selector));
        Ok(())
    }
}

impl FromStr for ColumnNames {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // An aligner's field list is space-separated, and is accepted verbatim.
        let separator = if text.contains([',', '=']) { ',' } else { ' ' };
        let mut names = Self::default();
        for (position, item) in text.trim().split(separator).map(str::trim).enumerate() {
            match item.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
                None if item.is_empty() => {}
                None => names.add_assignment(item, ColumnSelector::Index(position))?,
                Some(("", _) | (_, "")) => {
                    return Err(format!("`{item}` does not have the form NAME=COLUMN"));
                }
                Some(("header", value)) => {
                    let error = || format!("`header` is `{value}`, expected yes or no");
                    names.has_header = Some(parse_flag(value).ok_or_else(error)?);
                }
                Some(("ignore", value)) => {
                    names.ignored_columns.push(ColumnSelector::parse_text(value)?)
                }
                Some((name, value)) => {
                    names.add_assignment(name, ColumnSelector::parse_text(value)?)?
                }
            }
        }
        Ok(names)
    }
}
