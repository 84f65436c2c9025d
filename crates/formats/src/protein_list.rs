//! Reads protein lists: the first column of a table, with an optional header.

use cokin_ids::{Proteins, ProteinsBuilder};
use cokin_table::{Header, Result, Separator, Source, is_missing, parse_flag};

use crate::attributes::find_key_column;
use crate::layout::finder::open_table;
use crate::layout::known::TableKind;
use crate::species::SpeciesColumn;

/// Reads the id column, which is detected as for an [attribute table](crate::attributes).
/// If `flag_name` is set, keeps only the rows that are true in that column.
pub fn read_protein_list(source: &Source, flag_name: Option<&str>) -> Result<Proteins> {
    let header = if flag_name.is_some() { Header::Required } else { Header::Optional(&[]) };
    let (mut table, _) = open_table(source, TableKind::Attributes, header)?;
    let flag_column = flag_name.map(|name| table.require_column(&[name])).transpose()?;
    let key_column_index = find_key_column(&table);
    let species = table.find_column(&["species"]).filter(|&column| column != key_column_index);
    let mut species = SpeciesColumn::new(&table, species);
    // A list pasted as one line: `thrA, thrB, thrC`.
    let is_single_line = table.get_column_names().is_none()
        && table.peek_rows().len() == 1
        && table.get_separator() != Separator::Byte(b'\t');

    let mut proteins = ProteinsBuilder::default();
    let (mut listed_count, mut unselected_count) = (0, 0);
    while let Some(row) = table.read_row()? {
        if let Some(cell) = flag_column.map(|column| row.get(column)) {
            let Some(is_selected) = parse_flag(cell).or(is_missing(cell).then_some(false)) else {
                let error = row.build_error(format!("flag value `{cell}` is neither yes nor no"));
                return Err(error.with_hint("select the proteins by a boolean column (yes or no)"));
            };
            if !is_selected {
                unselected_count += 1;
                continue;
            }
        }
        if row.get(key_column_index).is_empty() && !is_single_line {
            source.add_count("rows without an id skipped", 1);
            continue;
        }
        let species = species.read_species(row);
        let columns = if is_single_line {
            0..row.count_cells()
        } else {
            key_column_index..key_column_index + 1
        };
        for column in
            columns.filter(|&column| column == key_column_index || !row.get(column).is_empty())
        {
            proteins.add_in_species(species, row.parse_id(column)?);
            listed_count += 1;
        }
    }
    species.record_counts(source);
    source.add_count("rows not selected by the flag column", unselected_count);
    source.add_count(
        "duplicate proteins merged",
        (listed_count - proteins.get_protein_count()) as u64,
    );
    if listed_count == 0 {
        return Err(match unselected_count {
            0 => source.build_error("the list has no protein").with_hint("write one id per line"),
            _ => source
                .build_error("no row has the value yes in the flag column")
                .with_hint("select another column"),
        });
    }
    Ok(proteins.build_table().0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_header_and_single_line_lists() {
        for text in ["thrA\nthrB\n", "Protein\nthrB\nthrA\nthrB\n", "thrA, thrB\n"] {
            let proteins = read_protein_list(&Source::from_text("list", text), None).unwrap();
            assert_eq!(proteins, Proteins::from_ids(["thrA", "thrB"]), "{text}");
        }
    }

    #[test]
    fn skips_leading_species_column() {
        let source = Source::from_text("list", "species,protein\nhsa,p\nhsa,q\nhsa,r\n");
        assert!(read_protein_list(&source, None).unwrap().find_protein("hsa|q").is_some());
    }

    #[test]
    fn flag_column_filters_rows() {
        let source =
            Source::from_text("list", "protein\thypothetical\nthrA\tno\nyaaA\tTRUE\nthrB\t\n");
        assert_eq!(
            read_protein_list(&source, Some("hypothetical")).unwrap(),
            Proteins::from_ids(["yaaA"])
        );
    }

    #[test]
    fn mutated_input_does_not_panic() {
        let flagged_table = "protein,species,new\np,hsa,yes\nq,sce,no\n";
        crate::fuzz::fuzz_reader(&["p\nq\n", "p, q, r\n", flagged_table], |source| {
            read_protein_list(source, None)
        });
        crate::fuzz::fuzz_reader(&[flagged_table], |source| read_protein_list(source, Some("new")));
    }
}
