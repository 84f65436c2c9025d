//! The degree distribution and degree assortativity.

use cokin_ids::ProteinIndex;
use cokin_network::{Adjacency, Edge};
use cokin_stats::{LinearFit, PowerLaw, compute_ratio, fit_least_squares};

/// The number of proteins per degree.
#[derive(Clone, Debug)]
pub struct DegreeDistribution(Vec<(usize, usize)>);

impl DegreeDistribution {
    /// Counts the proteins per degree in `adjacency`.
    pub fn from_adjacency(adjacency: &Adjacency) -> Self {
        let mut degrees: Vec<_> = (0..adjacency.count_nodes())
            .map(|node| adjacency.get_degree(ProteinIndex::new(node)))
            .collect();
        degrees.sort_unstable();
        Self(degrees.chunk_by(|a, b| a == b).map(|group| (group[0], group.len())).collect())
    }

    /// Returns the `(degree, protein count)` pairs in ascending order of degree.
    pub fn get_counts(&self) -> &[(usize, usize)] {
        &self.0
    }

    /// Regresses log10 P(k) on log10 k. The slope is the paper's -γ; it does not test a power law.
    pub fn fit_log_log_line(&self) -> Option<LinearFit> {
        let node_count: usize = self.0.iter().map(|(_, count)| count).sum();
        let to_log_point = |&(degree, count): &(usize, usize)| {
            ((degree as f64).log10(), (count as f64 / node_count as f64).log10())
        };
        fit_least_squares(&self.0.iter().map(to_log_point).collect::<Vec<_>>())
    }

    /// Fits a power law to the tail by maximum likelihood.
    pub fn fit_power_law(&self) -> Option<PowerLaw> {
        PowerLaw::fit_counts(&self.0)
    }
}

/// Computes Pearson's r between the endpoint degrees of `edges`. `None` if all degrees are equal.
pub fn compute_assortativity(adjacency: &Adjacency, edges: &[Edge]) -> Option<f64> {
    let (mut degree_sum, mut square_sum, mut product_sum) = (0, 0, 0);
    for &(a, b) in edges {
        let (a, b) = (adjacency.get_degree(a) as i128, adjacency.get_degree(b) as i128);
        (degree_sum, square_sum, product_sum) =
            (degree_sum + a + b, square_sum + a * a + b * b, product_sum + 2 * a * b);
    }
    let endpoint_count = 2 * edges.len() as i128;
    compute_ratio(
        (endpoint_count * product_sum - degree_sum * degree_sum) as f64,
        (endpoint_count * square_sum - degree_sum * degree_sum) as f64,
    )
}
