//! The request and response types with which a step obtains a parsed input from the engine.

use std::any::Any;
use std::sync::Arc;

use crate::{InputFile, Note, Result};

/// A type-erased value and its parser's notes, whose file indices refer to the parsed files.
#[derive(Clone)]
pub struct LoadedValue(pub(crate) Arc<dyn Any + Send + Sync>, pub(crate) Vec<Note>);

/// A request for a value, which the [`StepHost`](crate::StepHost) may serve from memory or cache.
pub struct ReadRequest<'a> {
    /// Name of the input type.
    pub input_type: &'static str,
    /// The input files. Empty for a [memoized value](crate::StepContext::memoize_value).
    pub files: &'a [InputFile],
    /// Cache key material, in addition to the content of `files`.
    pub key_material: String,
    /// Parses the files.
    pub parse_files: &'a dyn Fn() -> Result<LoadedValue>,
    /// Serializes a parsed value.
    pub encode_value: fn(&LoadedValue) -> Option<Vec<u8>>,
    /// Deserializes a cached value.
    pub decode_value: fn(&[u8]) -> Option<LoadedValue>,
}
