//! Reads tabular BLAST output (outfmt 6, 7 and 10), as written by BLAST+, DIAMOND, MMseqs2 and
//! Foldseek.
//!
//! Column names are read from a header or a `# Fields:` line. Unnamed columns must be compatible
//! with the 12 default columns.

use std::ops::Range;

use cokin_homology::Alignment;
use cokin_table::{Header, Result, Row, Source, Table, find_column, is_digits};

use crate::layout::content::is_small_probability;
use crate::layout::finder::{build_naming_error, open_table};
use crate::layout::known::TableKind;
use crate::layout::roles::{
    BIT_SCORE, EVALUE, IDENTITY, QUERY, QUERY_END, QUERY_LENGTH, QUERY_START, Role, SUBJECT,
    SUBJECT_END, SUBJECT_START,
};
use crate::layout::sample::Sample;

/// The placeholder subject id that DIAMOND's `--unal 1` writes for a query without a hit.
const NO_SUBJECT: &str = "*";
const DEFAULT_COLUMN_COUNT: usize = 12;
/// BLAST's default E-value cutoff. Even with a higher cutoff, some hit is expected below it.
const MAX_BEST_EVALUE: f64 = 10.0;
/// The 12 default columns, and the two length columns that are often appended.
const FAST_PATH_COLUMN_COUNT: usize = 14;
const LAYOUT_HINT: &str = "write BLAST's default 12 columns (`-outfmt 6`), or name the columns after \
                           the path, as in `FILE#qseqid,sseqid,evalue,bitscore`";

/// Calls `visit_alignment` for each row, without buffering. An empty file is valid: it has no hits.
pub fn read_alignments(source: &Source, mut visit_alignment: impl FnMut(&Alignment)) -> Result<()> {
    let header = Header::Optional(&["qseqid", "qaccver", "qacc", "query id"]);
    let (mut table, _) = open_table(source, TableKind::Hits, header)?;
    // A single row with ids such as `gene1` can be misdetected as a header.
    let first_row: Vec<_> =
        table.get_header().unwrap_or_default().iter().map(String::as_str).collect();
    if ColumnLayout::DEFAULT.parse_row_fast(&first_row).is_some()
        || first_row.get(1) == Some(&NO_SUBJECT)
    {
        table.restore_header_as_row();
    }
    let columns = ColumnLayout::from_table(&table)?;
    let has_tabs = table.has_plain_tsv_lines();
    let (mut unaligned_count, mut negative_count) = (0, 0);
    while table.advance_row()? {
        let cells = has_tabs.then(|| split_leading_cells(table.get_line())).flatten();
        if let Some(alignment) = cells.and_then(|cells| columns.parse_row_fast(&cells)) {
            visit_alignment(&alignment);
            continue;
        }
        let row = table.parse_row()?;
        if row.get(columns.subject) == NO_SUBJECT {
            unaligned_count += 1;
        } else if row.parse_number(columns.bit_score)?.is_some_and(|bit_score| bit_score < 0.0) {
            negative_count += 1;
        } else {
            visit_alignment(&columns.parse_row_checked(row)?);
        }
    }
    source.add_count("rows of queries without a hit skipped", unaligned_count);
    source.add_count("alignments with a negative bit score skipped", negative_count);
    Ok(())
}

/// Parses `line` in the default 12-column format, and returns the alignment and the cells.
pub fn parse_default_line(line: &str) -> Option<(Alignment<'_>, [&str; DEFAULT_COLUMN_COUNT])> {
    let mut cells = line.split('\t').map(str::trim);
    let cells = [(); DEFAULT_COLUMN_COUNT].map(|()| cells.next().unwrap_or_default());
    Some((ColumnLayout::DEFAULT.parse_row_fast(&cells)?, cells))
}

/// Calls `visit_query` for each query in the comments of outfmt 7, including those without a hit.
pub fn read_queries(source: &Source, mut visit_query: impl FnMut(&str)) -> Result<()> {
    if source.read_head()?.contains("# Query: ") {
        let mut lines = source.open_lines()?;
        while let Some((_, line)) = lines.read_line()? {
            line.strip_prefix("# Query: ")
                .and_then(|remainder| remainder.split_whitespace().next())
                .map(&mut visit_query);
        }
    }
    Ok(())
}

