//! The scalar reference implementation of each operation, and the fallback for processors without a
//! supported instruction set.

use bytemuck::{Pod, must_cast};

use super::{ByteProduct, LANE_COUNT, Simd};

/// The scalar implementation. If `EMULATES_AVX512` is `true`, kernels use their AVX-512 code paths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable<const EMULATES_AVX512: bool>;

/// Defines methods of [`Simd`] that apply one expression element-wise to their arguments, with the
/// specified element type.
macro_rules! define_elementwise {
    ($vector:ident as $element:ty: $(fn $name:ident($($argument:ident),*) = $expression:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::$vector),*) -> Self::$vector {
            type Elements = [$element; 4 * LANE_COUNT / size_of::<$element>()];
            $(let $argument: Elements = must_cast($argument);)*
            let output: Elements = std::array::from_fn(|index| {
                $(let $argument = $argument[index];)*
                $expression
            });
            must_cast(output)
        }
    )*};
}

/// Adds the products of the `COUNT` elements of `a` and `b` to `sum`.
#[inline(always)]
fn add_products<A: Pod + Into<i32>, B: Pod + Into<i32>, const COUNT: usize>(
    sum: u32,
    a: u32,
    b: u32,
) -> u32 {
    let (a, b): ([A; COUNT], [B; COUNT]) = (must_cast(a), must_cast(b));
    (0..COUNT).fold(sum, |sum, index| sum.wrapping_add_signed(a[index].into() * b[index].into()))
}

impl<const EMULATES_AVX512: bool> Simd for Portable<EMULATES_AVX512> {
    type Floats = [f32; LANE_COUNT];
    type Words = [u32; LANE_COUNT];
    type DotSums = Self::Words;
    const BYTE_PRODUCT: ByteProduct =
        if EMULATES_AVX512 { ByteProduct::Unsigned } else { ByteProduct::Signed };
    const HAS_LARGE_TILES: bool = EMULATES_AVX512;

    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        kernel()
    }

    fn splat(self, value: f32) -> Self::Floats {
        [value; LANE_COUNT]
    }

    fn splat_word(self, word: u32) -> Self::Words {
        [word; LANE_COUNT]
    }

    fn convert_words(self, a: Self::Words) -> Self::Floats {
        a.map(|word| word.cast_signed() as f32)
    }

    fn start_accumulator(self, initial: Self::Words) -> Self::Words {
        initial
    }

    fn finish_accumulator(self, sums: Self::Words) -> Self::Words {
        sums
    }

    define_elementwise! { Floats as f32:
        fn add(a, b) = a + b;
        fn sub(a, b) = a - b;
        fn mul(a, b) = a * b;
        fn div(a, b) = a / b;
        fn mul_add(a, b, c) = a.mul_add(b, c);
        fn min(a, b) = a.min(b);
        fn max(a, b) = a.max(b);
        fn sqrt(a) = a.sqrt();
    }

    define_elementwise! { Words as u32:
        fn add_words(a, b) = a.wrapping_add(b);
        fn xor_words(a, b) = a ^ b;
        fn shift_words(a, count) = a << count;
        fn pack_high_halves(low, high) = (low >> 16) | (high & 0xffff_0000);
        fn accumulate_half_products(sums, a, b) = add_products::<i16, i16, 2>(sums, a, b);
        fn accumulate_byte_products(sums, activations, weights) = if EMULATES_AVX512 {
            add_products::<u8, i8, 4>(sums, activations, weights)
        } else {
            add_products::<i8, i8, 4>(sums, activations, weights)
        };
    }

    define_elementwise! { Words as u16:
        fn add_halves(a, b) = a.wrapping_add(b);
        fn sub_halves(a, b) = a.saturating_sub(b);
        fn max_halves(a, b) = a.max(b);
        fn mul_halves_low(a, b) = a.wrapping_mul(b);
        fn mul_halves_high(a, b) = ((u32::from(a) * u32::from(b)) >> 16) as u16;
        fn scale_halves(mantissa, exponent) = ((0x4000 - (i32::from(mantissa) << (exponent >> 12))) >> 15) as u16;
    }
}
