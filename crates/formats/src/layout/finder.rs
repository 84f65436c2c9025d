//! Opens a table using its known layout, and finds the column index for each role.

use std::cell::LazyCell;

use cokin_table::{
    ColumnNames, Error, Header, Result, Source, Table, find_column, is_column_name,
    matches_any_name,
};

use super::content::has_same_id_pattern;
use super::known::{Dialect, KNOWN_LAYOUTS, KnownLayout, Signature, TableKind};
use super::roles::{self, Role};
use super::sample::Sample;

/// The roles checked for conflicts between the header and a layout detected from cell values.
const DISTINCTIVE_ROLES: [&Role; 5] =
    [&roles::PROTEIN, &roles::TERM, &roles::EVIDENCE, &roles::EVALUE, &roles::PROTEIN_A];

/// Opens `source` as a table of type `kind`. If the table matches a known layout, that layout's
/// column names are applied. Otherwise the layout is [`KnownLayout::UNKNOWN`].
pub fn open_table(
    source: &Source,
    kind: TableKind,
    header: Header,
) -> Result<(Table<'_>, &'static KnownLayout)> {
    let mut table = source.open_table(header)?;
    if kind == TableKind::Attributes && starts_with_key(&table) && table.restore_header_as_row() {
        source.add_count_once("first row read as data, as it is not a header");
    }
    let layout = find_layout(&table, kind);
    if let Dialect::Unsupported(hint) = layout.dialect {
        let message = format!("the file is {}, which this key cannot use", layout.name);
        return Err(table.build_header_error(message).with_hint(hint));
    }
    if layout.starts_with_row(&table) {
        table.restore_header_as_row();
    }
    if !layout.column_names.is_empty() {
        table.apply_layout(&layout.parse_column_names());
    }
    Ok((table, layout))
}

/// Returns the first layout for `kind` that matches `table`, or [`KnownLayout::UNKNOWN`].
pub fn find_layout(table: &Table, kind: TableKind) -> &'static KnownLayout {
    // Sample lazily: matrix rows have many columns, and matrix layouts are detected from the header
    // alone.
    let sample = LazyCell::new(|| Sample::from_table(table));
    // An attribute table accepts any column name, so a complete header takes precedence over a
    // layout's column names.
    let has_all_names = kind == TableKind::Attributes
        && table.get_header().is_some_and(|header| header.len() >= sample.get_max_width());
    let is_outranked = |layout: &KnownLayout| {
        let is_positional = matches!(layout.signature, Signature::Cells(_));
        is_positional && has_all_names && layout.dialect == Dialect::Plain
            || is_contradicted(table, &layout.parse_column_names())
    };
    let is_match = |layout: &&KnownLayout| {
        layout.kinds.contains(&kind)
            && layout.matches_table(table, || &sample)
            && (layout.starts_with_row(table) || !is_outranked(layout))
    };
    KNOWN_LAYOUTS.iter().find(is_match).unwrap_or(&KnownLayout::UNKNOWN)
}

/// Returns whether the first cell of the expected header row of `table` is a row key rather than a
/// column name.
fn starts_with_key(table: &Table) -> bool {
    let Some([first_cell, other_cells @ ..]) = table.get_header() else { return false };
    let is_name = is_column_name(first_cell) || matches_any_name(first_cell, roles::GENOME.names);
    Sample::from_table(table).has_any(0, |key| has_same_id_pattern(first_cell, key))
        || other_cells.is_empty() && !is_name
}

/// Returns whether the header of `table` and `names` assign the same role to different columns.
fn is_contradicted(table: &Table, names: &ColumnNames) -> bool {
    let header = table.get_header().unwrap_or_default();
    DISTINCTIVE_ROLES.iter().any(|role| {
        let header_column = find_column(header, role.names);
        let layout_column = names.find_numbered_column(role.names);
        header_column.zip(layout_column).is_some_and(|(left, right)| {
            left != right
                && !header.get(right).is_some_and(|name| matches_any_name(name, role.names))
        })
    })
}

/// Assigns the columns of one table to roles. Each column has at most one role.
pub struct ColumnFinder<'t, 'a> {
    pub table: &'t Table<'a>,
    pub sample: Sample,
    claimed_columns: Vec<usize>,
}

impl<'t, 'a> ColumnFinder<'t, 'a> {
    pub fn new(table: &'t Table<'a>) -> Self {
        Self { table, sample: Sample::from_table(table), claimed_columns: Vec::new() }
    }

