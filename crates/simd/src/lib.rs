//! Runs a scalar loop with the widest SIMD instruction set of the CPU, selected at run time.
//!
//! ```
//! let values = [1.0f32, 2.0, 3.0];
//! let doubled = cokin_simd::run_vectorized(#[inline(always)] || values.map(|value| 2.0 * value));
//! assert_eq!(doubled, [2.0, 4.0, 6.0]);
//! ```
//!
//! No sum is reordered and no multiplication is fused, so results are bit-identical at every width.

/// Compiles `run_kernel` once per vector width, and calls the widest supported version. Only
/// inlined code is vectorized, so mark the closure and its callees `#[inline(always)]`.
#[allow(unsafe_code, reason = "calls the version for the detected CPU features")]
#[inline]
pub fn run_vectorized<T>(run_kernel: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,popcnt")]
        fn run_avx512<T>(run_kernel: impl FnOnce() -> T) -> T {
            run_kernel()
        }
        #[target_feature(enable = "avx2,popcnt")]
        fn run_avx2<T>(run_kernel: impl FnOnce() -> T) -> T {
            run_kernel()
        }
        if is_x86_feature_detected!("popcnt") {
            if is_x86_feature_detected!("avx512f") {
                // SAFETY: both CPU features were detected above.
                return unsafe { run_avx512(run_kernel) };
            }
            if is_x86_feature_detected!("avx2") {
                // SAFETY: as above.
                return unsafe { run_avx2(run_kernel) };
            }
        }
    }
    run_kernel()
}

/// Prefetches `value` into the CPU cache, without blocking.
#[allow(unsafe_code, reason = "a hint to the processor")]
#[inline(always)]
pub fn prefetch_value<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and the address is that of a live value.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch(std::ptr::from_ref(value).cast(), _MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
