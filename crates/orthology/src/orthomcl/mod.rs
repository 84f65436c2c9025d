//! OrthoMCL 2: from hits to weighted pairs of orthologs, in-paralogs and co-orthologs.

mod pairs;
mod sequences;
mod similarities;
mod statistics;

pub use pairs::{HomologPair, HomologPairs, Relation};
pub use sequences::Sequences;
pub use similarities::{
    AlignmentError, Cutoffs, Similarities, SimilarityCollector, UnknownIdsError,
};
pub use statistics::{GroupStatistics, SpeciesCounts};
