//! The state of a trait in each genome.

use std::collections::BTreeSet;

use cokin_ids::match_names;
use cokin_profile::GenomeIndex;
use cokin_table::{is_missing, parse_flag};

use crate::error::AssociationError;

/// The maximum number of example values in an error message.
const MAX_EXAMPLE_COUNT: usize = 12;

/// A binary trait that varies across genomes. Genomes with an unknown state are excluded.
#[derive(Clone, Debug, PartialEq)]
pub struct Phenotype {
    pub(crate) genomes: Vec<GenomeIndex>,
    pub(crate) states: Vec<bool>,
    /// The number of genomes that the table does not list.
    pub unlisted_count: usize,
    /// The number of listed genomes whose cell is empty.
    pub unknown_count: usize,
    /// The number of table rows that match no genome name.
    pub unmatched_row_count: usize,
}

impl Phenotype {
    /// Parses the trait states of `genomes` from `(genome name, cell)` pairs. A cell can contain
    /// multiple values separated by `|`. A genome has the trait if any of its values is in
    /// `positive_values`. If `positive_values` is empty, the values must be booleans.
    pub fn from_cells<'a>(
        genomes: &[String],
        cells: impl IntoIterator<Item = (&'a str, &'a str)>,
        positive_values: &[String],
    ) -> Result<Self, AssociationError> {
        let rows: Vec<_> = cells.into_iter().collect();
        let cells = match_names(genomes, rows.iter().copied());
        let listed_count = cells.iter().flatten().count();
        if listed_count == 0 {
            return Err(AssociationError::NoCommonGenome {
                table_name: rows.first().map_or("", |row| row.0).to_owned(),
                profile_name: genomes.first().cloned().unwrap_or_default(),
            });
        }

        let (mut known_genomes, mut states) = (Vec::new(), Vec::new());
        for (genome_index, (genome, cell)) in genomes.iter().zip(&cells).enumerate() {
            if let Some(state) = parse_state(genome, cell.unwrap_or(""), positive_values)? {
                known_genomes.push(GenomeIndex::new(genome_index));
                states.push(state);
            }
        }
        let phenotype = Self {
            unlisted_count: genomes.len() - listed_count,
            unknown_count: listed_count - states.len(),
            unmatched_row_count: rows.len() - listed_count,
            genomes: known_genomes,
            states,
        };
        if phenotype.count_genomes(true) == 0 || phenotype.count_genomes(false) == 0 {
            let values: BTreeSet<_> = cells.into_iter().flatten().flat_map(split_values).collect();
            return Err(AssociationError::ConstantTrait {
                positive_count: phenotype.count_genomes(true),
                known_count: phenotype.states.len(),
                values: values.into_iter().take(MAX_EXAMPLE_COUNT).map(str::to_owned).collect(),
            });
        }
        Ok(phenotype)
    }

    /// Returns the number of genomes whose state is `has_trait`.
    pub fn count_genomes(&self, has_trait: bool) -> usize {
        self.states.iter().filter(|&&state| state == has_trait).count()
    }
}

fn split_values(cell: &str) -> impl Iterator<Item = &str> {
    let is_known = |value: &&str| !is_missing(value) && !value.eq_ignore_ascii_case("unknown");
    cell.split('|').map(str::trim).filter(|value| *value != "?").filter(is_known)
}

fn parse_state(
    genome: &str,
    cell: &str,
    positive_values: &[String],
) -> Result<Option<bool>, AssociationError> {
    let mut state = None;
    for value in split_values(cell) {
        if !positive_values.is_empty() {
            let is_positive = positive_values.iter().any(|positive| is_same_value(value, positive));
            state = Some(is_positive || state == Some(true));
            continue;
        }
        let flag = parse_flag(value).ok_or_else(|| AssociationError::NonBooleanValue {
            genome: genome.to_owned(),
            value: value.to_owned(),
        })?;
        if state.replace(flag) == Some(!flag) {
            return Err(AssociationError::ConflictingValues(genome.to_owned()));
        }
    }
    Ok(state)
}

/// Compares case-insensitively. Punctuation is significant, because it distinguishes `Gram+` from
/// `Gram-`.
fn is_same_value(value: &str, expected: &str) -> bool {
    value.to_lowercase() == expected.trim().to_lowercase()
        || parse_flag(value).is_some_and(|flag| parse_flag(expected) == Some(flag))
}
