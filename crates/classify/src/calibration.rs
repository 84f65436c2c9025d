//! Converts the confidence of a prediction to the accuracy measured on held-out proteins.

use cokin_network::ComponentIndex;
use cokin_stats::{LogisticFit, compute_wilson_interval};
use rustc_hash::FxHashSet;

/// The minimum number of paralog families required to estimate an accuracy.
const MIN_FAMILY_COUNT: usize = 10;

/// The L2 penalty on the fitted slopes, so that the estimate from a small sample is close to the
/// sample's mean accuracy.
const RIDGE_PENALTY: f64 = 1.5;

/// The prediction for one held-out protein.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HiddenPrediction {
    pub family: ComponentIndex,
    pub support: Support,
    pub success_probability: f64,
}

/// The measured fraction of correct predictions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The point estimate of the accuracy.
    pub value: f64,
    /// The number of independent trials in the sample. A paralog family counts as one trial.
    pub sample_size: f64,
}

impl Accuracy {
    /// Estimates the accuracy of `predictions`. Adds a pseudocount of 0.5 to both successes and
    /// failures, so that the estimate from a small sample is neither 0 nor 1.
    pub(crate) fn measure_predictions<'a>(
        predictions: impl IntoIterator<Item = &'a HiddenPrediction>,
    ) -> Option<Self> {
        let (mut families, mut success_sum, mut count) = (FxHashSet::default(), 0.5, 1.0);
        for prediction in predictions {
            families.insert(prediction.family);
            (success_sum, count) = (success_sum + prediction.success_probability, count + 1.0);
        }
        let accuracy = Self { value: success_sum / count, sample_size: families.len() as f64 };
        (families.len() >= MIN_FAMILY_COUNT).then_some(accuracy)
    }

    /// Returns the bounds of the 95% interval.
    pub fn compute_interval(self) -> [f64; 2] {
        compute_wilson_interval(self.value, self.sample_size)
    }
}

/// The amount of support for a prediction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Support {
    /// Whether at most half of the potential voters are classified.
    is_sparse: bool,
    /// The margin of the top category, divided by the total weight of all potential voters plus 1.
    /// A low vote count, low link weights, conflicting votes and unclassified neighbours all reduce
    /// this value.
    confidence: f64,
}

impl Support {
    /// Creates the support for a vote in which `voter_count` of `candidate_count` potential voters
    /// are classified. `candidate_weight` is the total weight of all potential voters.
    pub fn new(
        margin: f64,
        voter_count: usize,
        candidate_count: usize,
        candidate_weight: f64,
    ) -> Self {
        Self {
            is_sparse: 2 * voter_count <= candidate_count,
            confidence: margin / (candidate_weight + 1.0),
        }
    }

    fn to_features(self) -> [f64; 3] {
        [1.0, self.confidence, self.is_sparse.into()]
    }
}

/// The accuracy of one kind of prediction, as a function of its support.
pub(crate) struct Calibration {
    overall_accuracy: Accuracy,
    /// The accuracy for each value of `is_sparse`, indexed by that value.
    accuracy_by_sparsity: [Option<Accuracy>; 2],
    fit: LogisticFit<3>,
    prediction_count: f64,
}

impl Calibration {
    /// Returns `None` if `predictions` are from too few families.
    pub fn new(predictions: &[HiddenPrediction]) -> Option<Self> {
        let overall_accuracy = Accuracy::measure_predictions(predictions)?;
        let accuracy_by_sparsity = [false, true].map(|is_sparse| {
            Accuracy::measure_predictions(
                predictions.iter().filter(|prediction| prediction.support.is_sparse == is_sparse),
            )
        });
        // The 0.5 success and 0.5 failure pseudocounts of `overall_accuracy` are distributed evenly
        // over the outcomes.
        let prediction_count = predictions.len() as f64;
        let build_example = |prediction: &HiddenPrediction| {
            let outcome = (prediction.success_probability * prediction_count + 0.5)
                / (prediction_count + 1.0);
            (prediction.support.to_features(), outcome)
        };
        let examples: Vec<_> = predictions.iter().map(build_example).collect();
        Some(Self {
            overall_accuracy,
            accuracy_by_sparsity,
            fit: LogisticFit::new(&examples, RIDGE_PENALTY),
            prediction_count,
        })
    }

    /// Returns the accuracy for the fraction of classified voters in `support`.
    pub fn get_sparsity_accuracy(&self, support: Support) -> Accuracy {
        self.accuracy_by_sparsity[usize::from(support.is_sparse)].unwrap_or(self.overall_accuracy)
    }

    /// Returns the fitted accuracy for `support`.
    pub fn compute_accuracy(&self, support: Support) -> Accuracy {
        let features = support.to_features();
        let sample_fraction =
            (self.fit.compute_effective_size(&features) / self.prediction_count).min(1.0);
        Accuracy {
            value: self.fit.compute_probability(&features),
            sample_size: sample_fraction * self.overall_accuracy.sample_size,
        }
    }
}
