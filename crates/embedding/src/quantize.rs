//! Quantises activations and weights to 8 bits, with bounds that prevent overflow of 16-bit sums.
//!
//! Without VNNI, x86 multiplies bytes with `vpmaddubsw`, which yields 16-bit sums of two products.
//! Widening each sum to 32 bits requires a second multiplication and halves the throughput.
//! Instead, the 16-bit sums accumulate over a *chunk* of features and are widened once. Each sum
//! covers half of a chunk: bytes 0 and 1, or bytes 2 and 3, of each word. By the Cauchy-Schwarz
//! inequality, the sum cannot overflow if the product of the Euclidean norms of the two half-chunks
//! is below 2^15, so the scale factor of each token and of each weight row is chosen to bound those
//! norms. Every instruction set uses the same scale factors, and thus computes the same integers.
//!
//! A Hadamard transform first distributes each outlier feature across eight non-adjacent features.
//! The transform is orthogonal and applied to both operands, so it only multiplies their product by
//! 8.

use crate::simd::{ByteProduct, Floats, ROUNDING_BIAS, Simd, Words};

/// The number of words in a chunk. Each word holds four features.
pub(crate) const CHUNK_WORD_COUNT: usize = 20;
pub(crate) const CHUNK_SIZE: usize = 4 * CHUNK_WORD_COUNT;
pub(crate) const HADAMARD_SIZE: usize = 8;

/// The bound on a half-chunk's norm before rounding. Rounding 40 values adds at most
/// `sqrt(40) / 2 < 3.2`, and `181^2 < 2^15`.
const MAX_HALF_CHUNK_NORM: f32 = 177.8;

/// Rounds `feature_count` up to a multiple of the chunk size, which is also a multiple of the
/// vector and Hadamard block sizes.
pub(crate) fn pad_feature_count(feature_count: usize) -> usize {
    feature_count.next_multiple_of(CHUNK_SIZE)
}

/// Which operand of a matrix product is quantised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operand {
    /// Each value is at most 127 in magnitude, and is offset by 128 unless the byte product is signed.
    Activations,
    /// The absolute values in each 16-bit half of a word sum to at most 128, so `vpmaddubsw` cannot
    /// saturate.
    Weights,
}

/// Writes the Hadamard transform of `input * factors + offsets`, in each lane, to `output`.
#[inline(always)]
pub(crate) fn transform_features<S: Simd>(
    simd: S,
    input: &[Floats],
    factors: &[f32],
    offsets: &[f32],
    output: &mut [Floats],
) {
    let block_count = input.len() / HADAMARD_SIZE;
    let blocks = input.as_chunks::<HADAMARD_SIZE>().0.iter();
    let coefficients =
        factors.as_chunks::<HADAMARD_SIZE>().0.iter().zip(offsets.as_chunks::<HADAMARD_SIZE>().0);
    for (block_index, (block, (factors, offsets))) in blocks.zip(coefficients).enumerate() {
        let mut values = [simd.splat(0.0); HADAMARD_SIZE];
        for index in 0..HADAMARD_SIZE {
            values[index] = simd.mul_add(
                simd.load(&block[index]),
                simd.splat(factors[index]),
                simd.splat(offsets[index]),
            );
        }
        // Each stage of this constant-geometry algorithm applies the same butterfly operation.
        for _ in 0..HADAMARD_SIZE.ilog2() {
            let previous = values;
            for index in 0..HADAMARD_SIZE / 2 {
                values[index] = simd.add(previous[2 * index], previous[2 * index + 1]);
                values[index + HADAMARD_SIZE / 2] =
                    simd.sub(previous[2 * index], previous[2 * index + 1]);
            }
        }
        for index in 0..HADAMARD_SIZE {
            output[index * block_count + block_index] = simd.store(values[index]);
        }
    }
}

/// Quantises each lane of `features` to bytes, and packs four features into each word of `output`.
/// Returns the scale factor of each lane: the value that the integer 1 represents.
#[inline(always)]
pub(crate) fn quantize_features<S: Simd>(
    simd: S,
    operand: Operand,
    features: &[Floats],
    output: &mut [Words],
) -> Floats {
    let zero = simd.splat(0.0);
    let (mut max_norms, mut max_squares) = (zero, [zero; 2]);
    for chunk in features.as_chunks::<CHUNK_SIZE>().0 {
        let mut norms = [zero; 2];
        for word in chunk.as_chunks::<4>().0 {
            for half in 0..2 {
                let (a, b) = (simd.load(&word[2 * half]), simd.load(&word[2 * half + 1]));
                let (a_square, b_square) = (simd.mul(a, a), simd.mul(b, b));
                norms[half] = simd.add(norms[half], simd.add(a_square, b_square));
                let square = match operand {
                    Operand::Activations => simd.max(a_square, b_square),
                    Operand::Weights => {
                        let (sum, difference) = (simd.add(a, b), simd.sub(a, b));
                        simd.max(simd.mul(sum, sum), simd.mul(difference, difference))
                    }
                };
                max_squares[half] = simd.max(max_squares[half], square);
            }
        }
        max_norms = simd.max(max_norms, simd.max(norms[0], norms[1]));
    }
    let norm_scale = simd.div(simd.sqrt(max_norms), simd.splat(MAX_HALF_CHUNK_NORM));
    let range_scale =
        simd.div(simd.sqrt(simd.max(max_squares[0], max_squares[1])), simd.splat(127.0));
    // The lower bound on `scale` exceeds all values whose squares underflow.
    let scale = simd.max(simd.max(norm_scale, range_scale), simd.splat(1e-15));

    let inverse_scale = simd.div(simd.splat(1.0), scale);
    // Adding 128 to each byte prevents borrows between bytes. The bits of `ROUNDING_BIAS` cancel in
    // the terms for the two low bytes, and are shifted out of the other terms.
    let bias_bits = ROUNDING_BIAS.to_bits();
    let offset =
        simd.splat_word(0x8080_8080u32.wrapping_sub(bias_bits).wrapping_sub(bias_bits << 8));
    let is_signed = operand == Operand::Weights || S::BYTE_PRODUCT == ByteProduct::Signed;
    for (features, output) in features.as_chunks::<4>().0.iter().zip(output) {
        let mut word = offset;
        for (byte_index, feature) in features.iter().enumerate() {
            let byte = simd.round_product(simd.load(feature), inverse_scale);
            word = simd
                .add_words(word, simd.shift_words(byte, simd.splat_word(8 * byte_index as u32)));
        }
        *output = simd.store_words(if is_signed {
            simd.xor_words(word, simd.splat_word(0x8080_8080))
        } else {
            word
        });
    }
    simd.store(scale)
}

/// The maximum norm of a vector of 16-bit integers before rounding, so that the dot product of two
/// such vectors is below 2^30. Rounding 2^15 values increases the norm by at most 91.
pub(crate) const MAX_HALVES_NORM: f32 = 32_670.0;

/// Returns the Euclidean norm of each lane of `features`, clamped to a positive minimum. The length
/// of `features` must be even.
#[inline(always)]
pub(crate) fn compute_norms<S: Simd>(simd: S, features: &[Floats]) -> S::Floats {
    let mut sums = [simd.splat(1e-20); 2];
    for [even, odd] in features.as_chunks().0 {
        let (even, odd) = (simd.load(even), simd.load(odd));
        sums = [simd.mul_add(even, even, sums[0]), simd.mul_add(odd, odd, sums[1])];
    }
    simd.sqrt(simd.add(sums[0], sums[1]))
}