    /// Emits a warning for each column name specified after the path that matches no element of
    /// `roles`, because such a name has no effect.
    pub fn warn_on_unknown_names(&self, roles: &[&Role]) {
        let source = self.table.get_source();
        let is_unknown = |name: &&str| !roles.iter().any(|role| matches_any_name(name, role.names));
        for name in source.get_column_names().iter_names().filter(is_unknown) {
            let role_names: Vec<_> = roles.iter().map(|role| role.get_name()).collect();
            source.add_warning(format!(
                "the column name `{name}` has no meaning for this input, which uses: {}",
                role_names.join(", ")
            ));
        }
    }

    /// Marks `column` as assigned to a role, and returns `column`.
    pub fn claim_column(&mut self, column: usize) -> usize {
        self.claimed_columns.push(column);
        column
    }

    /// Returns the indices of the unassigned columns, up to the maximum column count of the sampled
    /// rows.
    pub fn list_free_columns(&self) -> Vec<usize> {
        let width = self.table.get_column_count().max(self.sample.get_max_width());
        (0..width).filter(|column| !self.claimed_columns.contains(column)).collect()
    }

    /// Returns the indices of the unassigned columns in which most values satisfy `predicate`.
    pub fn list_candidates(&self, predicate: impl Fn(&str) -> bool + Copy) -> Vec<usize> {
        let mut columns = self.list_free_columns();
        columns.retain(|&column| self.sample.has_mostly(column, predicate));
        columns
    }

    /// Marks the first of the [candidates](Self::list_candidates) for `predicate` as assigned, and
    /// returns its index.
    pub fn claim_first_candidate(
        &mut self,
        predicate: impl Fn(&str) -> bool + Copy,
    ) -> Option<usize> {
        let column = *self.list_candidates(predicate).first()?;
        Some(self.claim_column(column))
    }

    /// Returns the header cell of `column`, or `""`.
    pub fn get_header_cell(&self, column: usize) -> &'t str {
        self.table.get_header().and_then(|header| header.get(column)).map_or("", String::as_str)
    }

    /// Assigns to `role` the column specified by the user or the layout, otherwise the first column
    /// with a matching header name and valid cells.
    pub fn find_named(&mut self, role: &Role) -> Option<usize> {
        let is_free = |column: &usize| !self.claimed_columns.contains(column);
        let is_valid = |&column: &usize| {
            !self.sample.has_values(column) || self.sample.has_mostly(column, role.is_valid)
        };
        let named_columns = role.names.iter().filter_map(|name| self.table.find_column(&[name]));
        let column = (self.table.find_assigned_column(role.names).filter(is_free))
            .or_else(|| named_columns.filter(is_free).find(is_valid))?;
        Some(self.claim_column(column))
    }

    /// Assigns the single element of `candidates` to `role`. Returns an error if there are multiple
    /// candidates.
    pub fn infer_column(&mut self, role: &Role, candidates: &[usize]) -> Result<Option<usize>> {
        match *candidates {
            [] => Ok(None),
            [column] => Ok(Some(self.claim_column(column))),
            _ => Err(self.build_doubt_error(role, candidates)),
        }
    }

    /// Records that `role` was inferred for `column` from cell values only, overriding its header
    /// or position.
    pub fn report_inference(&self, role: &Role, column: usize) {
        let (column, name) = (self.table.describe_column(column), role.get_name());
        self.table
            .get_source()
            .add_count_once(&format!("{column} read as `{name}`, inferred from its values"));
    }

    pub fn build_doubt_error(&self, role: &Role, candidates: &[usize]) -> Error {
        let columns: Vec<_> =
            candidates.iter().take(5).map(|&column| self.table.describe_column(column)).collect();
        let message = format!(
            "the `{}` column is in doubt: it could be {}",
            role.get_name(),
            columns.join(" or ")
        );
        build_naming_error(self.table, message, &[role])
    }

    /// Builds the error for a `column` that is selected for `role` but contains `content`.
    pub fn build_content_error(&self, role: &Role, column: usize, content: &str) -> Error {
        let example = self.sample.iter_values(column).next().unwrap_or_default();
        let message = format!(
            "{} cannot be the `{}` column: it holds {content}, such as `{example:.40}`",
            self.table.describe_column(column),
            role.get_name()
        );
        build_naming_error(self.table, message, &[role])
    }
}

/// Builds an error located at the header, with a hint on how to specify the column names for
/// `roles`.
pub fn build_naming_error(table: &Table, message: String, roles: &[&Role]) -> Error {
    let names: Vec<_> = roles.iter().map(|role| format!("{}=COLUMN", role.get_name())).collect();
    table.build_header_error(message).with_hint(format!(
        "name the columns after the path, by header or number: `FILE#{}`; {}",
        names.join(","),
        table.format_column_list()
    ))
}
