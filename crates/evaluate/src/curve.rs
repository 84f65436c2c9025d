//! The measures at every threshold, and their optima.

/// Precision and recall at one threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rates {
    /// The mean, over the targets with a prediction, of the fraction of predictions that are true.
    pub precision: f64,
    /// The mean, over all targets, of the fraction of true terms that are predicted.
    pub recall: f64,
    /// The fraction of targets with a prediction.
    pub coverage: f64,
}

impl Rates {
    /// Returns the harmonic mean of precision and recall.
    pub fn compute_f_measure(self) -> f64 {
        compute_ratio(2.0 * self.precision * self.recall, self.precision + self.recall)
    }
}

/// The measures of the predictions at or above one threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CurvePoint {
    /// The threshold.
    pub threshold: f64,
    /// The rates with weight 1 for each term.
    pub unweighted: Rates,
    /// The rates with each term's weight.
    pub weighted: Rates,
    /// The mean weight of the true terms that are not predicted.
    pub remaining_uncertainty: f64,
    /// The mean weight of the predicted terms that are not true.
    pub misinformation: f64,
}

impl CurvePoint {
    /// Returns the semantic distance, which is 0 for a perfect prediction.
    pub fn compute_semantic_distance(self) -> f64 {
        self.remaining_uncertainty.hypot(self.misinformation)
    }
}

/// The measures at every threshold, in ascending order.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(pub(crate) Vec<CurvePoint>);

impl Curve {
    /// Returns the points with non-zero coverage, or only the first point if there are none.
    pub fn get_points(&self) -> &[CurvePoint] {
        let covered_count = self.0.partition_point(|point| point.unweighted.coverage > 0.0);
        &self.0[..covered_count.max(1).min(self.0.len())]
    }

    /// Returns the point with the maximum F-measure.
    pub fn find_fmax_point(&self) -> CurvePoint {
        self.find_min_point(|point| -point.unweighted.compute_f_measure())
    }

    /// Returns the point with the maximum weighted F-measure.
    pub fn find_weighted_fmax_point(&self) -> CurvePoint {
        self.find_min_point(|point| -point.weighted.compute_f_measure())
    }

    /// Returns the point with the minimum semantic distance.
    pub fn find_smin_point(&self) -> CurvePoint {
        self.find_min_point(CurvePoint::compute_semantic_distance)
    }

    /// Returns the point that minimizes `compute_measure`. The lowest threshold wins a tie.
    fn find_min_point(&self, compute_measure: fn(CurvePoint) -> f64) -> CurvePoint {
        let points = self.get_points().iter().copied();
        points
            .min_by(|&left, &right| compute_measure(left).total_cmp(&compute_measure(right)))
            .unwrap_or_default()
    }
}

/// Returns `numerator / denominator`, or 0 if `denominator` is not positive.
pub(crate) fn compute_ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator > 0.0 { numerator / denominator } else { 0.0 }
}
