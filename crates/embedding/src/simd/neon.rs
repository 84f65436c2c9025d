//! NEON with the dot product extension of Armv8.2.

use std::arch::aarch64::*;

use bytemuck::{Zeroable, must_cast};

use super::{ByteProduct, Simd};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    pub fn detect_support() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }
}

impl Simd for Neon {
    type Floats = [float32x4_t; 4];
    type Words = [uint32x4_t; 4];
    /// One accumulator per 16-bit half. NEON has no instruction that adds both products of a word.
    type DotSums = [[int32x4_t; 2]; 4];
    const BYTE_PRODUCT: ByteProduct = ByteProduct::Signed;
    const HAS_LARGE_TILES: bool = false;

    #[inline(always)]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "neon,dotprod")]
        fn run_with_dot_product<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: `detect_support` verified that the processor supports the required target
        // features.
        unsafe { run_with_dot_product(kernel) }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        // SAFETY: `detect_support` verified NEON support.
        [unsafe { vdupq_n_f32(value) }; 4]
    }

    #[inline(always)]
    fn splat_word(self, word: u32) -> Self::Words {
        // SAFETY: `detect_support` verified NEON support.
        [unsafe { vdupq_n_u32(word) }; 4]
    }

    #[inline(always)]
    fn start_accumulator(self, initial: Self::Words) -> Self::DotSums {
        let mut sums = Self::DotSums::zeroed();
        for (sums, initial) in sums.iter_mut().zip(initial) {
            // SAFETY: `detect_support` verified NEON support.
            *sums = unsafe {
                [vzip1q_s32(must_cast(initial), sums[0]), vzip2q_s32(must_cast(initial), sums[1])]
            };
        }
        sums
    }

    define_operations! {
        fn add(a: Floats, b: Floats) -> Floats = vaddq_f32(a, b);
        fn sub(a: Floats, b: Floats) -> Floats = vsubq_f32(a, b);
        fn mul(a: Floats, b: Floats) -> Floats = vmulq_f32(a, b);
        fn div(a: Floats, b: Floats) -> Floats = vdivq_f32(a, b);
        fn mul_add(a: Floats, b: Floats, c: Floats) -> Floats = vfmaq_f32(c, a, b);
        fn min(a: Floats, b: Floats) -> Floats = vminq_f32(a, b);
        fn max(a: Floats, b: Floats) -> Floats = vmaxq_f32(a, b);
        fn sqrt(a: Floats) -> Floats = vsqrtq_f32(a);
        fn convert_words(a: Words) -> Floats = vcvtq_f32_s32(must_cast(a));
        fn add_words(a: Words, b: Words) -> Words = vaddq_u32(a, b);
        fn xor_words(a: Words, b: Words) -> Words = veorq_u32(a, b);
        fn shift_words(a: Words, count: Words) -> Words = vshlq_u32(a, must_cast(count));
        fn pack_high_halves(low: Words, high: Words) -> Words = vsriq_n_u32::<16>(high, low);
        fn add_halves(a: Words, b: Words) -> Words = must_cast(vaddq_u16(must_cast(a), must_cast(b)));
        fn sub_halves(a: Words, b: Words) -> Words = must_cast(vqsubq_u16(must_cast(a), must_cast(b)));
        fn max_halves(a: Words, b: Words) -> Words = must_cast(vmaxq_u16(must_cast(a), must_cast(b)));
        fn mul_halves_low(a: Words, b: Words) -> Words = must_cast(vmulq_u16(must_cast(a), must_cast(b)));
        fn mul_halves_high(a: Words, b: Words) -> Words = {
            let (a, b) = (must_cast(a), must_cast(b));
            let (low, high) = (vmull_u16(vget_low_u16(a), vget_low_u16(b)), vmull_high_u16(a, b));
            must_cast(vuzp2q_u16(must_cast(low), must_cast(high)))
        };
        fn scale_halves(mantissa: Words, exponent: Words) -> Words = {
            let powers = vshlq_s16(vdupq_n_s16(-1), must_cast(vshrq_n_u16::<12>(must_cast(exponent))));
            must_cast(vqrdmulhq_s16(must_cast(mantissa), powers))
        };
        fn accumulate_byte_products(sums: Words, activations: Words, weights: Words) -> Words =
            must_cast(vdotq_s32(must_cast(sums), must_cast(activations), must_cast(weights)));
        fn accumulate_half_products(sums: DotSums, a: Words, b: Words) -> DotSums = {
            let (a, b) = (must_cast(a), must_cast(b));
            [vmlal_s16(sums[0], vget_low_s16(a), vget_low_s16(b)), vmlal_high_s16(sums[1], a, b)]
        };
        fn finish_accumulator(sums: DotSums) -> Words = must_cast(vpaddq_s32(sums[0], sums[1]));
    }
}
