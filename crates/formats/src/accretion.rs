//! Reads information accretion: a table of GO terms and weights, with an optional header.

use cokin_ontology::GoId;
use cokin_table::{Header, Result, Source};

/// Reads the columns `term` and `ia`, or else the first two columns.
/// Omits terms whose weight is missing or infinite, so that their weight is 0.
pub fn read_accretion(source: &Source) -> Result<Vec<(GoId, f64)>> {
    let hint = "write one term and its information accretion per row, as `time-split` does";
    let mut table = source.open_table(Header::Optional(&["ia"]))?;
    let term_column = table.find_column(&["term", "go id"]).unwrap_or(0);
    let weight_column = table.find_column(&["ia"]).unwrap_or(usize::from(term_column == 0));
    let mut weights = Vec::new();
    while let Some(row) = table.read_row()? {
        let term =
            row.get(term_column).parse().map_err(|error| row.build_error(error).with_hint(hint))?;
        if row.count_cells() <= weight_column {
            return Err(row.build_error("the term has no weight").with_hint(hint));
        }
        let is_infinite = row.get(weight_column).parse().is_ok_and(f64::is_infinite);
        match if is_infinite { None } else { row.parse_number(weight_column)? } {
            // Other tools write rounding errors as small negative numbers.
            Some(weight) => weights.push((term, weight.max(0.0))),
            None => source.add_count("terms without a finite weight, assigned weight 0", 1),
        }
    }
    if weights.is_empty() {
        return Err(source.build_error("the file has no term with a weight").with_hint(hint));
    }
    Ok(weights)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn omits_non_finite_weights() {
        let source = Source::from_text("ia", "GO:0000001\t1.5\nGO:0000002\tinf\nGO:0000003\tnan\n");
        assert_eq!(read_accretion(&source).unwrap(), [(GoId::new(1), 1.5)]);
    }

    #[test]
    fn accepts_named_columns_in_any_order() {
        let source = Source::from_text("ia", "IA,Term\n1.5,GO:0000001\n");
        assert_eq!(read_accretion(&source).unwrap(), [(GoId::new(1), 1.5)]);
    }

    #[test]
    fn mutated_input_does_not_panic() {
        crate::fuzz::fuzz_reader(
            &["term\tia\nGO:0000001\t1.5\nGO:0000002\tinf\nGO:0000003\t0\n"],
            read_accretion,
        );
    }
}
