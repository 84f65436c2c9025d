//! The inner loop: the Hamming distances from one row of bits to a block of others.
//!
//! A block stores word `w` of all its rows contiguously, so each vector lane handles one pair and
//! no sum crosses lanes. One loop is compiled per instruction set and selected at run time.
//!
//! `cokin_simd::run_vectorized` is unsuitable here. It also enables `popcnt`, with which the
//! compiler emits scalar counts at half the speed, and it repeats the dispatch on every short call.

use rayon::prelude::*;

/// The number of rows in a block: four AVX-512 registers.
pub const LANE_COUNT: usize = 32;

/// The interval, in words, of the early exit for a block whose rows all exceed the bound.
const WORDS_PER_CHECK: usize = 16;

/// The statistics of a row that determine its distance bound.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowStatistics {
    /// The distance between two rows is at least the difference of their sizes.
    pub size: f64,
    /// A second term, for a bound that is not linear in `size`.
    pub spread: f64,
}

/// The maximum distance at which another row is scored, as a function of its [`RowStatistics`].
#[derive(Clone, Copy, Debug)]
pub struct DistanceBound {
    base: f32,
    size_coefficient: f32,
    spread_coefficient: f32,
}

impl DistanceBound {
    /// Creates the bound `base + size_coefficient * size + spread_coefficient * spread`, with a
    /// margin that exceeds the `f32` rounding error on rows of up to `bit_count` bits.
    pub fn new(base: f64, size_coefficient: f64, spread_coefficient: f64, bit_count: f64) -> Self {
        let base = base + 1e-3 + 4e-6 * bit_count;
        Self {
            base: base as f32,
            size_coefficient: size_coefficient as f32,
            spread_coefficient: spread_coefficient as f32,
        }
    }

