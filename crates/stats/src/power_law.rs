//! The discrete maximum-likelihood power-law fit of Clauset, Shalizi and Newman (2009).

/// Below this sample size, the exponent is corrected for bias, as in igraph.
const SMALL_SAMPLE_SIZE: usize = 50;

/// The upper bound of the search for `alpha`. A steeper tail is not a meaningful power law.
const MAX_ALPHA: f64 = 1000.0;

/// A distribution tail in which the probability of `x` is proportional to `x^-alpha`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerLaw {
    /// The exponent.
    pub alpha: f64,
    /// The smallest value in the tail.
    pub x_min: usize,
    /// The number of values in the tail.
    pub tail_size: usize,
    /// The Kolmogorov-Smirnov distance between the tail and the fitted distribution.
    pub ks_distance: f64,
}

impl PowerLaw {
    /// Fits the tail with the minimum `ks_distance`. `counts` has `(value, frequency)` for each
    /// distinct value of 1 or more, ascending. Returns `None` for fewer than three values.
    pub fn fit_counts(counts: &[(usize, usize)]) -> Option<Self> {
        let mut best_fit: Option<Self> = None;
        for start_index in 0..counts.len().saturating_sub(2) {
            let max_distance = best_fit.map_or(f64::INFINITY, |best_fit| best_fit.ks_distance);
            best_fit = Self::fit_tail(&counts[start_index..], max_distance).or(best_fit);
        }
        let mut best_fit = best_fit?;
        if counts.iter().map(|(_, count)| count).sum::<usize>() < SMALL_SAMPLE_SIZE {
            best_fit.alpha += (1.0 - best_fit.alpha) / best_fit.tail_size as f64;
        }
        Some(best_fit)
    }

    /// Fits all of `counts`. Returns `None` unless `ks_distance` is below `max_distance`.
    fn fit_tail(counts: &[(usize, usize)], max_distance: f64) -> Option<Self> {
        let x_min = counts[0].0;
        let tail_start = x_min as f64;
        let tail_size: usize = counts.iter().map(|(_, count)| count).sum();
        let log_terms =
            counts.iter().map(|&(x, count)| count as f64 * (x as f64 / tail_start).ln());
        let mean_log = log_terms.sum::<f64>() / tail_size as f64;
        let alpha = find_minimum(1.0, MAX_ALPHA, |alpha| {
            compute_scaled_zeta(alpha, tail_start).ln() + alpha * mean_log
        });

        let (normalizer, mut cumulative_count, mut ks_distance) =
            (compute_scaled_zeta(alpha, tail_start), 0, 0.0f64);
        for &(x, count) in counts {
            let tail_probability = (x as f64 / tail_start).powf(-alpha)
                * compute_scaled_zeta(alpha, x as f64)
                / normalizer;
            ks_distance = ks_distance
                .max((1.0 - tail_probability - cumulative_count as f64 / tail_size as f64).abs());
            if ks_distance >= max_distance {
                return None;
            }
            cumulative_count += count;
        }
        Some(Self { alpha, x_min, tail_size, ks_distance })
    }
}

/// Returns the Hurwitz ζ(s, q) times `q^s`, which cannot underflow. Sums the first terms, and
/// approximates the remainder by the Euler-Maclaurin formula.
fn compute_scaled_zeta(s: f64, q: f64) -> f64 {
    /// The Bernoulli numbers B(2j), each over (2j)!.
    const BERNOULLI_COEFFICIENTS: [f64; 5] =
        [1.0 / 12.0, -1.0 / 720.0, 1.0 / 30240.0, -1.0 / 1209600.0, 1.0 / 47900160.0];
    let (mut sum, mut x, mut term) = (0.0, q, 1.0);
    // The series converges quickly only if `x` is much larger than `s`.
    while x < 10.0 + s && term > 1e-18 {
        sum += term;
        x += 1.0;
        term = (x / q).powf(-s);
    }
    let (mut remainder, mut factor) = (x / (s - 1.0) + 0.5, s / x);
    for (j, coefficient) in (1..).zip(BERNOULLI_COEFFICIENTS) {
        remainder += coefficient * factor;
        let rising_term = s + f64::from(2 * j);
        factor *= (rising_term - 1.0) * rising_term / (x * x);
    }
    sum + term * remainder
}

/// Returns the minimizer of a convex function between `low` and `high`, by golden-section search.
fn find_minimum(mut low: f64, mut high: f64, compute_objective: impl Fn(f64) -> f64) -> f64 {
    const GOLDEN_SECTION: f64 = 0.381_966_011_250_105;
    let mut best_x = low + GOLDEN_SECTION * (high - low);
    let mut min_value = compute_objective(best_x);
    while high - low > 1e-8 {
        let farther_bound = if best_x - low > high - best_x { low } else { high };
        let candidate_x = best_x + GOLDEN_SECTION * (farther_bound - best_x);
        let value = compute_objective(candidate_x);
        let bound = if value < min_value {
            min_value = value;
            std::mem::replace(&mut best_x, candidate_x)
        } else {
            candidate_x
        };
        *(if bound < best_x { &mut low } else { &mut high }) = bound;
    }
    best_x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeta_of_two_matches_closed_form() {
        let expected = std::f64::consts::PI.powi(2) / 6.0;
        assert!((compute_scaled_zeta(2.0, 1.0) - expected).abs() < 1e-12);
        assert!((compute_scaled_zeta(2.0, 2.0) / 4.0 - (expected - 1.0)).abs() < 1e-12);
    }

    #[test]
    fn recovers_power_law_exponent() {
        let counts: Vec<_> = (1..2000).map(|x| (x, (1e10 / (x as f64).powi(3)) as usize)).collect();
        assert!((PowerLaw::fit_counts(&counts).unwrap().alpha - 3.0).abs() < 1e-3);
    }

    #[test]
    fn fit_requires_three_distinct_values() {
        assert_eq!(PowerLaw::fit_counts(&[(1, 9), (9, 1)]), None);
    }
}
