//! Compares floating-point values with a tolerance for rounding error.

/// The absolute tolerance for floating-point comparisons.
pub(crate) const TOLERANCE: f64 = 1e-12;

/// Returns whether `value` exceeds `threshold` by more than the rounding tolerance.
pub fn exceeds_threshold(value: f64, threshold: f64) -> bool {
    value > threshold + TOLERANCE
}