/// Returns the leading cells of `line`, or `None` if it has quotes or padding.
#[inline]
fn split_leading_cells(line: &str) -> Option<[&str; FAST_PATH_COLUMN_COUNT]> {
    let (mut cells, mut cell_count, mut start) = ([""; FAST_PATH_COLUMN_COUNT], 0, 0);
    for (offset, byte) in line.bytes().enumerate() {
        match byte {
            b'\t' => {
                cells[cell_count] = &line[start..offset];
                (cell_count, start) = (cell_count + 1, offset + 1);
                if cell_count == FAST_PATH_COLUMN_COUNT {
                    return Some(cells);
                }
            }
            b'#'..=b'~' => {}
            _ => return None,
        }
    }
    cells[cell_count] = &line[start..];
    Some(cells)
}

#[derive(Clone, Copy)]
struct ColumnLayout {
    query: usize,
    subject: usize,
    evalue: usize,
    bit_score: usize,
    identity: Option<usize>,
    query_span: Option<(usize, usize)>,
    subject_span: Option<(usize, usize)>,
    query_length: Option<usize>,
}

impl ColumnLayout {
    const DEFAULT: Self = Self {
        query: 0,
        subject: 1,
        evalue: 10,
        bit_score: 11,
        identity: Some(2),
        query_span: Some((6, 7)),
        subject_span: Some((8, 9)),
        query_length: None,
    };

    fn from_table(table: &Table) -> Result<Self> {
        let fields = table.get_comments().iter().find_map(|line| line.split_once("Fields:"));
        let fields: Option<Vec<_>> =
            fields.map(|(_, fields)| fields.split([',', '\t', ';']).collect());
        let find_index = |role: &Role| match &fields {
            Some(fields) => {
                table.find_assigned_column(role.names).or_else(|| find_column(fields, role.names))
            }
            None => table.find_column(role.names),
        };
        let mut sample = Sample::from_table(table);
        let is_empty = sample.rows.is_empty();
        sample.rows.retain(|row| row.get(1).is_none_or(|subject| subject != NO_SUBJECT));
        let is_default = |role, column| find_index(role).is_none_or(|index| index == column);
        let cause = match Self::from_names(find_index, fields.is_none()) {
            Some(columns) => return Ok(columns),
            None if is_empty => return Ok(Self::DEFAULT),
            None if fields.is_some() || !is_default(&EVALUE, 10) || !is_default(&BIT_SCORE, 11) => {
                "their names lack one of them"
            }
            None => match validate_default_columns(table, &sample) {
                Ok(()) => return Ok(Self::DEFAULT.without_implausible_spans(table, &sample)),
                Err(cause) => cause,
            },
        };
        let message = format!(
            "cannot identify the query, subject, E-value and bit score among the {} columns: {cause}",
            table.get_column_count()
        );
        Err(build_naming_error(table, message, &[&QUERY, &SUBJECT, &EVALUE, &BIT_SCORE]))
    }

    /// If `has_default_ids` is `true`, the query and subject default to the first two columns when
    /// the header does not name them.
    fn from_names(
        find_index: impl Fn(&Role) -> Option<usize>,
        has_default_ids: bool,
    ) -> Option<Self> {
        let (evalue, bit_score) = (find_index(&EVALUE)?, find_index(&BIT_SCORE)?);
        let (query, subject) = match (find_index(&QUERY), find_index(&SUBJECT)) {
            (None | Some(0), None | Some(1)) if has_default_ids && evalue.min(bit_score) > 1 => {
                (0, 1)
            }
            (query, subject) => query.zip(subject)?,
        };
        Some(Self {
            query,
            subject,
            evalue,
            bit_score,
            identity: find_index(&IDENTITY),
            query_span: find_index(&QUERY_START).zip(find_index(&QUERY_END)),
            subject_span: find_index(&SUBJECT_START).zip(find_index(&SUBJECT_END)),
            query_length: find_index(&QUERY_LENGTH),
        })
    }

