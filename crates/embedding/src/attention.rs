//! Fused self-attention with rotary position embeddings, in 16-bit integer arithmetic.
//!
//! The SIMD lanes hold 16 queries, so softmax requires no cross-lane reduction, and only the scores
//! of those queries are stored. The two 16-bit halves of a word hold a feature pair for queries and
//! keys, and a pair of consecutive keys for scores, weights and values. 16-bit integer
//! multiplication is as fast as bfloat16 on processors that support bfloat16, and twice as fast as
//! float32 on other x86 processors.

use bytemuck::must_cast;

use crate::matrix::Matrix;
use crate::quantize::{MAX_HALVES_NORM, compute_norms};
use crate::simd::{Floats, LANE_COUNT, ROUNDING_BIAS, Simd, Words};

/// The maximum number of keys or value features in a register tile.
const MAX_TILE_SIZE: usize = 8;
const GROUP_PAIR_COUNT: usize = LANE_COUNT / 2;

/// The attention parameters of a model: the head dimensions and the rotary position embeddings.
pub(crate) struct Attention {
    head_count: usize,
    head_size: usize,
    /// The cosine and sine of the rotation angle, for each position group and feature pair.
    rotations: Vec<[Floats; 2]>,
}

/// Per-thread scratch buffers, reused for each attention head.
#[derive(Default)]
pub(crate) struct AttentionBuffers {
    /// The quantised queries: one vector per feature pair.
    queries: Vec<Words>,
    /// The quantised keys: one vector per feature pair, for each token group.
    keys: Vec<Words>,
    /// The quantised values: one word per feature, for each key pair.
    values: Vec<u32>,
    value_scales: Vec<f32>,
    /// The padding mask: one word per key pair, in which a 16-bit half is 1 for a token and 0 for
    /// padding.
    key_mask: Vec<u32>,
    /// One vector per key pair. Holds the attention scores, which are then overwritten with the
    /// softmax weights.
    scores: Vec<Words>,
}

impl Attention {
    pub fn new(head_count: usize, frequencies: &[f32], max_token_count: usize) -> Self {
        let compute_rotation = |group_index: usize, frequency: f32| {
            let angles: [f64; LANE_COUNT] = std::array::from_fn(|lane| {
                f64::from((group_index * LANE_COUNT + lane) as f32 * frequency)
            });
            [f64::cos, f64::sin].map(|function| Floats(angles.map(|angle| function(angle) as f32)))
        };
        let rotations = (0..max_token_count.div_ceil(LANE_COUNT))
            .flat_map(|group_index| {
                frequencies.iter().map(move |&frequency| compute_rotation(group_index, frequency))
            })
            .collect();
        Self { head_count, head_size: 2 * frequencies.len(), rotations }
    }

    /// Writes the attention output of `token_count` tokens, from their queries, keys and values in `input`.
    pub fn attend_tokens<S: Simd>(
        &self,
        simd: S,
        input: &Matrix,
        token_count: usize,
        output: &mut Matrix,
        buffers: &mut AttentionBuffers,
    ) {
        let (head_size, group_count) = (self.head_size, input.get_group_count());
        let key_pair_count = token_count.next_multiple_of(MAX_TILE_SIZE) / 2;
        output.set_group_count(group_count);
        buffers.queries.resize(head_size / 2, Words::default());
        buffers.keys.resize(group_count * head_size / 2, Words::default());
        buffers.value_scales.resize(head_size.next_multiple_of(MAX_TILE_SIZE), 0.0);
        buffers.values.resize(group_count * GROUP_PAIR_COUNT * buffers.value_scales.len(), 0);
        buffers.scores.resize(key_pair_count, Words::default());
        buffers.key_mask.clear();
        let get_mask = |key_index: usize| u32::from(key_index < token_count);
        buffers.key_mask.extend(
            (0..group_count * GROUP_PAIR_COUNT)
                .map(|pair| get_mask(2 * pair) | get_mask(2 * pair + 1) << 16),
        );

        for head_index in 0..self.head_count {
            let [query_start, key_start, value_start] =
                [0, 1, 2].map(|part| (part * self.head_count + head_index) * head_size);
            let key_norm = simd.vectorize(
                #[inline(always)]
                || {
                    self.quantize_values(simd, input, value_start, token_count, buffers);
                    self.quantize_keys(simd, input, key_start, token_count, &mut buffers.keys)
                },
            );
            simd.vectorize(
                #[inline(always)]
                || {
                    for (group_index, (input, output)) in
                        input.iter_groups().zip(output.iter_groups_mut()).enumerate()
                    {
                        let queries = &input[query_start..][..head_size];
                        let output = &mut output[query_start..][..head_size];
                        let (inverse_scale, score_unit) =
                            choose_query_scale(simd, queries, key_norm);
                        self.rotate_features(
                            simd,
                            queries,
                            group_index,
                            inverse_scale,
                            &mut buffers.queries,
                        );
                        if S::HAS_LARGE_TILES {
                            buffers.attend_group::<S, MAX_TILE_SIZE>(simd, score_unit, output);
                        } else {
                            buffers
                                .attend_group::<S, { MAX_TILE_SIZE / 2 }>(simd, score_unit, output);
                        }
                    }
                },
            );
        }
    }

