//! AVX2 with FMA, AVX-VNNI, and AVX-512 with VNNI.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::{ByteProduct, Simd};

/// The lookup table for `vpermw`: `-2^index` for each index below 16, stored twice.
const NEGATIVE_POWERS: [i16; 32] = {
    let mut powers = [0; 32];
    let mut index = 0;
    while index < powers.len() {
        powers[index] = -1 << (index % 16);
        index += 1;
    }
    powers
};

/// The lookup table for `vpshufb`: the low bytes of [`NEGATIVE_POWERS`]. The high byte of
/// `-2^index` is the low byte of `-2^max(index - 8, 0)`.
const NEGATIVE_POWER_BYTES: [[i8; 16]; 2] =
    [[-1, -2, -4, -8, -16, -32, -64, -128, 0, 0, 0, 0, 0, 0, 0, 0]; 2];

/// The AVX2 and FMA implementation. Also uses AVX-VNNI if `VNNI` is `true`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2<const VNNI: bool>(());

impl<const VNNI: bool> Avx2<VNNI> {
    pub fn detect_support() -> Option<Self> {
        let has_avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        (has_avx2 && (!VNNI || is_x86_feature_detected!("avxvnni"))).then_some(Self(()))
    }
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    type Floats = [__m256; 2];
    type Words = [__m256i; 2];
    type DotSums = Self::Words;
    const BYTE_PRODUCT: ByteProduct =
        if VNNI { ByteProduct::Unsigned } else { ByteProduct::UnsignedToHalves };
    const HAS_LARGE_TILES: bool = false;

    #[inline(always)]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,fma")]
        fn run_with_avx2<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        #[target_feature(enable = "avx2,fma,avxvnni")]
        fn run_with_vnni<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: `detect_support` verified that the processor supports the required target
        // features.
        unsafe { if VNNI { run_with_vnni(kernel) } else { run_with_avx2(kernel) } }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        // SAFETY: `detect_support` verified AVX2 support.
        [unsafe { _mm256_set1_ps(value) }; 2]
    }

    #[inline(always)]
    fn splat_word(self, word: u32) -> Self::Words {
        // SAFETY: `detect_support` verified AVX2 support.
        [unsafe { _mm256_set1_epi32(word.cast_signed()) }; 2]
    }

    #[inline(always)]
    fn start_accumulator(self, initial: Self::Words) -> Self::Words {
        initial
    }

    #[inline(always)]
    fn finish_accumulator(self, sums: Self::Words) -> Self::Words {
        sums
    }

    define_operations! {
        fn add(a: Floats, b: Floats) -> Floats = _mm256_add_ps(a, b);
        fn sub(a: Floats, b: Floats) -> Floats = _mm256_sub_ps(a, b);
        fn mul(a: Floats, b: Floats) -> Floats = _mm256_mul_ps(a, b);
        fn div(a: Floats, b: Floats) -> Floats = _mm256_div_ps(a, b);
        fn mul_add(a: Floats, b: Floats, c: Floats) -> Floats = _mm256_fmadd_ps(a, b, c);
        fn min(a: Floats, b: Floats) -> Floats = _mm256_min_ps(a, b);
        fn max(a: Floats, b: Floats) -> Floats = _mm256_max_ps(a, b);
        fn sqrt(a: Floats) -> Floats = _mm256_sqrt_ps(a);
        fn convert_words(a: Words) -> Floats = _mm256_cvtepi32_ps(a);
        fn add_words(a: Words, b: Words) -> Words = _mm256_add_epi32(a, b);
        fn xor_words(a: Words, b: Words) -> Words = _mm256_xor_si256(a, b);
        fn shift_words(a: Words, count: Words) -> Words = _mm256_sllv_epi32(a, count);
        fn pack_high_halves(low: Words, high: Words) -> Words =
            _mm256_blend_epi16::<0b1010_1010>(_mm256_srli_epi32::<16>(low), high);
        fn add_halves(a: Words, b: Words) -> Words = _mm256_add_epi16(a, b);
        fn sub_halves(a: Words, b: Words) -> Words = _mm256_subs_epu16(a, b);
        fn max_halves(a: Words, b: Words) -> Words = _mm256_max_epu16(a, b);
        fn mul_halves_low(a: Words, b: Words) -> Words = _mm256_mullo_epi16(a, b);
        fn mul_halves_high(a: Words, b: Words) -> Words = _mm256_mulhi_epu16(a, b);
        fn scale_halves(mantissa: Words, exponent: Words) -> Words = {
            let indices = _mm256_mullo_epi16(_mm256_srli_epi16::<12>(exponent), _mm256_set1_epi16(0x0101));
            let indices = _mm256_subs_epu8(indices, _mm256_set1_epi16(0x0800));
            _mm256_mulhrs_epi16(mantissa, _mm256_shuffle_epi8(must_cast(NEGATIVE_POWER_BYTES), indices))
        };
        fn accumulate_byte_products(sums: Words, activations: Words, weights: Words) -> Words = if VNNI {
            _mm256_dpbusd_avx_epi32(sums, activations, weights)
        } else {
            _mm256_add_epi16(sums, _mm256_maddubs_epi16(activations, weights))
        };
        fn accumulate_half_products(sums: Words, a: Words, b: Words) -> Words = if VNNI {
            _mm256_dpwssd_avx_epi32(sums, a, b)
        } else {
            _mm256_add_epi32(sums, _mm256_madd_epi16(a, b))
        };
    }
}

