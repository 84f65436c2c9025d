//! Reads id maps in wide format: one column per id type.

use std::collections::BTreeMap;

use cokin_ids::{IdMapBuilder, is_uniprot_accession};
use cokin_table::{Result, Source, Table, find_column, is_digits, is_missing_id, is_number};

use crate::layout::content::{has_digit, has_terms, is_measurement, is_prose};
use crate::layout::finder::ColumnFinder;
use crate::layout::roles::{PROTEIN, TAXON};

/// Substrings of the names of columns that identify a different protein or a group of proteins.
const OTHER_ENTITY_KEYWORDS: &[&str] = &[
    "borrowed",
    "homolog",
    "ortholog",
    "orthogroup",
    "paralog",
    "best_hit",
    "best hit",
    "besthit",
    "interacts",
    "family",
    "species",
    "genome",
    "organism",
    "taxon",
    "contig",
];

/// Adds the aliases in the columns `selected_names`, or else in all id columns, to `builder`.
/// Returns the number of aliases.
pub fn read_alias_columns(
    source: &Source,
    mut table: Table,
    selected_names: &[String],
    builder: &mut IdMapBuilder,
) -> Result<u64> {
    let selected_columns: Vec<_> =
        selected_names.iter().map(|name| resolve_column(&table, name)).collect::<Result<_>>()?;
    let sample = table.peek_rows();
    let primary_column = match selected_columns.first() {
        Some(&column) => column,
        None => find_primary_column(&table)?,
    };
    let alias_columns: Vec<_> = match selected_columns.len() {
        2.. => selected_columns[1..].to_vec(),
        _ => (0..table.get_column_count())
            .filter(|&column| column != primary_column)
            .filter(|&column| {
                table.get_column_count() == 2
                    || is_id_column(&table, &sample, primary_column, column)
            })
            .collect(),
    };
    let id_types: Vec<_> =
        alias_columns.iter().map(|&column| get_column_name(&table, column)).collect();

    let (mut alias_count, mut missing_id_count) = (0, 0);
    while let Some(row) = table.read_row()? {
        if is_missing_id(row.get(primary_column)) {
            missing_id_count += 1;
            continue;
        }
        let primary_id = row.parse_id(primary_column)?;
        for (&column, id_type) in alias_columns.iter().zip(&id_types) {
            if is_missing_id(row.get(column)) {
                continue;
            }
            for (alias_index, alias) in iter_ids(row.parse_id(column)?).enumerate() {
                // UniProt lists a gene's current name first, and then its older ones.
                match alias_index > 0 && id_type.eq_ignore_ascii_case("gene names") {
                    true => builder.add_alias(primary_id, "synonym", alias),
                    false => builder.add_alias(primary_id, id_type, alias),
                }
                alias_count += 1;
            }
        }
    }
    source.add_count("id map rows without a primary id skipped", missing_id_count);
    Ok(alias_count)
}

/// Resolves `name`, a column name or a 1-based column number, to a column index.
fn resolve_column(table: &Table, name: &str) -> Result<usize> {
    match name.parse::<usize>() {
        Ok(number)
            if (1..=table.get_column_count()).contains(&number)
                && table.find_column(&[name]).is_none() =>
        {
            Ok(number - 1)
        }
        // A known layout may have renamed the column, so also search the original header.
        _ => (table.get_header().and_then(|header| find_column(header, &[name])))
            .map_or_else(|| table.require_column(&[name]), Ok),
    }
}

fn get_column_name(table: &Table, column: usize) -> String {
    let header_name = table.get_column_names().and_then(|names| names.get(column));
    header_name.cloned().unwrap_or_else(|| format!("column {}", column + 1))
}

/// Iterates over the ids in `cell`. `sp|ACC|NAME` is a single id.
fn iter_ids(cell: &str) -> impl Iterator<Item = &str> {
    let tokens = cell.split([';', ',', ' ']).map(cokin_ids::extract_accession);
    tokens.flat_map(|token| token.split('|')).filter(|id| !is_missing_id(id))
}

