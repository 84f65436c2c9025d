//! The independent contrasts test: checks whether, at each internal node, the children with a
//! higher trait frequency than their siblings also have a higher protein frequency.

use cokin_collections::JaggedArray;
use cokin_phylogeny::Phylogeny;
use statrs::function::erf::erfc;

/// The variance of an internal branch, relative to a leaf branch variance of 1. The leaf variance
/// also includes errors in the trait table and the homology search. Branch lengths are ignored
/// because a taxonomy has none.
const INNER_BRANCH_VARIANCE: f64 = 0.1;

#[derive(Clone, Copy)]
struct Child {
    node: usize,
    /// The weight of the child in the weighted mean of its parent.
    mean_weight: f64,
    /// The reciprocal of the standard deviation of the child's mean.
    scale: f64,
    trait_contrast: f64,
}

/// The independent contrasts of a trait on one tree.
pub struct ContrastTest {
    /// The genome index of each node, or `None` for an internal node.
    genomes: Vec<Option<usize>>,
    children: JaggedArray<Child>,
    /// The sample variance of the trait's contrasts at each node.
    trait_variances: Vec<f64>,
    trait_sum_of_squares: f64,
}

/// The outcome of the test for one protein.
pub struct ContrastResult {
    pub correlation: f64,
    pub p_value: f64,
}

impl ContrastTest {
    pub fn new(phylogeny: &Phylogeny, states: &[bool]) -> Self {
        let (parents, genomes): (Vec<_>, Vec<_>) = phylogeny.iter_nodes().unzip();
        let node_count = parents.len();
        // Children are stored after their parent, so reverse iteration processes each node before
        // its parent.
        let (mut precisions, mut precision_sums) = (vec![1.0; node_count], vec![0.0; node_count]);
        let mut means = vec![0.0; node_count];
        for node in (0..node_count).rev() {
            if let Some(genome) = genomes[node] {
                means[node] = f64::from(states[genome]);
            } else {
                means[node] /= precision_sums[node];
                precisions[node] = 1.0 / (INNER_BRANCH_VARIANCE + 1.0 / precision_sums[node]);
            }
            if node > 0 {
                precision_sums[parents[node]] += precisions[node];
                means[parents[node]] += precisions[node] * means[node];
            }
        }
        let build_child = |node: usize| {
            let (parent, scale) = (parents[node], f64::sqrt(precisions[node]));
            let mean_weight = precisions[node] / precision_sums[parent];
            let trait_contrast = scale * (means[node] - means[parent]);
            (parent, Child { node, mean_weight, scale, trait_contrast })
        };
        let children =
            JaggedArray::from_indexed_items(node_count, (1..node_count).map(build_child));
        let sum_squares = |children: &[Child]| -> f64 {
            children.iter().map(|child| child.trait_contrast.powi(2)).sum()
        };
        let trait_variances = (children.iter())
            .map(|children| sum_squares(children) / (children.len().max(2) - 1) as f64)
            .collect();
        let trait_sum_of_squares = sum_squares(children.get_items());
        Self { genomes, children, trait_variances, trait_sum_of_squares }
    }

    /// Runs the two-sided test on a profile that is not constant.
    pub fn test_profile(&self, is_present: impl Fn(usize) -> bool) -> ContrastResult {
        let mut means = vec![0.0; self.genomes.len()];
        let (mut statistic, mut sum_of_squares) = (0.0, 0.0);
        let (mut permutation_variance, mut squared_products) = (0.0, 0.0);
        for (node, genome) in self.genomes.iter().enumerate().rev() {
            if let &Some(genome) = genome {
                means[node] = f64::from(is_present(genome));
                continue;
            }
            let children = &self.children[node];
            means[node] = children.iter().map(|child| child.mean_weight * means[child.node]).sum();
            let mut squared_contrasts = 0.0;
            for child in children {
                let contrast = child.scale * (means[child.node] - means[node]);
                let product = contrast * child.trait_contrast;
                statistic += product;
                squared_contrasts += contrast * contrast;
                squared_products += product * product;
            }
            permutation_variance += squared_contrasts * self.trait_variances[node];
            sum_of_squares += squared_contrasts;
        }
        // `permutation_variance` is the variance if siblings are exchangeable. `squared_products`
        // bounds the z-score of `n` outliers by `sqrt(n)`, in cases where the normal approximation
        // is invalid.
        let variance = f64::max(permutation_variance, squared_products);
        // The threshold is a tolerance for rounding errors in means that are mathematically equal.
        let z_score = if variance > 1e-12 { statistic / variance.sqrt() } else { 0.0 };
        ContrastResult {
            correlation: statistic / (sum_of_squares * self.trait_sum_of_squares).sqrt(),
            p_value: erfc(z_score.abs() / std::f64::consts::SQRT_2),
        }
    }
}
