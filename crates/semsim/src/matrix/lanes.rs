//! Eight numbers that the compiler keeps in vector registers.

use crate::method::select_max;

pub const LANE_COUNT: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANE_COUNT]);

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANE_COUNT]);

    #[inline(always)]
    pub fn zip_with(mut self, other: Self, combine_values: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANE_COUNT {
            self.0[lane] = combine_values(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn max_lanes(self, other: Self) -> Self {
        self.zip_with(other, select_max)
    }

    #[inline(always)]
    pub fn add_lanes(self, other: Self) -> Self {
        self.zip_with(other, |left, right| left + right)
    }

    #[inline(always)]
    pub fn multiply_lanes(self, other: Self) -> Self {
        self.zip_with(other, |left, right| left * right)
    }
}
