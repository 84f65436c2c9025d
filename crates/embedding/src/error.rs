//! Error types for model loading and inference.

/// The model files are corrupt or do not contain an ESM-2 model.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// `config.json` is not valid JSON, or a required key is missing.
    #[error("invalid config.json: {0}")]
    InvalidConfig(serde_json::Error),
    /// `config.json` specifies an unsupported architecture.
    #[error("not an ESM-2 model: config.json has `{key}` = {value}, expected {expected}")]
    UnsupportedConfig {
        /// The key in `config.json`.
        key: &'static str,
        /// The actual value of `key`.
        value: String,
        /// The supported values.
        expected: &'static str,
    },
    /// `vocab.txt` does not match the ESM-2 vocabulary.
    #[error("not an ESM-2 model: vocab.txt does not list ESM-2's 33 tokens in their order")]
    UnsupportedVocabulary,
    /// A weights file is truncated or is not in safetensors format.
    #[error("invalid safetensors file: {0}")]
    InvalidSafetensors(safetensors::SafeTensorError),
    /// A tensor required by `config.json` is missing from the weights.
    #[error("the weights do not match config.json: tensor `{0}` is missing")]
    MissingTensor(String),
    /// The weights contain more layers than `num_hidden_layers`.
    #[error(
        "the weights do not match config.json: they have more than `num_hidden_layers` = {0} layers"
    )]
    UnexpectedLayer(usize),
    /// The shape of a tensor does not match `config.json`.
    #[error(
        "the weights do not match config.json: tensor `{name}` has shape {actual:?}, expected {expected:?}"
    )]
    ShapeMismatch {
        /// The tensor's name.
        name: String,
        /// The tensor shape in the weights file.
        actual: Vec<usize>,
        /// The expected shape, derived from `config.json`.
        expected: Vec<usize>,
    },
    /// A tensor has an unsupported element type.
    #[error("tensor `{name}` has element type {dtype}, expected F32, F16 or BF16")]
    UnsupportedDtype {
        /// The tensor's name.
        name: String,
        /// The element type of the tensor.
        dtype: safetensors::Dtype,
    },
    /// A tensor contains NaN or infinity.
    #[error("the weights are corrupt: tensor `{0}` contains a value that is not finite")]
    NonFiniteTensor(String),
    /// `layers` is invalid, regardless of the model.
    #[error("`layers` is \"{0}\", expected `function`, `last`, or distinct layer numbers from 1")]
    InvalidLayers(String),
    /// `layers` contains a layer number that is out of range for the model.
    #[error("`layers` contains {layer}, but the model has layers 1 to {layer_count}")]
    LayerOutOfRange {
        /// The requested layer.
        layer: usize,
        /// The number of layers in the model.
        layer_count: usize,
    },
}

/// An error that occurred while computing sequence embeddings.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EmbedError {
    /// The progress callback returned `false`.
    #[error("interrupted")]
    Interrupted,
    /// The sequence at this index is empty, so its mean is undefined.
    #[error("the sequence at index {0} is empty")]
    EmptySequence(usize),
    /// The activations overflowed.
    #[error("the weights are corrupt: an embedding contains a value that is not finite")]
    NonFiniteEmbedding,
}
