//! Descriptive statistics and linear regression.

/// Returns `numerator / denominator`, or `None` if `denominator` is 0.
pub fn compute_ratio(numerator: f64, denominator: f64) -> Option<f64> {
    (denominator != 0.0).then(|| numerator / denominator)
}

/// Returns the arithmetic mean of `values`.
pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    compute_ratio(sum, count)
}

/// Returns the sample standard deviation of `values`, with `n - 1` degrees of freedom.
pub fn compute_standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = compute_mean(values.iter().copied())?;
    let sum_of_squares = values.iter().map(|value| (value - mean).powi(2)).sum();
    compute_ratio(sum_of_squares, values.len() as f64 - 1.0).map(f64::sqrt)
}

/// A line fitted to points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearFit {
    /// The change in y for a unit of x.
    pub slope: f64,
    /// The value of y at x = 0.
    pub intercept: f64,
    /// Pearson's r of the points, or `None` if y is constant.
    pub correlation: Option<f64>,
}

/// Fits a least-squares line to `(x, y)` `points`. Requires two distinct x values.
pub fn fit_least_squares(points: &[(f64, f64)]) -> Option<LinearFit> {
    // Centering on the first point makes the mean of equal values exact.
    let &(x0, y0) = points.first()?;
    let mean_x = x0 + compute_mean(points.iter().map(|point| point.0 - x0))?;
    let mean_y = y0 + compute_mean(points.iter().map(|point| point.1 - y0))?;
    let (mut sum_xx, mut sum_xy, mut sum_yy) = (0.0, 0.0, 0.0);
    for (x, y) in points.iter().map(|(x, y)| (x - mean_x, y - mean_y)) {
        (sum_xx, sum_xy, sum_yy) = (sum_xx + x * x, sum_xy + x * y, sum_yy + y * y);
    }
    let slope = compute_ratio(sum_xy, sum_xx)?;
    Some(LinearFit {
        slope,
        intercept: mean_y - slope * mean_x,
        correlation: compute_ratio(sum_xy, (sum_xx * sum_yy).sqrt()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn returns_none_for_insufficient_values() {
        assert_eq!(compute_mean([]), None);
        assert_eq!(compute_standard_deviation(&[3.0]), None);
        assert_eq!(fit_least_squares(&[(1.0, 2.0)]), None);
    }

    #[test]
    fn statistics_match_reference_values() {
        assert_eq!(compute_standard_deviation(&[1.0, 3.0, 5.0]), Some(2.0));
        let line = fit_least_squares(&[(0.0, 5.0), (1.0, 3.0), (2.0, 1.0)]);
        assert_eq!(line, Some(LinearFit { slope: -2.0, intercept: 5.0, correlation: Some(-1.0) }));
    }
}
