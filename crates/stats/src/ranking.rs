//! Ranking metrics for scored true and false items.

use crate::describe::compute_ratio;

/// Items by descending score. Ties are grouped, so that no metric depends on their order.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// For each distinct score: the number of items at or above it, and the number of true ones.
    cumulative_counts: Vec<(usize, usize)>,
}

impl Ranking {
    /// Ranks the scores of the true and the false items.
    pub fn new(mut true_scores: Vec<f64>, mut false_scores: Vec<f64>) -> Self {
        true_scores.sort_unstable_by(f64::total_cmp);
        false_scores.sort_unstable_by(f64::total_cmp);
        let (mut cumulative_counts, mut item_count, mut true_count) = (Vec::new(), 0, 0);
        while let Some(max_score) =
            true_scores.last().into_iter().chain(false_scores.last()).copied().reduce(f64::max)
        {
            let pop_tied_scores = |scores: &mut Vec<f64>| {
                std::iter::from_fn(|| scores.pop_if(|score| *score >= max_score)).count()
            };
            let tied_true_count = pop_tied_scores(&mut true_scores);
            true_count += tied_true_count;
            item_count += tied_true_count + pop_tied_scores(&mut false_scores);
            cumulative_counts.push((item_count, true_count));
        }
        Self { cumulative_counts }
    }

    /// Returns the mean precision over `positive_count` true items. An unranked item scores 0.
    pub fn compute_average_precision(&self, positive_count: usize) -> Option<f64> {
        let (mut sum, mut previous_true_count) = (0.0, 0);
        for &(item_count, true_count) in &self.cumulative_counts {
            sum +=
                (true_count - previous_true_count) as f64 * true_count as f64 / item_count as f64;
            previous_true_count = true_count;
        }
        compute_ratio(sum, positive_count as f64)
    }

    /// Returns the number of true items in the top `k`, averaged over the orders of a tie at `k`.
    pub fn count_true_in_top(&self, k: usize) -> Option<f64> {
        let cutoff_index =
            self.cumulative_counts.partition_point(|&(item_count, _)| item_count < k);
        let (item_count, true_count) = *self.cumulative_counts.get(cutoff_index)?;
        let (previous_item_count, previous_true_count) =
            cutoff_index.checked_sub(1).map_or((0, 0), |index| self.cumulative_counts[index]);
        let tie_fraction =
            (k - previous_item_count) as f64 / (item_count - previous_item_count) as f64;
        Some(previous_true_count as f64 + tie_fraction * (true_count - previous_true_count) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_items_have_equal_precision() {
        // The first true item is found at precision 1/1, the second at 2/4.
        let ranking = Ranking::new(vec![0.9, 0.5], vec![0.7, 0.5, 0.1]);
        assert_eq!(ranking.compute_average_precision(2), Some(0.75));
        assert_eq!(ranking.compute_average_precision(3), Some(0.5));
        assert_eq!([1, 3, 6].map(|k| ranking.count_true_in_top(k)), [Some(1.0), Some(1.5), None]);
    }
}
