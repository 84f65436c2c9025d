//! Resolves the column names of a table from its header, user-specified overrides and layout
//! overrides.

use cokin_text::{is_same_name, normalize_name};

use crate::column_names::ColumnNames;
use crate::name::{find_column, matches_any_name};
use crate::value::is_text;

/// The names that R and pandas assign to the row number column on re-import.
const ROW_NUMBER_NAMES: &[&str] = &["", "Unnamed: 0", "row.names", "rowid", "index", "level_0"];
/// Substrings that identify an ID column by its normalized name.
const ID_KEYWORDS: &[&str] = &[
    "protein",
    "gene",
    "entrez",
    "node",
    "source",
    "from",
    "bait",
    "locus",
    "query",
    "interactor",
];

/// The columns of a table. Indices exclude the removed columns.
pub struct Columns {
    /// The number of header cells, or `sampled_column_count` if there is no header.
    pub column_count: usize,
    sampled_column_count: usize,
    pub header: Option<Vec<String>>,
    /// The `(name, column index)` assignments: the user-specified ones at index 0, and the
    /// layout-defined ones at index 1.
    assignments: [Vec<(String, usize)>; 2],
    names: Option<Vec<String>>,
    /// The sorted indices, within an input line, of the cells that are removed before a reader
    /// receives the row.
    pub removed_indices: Vec<usize>,
}

impl Columns {
    pub fn new(column_count: usize) -> Self {
        let (header, assignments, names, removed_indices) = Default::default();
        let sampled_column_count = column_count;
        Self { column_count, sampled_column_count, header, assignments, names, removed_indices }
    }

    pub fn set_header(&mut self, header: Option<Vec<String>>) {
        self.header = header;
        self.update_names();
    }

    pub fn get_names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    pub fn count_cells_per_line(&self) -> usize {
        self.column_count + self.removed_indices.len()
    }

    /// Returns whether the first column is unnamed or has a default data frame name for row
    /// numbers.
    pub fn starts_unnamed(&self) -> bool {
        let first_name = self.names.as_ref().and_then(|names| names.first());
        first_name.is_some_and(|name| {
            matches_any_name(name, ROW_NUMBER_NAMES) || matches!(name.as_str(), "X" | "...1")
        })
    }

    pub fn describe_column(&self, column_index: usize) -> String {
        match self.header.as_ref().and_then(|header| header.get(column_index)) {
            Some(name) if !name.is_empty() => format!("column `{name}`"),
            _ => format!("column {}", column_index + 1),
        }
    }

    pub fn find_assigned_column(&self, candidate_names: &[&str]) -> Option<usize> {
        self.assignments.iter().filter(|assignments| !assignments.is_empty()).find_map(
            |assignments| {
                let names: Vec<_> = assignments.iter().map(|(name, _)| name).collect();
                Some(assignments[find_column(&names, candidate_names)?].1)
            },
        )
    }

    /// Applies `names` to a table with at most `max_width` cells per row. Returns the indices of
    /// the columns to ignore, or an error message.
    pub fn assign_user_names(
        &mut self,
        names: &ColumnNames,
        max_width: usize,
    ) -> Result<Vec<usize>, String> {
        let header = self.header.as_deref().unwrap_or_default();
        // For a table without rows, any column number up to `u16::MAX` is valid.
        let width = max_width.min(u16::MAX.into()).max(self.column_count);
        let mut indices = Vec::new();
        let selectors = names.assignments.iter().map(|(_, selector)| selector);
        for selector in selectors.chain(&names.ignored_columns) {
            match selector.find_index(header, width) {
                None => return Err(format!("the table has no column {selector}")),
                Some(index) if indices.contains(&index) => {
                    return Err(format!(
                        "the column {selector} is specified twice in the path's column list"
                    ));
                }
                Some(index) => indices.push(index),
            }
        }
        let ignored_indices = indices.split_off(names.assignments.len());
        self.assignments[0] = names.iter_names().map(str::to_owned).zip(indices).collect();
        self.update_names();
        Ok(ignored_indices)
    }

    pub fn assign_layout_names(&mut self, names: &ColumnNames, max_width: usize) {
        let header = self.header.as_deref().unwrap_or_default();
        let is_free = |name: &str, index: usize| {
            let mut user_assignments = self.assignments[0].iter();
            !user_assignments.any(|other| is_same_name(&other.0, name) || other.1 == index)
        };
        let assignments = names.assignments.iter().filter_map(|(name, selector)| {
            let index = selector.find_index(header, max_width.max(self.column_count))?;
            is_free(name, index).then(|| (name.clone(), index))
        });
        self.assignments[1] = assignments.collect();
        self.update_names();
    }

    pub fn remove_columns(&mut self, indices: impl IntoIterator<Item = usize>) {
        self.removed_indices = indices.into_iter().collect();
        self.removed_indices.sort_unstable();
        self.removed_indices.dedup();
        for &removed_index in self.removed_indices.iter().rev() {
            if let Some(header) = self.header.as_mut().filter(|header| removed_index < header.len())
            {
                header.remove(removed_index);
            }
            self.sampled_column_count -= usize::from(removed_index < self.sampled_column_count);
            for (_, index) in self.assignments.iter_mut().flatten() {
                *index -= usize::from(removed_index < *index);
            }
        }
        self.update_names();
    }

    fn update_names(&mut self) {
        self.column_count = self.header.as_ref().map_or(self.sampled_column_count, Vec::len);
        self.names.clone_from(&self.header);
        let assignments = self.assignments.iter().flatten();
        let Some(last_index) = assignments.clone().map(|&(_, index)| index).max() else { return };
        self.column_count = self.column_count.max(last_index + 1);
        let names = self.names.get_or_insert_default();
        names.extend((names.len()..self.column_count).map(|index| format!("column {}", index + 1)));
        for name in names.iter_mut() {
            if assignments.clone().any(|(assigned_name, _)| is_same_name(assigned_name, name)) {
                *name = format!("original {name}");
            }
        }
        assignments.for_each(|(name, index)| names[*index].clone_from(name));
    }
}

/// Returns whether the unnamed first column of `rows` contains row numbers rather than numeric IDs.
pub fn has_row_numbers(names: &[String], rows: &[Vec<String>]) -> bool {
    let numbers: Option<Vec<u64>> = rows.iter().map(|row| row.first()?.parse().ok()).collect();
    let Some(numbers @ [first_number, ..]) = numbers.as_deref() else { return false };
    let second_cells = || rows.iter().filter_map(|row| row.get(1));
    let is_counter = *first_number <= 1
        && numbers.iter().zip(*first_number..).all(|(left, right)| *left == right);
    let has_id_column = names
        .iter()
        .skip(1)
        .map(|name| normalize_name(name))
        .any(|name| name == "id" || ID_KEYWORDS.iter().any(|keyword| name.contains(keyword)));
    // Row numbers are not consecutive in a data frame that was filtered or sorted.
    let has_text = second_cells().any(|cell| is_text(cell));
    let has_numeric_ids = second_cells().any(|cell| cell.parse().is_ok_and(|id: u64| id > 1));
    match has_text {
        true => is_counter || has_id_column || names.len() > 2,
        false => has_numeric_ids && (is_counter || has_id_column),
    }
}
