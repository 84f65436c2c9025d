//! A linear layer in 8-bit integer arithmetic.
//!
//! The product of a weight's rounding error and the mean of its input is identical for every token,
//! so mean pooling would not cancel it. The layer therefore decomposes its input into the window
//! mean, which is multiplied once by 16-bit weights, and each token's deviation from that mean,
//! which is multiplied by 8-bit weights. This requires no calibration data. The error reduction is
//! greatest for short and low-complexity sequences, which have the largest error.

use bytemuck::{Zeroable, must_cast};

use crate::checkpoint::Affine;
use crate::matrix::Matrix;
use crate::quantize::{
    CHUNK_SIZE, CHUNK_WORD_COUNT, HADAMARD_SIZE, MAX_HALVES_NORM, Operand, compute_norms,
    pad_feature_count, quantize_features, transform_features,
};
use crate::simd::{ByteProduct, Floats, LANE_COUNT, Simd, Words};

/// The number of weight rows that are interleaved in a *panel*.
const PANEL_SIZE: usize = 4;
/// The number of token groups that are quantised together and multiplied by a panel while the panel
/// is in the CPU cache.
const BLOCK_GROUP_COUNT: usize = 4;

/// The quantised weights of a panel for one feature chunk.
#[derive(Clone, Copy, Zeroable)]
struct PanelChunk {
    /// For each row, the two 16-bit sums that cancel the activations' offset of 128.
    initial_halves: [u32; PANEL_SIZE],
    words: [[u32; PANEL_SIZE]; CHUNK_WORD_COUNT],
}

/// The operation applied to the result of the matrix multiplication.
#[derive(Clone, Copy)]
pub(crate) enum Epilogue {
    Store,
    StoreGelu,
    /// Adds the result to the output, as a residual connection.
    Accumulate,
}

/// A quantised affine map with padded input and output dimensions.
pub(crate) struct Linear {
    /// The scale factor of each input feature. It transfers part of the dynamic range from the
    /// feature's weights to the activations.
    input_factors: Vec<f32>,
    /// The chunks of each panel.
    panels: Vec<PanelChunk>,
    row_scales: Vec<f32>,
    /// For each row, the 32-bit sum that cancels the activations' offset of 128.
    initial_sums: Vec<u32>,
    /// The 16-bit weights: one vector per input feature pair, for each block of 16 rows.
    mean_weights: Vec<Words>,
    mean_scales: Vec<Floats>,
    bias: Vec<Floats>,
}

/// Per-thread scratch buffers for a linear layer.
#[derive(Default)]
pub(crate) struct LinearBuffers {
    transformed: Vec<Floats>,
    words: Vec<Words>,
}

impl Linear {
    /// Quantises `affine`, composed with the weights and bias of a preceding layer normalisation.
    pub fn quantize_weights<S: Simd>(simd: S, affine: &Affine, norm: Option<&Affine>) -> Self {
        simd.vectorize(
            #[inline(always)]
            || {
                let (rows, bias) = fold_norm(simd, affine, norm);
                let input_count = rows.len() / bias.len();
                let input_factors = compute_input_factors(simd, &rows, input_count);
                let inverse_factors: Vec<f32> =
                    input_factors.iter().map(|factor| 1.0 / factor).collect();
                let mut linear = Self {
                    input_factors,
                    panels: Vec::with_capacity(rows.len() * LANE_COUNT / PANEL_SIZE / CHUNK_SIZE),
                    row_scales: Vec::new(),
                    initial_sums: Vec::new(),
                    mean_weights: Vec::with_capacity(rows.len() / 2),
                    mean_scales: Vec::new(),
                    bias,
                };
                let zeros = vec![0.0; input_count];
                let mut transformed = vec![Floats::default(); input_count];
                let mut words = vec![Words::default(); input_count / 4];
                for rows in rows.chunks_exact(input_count) {
                    let scale = simd.div(compute_norms(simd, rows), simd.splat(MAX_HALVES_NORM));
                    let inverse_scale = simd.div(simd.splat(1.0), scale);
                    linear.mean_scales.push(simd.store(scale));
                    for [even, odd] in rows.as_chunks().0 {
                        let halves =
                            simd.round_to_halves(simd.load(even), simd.load(odd), inverse_scale);
                        linear.mean_weights.push(simd.store_words(halves));
                    }
                    transform_features(simd, rows, &inverse_factors, &zeros, &mut transformed);
                    let scales =
                        quantize_features(simd, Operand::Weights, &transformed, &mut words);
                    linear.row_scales.extend(scales.0.map(|scale| scale / HADAMARD_SIZE as f32));
                    linear.append_panels(&words);
                }
                linear
            },
        )
    }

