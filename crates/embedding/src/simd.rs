//! SIMD vectors of 16 32-bit lanes, implemented for each instruction set.
//!
//! A lane is a float or a *word*: one `i32`, two 16-bit *halves* or four bytes. A vector is one
//! AVX-512 register, two AVX2 registers or four NEON registers. [`portable::Portable`] defines
//! every operation in scalar code, and the other implementations produce bit-identical results.
//!
//! Kernels are generic over [`Simd`]. They are compiled with the target features only when they are
//! inlined into [`Simd::vectorize`], so kernels and their closures are `#[inline(always)]`.

use bytemuck::{Pod, Zeroable, must_cast};

/// Defines methods of [`Simd`] that apply one expression to each register of their vector arguments.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! define_operations {
    ($(fn $name:ident($($argument:ident: $type:ident),*) -> $output:ident = $expression:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::$type),*) -> Self::$output {
            let mut output: Self::$output = bytemuck::Zeroable::zeroed();
            for index in 0..output.len() {
                $(let $argument = $argument[index];)*
                // SAFETY: `self` can only be constructed if the processor supports the instruction
                // set.
                output[index] = unsafe { $expression };
            }
            output
        }
    )*};
}

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code, reason = "calls intrinsics after detecting their instruction set")]
pub(crate) mod neon;
pub(crate) mod portable;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "calls intrinsics after detecting their instruction set")]
pub(crate) mod x86;

pub(crate) const LANE_COUNT: usize = 16;

/// A vector of floats in memory.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Floats(pub [f32; LANE_COUNT]);

/// A vector of words in memory.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Words(pub [u32; LANE_COUNT]);

impl Floats {
    /// Adds the lanes pairwise, in a fixed order.
    #[inline(always)]
    pub fn sum_lanes(mut self) -> f32 {
        for width in [8, 4, 2, 1] {
            for lane in 0..width {
                self.0[lane] += self.0[lane + width];
            }
        }
        self.0[0]
    }

    #[inline(always)]
    pub fn find_maximum(self) -> f32 {
        self.0.into_iter().fold(f32::MIN, f32::max)
    }
}

/// Adding 1.5 x 2^23 to a float of magnitude below 2^22 rounds it to an integer, and leaves that
/// integer in the low bits of the sum, in two's complement.
pub(crate) const ROUNDING_BIAS: f32 = 12_582_912.0;

/// What [`Simd::accumulate_byte_products`] computes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ByteProduct {
    /// Multiplies unsigned by signed bytes. Each 16-bit half accumulates two products, wrapping on
    /// overflow.
    UnsignedToHalves,
    /// Multiplies unsigned by signed bytes. Each word accumulates four products.
    Unsigned,
    /// Multiplies signed by signed bytes. Each word accumulates four products.
    Signed,
}

/// A SIMD instruction set. An instance of an implementing type guarantees that the processor
/// supports the instruction set.
pub(crate) trait Simd: Copy {
    type Floats: Pod;
    type Words: Pod;
    /// The accumulator of [`Simd::accumulate_half_products`].
    type DotSums: Copy;
    const BYTE_PRODUCT: ByteProduct;
    /// Whether the register file holds 32 vectors, in which case kernels use larger tiles.
    const HAS_LARGE_TILES: bool;

    /// Calls `kernel` in a function that is compiled for this instruction set.
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T;

    fn splat(self, value: f32) -> Self::Floats;
    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn sub(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn div(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// Returns the fused multiply-add `a * b + c`, with a single rounding.
    fn mul_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    fn min(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn sqrt(self, a: Self::Floats) -> Self::Floats;
    /// Converts `i32` words to floats.
    fn convert_words(self, a: Self::Words) -> Self::Floats;

    fn splat_word(self, word: u32) -> Self::Words;
    fn add_words(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn xor_words(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Shifts each word left by `count` bits. `count` must be below 32.
    fn shift_words(self, a: Self::Words, count: Self::Words) -> Self::Words;
    /// Packs the high 16 bits of `low` and the high 16 bits of `high` into each word.
    fn pack_high_halves(self, low: Self::Words, high: Self::Words) -> Self::Words;

    /// Adds 16-bit elements, wrapping on overflow.
    fn add_halves(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Subtracts unsigned 16-bit elements, saturating at zero.
    fn sub_halves(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Returns the element-wise maximum of unsigned 16-bit elements.
    fn max_halves(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Multiplies 16-bit elements, and returns the low 16 bits of each product.
    fn mul_halves_low(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Multiplies unsigned 16-bit elements, and returns the high 16 bits of each product.
    fn mul_halves_high(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Returns `-mantissa * 2^((exponent >> 12) - 15)` for each 16-bit element, with ties rounded
    /// up. `mantissa` must be below 2^15.
    fn scale_halves(self, mantissa: Self::Words, exponent: Self::Words) -> Self::Words;

    /// Adds the products of the bytes of `activations` and `weights` to `sums`: see [`ByteProduct`].
    fn accumulate_byte_products(
        self,
        sums: Self::Words,
        activations: Self::Words,
        weights: Self::Words,
    ) -> Self::Words;
    fn start_accumulator(self, initial: Self::Words) -> Self::DotSums;
    /// Adds the two products of the signed halves of each word to `sums`.
    fn accumulate_half_products(
        self,
        sums: Self::DotSums,
        a: Self::Words,
        b: Self::Words,
    ) -> Self::DotSums;
    fn finish_accumulator(self, sums: Self::DotSums) -> Self::Words;

    #[inline(always)]
    fn load(self, source: &Floats) -> Self::Floats {
        must_cast(*source)
    }

    #[inline(always)]
    fn store(self, vector: Self::Floats) -> Floats {
        must_cast(vector)
    }

    #[inline(always)]
    fn load_words(self, source: &Words) -> Self::Words {
        must_cast(*source)
    }

    #[inline(always)]
    fn store_words(self, vector: Self::Words) -> Words {
        must_cast(vector)
    }

    #[inline(always)]
    fn splat_half(self, half: u16) -> Self::Words {
        self.splat_word(u32::from(half) * 0x1_0001)
    }

    /// Rounds `a * scale` to an integer, and returns the sum of that integer and the bit pattern of
    /// [`ROUNDING_BIAS`].
    #[inline(always)]
    fn round_product(self, a: Self::Floats, scale: Self::Floats) -> Self::Words {
        must_cast(self.mul_add(a, scale, self.splat(ROUNDING_BIAS)))
    }

    /// Packs the low 16 bits of `low` and the low 16 bits of `high` into each word.
    #[inline(always)]
    fn pack_low_halves(self, low: Self::Words, high: Self::Words) -> Self::Words {
        let count = self.splat_word(16);
        self.pack_high_halves(self.shift_words(low, count), self.shift_words(high, count))
    }

    /// Rounds `low * scale` and `high * scale`, which must fit in `i16`, and packs them into the
    /// two 16-bit halves of each word.
    #[inline(always)]
    fn round_to_halves(
        self,
        low: Self::Floats,
        high: Self::Floats,
        scale: Self::Floats,
    ) -> Self::Words {
        self.pack_low_halves(self.round_product(low, scale), self.round_product(high, scale))
    }
}

/// A computation that is generic over the instruction set.
pub(crate) trait Kernel {
    type Output;
    fn run_kernel<S: Simd>(self, simd: S) -> Self::Output;
}
