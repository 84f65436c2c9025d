//! Activations, with one token in each SIMD lane.

use std::slice::{ChunksExact, ChunksExactMut};

use crate::quantize::pad_feature_count;
use crate::simd::{Floats, LANE_COUNT, Simd};

/// The feature matrix of the tokens in a window. A *group* is 16 consecutive tokens, stored as one
/// vector per feature. Features are zero-padded. The lanes after the last token contain finite
/// values that do not affect other lanes.
pub(crate) struct Matrix {
    vectors: Vec<Floats>,
    feature_count: usize,
    /// The padded feature count.
    stride: usize,
    group_count: usize,
}

impl Matrix {
    pub fn new(feature_count: usize) -> Self {
        Self {
            vectors: Vec::new(),
            feature_count,
            stride: pad_feature_count(feature_count),
            group_count: 0,
        }
    }

    /// Sets the number of groups. The buffer never shrinks, so a reused matrix is not zeroed again.
    pub fn set_group_count(&mut self, group_count: usize) {
        self.group_count = group_count;
        self.vectors.resize(self.vectors.len().max(group_count * self.stride), Floats::default());
    }

    #[inline(always)]
    pub fn get_group_count(&self) -> usize {
        self.group_count
    }

    #[inline(always)]
    pub fn get_group(&self, group_index: usize) -> &[Floats] {
        &self.vectors[group_index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn get_group_mut(&mut self, group_index: usize) -> &mut [Floats] {
        &mut self.vectors[group_index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn iter_groups(&self) -> ChunksExact<'_, Floats> {
        self.vectors[..self.group_count * self.stride].chunks_exact(self.stride)
    }

    #[inline(always)]
    pub fn iter_groups_mut(&mut self) -> ChunksExactMut<'_, Floats> {
        self.vectors[..self.group_count * self.stride].chunks_exact_mut(self.stride)
    }

    /// Copies the row of `table` for each token into that token's lane. The length of `tokens` is a
    /// multiple of the group size.
    pub fn gather_rows(&mut self, table: &[f32], tokens: &[usize]) {
        let feature_count = self.feature_count;
        self.set_group_count(tokens.len() / LANE_COUNT);
        for (group, tokens) in self.iter_groups_mut().zip(tokens.as_chunks::<LANE_COUNT>().0) {
            let rows = tokens.map(|token| &table[token * feature_count..][..feature_count]);
            for (feature, vector) in group[..feature_count].iter_mut().enumerate() {
                *vector = Floats(rows.map(|row| row[feature]));
            }
        }
    }

    /// Returns each padded feature's sum over the tokens, weighted by `token_weights`.
    pub fn compute_means<S: Simd>(&self, simd: S, token_weights: &[Floats]) -> Vec<f32> {
        const TILE_SIZE: usize = 4;
        let mut means = vec![0.0; self.stride];
        simd.vectorize(
            #[inline(always)]
            || {
                for (tile_index, means) in
                    means.as_chunks_mut::<TILE_SIZE>().0.iter_mut().enumerate()
                {
                    let mut sums = [simd.splat(0.0); TILE_SIZE];
                    for (group, weights) in self.iter_groups().zip(token_weights) {
                        let tile = &group.as_chunks::<TILE_SIZE>().0[tile_index];
                        for index in 0..TILE_SIZE {
                            sums[index] = simd.mul_add(
                                simd.load(&tile[index]),
                                simd.load(weights),
                                sums[index],
                            );
                        }
                    }
                    for index in 0..TILE_SIZE {
                        means[index] = simd.store(sums[index]).sum_lanes();
                    }
                }
            },
        );
        means
    }

    /// Normalises the features of each token to mean 0 and variance 1, and writes them to `output`.
    /// This is layer normalisation without weights and bias.
    pub fn normalize_tokens<S: Simd>(&self, simd: S, epsilon: f32, output: &mut Self) {
        output.set_group_count(self.group_count);
        simd.vectorize(
            #[inline(always)]
            || {
                let inverse_count = simd.splat(1.0 / self.feature_count as f32);
                for (input, output) in self.iter_groups().zip(output.iter_groups_mut()) {
                    let input = &input[..self.feature_count];
                    let mut sums = [simd.splat(0.0); 2];
                    // `feature_count` is even, and two accumulators halve the dependency chain.
                    for [even, odd] in input.as_chunks().0 {
                        sums =
                            [simd.add(sums[0], simd.load(even)), simd.add(sums[1], simd.load(odd))];
                    }
                    let mean = simd.mul(simd.add(sums[0], sums[1]), inverse_count);
                    let mut squares = [simd.splat(0.0); 2];
                    for [even, odd] in input.as_chunks().0 {
                        let (even, odd) =
                            (simd.sub(simd.load(even), mean), simd.sub(simd.load(odd), mean));
                        squares = [
                            simd.mul_add(even, even, squares[0]),
                            simd.mul_add(odd, odd, squares[1]),
                        ];
                    }
                    let variance = simd.mul_add(
                        simd.add(squares[0], squares[1]),
                        inverse_count,
                        simd.splat(epsilon),
                    );
                    let scale = simd.div(simd.splat(1.0), simd.sqrt(variance));
                    for (input, output) in input.iter().zip(output) {
                        *output = simd.store(simd.mul(simd.sub(simd.load(input), mean), scale));
                    }
                }
            },
        );
    }
}

/// Returns one weight vector per group, for `token_count` tokens: `weight` for the tokens in
/// `range`, and 0 otherwise.
pub(crate) fn build_token_weights(
    token_count: usize,
    range: std::ops::Range<usize>,
    weight: f32,
) -> Vec<Floats> {
    let mut weights = vec![Floats::default(); token_count.div_ceil(LANE_COUNT)];
    bytemuck::cast_slice_mut(&mut weights)[range].fill(weight);
    weights
}