    /// Rotates each feature in the first half of a head with the corresponding feature in the
    /// second half, multiplies the pair by `inverse_scale`, and rounds and packs it into one word.
    #[inline(always)]
    fn rotate_features<S: Simd>(
        &self,
        simd: S,
        features: &[Floats],
        group_index: usize,
        inverse_scale: S::Floats,
        output: &mut [Words],
    ) {
        let (first_half, second_half) = features.split_at(output.len());
        let rotations = &self.rotations[group_index * output.len()..];
        for (((a, b), [cosine, sine]), output) in
            first_half.iter().zip(second_half).zip(rotations).zip(output)
        {
            let (a, b, cosine, sine) =
                (simd.load(a), simd.load(b), simd.load(cosine), simd.load(sine));
            let low = simd.sub(simd.mul(a, cosine), simd.mul(b, sine));
            let high = simd.mul_add(b, cosine, simd.mul(a, sine));
            *output = simd.store_words(simd.round_to_halves(low, high, inverse_scale));
        }
    }

    /// Quantises the keys of one head with a shared scale factor, and returns the maximum key norm.
    #[inline(always)]
    fn quantize_keys<S: Simd>(
        &self,
        simd: S,
        input: &Matrix,
        start: usize,
        token_count: usize,
        keys: &mut [Words],
    ) -> f32 {
        let mut max_norms = simd.splat(0.0);
        for group in input.iter_groups() {
            max_norms = simd.max(max_norms, compute_norms(simd, &group[start..][..self.head_size]));
        }
        let max_norm = simd.store(max_norms).find_maximum();
        let inverse_scale = simd.splat(MAX_HALVES_NORM / max_norm);
        for (group_index, (group, keys)) in
            input.iter_groups().zip(keys.chunks_exact_mut(self.head_size / 2)).enumerate()
        {
            self.rotate_features(
                simd,
                &group[start..][..self.head_size],
                group_index,
                inverse_scale,
                keys,
            );
        }
        // Padding repeats the last key, so that it does not change a query's maximum score.
        let last_lane = (token_count - 1) % LANE_COUNT;
        for Words(lanes) in keys.iter_mut().rev().take(self.head_size / 2) {
            let last_key = lanes[last_lane];
            lanes[last_lane..].fill(last_key);
        }
        max_norm
    }

