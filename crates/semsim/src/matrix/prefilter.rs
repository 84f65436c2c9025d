//! Excludes the cells of a row that cannot be selected, using term scores quantized to one byte.
//!
//! Each distinct row term is scored once against all column terms. A row then costs only byte sums,
//! which estimate each score within half a quantization step. The candidates are scored exactly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cokin_ontology::TermIndex;
use cokin_simd::run_vectorized;
use rayon::prelude::*;

use super::kernel::KernelBuffers;
use super::lanes::LANE_COUNT;
use super::selection::Selection;
use super::tables::LookupTables;
use crate::method::{Combine, Measure};
use crate::score::round_to_u32;

/// The prefilter is not built if it requires more memory than this.
const MAX_BYTES: usize = 3 << 29;
/// The minimum mean number of rows per distinct term at which the prefilter is faster.
const MIN_TERM_REUSE: usize = 3;
/// The cost of scoring one pair separately, relative to one cell of a full row.
const PAIR_COST: usize = 24;
/// The maximum estimation error: half a step, plus the rounding error of a printed score.
const ERROR_MARGIN: f32 = 0.51;
/// The number of terms quantized together, one byte each in one vector.
const BLOCK_SIZE: usize = 4 * LANE_COUNT;
const QUANTIZATION_STEPS: f32 = u8::MAX as f32;

/// One term's scores, in quantization steps.
#[derive(Debug, Default)]
struct QuantizedScores {
    slot_scores: Vec<u8>,
    /// The maximum score with any term of each column.
    column_scores: Vec<u8>,
}

#[derive(Debug)]
pub struct Prefilter {
    scores_by_term: Vec<QuantizedScores>,
    /// The number of each column's terms.
    term_counts: Vec<f32>,
    /// The minimum selected score, in quantization steps.
    min_score: f32,
    max_partners: Option<usize>,
}

impl Prefilter {
    /// Returns `None` if a prefilter would not be faster, or would exceed `MAX_BYTES`.
    pub fn new(tables: &LookupTables, selection: Selection) -> Option<Self> {
        let (corpus, method) = (tables.scorer.corpus, tables.scorer.method);
        // The estimate for `Combine::Avg` is only an upper bound, so it cannot rank the columns.
        let max_partners = selection.max_partners.filter(|_| method.combine != Combine::Avg);
        let usage_count: usize =
            tables.row_terms.iter().map(|&(_, usage_count)| usage_count as usize).sum();
        let byte_count =
            tables.row_terms.len() * (tables.information.len() + tables.column_slots.len());
        let is_beneficial = (selection.min_score > 0.0 || max_partners.is_some())
            && !method.measure.compares_sets()
            && usage_count >= MIN_TERM_REUSE * tables.row_terms.len();
        if !is_beneficial || byte_count > MAX_BYTES {
            return None;
        }
        let max_score = match method.measure {
            Measure::Resnik => (corpus.count_annotated() as f64).ln().max(1.0),
            _ => 1.0,
        };
        let scale = f64::from(QUANTIZATION_STEPS) / max_score;
        let process_block = |buffers: &mut KernelBuffers, block: &[(TermIndex, u32)]| {
            let quantized_scores = run_vectorized(
                #[inline(always)]
                || quantize_block(buffers, tables, block, scale),
            );
            block.iter().map(|entry| entry.0).zip(quantized_scores).collect::<Vec<_>>()
        };
        let blocks = tables
            .row_terms
            .par_chunks(BLOCK_SIZE)
            .map_init(|| KernelBuffers::new(tables), process_block);
        let mut scores_by_term: Vec<_> =
            corpus.ontology.iter_terms().map(|_| QuantizedScores::default()).collect();
        for (term, quantized_scores) in blocks.flatten_iter().collect::<Vec<_>>() {
            scores_by_term[term.to_usize()] = quantized_scores;
        }
        let term_counts = tables.column_slots.iter().map(|slots| slots.len() as f32).collect();
        Some(Self {
            scores_by_term,
            term_counts,
            min_score: (selection.min_score * scale) as f32,
            max_partners,
        })
    }

