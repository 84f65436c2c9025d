//! Reads float32 weights from safetensors bytes, using the tensor names of the `transformers`
//! library.

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::alphabet::TOKEN_COUNT;
use crate::config::ModelConfig;
use crate::error::ModelError;

/// The affine map `x -> weights x + bias`. `weights` has one row per element of `bias`, or one
/// scalar per element for a layer normalisation.
pub(crate) struct Affine {
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

/// The parameters of one transformer layer.
pub(crate) struct LayerWeights {
    pub attention_norm: Affine,
    /// The query, key and value projections, concatenated by row in this order.
    pub attention_input: Affine,
    pub attention_output: Affine,
    pub feed_forward_norm: Affine,
    pub feed_forward_input: Affine,
    pub feed_forward_output: Affine,
}

/// The tensors of a model, validated against its configuration as they are read.
pub(crate) struct Checkpoint<'a> {
    config: &'a ModelConfig,
    shards: Vec<SafeTensors<'a>>,
}

impl<'a> Checkpoint<'a> {
    pub fn parse_shards(config: &'a ModelConfig, shards: &[&'a [u8]]) -> Result<Self, ModelError> {
        let shards =
            shards.iter().map(|bytes| SafeTensors::deserialize(bytes)).collect::<Result<_, _>>();
        let checkpoint = Self { config, shards: shards.map_err(ModelError::InvalidSafetensors)? };
        match checkpoint
            .find_tensor(&format!("encoder.layer.{}.output.dense.bias", config.layer_count))
        {
            Some(_) => Err(ModelError::UnexpectedLayer(config.layer_count)),
            None => Ok(checkpoint),
        }
    }

    /// Returns the token embedding matrix, with one row per token, multiplied by `embedding_scale`.
    pub fn read_token_embeddings(&self) -> Result<Vec<f32>, ModelError> {
        let values = self.read_tensor(
            "embeddings.word_embeddings.weight",
            &[TOKEN_COUNT, self.config.hidden_size],
        )?;
        Ok(values.into_iter().map(|value| value * self.config.embedding_scale).collect())
    }

    /// Returns the rotary frequency, in radians per position, of each feature pair of an attention
    /// head.
    pub fn read_rotary_frequencies(&self) -> Result<Vec<f32>, ModelError> {
        let pair_count = self.config.get_head_size() / 2;
        // The published frequencies were rounded to float16, so they take precedence over computed
        // values. The module that stores them depends on the `transformers` version.
        match self
            .shards
            .iter()
            .flat_map(SafeTensors::names)
            .filter(|name| name.ends_with(".inv_freq"))
            .min()
        {
            Some(name) => self.read_tensor(name, &[pair_count]),
            None => {
                let compute_frequency =
                    |pair| self.config.rotary_base.powf(-(pair as f64) / pair_count as f64) as f32;
                Ok((0..pair_count).map(compute_frequency).collect())
            }
        }
    }

    pub fn read_final_norm(&self) -> Result<Affine, ModelError> {
        self.read_affine("encoder.emb_layer_norm_after", &[self.config.hidden_size])
    }

    pub fn read_layer(&self, layer_index: usize) -> Result<LayerWeights, ModelError> {
        let ModelConfig { hidden_size, intermediate_size, .. } = *self.config;
        let read_module = |name: &str, shape: &[usize]| {
            self.read_affine(&format!("encoder.layer.{layer_index}.{name}"), shape)
        };
        let mut attention_input = read_module("attention.self.query", &[hidden_size, hidden_size])?;
        for name in ["attention.self.key", "attention.self.value"] {
            let projection = read_module(name, &[hidden_size, hidden_size])?;
            attention_input.weights.extend(projection.weights);
            attention_input.bias.extend(projection.bias);
        }
        Ok(LayerWeights {
            attention_norm: read_module("attention.LayerNorm", &[hidden_size])?,
            attention_input,
            attention_output: read_module("attention.output.dense", &[hidden_size, hidden_size])?,
            feed_forward_norm: read_module("LayerNorm", &[hidden_size])?,
            feed_forward_input: read_module(
                "intermediate.dense",
                &[intermediate_size, hidden_size],
            )?,
            feed_forward_output: read_module("output.dense", &[hidden_size, intermediate_size])?,
        })
    }

    fn read_affine(&self, module: &str, shape: &[usize]) -> Result<Affine, ModelError> {
        Ok(Affine {
            weights: self.read_tensor(&format!("{module}.weight"), shape)?,
            bias: self.read_tensor(&format!("{module}.bias"), &shape[..1])?,
        })
    }

    /// The tensor names of a model saved with a task head have the prefix `esm.`. Some versions of
    /// `transformers` save the `LayerNorm` parameters as `gamma` and `beta`.
    fn find_tensor(&self, name: &str) -> Option<TensorView<'a>> {
        let alias = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        let names = [format!("esm.{name}"), name.to_owned(), format!("esm.{alias}"), alias];
        names.iter().find_map(|name| self.shards.iter().find_map(|shard| shard.tensor(name).ok()))
    }

    fn read_tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, ModelError> {
        fn decode_values<const SIZE: usize>(
            bytes: &[u8],
            decode: impl Fn([u8; SIZE]) -> f32,
        ) -> Vec<f32> {
            bytes.as_chunks().0.iter().map(|&element| decode(element)).collect()
        }
        let name = name.to_owned();
        let Some(tensor) = self.find_tensor(&name) else {
            return Err(ModelError::MissingTensor(name));
        };
        if tensor.shape() != shape {
            return Err(ModelError::ShapeMismatch {
                name,
                actual: tensor.shape().to_vec(),
                expected: shape.to_vec(),
            });
        }
        let values = match tensor.dtype() {
            Dtype::F32 => decode_values(tensor.data(), f32::from_le_bytes),
            Dtype::F16 => decode_values(tensor.data(), |bytes| f16::from_le_bytes(bytes).to_f32()),
            Dtype::BF16 => {
                decode_values(tensor.data(), |bytes| bf16::from_le_bytes(bytes).to_f32())
            }
            dtype => return Err(ModelError::UnsupportedDtype { name, dtype }),
        };
        // `fold` does not short-circuit, so the compiler can vectorise it.
        let is_finite = values.iter().fold(true, |is_finite, value| is_finite & value.is_finite());
        if is_finite { Ok(values) } else { Err(ModelError::NonFiniteTensor(name)) }
    }
}
