//! Classifies matrix cells as present or absent. A 0 is an absence as a count but the best possible
//! E-value, so cells that are invalid for the declared value type are rejected.

use cokin_profile::{Profiles, bits};
use cokin_table::{Result, Row, Source, is_missing, parse_flag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::header::{GenomeColumns, parse_presence_keyword};

const VALUES_HINT: &str = "declare the value type: in the step `profile`, set `values` to `evalue`, \
                          `bitscore` or `count`";

/// The type of the values in a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CellValueType {
    /// 1 or 0, TRUE or FALSE, yes or no.
    Presence,
    /// The number of copies.
    Count,
    /// The best E-value, or empty if there is no hit. 0 is the best possible.
    Evalue,
    /// The best bit score, or 0 or empty if there is no hit.
    Bitscore,
}

/// The value type of a matrix, and the thresholds for presence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PresenceCutoff {
    /// The value type of the cells.
    pub values: CellValueType,
    /// The exclusive upper bound of the E-value of a presence.
    pub max_evalue: f64,
    /// The inclusive lower bound of the bit score of a presence, which must also be above 0.
    pub min_bitscore: f64,
}

impl PresenceCutoff {
    /// The cutoff for a binary matrix.
    pub const PRESENCE: Self =
        Self { values: CellValueType::Presence, max_evalue: 0.0, min_bitscore: 0.0 };
}

/// Classifies cells, and tracks the statistics that `validate_matrix` needs.
pub struct CellClassifier {
    cutoff: PresenceCutoff,
    has_gene_lists: bool,
    missing_count: u64,
    has_non_binary_value: bool,
}

impl CellClassifier {
    pub fn new(cutoff: PresenceCutoff, has_gene_lists: bool) -> Self {
        Self { cutoff, has_gene_lists, missing_count: 0, has_non_binary_value: false }
    }

    /// Returns whether the cell `1` is a presence and the cell `0` an absence.
    pub fn accepts_binary_digits(&self) -> bool {
        !self.has_gene_lists
            && matches!(self.cutoff.values, CellValueType::Presence | CellValueType::Count)
    }

    pub fn read_row(
        &mut self,
        row: Row,
        columns: &GenomeColumns,
        presence_bits: &mut [u64],
    ) -> Result<()> {
        presence_bits.fill(0);
        for (genome_index, &column) in columns.column_indices.iter().enumerate() {
            let is_present = match self.has_gene_lists {
                true => has_gene_id(row, column),
                false => self.read_cell(row, column, &columns.names[genome_index])?,
            };
            bits::set_bit(presence_bits, genome_index, is_present);
        }
        Ok(())
    }

    #[inline]
    fn read_cell(&mut self, row: Row, column: usize, genome: &str) -> Result<bool> {
        let (cell, values) = (row.get(column), self.cutoff.values);
        let reject_cell = |reason: &str, hint: &str| {
            Err(row
                .build_error(format!("`{cell}` in column `{genome}` is {reason}"))
                .with_hint(hint))
        };
        let number = match (cell, values) {
            ("", _) => None,
            ("0", _) => Some(0.0),
            ("1", _) => Some(1.0),
            (_, CellValueType::Presence) => {
                match parse_flag(cell).or_else(|| parse_presence_keyword(cell)) {
                    Some(flag) => Some(f64::from(flag)),
                    None if is_missing(cell) => None,
                    None => match row.parse_number(column) {
                        Ok(number) => number,
                        Err(_) => {
                            return reject_cell(
                                "neither a presence nor an absence",
                                "write 1 or 0, or add `#ignore=COLUMN` to the path if the column is no genome",
                            );
                        }
                    },
                }
            }
            // Older versions of BLAST omit the mantissa of `1e-180`.
            (_, CellValueType::Evalue) if cell.starts_with("e-") => {
                match format!("1{cell}").parse() {
                    Ok(number) => Some(number),
                    Err(_) => row.parse_number(column)?,
                }
            }
            _ => row.parse_number(column)?,
        };
        let Some(number) = number else {
            self.missing_count += 1;
            return Ok(false);
        };
        let is_binary = number == 0.0 || number == 1.0;
        self.has_non_binary_value |= !is_binary;
        match values {
            CellValueType::Presence if is_binary => Ok(number == 1.0),
            CellValueType::Presence => {
                reject_cell("neither 0 nor 1, so the file is not a presence matrix", VALUES_HINT)
            }
            _ if number < 0.0 => {
                reject_cell("negative", "provide the untransformed values, not their logarithms")
            }
            CellValueType::Count if number.fract() != 0.0 => {
                reject_cell("not an integer count", VALUES_HINT)
            }
            CellValueType::Count => Ok(number > 0.0),
            CellValueType::Evalue => Ok(number < self.cutoff.max_evalue),
            CellValueType::Bitscore if number > 0.0 && number < 1e-3 => reject_cell(
                "too small for a bit score",
                "if the cells are E-values, set `values` to `evalue`",
            ),
            CellValueType::Bitscore => Ok(number > 0.0 && number >= self.cutoff.min_bitscore),
        }
    }

    /// Fails or warns if the cell statistics suggest a different value type than the declared one.
    pub fn validate_matrix(&self, source: &Source, profiles: &Profiles) -> Result<()> {
        let mut proteins = profiles.get_proteins().iter_indices();
        if self.accepts_binary_digits() {
            if self.missing_count > 0
                && proteins.all(|protein| profiles.count_presences(protein) == 0)
            {
                let cause =
                    "every cell is 0 or empty, as in a matrix of E-values, where 0 is the best hit";
                return Err(source.build_error(cause).with_hint(VALUES_HINT));
            }
            source.add_count("empty or unknown cells, read as absent", self.missing_count);
        } else if self.cutoff.values == CellValueType::Evalue
            && !(self.has_gene_lists || self.has_non_binary_value || self.missing_count > 0)
        {
            source.add_warning(
                "every cell is 0 or 1, and as E-values 0 means present; \
                 if they are presences, omit `values`",
            );
        }
        Ok(())
    }
}

/// Returns whether the cell at `column` contains a gene id. PhyloProfile encodes an absent gene as
/// `NA` or `NA#NA#NA`, and Scoary accepts Roary's layout with `0` for an absent gene.
pub fn has_gene_id(row: Row, column: usize) -> bool {
    let cell = row.get(column).split('#').next().unwrap_or_default();
    !is_missing(cell) && parse_flag(cell).or_else(|| parse_presence_keyword(cell)) != Some(false)
}
