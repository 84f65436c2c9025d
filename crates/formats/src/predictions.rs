//! Reads scored GO terms from a table with an optional header, or from any CAFA submission.

use cokin_ids::{ProteinIndex, Proteins, ProteinsBuilder, strip_species_prefix};
use cokin_ontology::GoId;
use cokin_table::{Header, Result, Row, Source, Table, is_missing, is_number};

use crate::layout::content::{
    has_terms, is_fraction, is_id, is_negated_qualifier, is_small_probability, iter_go_ids,
    parse_bare_term,
};
use crate::layout::finder::{ColumnFinder, build_naming_error, open_table};
use crate::layout::known::{Dialect, TableKind};
use crate::layout::roles::{INVERSE_SCORE, PROTEIN, SCORE, SPECIES, TERM};
use crate::species::SpeciesColumn;

/// The keywords that start the metadata lines of a CAFA 2 or 3 submission.
const CAFA_KEYWORDS: &[&str] = &["AUTHOR", "MODEL", "KEYWORDS", "ACCURACY", "END"];
const FORMAT_HINT: &str = "write a protein, a GO term and a score from 0 to 1 in each row";

/// One predicted term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The protein.
    pub protein: ProteinIndex,
    /// The term.
    pub term: GoId,
    /// The score, from 0 to 1.
    pub score: f64,
}

/// Reads the columns `protein`, `term` and `score`, or infers these columns from cell values. If
/// there is no score column, each score is 1.
pub fn read_predictions(source: &Source) -> Result<(Proteins, Vec<Prediction>)> {
    if source.read_head()?.trim_start().starts_with(CAFA_KEYWORDS[0]) {
        return read_submission(source);
    }
    let (mut table, layout) =
        open_table(source, TableKind::Predictions, Header::Optional(&["qpid"]))?;
    let columns = ColumnLayout::from_table(&table, layout.dialect)?;
    let mut species_column = SpeciesColumn::new(&table, columns.species);
    let has_standard_layout = table.has_plain_tsv_lines()
        && columns.dialect == Dialect::Plain
        && (columns.protein, columns.term, columns.score) == (0, 1, Some(2));

    let (mut proteins, mut rows) = (ProteinsBuilder::default(), Vec::new());
    let (mut previous_id, mut previous_protein) = (String::new(), None);
    let (mut previous_species, mut scored_terms) = (String::new(), Vec::new());
    while table.advance_row()? {
        let line = table.get_line();
        let has_previous_species = |column| line.split('\t').nth(column) == Some(&previous_species);
        if let Some(protein) = previous_protein.filter(|_| has_standard_layout)
            && let Some((term, score)) = parse_line_fast(line, &previous_id)
            && columns.species.is_none_or(has_previous_species)
        {
            rows.push(Prediction { protein, term, score });
            continue;
        }
        let row = table.parse_row()?;
        columns.parse_scored_terms(source, row, &mut scored_terms)?;
        if !scored_terms.is_empty() {
            let (id, species) = (row.parse_id(columns.protein)?, species_column.read_species(row));
            let bare_id = species.map_or(id, |species| strip_species_prefix(id, species));
            let protein = proteins.add_in_species(species, bare_id);
            id.clone_into(&mut previous_id);
            species.unwrap_or_default().clone_into(&mut previous_species);
            previous_protein = Some(protein);
            rows.extend(scored_terms.drain(..).map(|(term, score)| Prediction {
                protein,
                term,
                score,
            }));
        }
    }
    species_column.record_counts(source);
    if rows.is_empty() && !table.has_header() {
        return Err(source.build_error("the file has no prediction").with_hint(FORMAT_HINT));
    }
    if columns.score.is_none() && columns.dialect != Dialect::ScoredTerms && !rows.is_empty() {
        source.add_warning("the predictions have no scores, so each score defaults to 1");
    }
    Ok(finalize_predictions(proteins, rows))
}

/// Reads a CAFA 2 or 3 submission, whose fields are separated by any whitespace.
fn read_submission(source: &Source) -> Result<(Proteins, Vec<Prediction>)> {
    let (mut proteins, mut rows) = (ProteinsBuilder::default(), Vec::new());
    let mut lines = source.open_lines()?;
    while let Some((line_number, line)) = lines.read_line()? {
        let mut tokens = line.split_ascii_whitespace();
        let Some(id) = tokens.next().filter(|token| !CAFA_KEYWORDS.contains(token)) else {
            continue;
        };
        let term = tokens.next().and_then(|term| term.parse().ok());
        let (term, score) = term.zip(tokens.next().and_then(parse_score)).ok_or_else(|| {
            source
                .build_error("the line is not a valid prediction of a GO term")
                .with_line_number(line_number)
                .with_hint(FORMAT_HINT)
        })?;
        rows.push(Prediction { protein: proteins.add_protein(id), term, score });
    }
    Ok(finalize_predictions(proteins, rows))
}

