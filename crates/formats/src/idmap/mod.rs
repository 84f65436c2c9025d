//! Reads id maps: UniProt's three columns, STRING's aliases, GAF, GFF3 or any table of ids.

mod gaf;
mod genes;
mod long_format;
mod wide_format;

use cokin_ids::{IdMapBuilder, is_uniprot_accession};
use cokin_table::{Header, Result, Source};

use crate::annotations::columns::is_gaf;
use crate::layout::content::has_terms;
use crate::layout::finder::open_table;
use crate::layout::known::TableKind;

/// Column names that identify a header, in addition to the common column names.
const HEADER_NAMES: &[&str] = &["alias", "synonym", "synonyms", "entrez", "ensembl"];

/// Adds the aliases in `source` to `builder`. For a wide table, `columns` lists the primary id
/// column and then the alias columns. For a long format, it lists the id types to use.
/// If `columns` is empty, they are detected.
pub fn read_id_map(source: &Source, columns: &[String], builder: &mut IdMapBuilder) -> Result<()> {
    if crate::genome::is_gene_file(source)? {
        return genes::read_gene_aliases(source, builder);
    }
    let (mut table, _) = open_table(source, TableKind::IdMap, Header::Optional(HEADER_NAMES))?;
    // UniProt's id type `Gene_Name` and some gene symbols are misdetected as column names.
    let is_data_row =
        |names: &[String]| names.iter().any(|name| is_uniprot_accession(name) || has_terms(name));
    if table.get_header().is_some_and(is_data_row) {
        table.restore_header_as_row();
    }
    let is_protein_table = table.find_column(&["synonyms"]).is_some();
    let alias_count = match long_format::Layout::from_table(&table) {
        Some(layout) => layout.read_aliases(source, table, columns, builder)?,
        None if columns.is_empty() && source.get_column_names().is_empty() && is_gaf(&table) => {
            gaf::read_gaf_aliases(table, builder)?
        }
        None => wide_format::read_alias_columns(source, table, columns, builder)?,
    };
    if alias_count == 0 && is_protein_table {
        source.add_warning("the id map has no gene name or synonym, so it maps no id");
    } else if alias_count == 0 {
        let hint = "provide a table with a primary id column and an alias column, and list them in `idmap-columns`";
        return Err(source.build_error("the id map contains no aliases").with_hint(hint));
    }
    Ok(())
}

#[cfg(test)]
mod tests;
