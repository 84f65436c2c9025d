//! Semantic similarity of GO terms, and of proteins based on their annotations.
//!
//! A [`Corpus`] computes the information content of each term in one namespace from the term's
//! protein count. It scores a pair of proteins by Lin's measure and Couto's best-match average. A
//! [`Scorer`] supports any other [`Method`], and a [`Matrix`] scores entire proteomes.
//!
//! ```
//! use cokin_ontology::{Annotations, GoId, Namespace, Ontology};
//! use cokin_semsim::Corpus;
//!
//! // Terms 3 and 4 are children of 2. Terms 2 and 5 are children of the root.
//! let go = Ontology::from_is_a(Namespace::Bp, &[(2, 1), (3, 2), (4, 2), (5, 1)])?;
//! let pairs = [("a", 3), ("b", 4), ("c", 5), ("d", 5)].map(|(id, n)| (id, GoId::new(n)));
//! let annotations = Annotations::from_pairs(&go, pairs);
//! let [a, b, c] = ["a", "b", "c"].map(|id| annotations.get_proteins().find_protein(id).unwrap());
//!
//! // Half of the proteins have term 2, and a quarter each of its children: 2 ln 2 / (ln 4 + ln 4).
//! let corpus = Corpus::new(&go, &annotations, Namespace::Bp);
//! assert_eq!(corpus.compute_similarity(a, b), Some(0.5));
//! assert_eq!(corpus.compute_similarity(a, c), Some(0.0));
//! # Ok::<(), cokin_ontology::OntologyError>(())
//! ```
//!
//! A protein without a term has no score. This crate opens no file, and its results are independent
//! of the thread count.

mod all_pairs;
mod ancestor_masks;
mod corpus;
mod distribution;
mod lineage;
mod listed_pairs;
mod matrix;
mod method;
mod resolved_list;
mod score;
mod scorer;

pub use all_pairs::{AllPairs, PairBatch, PairCountError, ScoredPair};
pub use corpus::Corpus;
pub use distribution::ScoreDistribution;
pub use listed_pairs::TermPairScores;
pub use matrix::{Matrix, MatrixCell, Selection};
pub use method::{Combine, Measure, Method, Shared};
pub use resolved_list::{ResolvedList, UnscoredReason};
pub use score::Score;
pub use scorer::Scorer;

#[cfg(test)]
mod tests;