    /// Appends the 16 weight rows in `words`, one per lane, to `panels`.
    #[inline(always)]
    fn append_panels(&mut self, words: &[Words]) {
        for panel_index in 0..LANE_COUNT / PANEL_SIZE {
            let mut row_sums = [0; PANEL_SIZE];
            for words in words.as_chunks::<CHUNK_WORD_COUNT>().0 {
                let mut chunk = PanelChunk::zeroed();
                let mut byte_sums = [0i32; 4 * PANEL_SIZE];
                for (words, interleaved) in words.iter().zip(&mut chunk.words) {
                    *interleaved = words.0.as_chunks().0[panel_index];
                    let bytes: [i8; 4 * PANEL_SIZE] = must_cast(*interleaved);
                    for (sum, byte) in byte_sums.iter_mut().zip(bytes) {
                        *sum -= 128 * i32::from(byte);
                    }
                }
                for (row, &[a, b, c, d]) in byte_sums.as_chunks().0.iter().enumerate() {
                    chunk.initial_halves[row] = must_cast([(a + b) as i16, (c + d) as i16]);
                    row_sums[row] += a + b + c + d;
                }
                self.panels.push(chunk);
            }
            self.initial_sums.extend(row_sums.map(i32::cast_unsigned));
        }
    }

    /// Applies the map to one vector of padded features, in 16-bit precision.
    pub fn map_vector<S: Simd>(&self, simd: S, input: &[f32]) -> Vec<Floats> {
        let mut output = self.bias.clone();
        simd.vectorize(
            #[inline(always)]
            || {
                let norm = input.iter().map(|value| value * value).sum::<f32>().sqrt();
                let scale = norm.max(1e-10) / MAX_HALVES_NORM;
                let halves: Vec<i16> =
                    input.iter().map(|value| (value / scale).round_ties_even() as i16).collect();
                let rows = self.mean_weights.chunks_exact(input.len() / 2).zip(&self.mean_scales);
                for ((weights, row_scales), output) in rows.zip(&mut output) {
                    let mut sums = simd.start_accumulator(simd.splat_word(0));
                    for (weights, &pair) in weights.iter().zip(halves.as_chunks::<2>().0) {
                        sums = simd.accumulate_half_products(
                            sums,
                            simd.load_words(weights),
                            simd.splat_word(must_cast(pair)),
                        );
                    }
                    let scales = simd.mul(simd.load(row_scales), simd.splat(scale));
                    *output = simd.store(simd.mul_add(
                        simd.convert_words(simd.finish_accumulator(sums)),
                        scales,
                        simd.load(output),
                    ));
                }
            },
        );
        output
    }

    /// Applies the affine map to each token of `input`. `token_weights` are the weights for the
    /// mean, and sum to 1.
    pub fn map_tokens<S: Simd>(
        &self,
        simd: S,
        input: &Matrix,
        token_weights: &[Floats],
        epilogue: Epilogue,
        output: &mut Matrix,
        buffers: &mut LinearBuffers,
    ) {
        let means = input.compute_means(simd, token_weights);
        let mean_output = self.map_vector(simd, &means);
        let offsets: Vec<f32> =
            means.iter().zip(&self.input_factors).map(|(mean, factor)| -mean * factor).collect();

        let (group_count, word_count) = (input.get_group_count(), means.len() / 4);
        output.set_group_count(group_count);
        let LinearBuffers { transformed, words } = buffers;
        transformed.resize(transformed.len().max(means.len()), Floats::default());
        words.resize(words.len().max(BLOCK_GROUP_COUNT * word_count), Words::default());
        let transformed = &mut transformed[..means.len()];
        for first_group in (0..group_count).step_by(BLOCK_GROUP_COUNT) {
            let block_size = BLOCK_GROUP_COUNT.min(group_count - first_group);
            let mut scales = [Floats::default(); BLOCK_GROUP_COUNT];
            simd.vectorize(
                #[inline(always)]
                || {
                    for (index, words) in
                        words.chunks_exact_mut(word_count).take(block_size).enumerate()
                    {
                        let group = input.get_group(first_group + index);
                        transform_features(simd, group, &self.input_factors, &offsets, transformed);
                        scales[index] =
                            quantize_features(simd, Operand::Activations, transformed, words);
                    }
                },
            );
            let bias = bytemuck::cast_slice(&mean_output);
            let block = Block {
                linear: self,
                first_group,
                words,
                scales: &scales[..block_size],
                bias,
                epilogue,
            };
            if S::HAS_LARGE_TILES {
                let paired_count = block_size - block_size % 2;
                block.multiply_groups::<S, 2, 2>(simd, 0..paired_count, output);
                block.multiply_groups::<S, 1, 2>(simd, paired_count..block_size, output);
            } else {
                block.multiply_groups::<S, 1, 1>(simd, 0..block_size, output);
            }
        }
    }
}