/// Returns the index of the column `protein`, `Entry` or `To`. Falls back to the UniProt accession
/// column of a two-column table, and then to column 0 if it can contain protein ids.
fn find_primary_column(table: &Table) -> Result<usize> {
    if let Some(column) = table.find_column(&["protein", "entry", "to"]) {
        return Ok(column);
    }
    let finder = ColumnFinder::new(table);
    let sample = &finder.sample;
    let column_count = table.get_column_count();
    if column_count == 2
        && sample.has_mostly(1, is_uniprot_accession)
        && !sample.has_any(0, is_uniprot_accession)
    {
        return Ok(1);
    }
    // In a taxon, chromosome or database column, one value repeats across rows whose other ids are
    // all distinct.
    let is_shared = sample.rows.len() > 2
        && column_count > 2
        && (sample.has_only(0, is_digits) || !sample.has_any(0, has_digit))
        && 3 * sample.collect_distinct(0).len() <= sample.rows.len()
        && (1..column_count)
            .filter(|&column| sample.collect_distinct(column).len() == sample.rows.len())
            .count()
            > 1;
    if is_shared || table.find_column(TAXON.names) == Some(0) {
        Err(finder.build_content_error(&PROTEIN, 0, "a value that many proteins share"))
    } else if sample.has_mostly(0, |cell| is_prose(cell) || is_measurement(cell) && cell.len() < 6)
    {
        Err(finder.build_content_error(&PROTEIN, 0, "no ids"))
    } else {
        Ok(0)
    }
}

/// Returns whether `column` contains ids, rather than free text, measurements or categories.
fn is_id_column(
    table: &Table,
    sample: &[Vec<String>],
    primary_column: usize,
    column: usize,
) -> bool {
    let column_name = get_column_name(table, column).to_lowercase();
    // These columns of `proteins.tsv` may be too sparse for repeated values to be detected.
    if ["cog", "ec", "hypothetical", "strand"].contains(&column_name.as_str()) {
        return false;
    }
    let has_keyword =
        |keywords: &[&str]| keywords.iter().any(|keyword| column_name.contains(keyword));
    if has_keyword(OTHER_ENTITY_KEYWORDS) {
        return false;
    }
    let mut primary_ids_by_cell: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for row in sample {
        if let (Some(primary_id), Some(cell)) =
            (row.get(primary_column), row.get(column).filter(|cell| !is_missing_id(cell)))
        {
            primary_ids_by_cell.entry(cell).or_default().push(primary_id);
        }
    }
    let count_rows = |predicate: &dyn Fn(&str, &[&str]) -> bool| -> usize {
        primary_ids_by_cell
            .iter()
            .filter(|(cell, primary_ids)| predicate(cell, primary_ids))
            .map(|(_, primary_ids)| primary_ids.len())
            .sum()
    };
    let matches_majority = |predicate: &dyn Fn(&str, &[&str]) -> bool| {
        2 * count_rows(predicate) > count_rows(&|_, _| true)
    };

    let is_name_list = has_keyword(&["gene name", "gene_name", "synonym", "alias", "locus"]);
    let is_free_text = !is_name_list
        && matches_majority(&|cell, _| cell.replace("; ", ";").replace(", ", ",").contains(' '));
    let is_shared = matches_majority(&|_, primary_ids| {
        primary_ids.iter().any(|primary_id| *primary_id != primary_ids[0])
    });
    let is_gene_column =
        has_keyword(&["gene", "entrez", "from"]) || !table.has_header() && column <= 2;
    let is_measurement = !is_gene_column
        && matches_majority(&|cell, _| is_number(cell) || iter_ids(cell).all(is_digits));
    let has_go_terms = primary_ids_by_cell.keys().any(|cell| has_terms(cell));
    let is_description = has_keyword(&[
        "product",
        "description",
        "protein name",
        "function",
        "ontology",
        "location",
        "position",
        "chromosome",
        "_date",
        "start",
        "gene end",
        "(bp)",
    ]);
    !(is_free_text || is_shared || is_measurement || has_go_terms || is_description)
}
