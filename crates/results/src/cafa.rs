//! The output table schemas of the `cafa` step. The weighted metrics are empty if there are no term
//! weights.

use cokin_evaluate::{CalibrationBin, CurvePoint, MethodEvaluation};
use cokin_table::{FixedPoint, define_table};

use crate::format_decimal;

define_table! {
    /// The best scores of each method in each namespace.
    pub struct BestScoreTable { is_weighted: bool }
    "best.tsv" for evaluation: &'r MethodEvaluation<'r> {
        let format_weighted = |value: f64| format_decimal(is_weighted.then_some(value));
        let (curve, intervals) = (&evaluation.curve, evaluation.intervals);
        let (fmax_point, smin_point) = (curve.find_fmax_point(), curve.find_smin_point());
        let weighted_intervals = intervals.filter(|_| is_weighted);
        /// `mf`, `bp` or `cc`.
        namespace: Text = evaluation.namespace.as_str(),
        /// The highest F-measure over all thresholds.
        fmax: Real = format_decimal(evaluation.compute_fmax()),
        /// The highest F-measure over all thresholds, with each term weighted by `ia`.
        weighted_fmax: Real = format_weighted(evaluation.compute_weighted_fmax()),
        /// The minimum semantic distance, in bits.
        smin: Real = format_weighted(smin_point.compute_semantic_distance()),
        /// The label of the predictions.
        method: Text = evaluation.method,
        /// The number of proteins with a true term.
        targets: Integer = evaluation.target_count,
        /// The fraction of targets with a prediction.
        coverage: Real = format_decimal(curve.get_points()[0].unweighted.coverage),
        /// The mean difference between score and fraction correct, over scores of at least 0.1.
        calibration_error: Real = format_decimal(evaluation.calibration.compute_error()),
        /// The threshold of `fmax`.
        threshold: Real = format_decimal(fmax_point.threshold),
        /// The precision at the threshold of `fmax`.
        precision: Real = format_decimal(fmax_point.unweighted.precision),
        /// The recall at the threshold of `fmax`.
        recall: Real = format_decimal(fmax_point.unweighted.recall),
        /// The threshold of `weighted_fmax`.
        weighted_threshold: Real = format_weighted(curve.find_weighted_fmax_point().threshold),
        /// The threshold of `smin`.
        smin_threshold: Real = format_weighted(smin_point.threshold),
        /// The lower bound of the 95% interval of `fmax`.
        fmax_low: Real = format_decimal(intervals.map(|intervals| intervals.fmax.low)),
        /// The upper bound of the 95% interval of `fmax`.
        fmax_high: Real = format_decimal(intervals.map(|intervals| intervals.fmax.high)),
        /// The lower bound of the 95% interval of `weighted_fmax`.
        weighted_fmax_low: Real = format_decimal(weighted_intervals.map(|intervals| intervals.weighted_fmax.low)),
        /// The upper bound of the 95% interval of `weighted_fmax`.
        weighted_fmax_high: Real = format_decimal(weighted_intervals.map(|intervals| intervals.weighted_fmax.high)),
        /// The lower bound of the 95% interval of `smin`.
        smin_low: Real = format_decimal(weighted_intervals.map(|intervals| intervals.smin.low)),
        /// The upper bound of the 95% interval of `smin`.
        smin_high: Real = format_decimal(weighted_intervals.map(|intervals| intervals.smin.high)),
    }
}

define_table! {
    /// Precision, recall, coverage and their weighted forms at each threshold.
    pub struct CurveTable { is_weighted: bool }
    "curves.tsv" for (evaluation, point): (&'r MethodEvaluation<'r>, &'r CurvePoint) {
        let format_weighted = |value: f64| format_decimal(is_weighted.then_some(value));
        /// `mf`, `bp` or `cc`.
        namespace: Text = evaluation.namespace.as_str(),
        /// The label of the predictions.
        method: Text = evaluation.method,
        /// The minimum score that counts as a prediction.
        threshold: Real = format_decimal(point.threshold),
        /// The fraction of predicted terms that are true, averaged over the targets with a
        /// prediction.
        precision: Real = format_decimal(point.unweighted.precision),
        /// The fraction of true terms that are predicted, averaged over all targets.
        recall: Real = format_decimal(point.unweighted.recall),
        /// The harmonic mean of precision and recall.
        f: Real = format_decimal(point.unweighted.compute_f_measure()),
        /// The fraction of targets with a prediction.
        coverage: Real = format_decimal(point.unweighted.coverage),
        /// Precision, with each term weighted by `ia`.
        weighted_precision: Real = format_weighted(point.weighted.precision),
        /// Recall, with each term weighted by `ia`.
        weighted_recall: Real = format_weighted(point.weighted.recall),
        /// The harmonic mean of `weighted_precision` and `weighted_recall`.
        weighted_f: Real = format_weighted(point.weighted.compute_f_measure()),
        /// The fraction of targets with a prediction of positive weight.
        weighted_coverage: Real = format_weighted(point.weighted.coverage),
        /// The mean information of the true terms that are missed, in bits.
        remaining_uncertainty: Real = format_weighted(point.remaining_uncertainty),
        /// The mean information of the false predictions, in bits.
        misinformation: Real = format_weighted(point.misinformation),
        /// The semantic distance: the square root of the sum of the squares of
        /// `remaining_uncertainty` and `misinformation`.
        s: Real = format_weighted(point.compute_semantic_distance()),
    }
}

define_table! {
    /// For each score bin of width 0.1: the mean score and the fraction correct.
    pub struct ScoreBinTable {}
    "calibration.tsv" for (evaluation, bin_index, bin): (&'r MethodEvaluation<'r>, u8, &'r CalibrationBin) {
        /// `mf`, `bp` or `cc`.
        namespace: Text = evaluation.namespace.as_str(),
        /// The label of the predictions.
        method: Text = evaluation.method,
        /// The bin's lowest score.
        from: Real = FixedPoint(f64::from(bin_index) / 10.0, 1),
        /// The number of predictions, with their ancestors.
        pairs: Integer = bin.pair_count as u64,
        /// The number of true predictions in the bin.
        correct: Integer = bin.correct_count as u64,
        /// The mean score of the predictions in the bin.
        mean_score: Real = format_decimal(bin.expected_count / bin.pair_count),
        /// The fraction of the predictions in the bin that are true.
        share_correct: Real = format_decimal(bin.correct_count / bin.pair_count),
    }
}

/// Iterates over the rows of [`CurveTable`].
pub fn iter_curve_points<'a>(
    evaluations: &'a [MethodEvaluation],
) -> impl Iterator<Item = (&'a MethodEvaluation<'a>, &'a CurvePoint)> {
    evaluations.iter().flat_map(|evaluation| {
        evaluation.curve.get_points().iter().map(move |point| (evaluation, point))
    })
}

/// Iterates over the rows of [`ScoreBinTable`], one per non-empty bin.
pub fn iter_score_bins<'a>(
    evaluations: &'a [MethodEvaluation],
) -> impl Iterator<Item = (&'a MethodEvaluation<'a>, u8, &'a CalibrationBin)> {
    let bins = evaluations.iter().flat_map(|evaluation| {
        (0..)
            .zip(evaluation.calibration.get_bins())
            .map(move |(index, bin)| (evaluation, index, bin))
    });
    bins.filter(|(_, _, bin)| bin.pair_count > 0.0)
}
