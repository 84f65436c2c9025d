//! Selects an instruction set at run time, and runs a kernel on it.

use crate::simd::Kernel;
#[cfg(target_arch = "aarch64")]
use crate::simd::neon;
use crate::simd::portable::Portable;
#[cfg(target_arch = "x86_64")]
use crate::simd::x86;

/// An instruction set that the current processor supports.
#[derive(Clone, Copy, Debug)]
pub(crate) enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(x86::Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2<false>),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    Portable,
    /// Scalar code that emulates the tile sizes and the byte dot product of AVX-512.
    #[cfg(test)]
    EmulatedAvx512,
}

impl InstructionSet {
    /// Returns the supported instruction sets, fastest first. The result is never empty.
    pub fn detect_all() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect_support().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect_support().map(Self::AvxVnni),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect_support().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect_support().map(Self::Neon),
            Some(Self::Portable),
            #[cfg(test)]
            Some(Self::EmulatedAvx512),
        ];
        candidates.into_iter().flatten().collect()
    }

    pub fn dispatch_kernel<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => kernel.run_kernel(simd),
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(simd) => kernel.run_kernel(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => kernel.run_kernel(simd),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => kernel.run_kernel(simd),
            Self::Portable => kernel.run_kernel(Portable::<false>),
            #[cfg(test)]
            Self::EmulatedAvx512 => kernel.run_kernel(Portable::<true>),
        }
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::must_cast;
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::simd::*;

    /// Applies every operation to random operands generated from this seed, and returns the bit
    /// patterns of the results.
    struct AllOperations(u64);

    impl Kernel for AllOperations {
        type Output = Vec<[u32; LANE_COUNT]>;

        fn run_kernel<S: Simd>(self, simd: S) -> Self::Output {
            let mut rng = ChaCha8Rng::seed_from_u64(self.0);
            let [x, y, z] =
                [(); 3].map(|()| simd.load(&Floats([(); _].map(|()| rng.random_range(-9.0..9.0)))));
            // Bytes below 128 have the same value as signed and unsigned integers, and small
            // weights do not cause saturation.
            let [a, b, c, counts, mantissas, activations, weights] =
                [!0, !0, !0, 31, 0x7fff_7fff, 0x7f7f_7f7f, 0x1f1f_1f1f].map(|mask: u32| {
                    simd.load_words(&Words([(); _].map(|()| rng.random::<u32>() & mask)))
                });
            let weights = simd.xor_words(weights, simd.splat_word(0xe0e0_00e0));
            let mut byte_sums =
                simd.accumulate_byte_products(simd.splat_word(0), activations, weights);
            if S::BYTE_PRODUCT == ByteProduct::UnsignedToHalves {
                byte_sums = simd.finish_accumulator(simd.accumulate_half_products(
                    simd.start_accumulator(simd.splat_word(0)),
                    byte_sums,
                    simd.splat_half(1),
                ));
            }
            let floats = [
                simd.add(x, simd.splat(0.3)),
                simd.sub(x, y),
                simd.div(x, y),
                simd.mul_add(x, y, z),
                simd.min(x, y),
                simd.max(x, y),
                simd.sqrt(simd.mul(x, x)),
                simd.convert_words(a),
            ];
            let words = [
                simd.add_words(a, b),
                simd.shift_words(a, counts),
                simd.pack_high_halves(a, b),
                simd.round_to_halves(x, y, z),
                simd.add_halves(a, b),
                simd.sub_halves(a, b),
                simd.max_halves(a, b),
                simd.mul_halves_low(a, b),
                simd.mul_halves_high(a, b),
                simd.scale_halves(mantissas, a),
                simd.finish_accumulator(simd.accumulate_half_products(
                    simd.start_accumulator(c),
                    a,
                    b,
                )),
                byte_sums,
            ];
            floats.map(must_cast).into_iter().chain(words.map(must_cast)).collect()
        }
    }

    #[test]
    fn operations_match_scalar_definitions() {
        for seed in 0..8 {
            let expected = InstructionSet::Portable.dispatch_kernel(AllOperations(seed));
            for instruction_set in InstructionSet::detect_all() {
                assert_eq!(
                    instruction_set.dispatch_kernel(AllOperations(seed)),
                    expected,
                    "{instruction_set:?}"
                );
            }
        }
    }
}