    /// Quantises one head's values, with a scale per feature and zeros as padding.
    #[inline(always)]
    fn quantize_values<S: Simd>(
        &self,
        simd: S,
        input: &Matrix,
        start: usize,
        token_count: usize,
        buffers: &mut AttentionBuffers,
    ) {
        // Weights are below 2^15, so a weighted sum fits in 32 bits if the sum of the absolute
        // values is below 2^16. That sum is at most the Euclidean norm times `sqrt(n)`, plus a
        // rounding error of `n / 2`.
        let padded_count = (input.get_group_count() * LANE_COUNT) as f32;
        let max_norm = (65_000.0 - padded_count / 2.0) / padded_count.sqrt();
        let stride = buffers.value_scales.len();
        for feature in 0..self.head_size {
            let mut squares = simd.splat(1e-20);
            for group in input.iter_groups() {
                let values = simd.load(&group[start + feature]);
                squares = simd.mul_add(values, values, squares);
            }
            buffers.value_scales[feature] = simd.store(squares).sum_lanes().sqrt() / max_norm;
        }
        for (group, pairs) in
            input.iter_groups().zip(buffers.values.chunks_exact_mut(GROUP_PAIR_COUNT * stride))
        {
            for (feature, (values, scale)) in
                group[start..][..self.head_size].iter().zip(&buffers.value_scales).enumerate()
            {
                let rounded = simd
                    .store_words(simd.round_product(simd.load(values), simd.splat(1.0 / scale)));
                let words: [u32; GROUP_PAIR_COUNT] = must_cast(rounded.0.map(|word| word as u16));
                for (pair_index, word) in words.into_iter().enumerate() {
                    pairs[pair_index * stride + feature] = word;
                }
            }
        }
        for (pair, mask) in
            buffers.values.chunks_exact_mut(stride).zip(&buffers.key_mask).skip(token_count / 2)
        {
            pair.iter_mut().for_each(|word| *word &= mask * 0xffff);
        }
    }
}

/// Returns the quantisation scale factor of each query, and its *score unit*: the value of the
/// least significant bit of its 16-bit scores, as an integer multiple of 1/4096 of a base-2 logit.
/// The unit is the smallest value that keeps the query norm within [`MAX_HALVES_NORM`], so any
/// logit range is supported.
#[inline(always)]
fn choose_query_scale<S: Simd>(
    simd: S,
    queries: &[Floats],
    key_norm: f32,
) -> (S::Floats, S::Floats) {
    // A score is the high 16 bits of a 32-bit product, so `inverse_scale * unit` equals the
    // constant `product`.
    let logit_factor = std::f32::consts::LOG2_E / (queries.len() as f32).sqrt();
    let product = simd.splat(65_536.0 * 4096.0 * logit_factor * key_norm / MAX_HALVES_NORM);
    let min_unit =
        simd.div(simd.mul(product, compute_norms(simd, queries)), simd.splat(MAX_HALVES_NORM));
    let bias = simd.splat(ROUNDING_BIAS);
    // For `unit >= 4`, the input range of the exponential is smaller than the minimum possible
    // score.
    let unit = simd.sub(simd.add(simd.add(min_unit, simd.splat(0.5)), bias), bias);
    let unit = simd.max(unit, simd.splat(4.0));
    // The upper bound on `unit` only compresses logits whose magnitude exceeds 10,000.
    (simd.div(product, simd.max(unit, min_unit)), simd.min(unit, simd.splat(4096.0)))
}

impl AttentionBuffers {
    /// Writes one head's output for the 16 `queries`, in register tiles of `TILE` vectors.
    #[inline(always)]
    fn attend_group<S: Simd, const TILE: usize>(
        &mut self,
        simd: S,
        score_unit: S::Floats,
        output: &mut [Floats],
    ) {
        let max_scores = self.compute_scores::<S, TILE>(simd);
        let total_weight = self.exponentiate_scores(simd, max_scores, score_unit);
        let inverse_weight = simd.div(simd.splat(1.0), simd.convert_words(total_weight));
        let tile_count = self.value_scales.len() / TILE;
        let values = self.values.as_chunks::<TILE>().0;
        for (tile_index, (output, scales)) in
            output.chunks_mut(TILE).zip(self.value_scales.as_chunks::<TILE>().0).enumerate()
        {
            let mut sums = [simd.start_accumulator(simd.splat_word(0)); TILE];
            for (weights, values) in self.scores.iter().zip(values.chunks_exact(tile_count)) {
                let (weights, values) = (simd.load_words(weights), &values[tile_index]);
                for index in 0..TILE {
                    sums[index] = simd.accumulate_half_products(
                        sums[index],
                        weights,
                        simd.splat_word(values[index]),
                    );
                }
            }
            for index in 0..TILE {
                let scale = simd.mul(inverse_weight, simd.splat(scales[index]));
                if let Some(output) = output.get_mut(index) {
                    *output = simd.store(
                        simd.mul(simd.convert_words(simd.finish_accumulator(sums[index])), scale),
                    );
                }
            }
        }
    }