    #[inline(always)]
    fn compute_max_distance(self, size: f32, spread: f32) -> f32 {
        self.base + self.size_coefficient * size + self.spread_coefficient * spread
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes<T>([T; LANE_COUNT]);

/// Rows in ascending size, interleaved for the kernel. The last block is padded with its last row.
pub struct Blocks {
    word_count: usize,
    bits: Vec<Lanes<u64>>,
    sizes: Vec<Lanes<f32>>,
    spreads: Vec<Lanes<f32>>,
    instruction_set: InstructionSet,
}

impl Blocks {
    /// Interleaves the first `word_count` words of one row per entry of `row_statistics`.
    pub fn new<'a>(
        row_statistics: &[RowStatistics],
        word_count: usize,
        get_row: impl Fn(usize) -> &'a [u64] + Sync,
    ) -> Self {
        let block_count = row_statistics.len().div_ceil(LANE_COUNT);
        let get_row_index = |block_index: usize, lane: usize| {
            (block_index * LANE_COUNT + lane).min(row_statistics.len() - 1)
        };
        let pack_lanes = |get_field: fn(RowStatistics) -> f64| {
            let build_lanes = |block_index| {
                Lanes(std::array::from_fn(|index| {
                    get_field(row_statistics[get_row_index(block_index, index)]) as f32
                }))
            };
            (0..block_count).map(build_lanes).collect()
        };
        let mut bits = vec![Lanes::default(); block_count * word_count];
        bits.par_chunks_mut(word_count.max(1)).enumerate().for_each(
            |(block_index, block_words)| {
                for lane in 0..LANE_COUNT {
                    for (lanes, &word) in
                        block_words.iter_mut().zip(get_row(get_row_index(block_index, lane)))
                    {
                        lanes.0[lane] = word;
                    }
                }
            },
        );
        let (sizes, spreads) = (pack_lanes(|row| row.size), pack_lanes(|row| row.spread));
        Self {
            word_count,
            bits,
            sizes,
            spreads,
            instruction_set: InstructionSet::detect_supported()[0],
        }
    }

    /// Returns the number of blocks.
    pub fn count_blocks(&self) -> usize {
        self.sizes.len()
    }

    /// Returns the index of the first block that has a row of at least `size`.
    pub fn find_first_block_of_size(&self, size: f64) -> usize {
        self.sizes.partition_point(|sizes| sizes.0[LANE_COUNT - 1] < size as f32)
    }

    /// Returns whether the size difference allows any row of the block within `distance_bound`.
    /// The maximum score decreases with that difference, so only the nearest size is checked.
    #[inline]
    pub fn may_contain_match(
        &self,
        block_index: usize,
        size: f64,
        distance_bound: DistanceBound,
    ) -> bool {
        let (size, sizes) = (size as f32, &self.sizes[block_index].0);
        let nearest_lane = match size {
            _ if size < sizes[0] => 0,
            _ if size > sizes[LANE_COUNT - 1] => LANE_COUNT - 1,
            _ => return true,
        };
        (size - sizes[nearest_lane]).abs()
            <= distance_bound.compute_max_distance(
                sizes[nearest_lane],
                self.spreads[block_index].0[nearest_lane],
            )
    }

    /// Returns a bit mask of the block's rows within `distance_bound` of `row`, and writes their
    /// distances to `output_distances`.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "calls SIMD code"))]
    pub fn find_candidates(
        &self,
        block_index: usize,
        row: &[u64],
        distance_bound: DistanceBound,
        output_distances: &mut [u32; LANE_COUNT],
    ) -> u32 {
        match self.instruction_set {
            // SAFETY: `InstructionSet::detect_supported` detected these features on this CPU.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe {
                self.find_candidates_avx512(block_index, row, distance_bound, output_distances)
            },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe {
                self.find_candidates_avx2(block_index, row, distance_bound, output_distances)
            },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Popcnt => unsafe {
                self.find_candidates_popcnt(block_index, row, distance_bound, output_distances)
            },
            InstructionSet::Portable => {
                self.find_candidates_portable(block_index, row, distance_bound, output_distances)
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw,avx512vpopcntdq")]
    fn find_candidates_avx512(
        &self,
        block_index: usize,
        row: &[u64],
        distance_bound: DistanceBound,
        output_distances: &mut [u32; LANE_COUNT],
    ) -> u32 {
        self.find_candidates_portable(block_index, row, distance_bound, output_distances)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn find_candidates_avx2(
        &self,
        block_index: usize,
        row: &[u64],
        distance_bound: DistanceBound,
        output_distances: &mut [u32; LANE_COUNT],
    ) -> u32 {
        self.find_candidates_portable(block_index, row, distance_bound, output_distances)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "popcnt")]
    fn find_candidates_popcnt(
        &self,
        block_index: usize,
        row: &[u64],
        distance_bound: DistanceBound,
        output_distances: &mut [u32; LANE_COUNT],
    ) -> u32 {
        self.find_candidates_portable(block_index, row, distance_bound, output_distances)
    }

    #[inline(always)]
    fn find_candidates_portable(
        &self,
        block_index: usize,
        row: &[u64],
        distance_bound: DistanceBound,
        output_distances: &mut [u32; LANE_COUNT],
    ) -> u32 {
        let (sizes, spreads) = (&self.sizes[block_index].0, &self.spreads[block_index].0);
        let block_words = &self.bits[block_index * self.word_count..][..self.word_count];
        let mut distances = [0_u64; LANE_COUNT];
        let is_within_bound = |distances: &[u64; LANE_COUNT], lane: usize| {
            distances[lane] as i32 as f32
                <= distance_bound.compute_max_distance(sizes[lane], spreads[lane])
        };
        for (block_words, row) in
            block_words.chunks(WORDS_PER_CHECK).zip(row.chunks(WORDS_PER_CHECK))
        {
            for (block_words, word) in block_words.iter().zip(row) {
                for (distance, other_word) in distances.iter_mut().zip(&block_words.0) {
                    *distance += u64::from((word ^ other_word).count_ones());
                }
            }
            if !(0..LANE_COUNT).fold(false, |has_candidate, lane| {
                has_candidate | is_within_bound(&distances, lane)
            }) {
                return 0;
            }
        }
        *output_distances = distances.map(|distance| distance as u32);
        (0..LANE_COUNT).fold(0, |candidate_mask, lane| {
            candidate_mask | u32::from(is_within_bound(&distances, lane)) << lane
        })
    }
}

/// An instruction set. The portable loop uses NEON on 64-bit ARM.
#[derive(Clone, Copy, Debug)]
enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Popcnt,
    Portable,
}

impl InstructionSet {
    /// Returns the instruction sets that this CPU supports, fastest first.
    fn detect_supported() -> Vec<Self> {
        let mut supported_sets = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            let has_avx512 =
                has!("avx512f") && has!("avx512vl") && has!("avx512dq") && has!("avx512bw");
            supported_sets.extend((has_avx512 && has!("avx512vpopcntdq")).then_some(Self::Avx512));
            supported_sets.extend(has!("avx2").then_some(Self::Avx2));
            supported_sets.extend(has!("popcnt").then_some(Self::Popcnt));
        }
        supported_sets.push(Self::Portable);
        supported_sets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_instruction_sets_find_rows_within_bound() {
        // Row n has n set bits in each of 20 words, so its distance from row 10 is 20 * |n - 10|.
        let rows: Vec<_> = (0..LANE_COUNT).map(|index| [(1_u64 << index) - 1; 20]).collect();
        let mut blocks =
            Blocks::new(&[RowStatistics::default(); LANE_COUNT], 20, |index| &rows[index]);
        for instruction_set in InstructionSet::detect_supported() {
            blocks.instruction_set = instruction_set;
            let mut distances = [0; LANE_COUNT];
            let candidate_mask = blocks.find_candidates(
                0,
                &rows[10],
                DistanceBound::new(20.0, 0.0, 0.0, 0.0),
                &mut distances,
            );
            assert_eq!(
                (candidate_mask, &distances[9..12]),
                (0b111 << 9, &[20, 0, 20][..]),
                "{instruction_set:?}"
            );
        }
    }
}
