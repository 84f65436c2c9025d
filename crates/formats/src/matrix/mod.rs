//! Reads and writes protein-by-genome matrices. The layout is detected from the header.
//!
//! | Layout | Cells |
//! |---|---|
//! | Plain, and the `.Rtab` of Roary and Panaroo | as declared by [`CellValueType`] |
//! | `gene_presence_absence.csv` of Roary and Panaroo, and PIRATE's gene families | gene ids, or empty |
//! | PhyloProfile, wide | the ortholog and its scores, or `NA` |
//! | PhyloProfile, long | one row per protein and genome that contains it |

mod cells;
mod header;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use cokin_ids::ProteinIndex;
use cokin_profile::{PresenceCollector, Profiles, ProfilesBuilder, bits};
use cokin_table::{Cell, Header, Result, Separator, Source, Table, Writer, equals_any_ignore_case};

use crate::layout::finder::open_table;
use crate::layout::known::{KnownLayout, TableKind};
use cells::{CellClassifier, has_gene_id};
pub use cells::{CellValueType, PresenceCutoff};
use header::GenomeColumns;

/// The labels that spreadsheets use for a row of totals.
const TOTAL_ROW_LABELS: &[&str] = &["Total", "Grand Total"];

/// The core gene rows of a large pangenome contain only `1`, and a cell occupies one bit.
const MAX_COMPRESSION_RATIO: u64 = 5000;

/// Reads a matrix in any supported layout. If `is_transposed` is true, the rows are genomes.
pub fn read_matrix(
    source: &Source,
    cutoff: PresenceCutoff,
    is_transposed: bool,
) -> Result<Profiles> {
    let source = &source.clone().with_max_compression_ratio(MAX_COMPRESSION_RATIO);
    let (mut table, layout) = open_table(source, TableKind::Matrix, Header::Required)?;
    let profiles = match header::find_long_format_columns(&table) {
        Some(columns) => read_long_format(&mut table, columns)?,
        None if is_transposed => {
            let (transposed_profiles, row_order) =
                read_wide_format(source, &mut table, layout, cutoff, true)?;
            let row_order: Vec<_> = row_order
                .iter()
                .filter_map(|id| transposed_profiles.get_proteins().find_protein(id))
                .collect();
            transposed_profiles.transpose_proteins(&row_order)
        }
        None => read_wide_format(source, &mut table, layout, cutoff, false)?.0,
    };
    if profiles.get_proteins().is_empty() {
        let hint = "the matrix requires a header of genome names, and one row per protein";
        return Err(source.build_error("the matrix has no rows").with_hint(hint));
    }
    Ok(profiles)
}

/// Reads the rows as profiles. If `is_transposed` is true, also returns the row ids in file order.
fn read_wide_format(
    source: &Source,
    table: &mut Table,
    layout: &KnownLayout,
    cutoff: PresenceCutoff,
    is_transposed: bool,
) -> Result<(Profiles, Vec<String>)> {
    let columns = GenomeColumns::from_table(table, layout, is_transposed)?;
    let mut classifier = CellClassifier::new(cutoff, columns.has_gene_lists);
    let mut builder = ProfilesBuilder::new(columns.names.clone());
    let separator = match table.get_separator() {
        Separator::Byte(byte) => byte,
        Separator::Spaces => b' ',
    };
    let can_pack = classifier.accepts_binary_digits()
        && columns.id_column == 0
        && source.get_column_names().is_empty()
        && columns.column_indices.len() + 1 == table.get_column_count();
    let mut presence_bits = vec![0; bits::count_words(columns.names.len())];
    let (mut line_numbers, mut row_order) = (Vec::new(), Vec::new());

    while table.advance_row()? {
        let cell_count = columns.names.len();
        let packed_id_length = can_pack
            .then(|| pack_digits(table.get_line(), separator, cell_count, &mut presence_bits));
        let row = match packed_id_length.flatten() {
            Some(id_length) => table.parse_row_prefix(id_length),
            None => {
                let row = table.parse_row()?;
                if equals_any_ignore_case(row.get(columns.id_column), TOTAL_ROW_LABELS) {
                    source.add_count("rows of totals skipped", 1);
                    continue;
                }
                columns.validate_width(row)?;
                classifier.read_row(row, &columns, &mut presence_bits)?;
                row
            }
        };
        let protein = builder.add_protein(None, row.parse_id(columns.id_column)?);
        if let Some(first_line) = line_numbers.get(protein.to_usize()) {
            let error = row.build_error(format!(
                "duplicate row id `{}`, first used on line {first_line}",
                row.get(columns.id_column)
            ));
            return Err(error.with_hint("delete one of the two rows, or make the ids unique"));
        }
        line_numbers.push(row.get_line_number());
        row_order.extend(is_transposed.then(|| row.get(columns.id_column).to_owned()));
        builder.get_row_mut(protein).copy_from_slice(&presence_bits);
    }
    let profiles = builder.build_profiles();
    classifier.validate_matrix(source, &profiles)?;
    Ok((profiles, row_order))
}