    /// Discards the default span columns if they are inconsistent with the alignment length in
    /// column 4, for example if columns 7 to 10 are `sstart send qlen slen`. The span of a
    /// translated alignment is 3 times the alignment length.
    fn without_implausible_spans(self, table: &Table, sample: &Sample) -> Self {
        let is_implausible = |row: &&Vec<String>| {
            let parse_cell = |column: usize| row.get(column)?.parse::<f64>().ok();
            [(6, 7), (8, 9)].into_iter().any(|(start, end)| {
                let span_length = parse_cell(start)
                    .zip(parse_cell(end))
                    .map(|(start, end)| (end - start).abs() + 1.0);
                span_length.zip(parse_cell(3)).is_some_and(|(span_length, length)| {
                    !(length / 4.0..=4.0 * length).contains(&span_length)
                })
            })
        };
        if 2 * sample.rows.iter().filter(is_implausible).count() <= sample.rows.len() {
            return self;
        }
        table.get_source().add_warning(
            "the columns 7 to 10 are not the start and end of the alignments, and are ignored; \
             name them after the path, as in `FILE#qseqid,sseqid,pident,length,qstart,qend,…`",
        );
        Self { query_span: None, subject_span: None, ..self }
    }

    /// Parses a well-formed row. Returns `None` if it requires
    /// [`parse_row_checked`](Self::parse_row_checked).
    #[inline]
    fn parse_row_fast<'a>(&self, cells: &[&'a str]) -> Option<Alignment<'a>> {
        let get_cell =
            |column: usize| cells.get(column).copied().filter(|get_cell| !get_cell.is_empty());
        let parse_span = |columns: Option<(usize, usize)>| match columns {
            Some((start, end)) => Some(Some(normalize_span(
                get_cell(start)?.parse().ok()?,
                get_cell(end)?.parse().ok()?,
            ))),
            None => Some(None),
        };
        let parse_score =
            |column| get_cell(column)?.parse().ok().filter(|score| (0.0..1e30).contains(score));
        Some(Alignment {
            query: get_cell(self.query)?,
            subject: get_cell(self.subject).filter(|&subject| subject != NO_SUBJECT)?,
            evalue: parse_score(self.evalue)?,
            bit_score: parse_score(self.bit_score)? as f32,
            identity: match self.identity {
                Some(column) => {
                    Some(to_percent(parse_score(column).filter(|&cell| cell <= 100.0)?))
                }
                None => None,
            },
            query_span: parse_span(self.query_span)?,
            subject_span: parse_span(self.subject_span)?,
            query_length: match self.query_length {
                Some(column) => Some(get_cell(column)?.parse().ok()?),
                None => None,
            },
        })
    }

    #[cold]
    fn parse_row_checked<'a>(&self, row: Row<'a>) -> Result<Alignment<'a>> {
        let parse_bounded_number =
            |column: usize, field_name: &str, max_value: f64| match row.parse_number(column)? {
                Some(number) if (0.0..=max_value).contains(&number) => Ok(number),
                Some(_) => Err(row
                    .build_error(format!("`{}` is not a valid {field_name}", row.get(column)))
                    .with_hint(LAYOUT_HINT)),
                None => Err(row
                    .build_error(format!("the row has no {field_name}"))
                    .with_hint("if the file is truncated, run the search again")),
            };
        let parse_position =
            |column| match parse_bounded_number(column, "position", u32::MAX.into())? {
                position if position.fract() == 0.0 => Ok(position as u32),
                _ => Err(row
                    .build_error(format!("`{}` is not a valid position", row.get(column)))
                    .with_hint(LAYOUT_HINT)),
            };
        let parse_span = |columns: Option<(usize, usize)>| -> Result<_> {
            columns
                .map(|(start, end)| {
                    Ok(normalize_span(parse_position(start)?, parse_position(end)?))
                })
                .transpose()
        };
        let identity =
            self.identity.map(|column| parse_bounded_number(column, "percent identity", 100.0));
        Ok(Alignment {
            query: row.parse_id(self.query)?,
            subject: row.parse_id(self.subject)?,
            evalue: parse_bounded_number(self.evalue, "E-value", 1e30)?,
            bit_score: parse_bounded_number(self.bit_score, "bit score", 1e30)? as f32,
            identity: identity.transpose()?.map(to_percent),
            query_span: parse_span(self.query_span)?,
            subject_span: parse_span(self.subject_span)?,
            query_length: self.query_length.map(parse_position).transpose()?,
        })
    }
}

