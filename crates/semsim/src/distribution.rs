//! A histogram of scores.

use crate::score::Score;

/// The width of a bin, in millionths.
const BIN_WIDTH: u32 = 20_000;

/// A histogram of scores with a bin width of 0.02, and the sum of the scores.
#[derive(Clone, Debug, Default)]
pub struct ScoreDistribution {
    bins: Vec<u64>,
    sum_millionths: u64,
}

impl ScoreDistribution {
    /// Returns the number of scores.
    pub fn count_scores(&self) -> u64 {
        self.bins.iter().sum()
    }

    /// Returns the mean score, which is NaN if there is no score.
    pub fn compute_mean(&self) -> f64 {
        self.sum_millionths as f64 / 1e6 / self.count_scores() as f64
    }

    /// Iterates over `(lower bound, count)`, from the first non-empty bin to the last.
    pub fn iter_bins(&self) -> impl Iterator<Item = (f64, u64)> {
        let bins = (0..).zip(&self.bins).skip_while(|bin| *bin.1 == 0);
        bins.map(|(bin, &count)| (f64::from(bin * BIN_WIDTH) / 1e6, count))
    }
}

impl Extend<Score> for ScoreDistribution {
    fn extend<I: IntoIterator<Item = Score>>(&mut self, scores: I) {
        scores.into_iter().for_each(|score| {
            let bin = (score.to_millionths() / BIN_WIDTH) as usize;
            if bin >= self.bins.len() {
                self.bins.resize(bin + 1, 0);
            }
            self.bins[bin] += 1;
            self.sum_millionths += u64::from(score.to_millionths());
        });
    }
}

impl FromIterator<Score> for ScoreDistribution {
    fn from_iter<I: IntoIterator<Item = Score>>(scores: I) -> Self {
        let mut distribution = Self::default();
        distribution.extend(scores);
        distribution
    }
}