/// Consecutive groups of quantised input.
struct Block<'a> {
    linear: &'a Linear,
    first_group: usize,
    words: &'a [Words],
    scales: &'a [Floats],
    /// The layer's output for the mean input.
    bias: &'a [f32],
    epilogue: Epilogue,
}

impl Block<'_> {
    /// Computes the output of `groups` in register tiles of `GROUPS` groups by `PANELS` panels.
    #[expect(clippy::needless_range_loop, reason = "constant bounds keep the tile in registers")]
    fn multiply_groups<S: Simd, const GROUPS: usize, const PANELS: usize>(
        &self,
        simd: S,
        groups: std::ops::Range<usize>,
        output: &mut Matrix,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let chunk_count = self.linear.input_factors.len() / CHUNK_SIZE;
                let chunks = self.words.as_chunks::<CHUNK_WORD_COUNT>().0;
                for (tile_index, panels) in
                    self.linear.panels.chunks_exact(PANELS * chunk_count).enumerate()
                {
                    let first_row = tile_index * PANELS * PANEL_SIZE;
                    let initial_sums =
                        &self.linear.initial_sums[first_row..][..PANELS * PANEL_SIZE];
                    for group_index in groups.clone().step_by(GROUPS) {
                        let inputs = &chunks[group_index * chunk_count..][..GROUPS * chunk_count];
                        let sums =
                            multiply_tile::<S, GROUPS, PANELS>(simd, inputs, panels, initial_sums);
                        for group in 0..GROUPS {
                            for panel in 0..PANELS {
                                let row = first_row + panel * PANEL_SIZE;
                                self.write_sums(
                                    simd,
                                    sums[group][panel],
                                    group_index + group,
                                    row,
                                    output,
                                );
                            }
                        }
                    }
                }
            },
        );
    }

    /// Converts the sums of one group and one panel to floats, and applies the epilogue.
    #[inline(always)]
    fn write_sums<S: Simd>(
        &self,
        simd: S,
        sums: [S::Words; PANEL_SIZE],
        group_index: usize,
        first_row: usize,
        output: &mut Matrix,
    ) {
        let output =
            &mut output.get_group_mut(self.first_group + group_index)[first_row..][..PANEL_SIZE];
        let row_scales = &self.linear.row_scales[first_row..][..PANEL_SIZE];
        let bias = &self.bias[first_row..][..PANEL_SIZE];
        let token_scales = simd.load(&self.scales[group_index]);
        for row in 0..PANEL_SIZE {
            let scales = simd.mul(token_scales, simd.splat(row_scales[row]));
            let value = simd.mul_add(simd.convert_words(sums[row]), scales, simd.splat(bias[row]));
            output[row] = simd.store(match self.epilogue {
                Epilogue::Store => value,
                Epilogue::StoreGelu => compute_gelu(simd, value),
                Epilogue::Accumulate => simd.add(value, simd.load(&output[row])),
            });
        }
    }
}