    /// Returns the eligible columns from `first_column` that a row with `terms` may select.
    /// Returns `None` if scoring them separately would cost more than scoring the full row.
    pub fn find_candidates(
        &self,
        tables: &LookupTables,
        terms: &[TermIndex],
        first_column: usize,
        is_eligible: impl Fn(usize) -> bool,
    ) -> Option<Vec<u32>> {
        let (combine, m) = (tables.scorer.method.combine, terms.len() as f32);
        let term_counts = &self.term_counts[first_column..];
        let (row_sums, slot_scores, upper_bounds) = run_vectorized(
            #[inline(always)]
            || {
                let (row_sums, slot_scores) =
                    self.aggregate_best_matches(terms, first_column, combine);
                // Most columns fail even if each of their terms has a perfect match.
                let mut upper_bounds = vec![0.0; row_sums.len()];
                for ((upper_bound, &row_sum), &n) in
                    upper_bounds.iter_mut().zip(&row_sums).zip(term_counts)
                {
                    *upper_bound =
                        estimate_score(combine, (row_sum as f32, m), (QUANTIZATION_STEPS * n, n))
                            + ERROR_MARGIN;
                }
                (row_sums, slot_scores, upper_bounds)
            },
        );
        let (mut min_score, mut top_estimates, mut candidates) =
            (self.min_score, BinaryHeap::new(), Vec::new());
        for (column_offset, &upper_bound) in upper_bounds.iter().enumerate() {
            let column = first_column + column_offset;
            if upper_bound < min_score || term_counts[column_offset] == 0.0 || !is_eligible(column)
            {
                continue;
            }
            let column_matches = tables.column_slots[column]
                .iter()
                .map(|&slot| i32::from(slot_scores[slot as usize]));
            let estimate = estimate_score(
                combine,
                (row_sums[column_offset] as f32, m),
                (column_matches.sum::<i32>() as f32, term_counts[column_offset]),
            );
            if estimate + ERROR_MARGIN < min_score {
                continue;
            }
            candidates.push((column, estimate));
            if let Some(max_partners) = self.max_partners {
                // Non-negative floats have the same order as their bit patterns.
                top_estimates.push(Reverse(estimate.to_bits()));
                if let Some(Reverse(min_top_bits)) =
                    (top_estimates.len() >= max_partners).then(|| top_estimates.pop()).flatten()
                {
                    min_score = min_score.max(f32::from_bits(min_top_bits) - ERROR_MARGIN);
                }
            }
        }
        candidates.retain(|&(_, estimate)| estimate + ERROR_MARGIN >= min_score);
        let cost: usize =
            candidates.iter().map(|&(column, _)| tables.column_slots[column].len()).sum();
        (PAIR_COST * cost <= tables.column_slots.get_items().len())
            .then(|| candidates.into_iter().map(|(column, _)| column as u32).collect())
    }

    /// Returns, for each column from `first_column`, the sum of the best matches of `terms` (their
    /// maximum for [`Combine::Max`]); and for each slot, its best match among `terms`.
    #[inline(always)]
    fn aggregate_best_matches(
        &self,
        terms: &[TermIndex],
        first_column: usize,
        combine: Combine,
    ) -> (Vec<i32>, Vec<u8>) {
        let mut column_scores = vec![0; self.term_counts.len() - first_column];
        let mut slot_scores = vec![0u8; self.scores_by_term[terms[0].to_usize()].slot_scores.len()];
        for quantized_scores in terms.iter().map(|term| &self.scores_by_term[term.to_usize()]) {
            for (aggregate, &score) in
                column_scores.iter_mut().zip(&quantized_scores.column_scores[first_column..])
            {
                let score = i32::from(score);
                *aggregate = if combine == Combine::Max {
                    score.max(*aggregate)
                } else {
                    score + *aggregate
                };
            }
            for (max_score, &score) in slot_scores.iter_mut().zip(&quantized_scores.slot_scores) {
                *max_score = score.max(*max_score);
            }
        }
        (column_scores, slot_scores)
    }
}

/// Estimates a pair's score from each protein's aggregated best matches and term count. For
/// [`Combine::Avg`] the result is an upper bound.
#[inline(always)]
fn estimate_score(combine: Combine, (row_sum, m): (f32, f32), (column_sum, n): (f32, f32)) -> f32 {
    let to_f64_pair = |sum, term_count| (f64::from(sum), f64::from(term_count));
    match combine {
        Combine::Max => row_sum,
        Combine::Avg => (row_sum / m).min(column_sum / n),
        _ => {
            combine.combine_best_matches(to_f64_pair(row_sum, m), to_f64_pair(column_sum, n)) as f32
        }
    }
}

#[inline(always)]
fn quantize_block(
    buffers: &mut KernelBuffers,
    tables: &LookupTables,
    block: &[(TermIndex, u32)],
    scale: f64,
) -> Vec<QuantizedScores> {
    let mut slot_scores = vec![[0; BLOCK_SIZE]; tables.information.len()];
    for first_lane in (0..block.len()).step_by(LANE_COUNT) {
        let terms = std::array::from_fn(|lane| block[(first_lane + lane).min(block.len() - 1)].0);
        for (bytes, scores) in
            slot_scores.iter_mut().zip(buffers.score_terms_uncached(tables, terms))
        {
            for (byte, score) in
                bytes[first_lane..first_lane + LANE_COUNT].iter_mut().zip(&scores.0)
            {
                *byte = round_to_u32(score * scale) as u8;
            }
        }
    }
    let mut column_scores = vec![[0; BLOCK_SIZE]; tables.column_slots.len()];
    for (max_scores, slots) in column_scores.iter_mut().zip(tables.column_slots.iter()) {
        for &slot in slots {
            let scores = slot_scores[slot as usize];
            for lane in 0..BLOCK_SIZE {
                max_scores[lane] = max_scores[lane].max(scores[lane]);
            }
        }
    }
    let extract_lane = |lane: usize| {
        let collect_lane =
            |blocks: &[[u8; BLOCK_SIZE]]| blocks.iter().map(|bytes| bytes[lane]).collect();
        QuantizedScores {
            slot_scores: collect_lane(&slot_scores),
            column_scores: collect_lane(&column_scores),
        }
    };
    (0..block.len().min(BLOCK_SIZE)).map(extract_lane).collect()
}
