//! Reads a GAF as an id map, from each annotated id to its gene symbol and synonyms.

use cokin_ids::{IdMapBuilder, is_uniprot_accession};
use cokin_table::{Result, Table, is_missing_id};

/// Adds the aliases to `builder`. Returns the number of runs of consecutive rows with one id.
pub fn read_gaf_aliases(mut table: Table, builder: &mut IdMapBuilder) -> Result<u64> {
    let (mut previous_id, mut run_count) = (String::new(), 0);
    while let Some(row) = table.read_row()? {
        let primary_id = row.parse_id(1)?;
        if primary_id == previous_id {
            continue;
        }
        primary_id.clone_into(&mut previous_id);
        run_count += 1;
        if !is_missing_id(row.get(2)) {
            builder.add_alias(primary_id, "symbol", row.get(2));
        }
        let is_id = |synonym: &&str| !is_missing_id(synonym) && !synonym.contains(' ');
        row.get(10)
            .split('|')
            .filter(is_id)
            .for_each(|synonym| builder.add_alias(primary_id, "synonym", synonym));
        // Databases with their own ids list the UniProt accession as the gene product (column 17).
        if let Some(accession) =
            row.get(16).strip_prefix("UniProtKB:").filter(|id| is_uniprot_accession(id))
        {
            builder.add_alias(primary_id, "uniprot", accession);
        }
    }
    Ok(run_count)
}