/// Returns the exact integer products of the signed `inputs` of `GROUPS` groups and `PANELS` panels.
#[inline(always)]
fn multiply_tile<S: Simd, const GROUPS: usize, const PANELS: usize>(
    simd: S,
    inputs: &[[Words; CHUNK_WORD_COUNT]],
    panels: &[PanelChunk],
    initial_sums: &[u32],
) -> [[[S::Words; PANEL_SIZE]; PANELS]; GROUPS] {
    /// Runs `$body` for each accumulator of the tile. The constant bounds let the loops unroll.
    macro_rules! for_each_sum {
        ($group:ident, $panel:ident, $row:ident => $body:expr) => {
            for $panel in 0..PANELS {
                for $row in 0..PANEL_SIZE {
                    for $group in 0..GROUPS {
                        $body;
                    }
                }
            }
        };
    }
    let chunk_count = panels.len() / PANELS;
    let has_halves = S::BYTE_PRODUCT == ByteProduct::UnsignedToHalves;
    let mut totals = [[[simd.splat_word(0); PANEL_SIZE]; PANELS]; GROUPS];
    if S::BYTE_PRODUCT == ByteProduct::Unsigned {
        for_each_sum!(group, panel, row => totals[group][panel][row] = simd.splat_word(initial_sums[panel * PANEL_SIZE + row]));
    }
    for chunk_index in 0..chunk_count {
        let inputs: [_; GROUPS] =
            std::array::from_fn(|group| &inputs[group * chunk_count + chunk_index]);
        let panels: [_; PANELS] =
            std::array::from_fn(|panel| &panels[panel * chunk_count + chunk_index]);
        let mut sums = totals;
        if has_halves {
            for_each_sum!(group, panel, row => sums[group][panel][row] = simd.splat_word(panels[panel].initial_halves[row]));
        }
        for word in 0..CHUNK_WORD_COUNT {
            for_each_sum!(group, panel, row => {
                let (activations, weights) = (simd.load_words(&inputs[group][word]), panels[panel].words[word][row]);
                sums[group][panel][row] = simd.accumulate_byte_products(sums[group][panel][row], activations, simd.splat_word(weights));
            });
        }
        if has_halves {
            for_each_sum!(group, panel, row => {
                let total = simd.start_accumulator(totals[group][panel][row]);
                totals[group][panel][row] = simd.finish_accumulator(simd.accumulate_half_products(total, sums[group][panel][row], simd.splat_half(1)));
            });
        } else {
            totals = sums;
        }
    }
    totals
}

/// Returns the GELU `x * P(X <= x)` for a standard normal `X`, with an absolute error of at most
/// 0.0002.
#[inline(always)]
fn compute_gelu<S: Simd>(simd: S, x: S::Floats) -> S::Floats {
    // A minimax polynomial approximation of `(P(X <= x) - 1/2) / x` in `x^2`, constrained so that
    // the probability is 0 at `-LIMIT` and 1 at `LIMIT`.
    const LIMIT: f32 = 3.95;
    const COEFFICIENTS: [f32; 7] = [
        2.443_579_6e-8,
        -1.681_153_2e-6,
        4.955_195_3e-5,
        -8.290_395e-4,
        8.842_918e-3,
        -6.472_275e-2,
        0.397_986_68,
    ];
    let clamped = simd.min(simd.max(x, simd.splat(-LIMIT)), simd.splat(LIMIT));
    let square = simd.mul(clamped, clamped);
    let mut polynomial = simd.splat(COEFFICIENTS[0]);
    for &coefficient in &COEFFICIENTS[1..] {
        polynomial = simd.mul_add(polynomial, square, simd.splat(coefficient));
    }
    simd.mul(x, simd.mul_add(clamped, polynomial, simd.splat(0.5)))
}

/// Returns the padded weights and bias of `affine` composed with the preceding `norm`, with one row
/// per lane.
#[inline(always)]
fn fold_norm<S: Simd>(
    simd: S,
    affine: &Affine,
    norm: Option<&Affine>,
) -> (Vec<Floats>, Vec<Floats>) {
    let input_count = affine.weights.len() / affine.bias.len();
    let stride = pad_feature_count(input_count);
    let mut bias = vec![Floats::default(); pad_feature_count(affine.bias.len()) / LANE_COUNT];
    bytemuck::cast_slice_mut(&mut bias)[..affine.bias.len()].copy_from_slice(&affine.bias);
    let mut rows = vec![Floats::default(); bias.len() * stride];
    let sources = affine.weights.chunks(LANE_COUNT * input_count);
    for ((source, rows), bias) in sources.zip(rows.chunks_exact_mut(stride)).zip(&mut bias) {
        for (lane, source) in source.chunks_exact(input_count).enumerate() {
            for (&weight, rows) in source.iter().zip(&mut *rows) {
                rows.0[lane] = weight;
            }
        }
        if let Some(norm) = norm {
            for ((rows, &factor), &shift) in rows.iter_mut().zip(&norm.weights).zip(&norm.bias) {
                *bias =
                    simd.store(simd.mul_add(simd.load(rows), simd.splat(shift), simd.load(bias)));
                *rows = simd.store(simd.mul(simd.load(rows), simd.splat(factor)));
            }
        }
    }
    (rows, bias)
}

