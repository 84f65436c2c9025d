//! Distinguishes the genome columns of a pangenome or ortholog table from its metadata columns.

use cokin_table::{Table, is_missing_id, is_text, matches_any_name};

use super::content::{is_integer, is_measurement, is_prose};
use super::known::KnownLayout;
use super::sample::Sample;

/// The metadata column names of any table with one column per genome: Roary's statistics, which
/// other tools also write, and user-added columns.
const METADATA_COLUMNS: &[&str] = &[
    "Annotation",
    "No. isolates",
    "No. sequences",
    "Avg sequences per isolate",
    "Genome Fragment",
    "Order within Fragment",
    "Accessory Fragment",
    "Accessory Order with Fragment",
    "QC",
    "Min group size nuc",
    "Max group size nuc",
    "Avg group size nuc",
    "Total",
    "sum",
    "count",
    "size",
    "length",
    "group size",
    "num genomes",
    "n genomes",
    "num species",
    "n species",
    "name",
    "gene",
    "gene name",
    "symbol",
    "product",
    "function",
    "desc",
    "description",
    "note",
    "notes",
    "remarks",
    "comment",
    "comments",
];

/// Returns whether `name` is a metadata column in a table with `layout`.
pub fn is_metadata_column(name: &str, layout: &KnownLayout) -> bool {
    matches_any_name(name, METADATA_COLUMNS) || matches_any_name(name, layout.metadata_columns)
}

/// Iterates over the gene ids in `cell`. Proteinortho and SonicParanoid encode an absent gene as
/// `*`.
pub fn iter_gene_ids(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([',', ';', '\t']).map(str::trim).filter(|id| *id != "*" && !is_missing_id(id))
}

/// Removes the columns that contain no gene ids from `columns`, and emits a warning for each.
pub fn retain_gene_columns(table: &Table, sample: &Sample, columns: &mut Vec<usize>) {
    let is_numeric = |column: usize| sample.has_only(column, is_integer);
    let text_columns: Vec<_> =
        columns.iter().copied().filter(|&column| sample.has_any(column, is_text)).collect();
    let member_counts: Vec<usize> = (sample.rows.iter())
        .map(|row| {
            let cells = text_columns.iter().filter_map(|&column| row.get(column));
            cells.map(|cell| iter_gene_ids(cell).count()).sum()
        })
        .collect();
    // A column is a per-row statistic if every value is a number no greater than the row's gene
    // count.
    let is_count = |column: usize| {
        let mut rows = sample.rows.iter().zip(&member_counts);
        !text_columns.is_empty()
            && rows.all(|(row, &member_count)| {
                let number = row.get(column).and_then(|cell| cell.parse::<f64>().ok());
                number.is_some_and(|number| number <= member_count as f64)
            })
    };
    // A gene belongs to one group, so gene ids are unique within a column.
    let is_repetitive = |column: usize| {
        let values = sample.iter_values(column).filter(|cell| *cell != "*");
        let distinct_count = values.clone().collect::<rustc_hash::FxHashSet<_>>().len();
        match is_numeric(column) && !text_columns.is_empty() {
            true => 10 * distinct_count < 9 * values.count(),
            false => 2 * distinct_count < values.count(),
        }
    };
    columns.retain(|&column| {
        let has_other_content = sample.has_mostly(column, is_prose)
            || sample.has_mostly(column, |cell| is_measurement(cell) && is_score(cell))
            || is_count(column)
            || is_repetitive(column);
        let warn = |outcome: &str| {
            table.get_source().add_warning(format!("the {} {outcome}", table.describe_column(column)))
        };
        if has_other_content {
            warn("was skipped, as it contains no gene ids");
        } else if is_numeric(column)
            && !text_columns.is_empty()
            && sample.iter_values(column).count() == sample.rows.len()
        {
            warn("has only numbers, and was read as a genome; if it is none, add `#ignore=COLUMN` to the path");
        }
        !has_other_content
    });
}

/// Returns whether `cell` is a decimal number, rather than a list of two numeric ids or an id such
/// as `511145.12`.
fn is_score(cell: &str) -> bool {
    cell.parse().is_ok_and(|number: f64| number.abs() < 100.0)
}
