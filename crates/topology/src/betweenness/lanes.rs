//! Arithmetic on the path counts of several sources at once.

/// The number of sources per vector: one cache line of path counts.
pub const LANE_COUNT: usize = 8;
/// One bit per lane.
pub type LaneMask = u8;

/// One `f64` per source.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANE_COUNT]);

impl Lanes {
    #[inline(always)]
    pub fn zip_with(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        Self(std::array::from_fn(|lane| operation(self.0[lane], other.0[lane])))
    }

    #[inline(always)]
    pub fn add_lanes(self, other: Self) -> Self {
        self.zip_with(other, |a, b| a + b)
    }

    /// Zeroes the lanes outside `mask`. The bitwise AND is branchless and also clears a NaN.
    #[inline(always)]
    pub fn apply_mask(self, mask: LaneMask) -> Self {
        let mask_bits = &LANE_BITS[mask as usize];
        Self(std::array::from_fn(|lane| f64::from_bits(self.0[lane].to_bits() & mask_bits[lane])))
    }

    #[inline(always)]
    pub fn sum_nodes(values: &[Self], nodes: &[u32]) -> Self {
        // Two accumulators shorten the dependency chain of the additions.
        let (pairs, remainder) = nodes.as_chunks();
        let mut even_sum = remainder.first().map_or(Self::default(), |&node| values[node as usize]);
        let mut odd_sum = Self::default();
        for &[a, b] in pairs {
            (even_sum, odd_sum) =
                (even_sum.add_lanes(values[a as usize]), odd_sum.add_lanes(values[b as usize]));
        }
        even_sum.add_lanes(odd_sum)
    }
}

/// Lookup table from a mask to `u64::MAX` in each of its lanes and 0 in the others.
static LANE_BITS: [[u64; LANE_COUNT]; 1 << LANE_COUNT] = {
    let mut table = [[0; LANE_COUNT]; 1 << LANE_COUNT];
    let mut flat_index = 0;
    while flat_index < LANE_COUNT << LANE_COUNT {
        let (mask, lane) = (flat_index / LANE_COUNT, flat_index % LANE_COUNT);
        table[mask][lane] = u64::MAX * (mask >> lane & 1) as u64;
        flat_index += 1;
    }
    table
};
