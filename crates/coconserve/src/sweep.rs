//! Compares tiles of patterns with the blocks whose sizes are within their distance bounds.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use cokin_ids::ProteinIndex;
use cokin_profile::bits;
use cokin_progress::Progress;
use rayon::prelude::*;

use crate::comparison::Comparison;
use crate::direction::Direction;
use crate::error::ComparisonError;
use crate::kernel::{DistanceBound, LANE_COUNT};
use crate::link::FixedPointScore;
use crate::measure::EncodedProfile;

/// The number of patterns compared with each block while it is in the CPU cache.
const TILE_SIZE: usize = 64;

/// Rounding error may misclassify a score within this distance of the threshold.
const ROUNDING_TOLERANCE: f64 = 1e-12;

/// Receives the matches of one pattern.
pub trait MatchSink: Send {
    /// Whether the sink also receives patterns with a lower index, so each pair is visited twice.
    const IS_BIDIRECTIONAL: bool;

    /// Adds `other_pattern`, whose `score` exceeds the threshold.
    fn add_match(&mut self, other_pattern: usize, score: FixedPointScore);

    /// Returns the strength below which the sink discards matches.
    fn get_min_strength(&self) -> f64 {
        f64::NEG_INFINITY
    }

    /// Returns the number of protein links stored, or 0 if the sink's size is bounded.
    fn count_links(&self, _pattern: usize, _members: &[Vec<ProteinIndex>]) -> u64 {
        0
    }
}

/// Collects every match, each pair once.
impl MatchSink for Vec<(u32, FixedPointScore)> {
    const IS_BIDIRECTIONAL: bool = false;

    #[inline]
    fn add_match(&mut self, other_pattern: usize, score: FixedPointScore) {
        self.push((other_pattern as u32, score));
    }

    fn count_links(&self, pattern: usize, members: &[Vec<ProteinIndex>]) -> u64 {
        let member_count = members[pattern].len();
        let count_pairs = |&(other_pattern, _): &(u32, _)| match other_pattern as usize {
            other_pattern if other_pattern == pattern => member_count * (member_count - 1) / 2,
            other_pattern => member_count * members[other_pattern].len(),
        };
        self.iter().map(count_pairs).sum::<usize>() as u64
    }
}

/// The search state of one pattern, or of its complement if `sign` is negative.
struct PatternQuery<'a, S> {
    pattern: usize,
    code: EncodedProfile<'a>,
    sign: f64,
    threshold: f64,
    distance_bound: DistanceBound,
    sink: &'a mut S,
}

