//! Aggregates the rows of a search into one record per query and subject.

use std::ops::Range;

use cokin_homology::Alignment;
use rayon::prelude::*;

use super::sequences::{IdMatch, Sequences};

/// The exponent assigned to an E-value of 0 if the search has no nonzero E-value.
const DEFAULT_ZERO_EXPONENT: i32 = -181;

/// The thresholds that a record must satisfy to form a pair.
#[derive(Clone, Copy, Debug)]
pub struct Cutoffs {
    /// The maximum exponent of the E-value. OrthoMCL's -5 accepts 9.9e-5.
    pub max_exponent: i32,
    /// The minimum aligned fraction of the shorter sequence. OrthoMCL uses 0.5.
    pub min_coverage: f64,
}

/// The reason why an alignment row is invalid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AlignmentError {
    /// The id occurs in several species, and the row does not specify the species.
    #[error("ambiguous id `{0}` in `hits`: it occurs in several proteomes")]
    AmbiguousId(String),
    /// The rows have no alignment coordinates, so their coverage is unknown.
    #[error("`min-coverage` = {0} requires alignment coordinates in `hits`")]
    MissingSpans(f64),
}

/// An E-value to three digits, encoded as 1000 × exponent + 100 × mantissa, preserving order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Evalue(i32);

impl Evalue {
    /// Less than every other value, with two spare bits for the flags of a [`SimilarityRecord`].
    const ZERO: Self = Self(i32::MIN / 4);

    fn new(evalue: f64) -> Self {
        if evalue <= 0.0 {
            return Self::ZERO;
        }
        let logarithm = evalue.log10();
        match (
            logarithm.floor() as i32,
            10f64.powf(logarithm - logarithm.floor() + 2.0).round() as i32,
        ) {
            (exponent, 1000) => Self(1000 * (exponent + 1) + 100),
            (exponent, mantissa) => Self(1000 * exponent + mantissa),
        }
    }

    fn get_exponent(self) -> Option<i32> {
        (self != Self::ZERO).then(|| self.0.div_euclid(1000))
    }

    fn compute_log10(self) -> Option<f64> {
        Some(f64::from(self.get_exponent()?) + (f64::from(self.0.rem_euclid(1000)) / 100.0).log10())
    }
}

/// One query-subject hit, packed into 12 bytes since a search may have 100 million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SimilarityRecord {
    pub query: u32,
    pub subject: u32,
    /// The encoded E-value in the high bits, and flags in the two low bits.
    packed_evalue: i32,
}

impl SimilarityRecord {
    const LOW_COVERAGE_FLAG: i32 = 1;
    const BEST_HIT_FLAG: i32 = 2;

    fn new(query: u32, subject: u32, evalue: Evalue, is_covered: bool) -> Self {
        Self {
            query,
            subject,
            packed_evalue: evalue.0 << 2 | if is_covered { 0 } else { Self::LOW_COVERAGE_FLAG },
        }
    }

    pub fn get_evalue(self) -> Evalue {
        Evalue(self.packed_evalue >> 2)
    }

    /// Returns whether the aligned fraction of the shorter sequence is at least `min_coverage`.
    pub fn has_min_coverage(self) -> bool {
        self.packed_evalue & Self::LOW_COVERAGE_FLAG == 0
    }

    pub fn is_best(self) -> bool {
        self.packed_evalue & Self::BEST_HIT_FLAG != 0
    }

    pub fn set_best_flag(&mut self) {
        self.packed_evalue |= Self::BEST_HIT_FLAG;
    }
}

/// The consecutive rows of one query and subject.
#[derive(Clone, Copy, Debug)]
struct PendingHit {
    query: u32,
    subject: u32,
    evalue: Evalue,
}

/// Aggregates the rows of one file, in file order.
#[derive(Debug)]
pub struct SimilarityCollector<'a> {
    sequences: &'a Sequences,
    cutoffs: Cutoffs,
    subject_species: Option<&'a str>,
    last_query: (String, IdMatch),
    pending_hit: Option<PendingHit>,
    spans: Vec<Range<u32>>,
    similarities: Similarities,
}

impl<'a> SimilarityCollector<'a> {
    /// `subject_species` disambiguates subject ids that occur in several species.
    pub fn new(
        sequences: &'a Sequences,
        cutoffs: Cutoffs,
        subject_species: Option<&'a str>,
    ) -> Self {
        let (last_query, similarities) =
            ((String::new(), IdMatch::Unknown), Similarities::default());
        Self {
            sequences,
            cutoffs,
            subject_species,
            last_query,
            pending_hit: None,
            spans: Vec::new(),
            similarities,
        }
    }

    /// Adds the next `row`.
    pub fn add_alignment(&mut self, row: &Alignment) -> Result<(), AlignmentError> {
        self.similarities.row_count += 1;
        if self.last_query.0 != row.query {
            self.last_query = (row.query.to_owned(), self.sequences.find_sequence(row.query, None));
        }
        let (query, subject) = match (
            self.last_query.1,
            self.sequences.find_sequence(row.subject, self.subject_species),
        ) {
            (IdMatch::Unique(query), IdMatch::Unique(subject)) => (query, subject),
            (IdMatch::Ambiguous, _) => {
                return Err(AlignmentError::AmbiguousId(row.query.to_owned()));
            }
            (_, IdMatch::Ambiguous) => {
                return Err(AlignmentError::AmbiguousId(row.subject.to_owned()));
            }
            (query, _) => {
                let id = if query == IdMatch::Unknown { row.query } else { row.subject };
                self.similarities.unknown_id.get_or_insert_with(|| id.to_owned());
                self.similarities.unknown_row_count += 1;
                return Ok(());
            }
        };
        if self
            .pending_hit
            .is_none_or(|pending_hit| (pending_hit.query, pending_hit.subject) != (query, subject))
        {
            self.flush_pending_hit();
            self.pending_hit = Some(PendingHit { query, subject, evalue: Evalue::new(row.evalue) });
        }
        match if self.get_length(query) < self.get_length(subject) {
            &row.query_span
        } else {
            &row.subject_span
        } {
            Some(span) => self.spans.push(span.clone()),
            None if self.cutoffs.min_coverage > 0.0 => {
                return Err(AlignmentError::MissingSpans(self.cutoffs.min_coverage));
            }
            None => {}
        }
        Ok(())
    }