/// AVX-512 F, BW and VNNI.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub fn detect_support() -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vnni");
        is_supported.then_some(Self(()))
    }
}

impl Simd for Avx512 {
    type Floats = [__m512; 1];
    type Words = [__m512i; 1];
    type DotSums = Self::Words;
    const BYTE_PRODUCT: ByteProduct = ByteProduct::Unsigned;
    const HAS_LARGE_TILES: bool = true;

    #[inline(always)]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
        fn run_with_avx512<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: `detect_support` verified that the processor supports the required target
        // features.
        unsafe { run_with_avx512(kernel) }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        // SAFETY: `detect_support` verified AVX-512 F support.
        [unsafe { _mm512_set1_ps(value) }]
    }

    #[inline(always)]
    fn splat_word(self, word: u32) -> Self::Words {
        // SAFETY: `detect_support` verified AVX-512 F support.
        [unsafe { _mm512_set1_epi32(word.cast_signed()) }]
    }

    #[inline(always)]
    fn start_accumulator(self, initial: Self::Words) -> Self::Words {
        initial
    }

    #[inline(always)]
    fn finish_accumulator(self, sums: Self::Words) -> Self::Words {
        sums
    }

    define_operations! {
        fn add(a: Floats, b: Floats) -> Floats = _mm512_add_ps(a, b);
        fn sub(a: Floats, b: Floats) -> Floats = _mm512_sub_ps(a, b);
        fn mul(a: Floats, b: Floats) -> Floats = _mm512_mul_ps(a, b);
        fn div(a: Floats, b: Floats) -> Floats = _mm512_div_ps(a, b);
        fn mul_add(a: Floats, b: Floats, c: Floats) -> Floats = _mm512_fmadd_ps(a, b, c);
        fn min(a: Floats, b: Floats) -> Floats = _mm512_min_ps(a, b);
        fn max(a: Floats, b: Floats) -> Floats = _mm512_max_ps(a, b);
        fn sqrt(a: Floats) -> Floats = _mm512_sqrt_ps(a);
        fn convert_words(a: Words) -> Floats = _mm512_cvtepi32_ps(a);
        fn add_words(a: Words, b: Words) -> Words = _mm512_add_epi32(a, b);
        fn xor_words(a: Words, b: Words) -> Words = _mm512_xor_si512(a, b);
        fn shift_words(a: Words, count: Words) -> Words = _mm512_sllv_epi32(a, count);
        fn pack_high_halves(low: Words, high: Words) -> Words =
            _mm512_mask_blend_epi16(0xaaaa_aaaa, _mm512_srli_epi32::<16>(low), high);
        fn add_halves(a: Words, b: Words) -> Words = _mm512_add_epi16(a, b);
        fn sub_halves(a: Words, b: Words) -> Words = _mm512_subs_epu16(a, b);
        fn max_halves(a: Words, b: Words) -> Words = _mm512_max_epu16(a, b);
        fn mul_halves_low(a: Words, b: Words) -> Words = _mm512_mullo_epi16(a, b);
        fn mul_halves_high(a: Words, b: Words) -> Words = _mm512_mulhi_epu16(a, b);
        fn scale_halves(mantissa: Words, exponent: Words) -> Words = {
            let powers = _mm512_permutexvar_epi16(_mm512_srli_epi16::<12>(exponent), must_cast(NEGATIVE_POWERS));
            _mm512_mulhrs_epi16(mantissa, powers)
        };
        fn accumulate_byte_products(sums: Words, activations: Words, weights: Words) -> Words =
            _mm512_dpbusd_epi32(sums, activations, weights);
        fn accumulate_half_products(sums: Words, a: Words, b: Words) -> Words = _mm512_dpwssd_epi32(sums, a, b);
    }
}
