//! The error type of an association test.

use cokin_phylogeny::MissingGenomesError;

/// The cause of a failed association test.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AssociationError {
    /// No row of the trait table matches a genome name in the profiles.
    #[error(
        "`genomes` lists no genome of `profiles`: it has names like `{table_name}`, and `profiles` has names like `{profile_name}`"
    )]
    NoCommonGenome {
        /// An example genome name from the trait table.
        table_name: String,
        /// An example genome name from the profiles.
        profile_name: String,
    },
    /// A cell is neither a boolean nor missing, and no positive value is set.
    #[error("`trait` is `{value}` for genome `{genome}`: expected yes or no, 1 or 0, or no value")]
    NonBooleanValue {
        /// The genome name in the row of the invalid cell.
        genome: String,
        /// The text of the cell.
        value: String,
    },
    /// A genome is listed both with and without the trait.
    #[error("`genomes` lists genome `{0}` both with and without the trait")]
    ConflictingValues(String),
    /// The trait is constant across all genomes with a known state.
    #[error(
        "{positive_count} of the {known_count} genomes with a known `trait` have it: the test requires genomes with and without it"
    )]
    ConstantTrait {
        /// The number of genomes with the trait.
        positive_count: usize,
        /// The number of genomes whose state is known.
        known_count: usize,
        /// Examples of the values in the column.
        values: Vec<String>,
    },
    /// The tree lacks genomes whose state is known.
    #[error(transparent)]
    MissingGenomes(#[from] MissingGenomesError),
    /// No tree was provided, and the distance matrix for clustering would exhaust memory.
    #[error("cannot cluster a tree of {genome_count} genomes: the limit is {limit}")]
    GenomeLimitExceeded {
        /// The number of genomes.
        genome_count: usize,
        /// The maximum number of genomes.
        limit: usize,
    },
    /// The progress callback returned `false`.
    #[error("cancelled")]
    Cancelled,
}