    /// Returns the records of the file.
    pub fn into_similarities(mut self) -> Similarities {
        self.flush_pending_hit();
        self.similarities
    }

    fn get_length(&self, sequence: u32) -> u64 {
        self.sequences.entries[sequence as usize].length.into()
    }

    fn flush_pending_hit(&mut self) {
        let Some(PendingHit { query, subject, evalue }) = self.pending_hit.take() else { return };
        self.spans.sort_unstable_by_key(|span| span.start);
        let (mut covered_length, mut covered_end) = (0, 0);
        for span in self.spans.drain(..) {
            covered_length += u64::from(span.end.saturating_sub(span.start.max(covered_end)));
            covered_end = covered_end.max(span.end);
        }
        let shorter_length = self.get_length(query).min(self.get_length(subject)).max(1);
        let coverage_per_mille = (2000 * covered_length + shorter_length) / (2 * shorter_length);
        self.similarities.min_exponent =
            self.similarities.min_exponent.into_iter().chain(evalue.get_exponent()).min();
        // A record above `max_exponent` cannot affect the best hits; one with low coverage can.
        if query != subject
            && evalue.get_exponent().is_none_or(|exponent| exponent <= self.cutoffs.max_exponent)
        {
            let is_covered = coverage_per_mille as f64 / 1000.0 >= self.cutoffs.min_coverage;
            self.similarities
                .records
                .push(SimilarityRecord::new(query, subject, evalue, is_covered));
        }
    }
}

/// The records of a search.
#[derive(Clone, Debug, Default)]
pub struct Similarities {
    records: Vec<SimilarityRecord>,
    min_exponent: Option<i32>,
    /// The number of rows read.
    pub row_count: u64,
    /// The number of rows skipped because they name a protein that is in no proteome.
    pub unknown_row_count: u64,
    /// An example of an unknown id.
    pub unknown_id: Option<String>,
}

/// The error for hits whose ids match almost no protein in the proteomes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "fewer than 1% of the hits match proteins of `proteomes`: `hits` has ids like `{hit_id}`, and `proteomes` like `{sequence_id}`"
)]
pub struct UnknownIdsError {
    hit_id: String,
    sequence_id: String,
}

impl Similarities {
    /// Returns an error if fewer than 1% of the rows reference proteins in `sequences`.
    pub fn check_match_rate(&self, sequences: &Sequences) -> Result<(), UnknownIdsError> {
        let is_mismatch = 100 * (self.row_count - self.unknown_row_count) < self.row_count;
        let Some(hit_id) = self.unknown_id.clone().filter(|_| is_mismatch) else { return Ok(()) };
        let proteins = sequences.get_proteins();
        let sequence_id = proteins.iter_indices().next().map_or("", |index| proteins.get_id(index));
        Err(UnknownIdsError { hit_id, sequence_id: sequence_id.to_owned() })
    }

    /// Merges the records of `other`. The result is independent of the merge order.
    pub fn merge_records(&mut self, mut other: Self) {
        // Append to the longer vector, so that the records of a single file are never copied.
        if other.records.len() > self.records.len() {
            std::mem::swap(&mut self.records, &mut other.records);
        }
        self.records.append(&mut other.records);
        self.min_exponent = self.min_exponent.into_iter().chain(other.min_exponent).min();
        self.row_count += other.row_count;
        self.unknown_row_count += other.unknown_row_count;
        self.unknown_id = self.unknown_id.take().into_iter().chain(other.unknown_id).min();
    }

    /// Returns the best record per query and subject, sorted, and the pair weight function.
    pub(crate) fn into_sorted_records(
        mut self,
    ) -> (Vec<SimilarityRecord>, impl Fn(Evalue, Evalue) -> f64 + Sync) {
        self.records.par_sort_unstable();
        self.records.dedup_by_key(|record| (record.query, record.subject));
        let zero_exponent =
            self.min_exponent.map_or(DEFAULT_ZERO_EXPONENT, |min_exponent| min_exponent - 1);
        let compute_weight = move |forward: Evalue, reverse: Evalue| match (
            forward.compute_log10(),
            reverse.compute_log10(),
        ) {
            (Some(forward), Some(reverse)) => -(forward + reverse) / 2.0,
            _ => {
                -f64::from(
                    forward.get_exponent().unwrap_or(zero_exponent)
                        + reverse.get_exponent().unwrap_or(zero_exponent),
                ) / 2.0
            }
        };
        (self.records, compute_weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evalue_retains_three_significant_digits() {
        for exponent in -320..2 {
            for (text, mantissa) in [("1", 100), ("3.52", 352), ("9.99", 999), ("1.234", 123)] {
                let evalue = Evalue::new(format!("{text}e{exponent}").parse().unwrap());
                assert_eq!(evalue, Evalue(1000 * exponent + mantissa));
                assert_eq!(SimilarityRecord::new(0, 1, evalue, false).get_evalue(), evalue);
            }
        }
        assert_eq!(SimilarityRecord::new(0, 1, Evalue::new(0.0), false).get_evalue(), Evalue::ZERO);
    }
}