/// Packs the last `cell_count` cells of `line` into `presence_bits`, four at a time, and returns
/// the byte length of the preceding id. Returns `None` unless each cell is exactly `0` or `1`.
#[inline]
fn pack_digits(
    line: &str,
    separator: u8,
    cell_count: usize,
    presence_bits: &mut [u64],
) -> Option<usize> {
    const DIGIT_MASK: u64 = 0x0100_0100_0100_0100;
    let (id, digits) = line.as_bytes().split_at(line.len().checked_sub(2 * cell_count)?);
    let zero_cells = [separator, b'0', separator, b'0', separator, b'0', separator, b'0'];
    let mut difference_bits = 0;
    for (word, digits) in presence_bits.iter_mut().zip(digits.chunks(128)) {
        let (cell_groups, remainder) = digits.as_chunks();
        let mut last_group = zero_cells;
        last_group[..remainder.len()].copy_from_slice(remainder);
        // The multiplication moves the low bits of the four digits to the top of the word.
        let mut pack_group = |word: u64, cell_group: &[u8; 8]| {
            let digit_bits = u64::from_le_bytes(*cell_group) ^ u64::from_le_bytes(zero_cells);
            difference_bits |= digit_bits;
            word << 4 | digit_bits.wrapping_mul(1 << 52 | 1 << 37 | 1 << 22 | 1 << 7) >> 60
        };
        *word = cell_groups.iter().rfold(pack_group(0, &last_group), pack_group);
    }
    (difference_bits & !DIGIT_MASK == 0 && !id.contains(&separator)).then_some(id.len())
}

fn read_long_format(
    table: &mut Table,
    [protein, genome, ortholog]: [usize; 3],
) -> Result<Profiles> {
    let mut presences = PresenceCollector::default();
    while let Some(row) = table.read_row()? {
        let cell = (
            presences.intern_protein(row.parse_id(protein)?),
            presences.intern_genome(row.parse_id(genome)?),
        );
        if has_gene_id(row, ortholog) {
            presences.set_present(cell.0, cell.1);
        }
    }
    Ok(presences.build_profiles())
}

/// Writes `protein`, then 0 or 1 for each genome.
pub fn write_matrix(profiles: &Profiles, output: impl Write + Send) -> io::Result<()> {
    let genomes = profiles.get_genomes().iter().map(String::as_str);
    let mut table = Writer::new(output, ["protein"].into_iter().chain(genomes).collect::<Vec<_>>());
    table.write_rows_parallel(profiles.get_proteins().len(), |protein, rows| {
        let protein = ProteinIndex::new(protein);
        let digits = BinaryCells(profiles.get_row(protein), profiles.get_genomes().len());
        rows.append_row((profiles.get_proteins().get_label(protein), digits));
    })?;
    table.finish_table()
}

/// A bit set and its length, formatted as tab-separated `0` and `1` cells.
struct BinaryCells<'a>(&'a [u64], usize);

impl Cell for BinaryCells<'_> {
    fn write_cell(&self, output: &mut Vec<u8>) {
        let end = output.len() + (2 * self.1).saturating_sub(1);
        for word in self.0 {
            let format_nibble = |nibble_index: usize| {
                let digit_bits =
                    (word >> (4 * nibble_index) & 0xf) * (1 | 1 << 15 | 1 << 30 | 1 << 45);
                (digit_bits & 0x0001_0001_0001_0001 | u64::from_le_bytes(*b"0\t0\t0\t0\t"))
                    .to_le_bytes()
            };
            output.extend_from_slice(std::array::from_fn::<_, 16, _>(format_nibble).as_flattened());
        }
        output.truncate(end);
    }
}
