//! The output table schemas of the `semsim` step.

use cokin_ids::{ProteinIndex, Proteins};
use cokin_semsim::{ScoreDistribution, ScoredPair, UnscoredReason};
use cokin_table::{FixedPoint, define_table};

define_table! {
    /// The similarity of each unordered pair of proteins, or of terms.
    pub struct SimilarityTable { has_terms: bool, is_ranked: bool }
    "pairs.tsv" for pair: ScoredPair<'r> {
        /// The first protein of the pair.
        protein_a: Protein [if !has_terms] = pair.labels[0],
        /// The second protein of the pair.
        protein_b: Protein [if !has_terms] = pair.labels[1],
        /// The first term of the pair, if `pairs` lists terms.
        term_a: Term [if has_terms] = pair.labels[0],
        /// The second term of the pair.
        term_b: Term [if has_terms] = pair.labels[1],
        /// The semantic similarity of the pair.
        score: Real = FixedPoint(pair.score.to_f64(), 6),
        /// With `top`: 1 for the protein that is most similar to `protein_a`.
        rank: Integer [if is_ranked] = pair.rank,
    }
}

define_table! {
    /// With `matrix`: the proteins of the matrix `rows` and `columns`, in order.
    pub struct MatrixAxisTable<'a> { names: &'a Proteins }
    "matrix_*.tsv" for name: ProteinIndex {
        /// The protein.
        protein: Protein = names.get_label(name),
    }
}

define_table! {
    /// The proteins or terms without a score.
    pub struct UnscoredTable { has_terms: bool }
    "unscored.tsv" for (label, reason): (&'r str, UnscoredReason) {
        /// The protein.
        protein: Protein [if !has_terms] = label,
        /// The term, if `pairs` lists terms.
        term: Text [if has_terms] = label,
        /// The reason that the protein or term has no score.
        reason: Text = reason.to_string(),
    }
}

define_table! {
    /// The number of written scores in each bin of width 0.02.
    pub struct DistributionTable {}
    "distribution.tsv" for (lower_bound, pair_count): (f64, u64) {
        /// The bin's lower bound.
        score: Real = FixedPoint(lower_bound, 2),
        /// The number of pairs in the bin.
        pairs: Integer = pair_count,
    }
}

define_table! {
    /// The number of written scores and their mean, as one row.
    pub struct SemsimSummaryTable {}
    "summary.tsv" for distribution: &'r ScoreDistribution {
        /// The number of pairs.
        pairs: Integer = distribution.count_scores(),
        /// The mean similarity of the pairs.
        mean_score: Real = FixedPoint(distribution.compute_mean(), 6),
    }
}