/// Validates the unnamed columns of `table` against the 12 default columns. The error describes the
/// mismatch.
fn validate_default_columns(table: &Table, sample: &Sample) -> Result<(), &'static str> {
    let ColumnLayout { evalue, bit_score, .. } = ColumnLayout::DEFAULT;
    let is_too_large = |cell: &str| cell.parse().is_ok_and(|evalue: f64| evalue > MAX_BEST_EVALUE);
    let has_several_rows = sample.rows.len() > 1;
    let has_later_evalues = (bit_score..sample.get_max_width())
        .any(|column| sample.has_any(column, is_small_probability));
    if table.get_column_count() < DEFAULT_COLUMN_COUNT {
        Err("BLAST's default has 12")
    } else if sample.has_any(bit_score, is_small_probability) {
        Err("column 12 holds E-values, not bit scores")
    } else if has_several_rows && sample.has_only(evalue, is_too_large)
        || (has_several_rows || has_later_evalues)
            && sample.has_only(evalue, |cell| is_digits(cell) && cell != "0")
        || has_later_evalues
            && !sample
                .has_any(evalue, |cell| is_small_probability(cell) || matches!(cell, "0" | "0.0"))
    {
        Err("column 11 does not hold E-values")
    } else {
        Ok(())
    }
}

/// Converts `identity` to a percentage. MMseqs2 writes a fraction; no alignment is as low as 1%.
fn to_percent(identity: f64) -> f32 {
    (if identity <= 1.0 { 100.0 * identity } else { identity }) as f32
}

/// Converts BLAST's 1-based inclusive positions, swapped on the reverse strand, to a 0-based range.
fn normalize_span(start: u32, end: u32) -> Range<u32> {
    start.min(end).saturating_sub(1)..start.max(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: &str = "a\tb\t30.5\t820\t528\t15\t5\t812\t16\t805\t3.5e-103\t334\n";

    fn parse_rows(text: &str) -> Result<Vec<String>> {
        let mut rows = Vec::new();
        read_alignments(&Source::from_text("hits", text), |row| rows.push(format!("{row:?}")))?;
        Ok(rows)
    }

    #[test]
    fn reads_default_columns_in_all_dialects() {
        let expected = parse_rows(ROW).unwrap();
        assert!(expected[0].contains("evalue: 3.5e-103, bit_score: 334.0, identity: Some(30.5)"));
        assert!(expected[0].contains("query_span: Some(4..812)"));
        for text in [
            ROW.replace('\t', ","),
            ROW.replace("30.5", "0.305"),
            ROW.replace('\t', ";").replace('.', ","),
            ROW.replace("\t334", "\t 334\t820\t810"),
            format!("# BLASTP 2.12\n# Query: a\n# 1 hits found\n{ROW}"),
        ] {
            assert_eq!(parse_rows(&text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn finds_custom_columns_by_name() {
        let fields =
            parse_rows("# Fields: bit score, evalue, query id, subject id\n50\t1e-9\ta\tb\n");
        let header = parse_rows("qseqid\tsseqid\tevalue\tbitscore\na\tb\t1e-9\t50\n").unwrap();
        assert_eq!(fields.unwrap(), header);
        assert!(header[0].contains("evalue: 1e-9, bit_score: 50.0, identity: None"));
    }

    #[test]
    fn rejects_unnamed_custom_columns_and_truncated_rows() {
        assert!(
            parse_rows("a\tb\t1e-9\t50\n").unwrap_err().to_string().contains("cannot identify")
        );
        let with_lengths = ROW.replace("\t3.5e", "\t820\t810\t3.5e").repeat(2);
        assert!(parse_rows(&with_lengths).unwrap_err().to_string().contains("cannot identify"));
        let message = parse_rows(&format!("{ROW}{ROW}a\tb\t30.5\t820")).unwrap_err().to_string();
        assert!(message.contains("no E-value") && message.contains("hits:3"), "{message}");
    }

    #[test]
    fn keeps_header_like_row_and_accepts_empty_file() {
        assert_eq!(parse_rows(&ROW.replace("a\tb", "query\ttarget")).unwrap().len(), 1);
        assert!(parse_rows("").unwrap().is_empty());
        assert!(parse_rows("# BLASTP\n# 0 hits found\n").unwrap().is_empty());
    }

    #[test]
    fn mutated_input_returns_valid_rows_or_error() {
        let named_table =
            "# Fields: query id, subject id, evalue, bit score\na\tb\t1e-9\t50\na\tc\t0\t70\n";
        crate::fuzz::fuzz_reader(&[named_table, &ROW.repeat(3)], |source| {
            read_alignments(source, |row| {
                assert!(row.evalue >= 0.0 && row.bit_score.is_finite() && !row.query.is_empty());
            })
        });
    }
}