/// Returns the square root of the norm of each weight column. These scale factors balance the
/// quantisation errors of weights and activations.
#[inline(always)]
fn compute_input_factors<S: Simd>(simd: S, rows: &[Floats], input_count: usize) -> Vec<f32> {
    let mut squares = vec![Floats::default(); input_count];
    for rows in rows.chunks_exact(input_count) {
        for (sum, weights) in squares.iter_mut().zip(rows) {
            *sum = simd.store(simd.mul_add(simd.load(weights), simd.load(weights), simd.load(sum)));
        }
    }
    squares.into_iter().map(|squares| squares.sum_lanes().max(1e-20).sqrt().sqrt()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instruction_set::InstructionSet;
    use crate::matrix::build_token_weights;
    use crate::reference;
    use crate::simd::Kernel;
    use crate::simd::portable::Portable;

    /// Computes the Gram matrix of a square matrix: the dot products of all pairs of rows.
    struct GramMatrix<'a>(&'a Affine);

    impl Kernel for GramMatrix<'_> {
        type Output = Vec<f32>;

        fn run_kernel<S: Simd>(self, simd: S) -> Vec<f32> {
            let size = self.0.bias.len();
            let (mut input, mut output) = (Matrix::new(size), Matrix::new(size));
            input.gather_rows(&self.0.weights, &Vec::from_iter(0..size));
            let (linear, token_weights) = (
                Linear::quantize_weights(simd, self.0, None),
                build_token_weights(size, 0..size, 0.0),
            );
            linear.map_tokens(
                simd,
                &input,
                &token_weights,
                Epilogue::Store,
                &mut output,
                &mut LinearBuffers::default(),
            );
            (0..size * size)
                .map(|index| {
                    output.get_group(index / size / LANE_COUNT)[index % size].0
                        [index / size % LANE_COUNT]
                })
                .collect()
        }
    }

    #[test]
    fn parallel_operands_do_not_overflow_16_bit_sums() {
        // The dot product of a row with itself attains the Cauchy-Schwarz bound. After the Hadamard
        // transform, the first rows are dense and the last rows are sparse.
        let compute_weight = |index: usize| {
            let (row, column) = (index / CHUNK_SIZE, index % CHUNK_SIZE);
            let sign = if (row & column).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
            let is_used = if row < 40 { column % 8 == row % 8 } else { column / 16 == row / 8 - 5 };
            if is_used { sign } else { 0.0 }
        };
        let affine = Affine {
            weights: (0..CHUNK_SIZE * CHUNK_SIZE).map(compute_weight).collect(),
            bias: vec![0.0; CHUNK_SIZE],
        };
        let expected: Vec<f32> = affine
            .weights
            .chunks(CHUNK_SIZE)
            .flat_map(|row| reference::apply_linear(&affine, row))
            .collect();
        for instruction_set in InstructionSet::detect_all() {
            for (actual, expected) in
                instruction_set.dispatch_kernel(GramMatrix(&affine)).into_iter().zip(&expected)
            {
                assert!(
                    (actual - expected).abs() < 0.5,
                    "{instruction_set:?}: {actual}, expected {expected}"
                );
            }
        }
    }

    #[test]
    fn gelu_matches_error_function() {
        for x in (-1000..1000).map(|hundredths| hundredths as f32 / 100.0) {
            let actual = compute_gelu(Portable::<false>, [x; LANE_COUNT])[0];
            assert!((actual - reference::compute_gelu(x)).abs() < 2e-4, "gelu({x}) = {actual}");
        }
    }
}