impl Comparison<'_> {
    /// Passes to each pattern's sink the patterns, itself included, that score above `threshold`.
    pub(crate) fn scan_patterns<S: MatchSink>(
        &self,
        sinks: &mut [S],
        threshold: f64,
        direction: Direction,
        progress: Progress,
    ) -> Result<(), ComparisonError> {
        let signs: &[f64] = match direction {
            Direction::Positive => &[1.0],
            _ if self.measure == crate::Measure::Jaccard => {
                return Err(ComparisonError::UnsupportedDirection);
            }
            Direction::Negative => &[-1.0],
            Direction::Both => &[1.0, -1.0],
        };
        // With a negative `threshold`, the two directions would overlap.
        let threshold = if signs.len() > 1 { threshold.max(0.0) } else { threshold };
        let (completed_count, tile_count) =
            (AtomicU64::new(0), sinks.len().div_ceil(TILE_SIZE) as u64);
        let link_count = AtomicU64::new(0);
        sinks.par_chunks_mut(TILE_SIZE).with_max_len(1).enumerate().try_for_each(
            |(tile_index, sinks)| {
                for &sign in signs {
                    self.scan_tile(tile_index * TILE_SIZE, sinks, threshold, sign);
                }
                let indexed_sinks = (tile_index * TILE_SIZE..).zip(&*sinks);
                let tile_link_count = indexed_sinks
                    .map(|(pattern, sink)| sink.count_links(pattern, &self.patterns.members))
                    .sum();
                if link_count.fetch_add(tile_link_count, Ordering::Relaxed) + tile_link_count
                    > self.max_links
                {
                    return Err(ComparisonError::LinkLimitExceeded);
                }
                let should_continue =
                    progress(completed_count.fetch_add(1, Ordering::Relaxed) + 1, tile_count);
                should_continue.then_some(()).ok_or(ComparisonError::Cancelled)
            },
        )
    }

    fn scan_tile<S: MatchSink>(
        &self,
        first_pattern: usize,
        sinks: &mut [S],
        threshold: f64,
        sign: f64,
    ) {
        let patterns = first_pattern..first_pattern + sinks.len();
        let mut complement_buffer = Vec::new();
        let codes = match sign > 0.0 {
            true => patterns.clone().map(|pattern| self.patterns.get_code(pattern)).collect(),
            false => self.encode_complements(patterns.clone(), &mut complement_buffer),
        };
        let mut queries: Vec<_> = (patterns.zip(codes).zip(sinks))
            .map(|((pattern, code), sink)| {
                let distance_bound = self.scorer.compute_distance_bound(
                    code.statistics,
                    threshold.max(sink.get_min_strength()),
                );
                PatternQuery { pattern, code, sign, threshold, distance_bound, sink }
            })
            .collect();

        // Scan blocks of similar size first: their high scores raise a sink's minimum strength.
        let first_block = if S::IS_BIDIRECTIONAL { 0 } else { first_pattern / LANE_COUNT };
        let size_blocks = queries
            .iter()
            .map(|query| self.blocks.find_first_block_of_size(query.code.statistics.size));
        let (start, end) =
            size_blocks.fold((usize::MAX, 0), |(min_block, max_block), size_block| {
                (min_block.min(size_block), max_block.max(size_block))
            });
        for block_index in start.max(first_block)..self.blocks.count_blocks() {
            if !self.compare_block(&mut queries, block_index) && block_index >= end {
                break;
            }
        }
        (first_block..start).rev().all(|block_index| self.compare_block(&mut queries, block_index));
    }

    fn encode_complements<'a>(
        &self,
        patterns: Range<usize>,
        buffer: &'a mut Vec<u64>,
    ) -> Vec<EncodedProfile<'a>> {
        let word_count = self.scorer.count_code_words();
        buffer.resize(patterns.len() * word_count, 0);
        let encode_complement = |(pattern, bits): (usize, &'a mut [u64])| {
            let profile = self.profiles.get_row(self.patterns.members[pattern][0]);
            EncodedProfile { statistics: self.scorer.encode_complement(profile, bits), bits }
        };
        patterns.zip(buffer.chunks_mut(word_count)).map(encode_complement).collect()
    }

    /// Compares `queries` with a block. Returns `false` if the size bound excludes every pair.
    fn compare_block<S: MatchSink>(
        &self,
        queries: &mut [PatternQuery<S>],
        block_index: usize,
    ) -> bool {
        let (mut is_in_range, mut distances) = (false, [0; LANE_COUNT]);
        for query in queries {
            if !self.blocks.may_contain_match(
                block_index,
                query.code.statistics.size,
                query.distance_bound,
            ) {
                continue;
            }
            is_in_range = true;
            let candidate_mask = self.blocks.find_candidates(
                block_index,
                query.code.bits,
                query.distance_bound,
                &mut distances,
            );
            if candidate_mask == 0 {
                continue;
            }
            let target_patterns =
                if S::IS_BIDIRECTIONAL { 0 } else { query.pattern }..self.patterns.count_patterns();
            bits::iter_ones([candidate_mask.into()]).for_each(|lane| {
                if target_patterns.contains(&(block_index * LANE_COUNT + lane)) {
                    self.score_candidate(query, block_index * LANE_COUNT + lane, distances[lane]);
                }
            });
            if query.sink.get_min_strength() > query.threshold {
                query.distance_bound = self
                    .scorer
                    .compute_distance_bound(query.code.statistics, query.sink.get_min_strength());
            }
        }
        is_in_range
    }

    #[inline]
    fn score_candidate<S: MatchSink>(
        &self,
        query: &mut PatternQuery<S>,
        other_pattern: usize,
        distance: u32,
    ) {
        let (code_a, code_b) = (query.code, self.patterns.get_code(other_pattern));
        let score = self.scorer.compute_score(code_a, code_b, distance);
        let exceeds_threshold = match (score - query.threshold).abs() < ROUNDING_TOLERANCE {
            true => self
                .scorer
                .exceeds_exactly(code_a, code_b, distance, query.threshold)
                .unwrap_or(false),
            false => score > query.threshold,
        };
        if exceeds_threshold {
            query.sink.add_match(other_pattern, FixedPointScore::from_f64(query.sign * score));
        }
    }
}