fn finalize_predictions(
    proteins: ProteinsBuilder,
    mut rows: Vec<Prediction>,
) -> (Proteins, Vec<Prediction>) {
    let (proteins, index_map) = proteins.build_table();
    rows.iter_mut().for_each(|row| row.protein = index_map.get(row.protein));
    (proteins, rows)
}

#[inline]
fn parse_score(text: &str) -> Option<f64> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score))
}

/// Parses the term and score of a well-formed `line` that starts with `id`. This is the fast path:
/// most lines have the same protein as the previous line.
#[inline]
fn parse_line_fast(line: &str, id: &str) -> Option<(GoId, f64)> {
    let remainder = line.strip_prefix(id)?.strip_prefix('\t')?;
    let term = GoId::parse_prefix(remainder.as_bytes())?;
    let remainder = remainder[10..].strip_prefix('\t')?;
    let end = remainder.bytes().position(|byte| byte == b'\t').unwrap_or(remainder.len());
    Some((term, parse_score(&remainder[..end])?))
}

struct ColumnLayout {
    dialect: Dialect,
    protein: usize,
    term: usize,
    score: Option<usize>,
    species: Option<usize>,
}

impl ColumnLayout {
    fn from_table(table: &Table, dialect: Dialect) -> Result<Self> {
        let mut finder = ColumnFinder::new(table);
        finder.warn_on_unknown_names(&[&PROTEIN, &TERM, &SCORE, &SPECIES]);
        let protein = table.find_column(&["protein", "target", "entry id"]);
        let [term, score, species] = [&TERM, &SCORE, &SPECIES].map(|role| finder.find_named(role));
        let species = species.or_else(|| table.find_column(&["genome"]));
        let term = match term {
            Some(column) => column,
            None => finder.infer_column(&TERM, &finder.list_candidates(has_terms))?.unwrap_or(1),
        };
        let protein = match protein {
            Some(column) => finder.claim_column(column),
            None if (term == 1 || term > 1 && table.has_header())
                && !finder.sample.has_mostly(0, |cell| !is_id(cell)) =>
            {
                finder.claim_column(0)
            }
            None if let Some(column) = finder.find_named(&PROTEIN) => column,
            None => finder.infer_column(&PROTEIN, &list_id_columns(&finder, term))?.ok_or_else(
                || {
                    let message = "the table has no column of proteins".to_owned();
                    build_naming_error(table, message, &[&PROTEIN, &TERM, &SCORE])
                },
            )?,
        };
        // A known layout declares its score column, if one exists.
        let has_layout = table.get_source().get_column_names().is_empty()
            && table.find_assigned_column(TERM.names).is_some();
        let score = match score {
            None if !has_layout => infer_score_column(&mut finder, term)?,
            score => score,
        };
        Ok(Self { dialect, protein, term, score, species })
    }

    /// Appends the terms of `row` and their scores to `scored_terms`.
    fn parse_scored_terms(
        &self,
        source: &Source,
        row: Row,
        scored_terms: &mut Vec<(GoId, f64)>,
    ) -> Result<()> {
        if self.dialect == Dialect::ScoredTerms {
            for cell in row.iter_cells().skip(self.term).filter(|cell| !cell.is_empty()) {
                let score = cell.rsplit('|').next().and_then(parse_score);
                scored_terms.push(iter_go_ids(cell).next().zip(score).ok_or_else(|| {
                    row.build_error(format!("`{cell}` is not a GO term and a score"))
                        .with_hint(FORMAT_HINT)
                })?);
            }
            return Ok(());
        }
        if row.iter_cells().any(is_negated_qualifier) {
            source.add_count("rows with NOT dropped", 1);
            return Ok(());
        }
        let cell = row.get(self.term);
        if cell == "Text" || is_missing(cell) {
            let cause = if cell == "Text" {
                "predictions in free text skipped"
            } else {
                "rows without a GO term"
            };
            source.add_count(cause, 1);
            return Ok(());
        }
        let term = match self.dialect {
            Dialect::BareTerms => parse_bare_term(cell),
            _ => cell.parse(),
        };
        let Some(score) = self.score.map_or(Ok(Some(1.0)), |column| row.parse_number(column))?
        else {
            source.add_count("predictions without a score dropped", 1);
            return Ok(());
        };
        match term {
            Ok(term) => scored_terms.push((term, score)),
            Err(_) if has_terms(cell) => {
                scored_terms.extend(iter_go_ids(cell).map(|term| (term, score)))
            }
            Err(error) => return Err(row.build_error(error).with_hint(FORMAT_HINT)),
        }
        if !(0.0..=1.0).contains(&score) {
            let error = row.build_error(format!("the score {score} is not between 0 and 1"));
            return Err(
                error.with_hint("rescale the scores to the range 0 to 1, preserving their order")
            );
        }
        Ok(())
    }
}

