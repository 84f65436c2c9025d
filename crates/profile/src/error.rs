//! The error type of this crate.

/// An error from building or filtering profiles.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ProfileError {
    /// The parameter key of the `profile` step that caused the error.
    pub key: &'static str,
    /// The error message.
    pub message: String,
    /// The suggested correction.
    pub hint: String,
}

impl ProfileError {
    pub(crate) fn new(
        key: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { key, message: message.into(), hint: hint.into() }
    }
}
