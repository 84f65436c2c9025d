//! The error type of a search.

/// The cause of a failed search.
#[derive(Debug, thiserror::Error)]
pub enum AlignerError {
    /// A program is not on the PATH, or does not start.
    #[error("cannot run `{program}`: {cause}")]
    SpawnFailed {
        /// The program's name.
        program: &'static str,
        /// The error message.
        cause: String,
    },
    /// A program exited unsuccessfully.
    #[error("`{program}` failed ({status})")]
    ProcessFailed {
        /// The program's name.
        program: &'static str,
        /// Its exit status.
        status: std::process::ExitStatus,
        /// Its stdout and stderr.
        log: String,
    },
    /// A row of the aligner's output table is invalid.
    #[error("aligner output row is truncated or out of order: `{0}`")]
    InvalidRow(String),
    /// A temporary file could not be written or read.
    #[error("I/O error on the search's temporary files: {0}")]
    Io(#[from] std::io::Error),
}