/// Returns the indices of the id columns before the `term` column or, if there are none, after it.
fn list_id_columns(finder: &ColumnFinder, term: usize) -> Vec<usize> {
    let (before, after): (Vec<_>, _) =
        finder.list_candidates(is_id).into_iter().partition(|&column| column < term);
    if before.is_empty() { after } else { before }
}

/// Assigns the score role to the numeric column after the `term` column, otherwise to the only
/// column with values from 0 to 1. Returns an error if the only candidate is a lower-is-better
/// measure, such as a p-value.
fn infer_score_column(finder: &mut ColumnFinder, term: usize) -> Result<Option<usize>> {
    let inverse_columns: Vec<_> =
        std::iter::from_fn(|| finder.find_named(&INVERSE_SCORE)).collect();
    let score = match finder.list_candidates(is_number).contains(&(term + 1)) {
        true => Some(term + 1),
        false => finder.infer_column(&SCORE, &finder.list_candidates(is_fraction))?,
    };
    if let (None, Some(&column)) = (score, inverse_columns.first()) {
        let message = format!(
            "{} is better the smaller it is, so it cannot be the score",
            finder.table.describe_column(column)
        );
        return Err(finder.table.build_header_error(message).with_hint(
            "add a column `score` from 0 to 1, in which larger is better, or add `#ignore=COLUMN` to the path",
        ));
    }
    let is_tiny = |cell: &str| is_small_probability(cell) && cell.contains(['e', 'E']);
    if let Some(column) = score.filter(|&column| finder.sample.is_filled_with(column, is_tiny)) {
        finder.table.get_source().add_warning(format!(
            "{} is read as the score, in which larger is better, but looks like p-values",
            finder.table.describe_column(column)
        ));
    }
    Ok(score)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_rows(text: &str) -> Result<Vec<String>> {
        let (proteins, rows) = read_predictions(&Source::from_text("x", text))?;
        let format_row = |row: &Prediction| {
            format!("{} {} {}", proteins.get_label(row.protein), row.term, row.score)
        };
        Ok(rows.iter().map(format_row).collect())
    }

    #[test]
    fn reads_same_rows_from_all_layouts() {
        for text in [
            "T1\tGO:0000001\t0.5\nT1\tGO:0000002\t0.25\nT1\tText\t0.9\tbinds things\n",
            "protein\tterm\tscore\twhy\nT1\tGO:0000001\t0.5\tx\nT1\tGO:0000002\t0.25\t\n",
            "Term;Protein;Score\r\nGO:0000001;T1;0,5\r\nGO:0000002;T1;0,25\r\n",
            "AUTHOR team\nMODEL 1\nKEYWORDS ortholog, paralog.\nT1 GO:0000001 0.50\nT1 GO:0000002 0.25\nEND\n",
            "AUTHOR team\nMODEL 1\nKEYWORDS ortholog, paralog.\nT1\tGO:0000001\t0.50\nT1\tGO:0000002\t0.25\nEND\n",
        ] {
            assert_eq!(
                parse_rows(text).unwrap(),
                ["T1 GO:0000001 0.5", "T1 GO:0000002 0.25"],
                "{text}"
            );
        }
    }

    #[test]
    fn score_defaults_to_one() {
        assert_eq!(
            parse_rows("protein\tterm\tnamespace\np\tGO:0000001\tbp\n").unwrap(),
            ["p GO:0000001 1"]
        );
    }

    #[test]
    fn rejects_out_of_range_score_with_line_number() {
        let message =
            parse_rows("p\tGO:0000001\t0.5\np\tGO:0000002\t80\n").unwrap_err().to_string();
        assert!(message.starts_with("the score 80 is not between 0 and 1\n  --> x:2"), "{message}");
    }

    #[test]
    fn mutated_input_does_not_panic() {
        let table = "a\tGO:0000001\t0.5\na\tGO:0000002\t1e-3\tmore\nb\tText\t1\tprose\n";
        crate::fuzz::fuzz_reader(
            &[table, "AUTHOR x\nMODEL 1\nT1 GO:0000001 0.50\nEND\n"],
            read_predictions,
        );
    }
}
