//! Computes protein embeddings with ESM-2 (Lin et al. 2023, Science 379:1123), a pre-norm
//! transformer with rotary position embeddings. An embedding is the mean of a hidden state over the
//! residues.
//!
//! ```no_run
//! use cokin_embedding::{Layers, Model, ModelConfig};
//!
//! let config = ModelConfig::parse_json(&std::fs::read("config.json")?)?;
//! let layers = config.resolve_layers(&Layers::Last)?;
//! let model = Model::load_safetensors(&config, &[&std::fs::read("model.safetensors")?], &layers)?;
//! let embeddings = model.embed_sequences(&[b"MKTAYIAKQR"], cokin_progress::NO_PROGRESS)?;
//! assert_eq!(embeddings.len(), model.get_dimension());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Linear layers use 8-bit integers (`linear`) and attention uses 16-bit integers (`attention`).
//! Each SIMD lane holds one token, so kernels are written once, over 16 lanes (`simd`). Integer
//! sums are exact and floating-point operations have a fixed order. A sequence's embedding thus has
//! the same bytes on every instruction set, for any thread count and among any other sequences.
//!
//! Time is linear in the residue count, because attention spans at most [`MAX_WINDOW_LENGTH`]
//! residues. A model takes 3 bytes per parameter of the layers that are computed. This crate does no I/O.

mod alphabet;
mod attention;
mod checkpoint;
mod config;
mod encoder;
mod error;
mod instruction_set;
mod linear;
mod matrix;
mod model;
mod published;
mod quantize;
#[cfg(test)]
mod reference;
#[cfg(any(test, feature = "seeded"))]
pub mod seeded;
mod simd;
#[cfg(test)]
mod tests;

pub use alphabet::{check_vocabulary, has_nonstandard_residue};
pub use config::{Layers, ModelConfig};
pub use error::{EmbedError, ModelError};
pub use model::{MAX_WINDOW_LENGTH, Model};
pub use published::{PUBLISHED_MODELS, PublishedModel};

/// The version of the numerical algorithm, used in cache keys. Increment it whenever the bytes of
/// an embedding change.
pub const ALGORITHM_VERSION: u32 = 1;