    /// Fills `scores` with unsigned 16-bit values from 2^14 to 3 x 2^14, and returns the maximum
    /// score of each query, duplicated in both 16-bit halves.
    #[inline(always)]
    fn compute_scores<S: Simd, const TILE: usize>(&mut self, simd: S) -> S::Words {
        let mut maxima = simd.splat_word(0);
        for (keys, scores) in
            self.keys.chunks_exact(self.queries.len()).zip(self.scores.chunks_mut(GROUP_PAIR_COUNT))
        {
            for (tile_index, scores) in
                (0..LANE_COUNT / TILE).zip(scores.chunks_exact_mut(TILE / 2))
            {
                let mut sums = [simd.start_accumulator(simd.splat_word(1 << 31)); TILE];
                for (queries, keys) in self.queries.iter().zip(keys) {
                    let (queries, keys) =
                        (simd.load_words(queries), &keys.0.as_chunks::<TILE>().0[tile_index]);
                    for index in 0..TILE {
                        sums[index] = simd.accumulate_half_products(
                            sums[index],
                            queries,
                            simd.splat_word(keys[index]),
                        );
                    }
                }
                for index in 0..TILE / 2 {
                    let pair = simd.pack_high_halves(
                        simd.finish_accumulator(sums[2 * index]),
                        simd.finish_accumulator(sums[2 * index + 1]),
                    );
                    maxima = simd.max_halves(maxima, pair);
                    scores[index] = simd.store_words(pair);
                }
            }
        }
        simd.max_halves(simd.pack_low_halves(maxima, maxima), simd.pack_high_halves(maxima, maxima))
    }

    /// Replaces each score with its negated, unnormalised softmax weight, and returns the sum of
    /// the weights per query. The maximum weight is approximately 2^15; weights below 2^-16 times
    /// the maximum round to zero.
    #[inline(always)]
    fn exponentiate_scores<S: Simd>(
        &mut self,
        simd: S,
        max_scores: S::Words,
        score_unit: S::Floats,
    ) -> S::Words {
        let one = simd.splat(1.0);
        let range = simd.sub(simd.div(simd.splat(65_534.0), score_unit), simd.splat(0.5));
        let min_scores = simd.sub_halves(max_scores, simd.round_to_halves(range, range, one));
        let score_unit = simd.round_to_halves(score_unit, score_unit, one);
        let mut totals = simd.start_accumulator(simd.splat_word(0));
        for (scores, &mask) in self.scores.iter_mut().zip(&self.key_mask) {
            // A base-2 exponent from 0 to 16, with 12 fractional bits.
            let exponent = simd
                .mul_halves_low(simd.sub_halves(simd.load_words(scores), min_scores), score_unit);
            // 2^14 x (1 + 0.656 f + 0.344 f^2) is within 0.3% of 2^(14 + f).
            let fraction = simd.mul_halves_low(exponent, simd.splat_half(16));
            let slope = simd.add_halves(
                simd.mul_halves_high(fraction, simd.splat_half(5630)),
                simd.splat_half(10_754),
            );
            let mantissa =
                simd.add_halves(simd.mul_halves_high(fraction, slope), simd.splat_half(1 << 14));
            let weights = simd.scale_halves(mantissa, exponent);
            totals = simd.accumulate_half_products(totals, weights, simd.splat_word(mask));
            *scores = simd.store_words(weights);
        }
        simd.finish_accumulator(totals)
    }
}
