//! The logistic model that maps the evidence for a gene pair to a probability.

/// The number of terms of a [`Model`], including its intercept.
pub const FEATURE_COUNT: usize = 5;

/// The evidence that two proteins are functionally linked. Each fraction is in the range 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The probability that the two genes are in the same operon of the query genome, estimated
    /// from the intergenic gaps.
    pub operon: f64,
    /// The weight of `operon`: 1 if no panel genome contains both genes, and decreasing with the
    /// number of genomes that contain both.
    pub operon_weight: f64,
    /// Among the genomes that contain both genes, the weighted fraction in which the genes are
    /// neighbors.
    pub neighborhood: f64,
    /// Among the genomes that contain both genes, the weighted fraction in which the genes are at
    /// the starts of two divergent runs.
    pub divergence: f64,
    /// Pearson's r of the two profiles, if both are informative.
    pub coconservation: Option<f64>,
    /// The number of panel genomes in which the genes are neighbors.
    pub near_genome_count: u32,
}

impl Evidence {
    /// Returns the feature vector, in the order of the model coefficients.
    pub fn compute_features(&self) -> [f64; FEATURE_COUNT] {
        [
            1.0,
            self.operon * self.operon_weight,
            self.neighborhood.sqrt(),
            self.divergence.sqrt(),
            self.coconservation.unwrap_or(0.0).max(0.0),
        ]
    }
}

/// The coefficients of a logistic regression on [`Evidence::compute_features`]. The constants are
/// fitted to E. coli's pathways by `cargo xtask fit-context`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model(pub [f64; FEATURE_COUNT]);

impl Model {
    /// The model for a query with coordinates.
    pub const WITH_OPERONS: Self = Self([-3.76, 5.69, 7.12, 4.76, 1.89]);
    /// The model for a query without coordinates, whose operons are unknown rather than absent.
    pub const WITHOUT_OPERONS: Self = Self([-3.77, 0.0, 7.85, 4.76, 1.9]);

    /// Returns the probability that a gene pair with `features` belongs to the same pathway.
    pub fn compute_probability(&self, features: &[f64; FEATURE_COUNT]) -> f64 {
        let logit: f64 = self.0.iter().zip(features).map(|(weight, value)| weight * value).sum();
        1.0 / (1.0 + (-logit).exp())
    }
}
