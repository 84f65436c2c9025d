//! Small ESM-2 models with random weights, for tests.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use crate::alphabet::TOKEN_COUNT;

/// The parameters of a random model.
#[derive(Clone, Copy, Debug)]
pub struct SeededModel {
    /// The random seed used to generate the weights.
    pub seed: u64,
    /// The number of attention heads.
    pub head_count: usize,
    /// The number of features in a head.
    pub head_size: usize,
    /// The number of layers.
    pub layer_count: usize,
    /// The scale factor applied to queries, which approximately equals the standard deviation of
    /// the attention logits.
    pub query_scale: f32,
}

impl Default for SeededModel {
    fn default() -> Self {
        Self { seed: 1, head_count: 2, head_size: 16, layer_count: 3, query_scale: 2.0 }
    }
}

impl SeededModel {
    /// Returns the contents of `config.json`.
    pub fn build_config(&self) -> Vec<u8> {
        let config = json!({
            "model_type": "esm",
            "hidden_size": self.head_count * self.head_size,
            "intermediate_size": 4 * self.head_count * self.head_size,
            "num_attention_heads": self.head_count,
            "num_hidden_layers": self.layer_count,
            "vocab_size": TOKEN_COUNT,
            "layer_norm_eps": 1e-5,
            "position_embedding_type": "rotary",
            "token_dropout": true,
        });
        config.to_string().into_bytes()
    }

    /// Returns the contents of `model.safetensors`.
    pub fn build_weights(&self) -> Vec<u8> {
        let hidden_size = self.head_count * self.head_size;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut tensors = Vec::new();
        let mut add_tensor = |name: String, shape: &[usize], mean: f32, deviation: f32| {
            let values = (0..shape.iter().product::<usize>())
                .map(|_| mean + deviation * rng.random_range(-1.73..1.73f32));
            tensors.push((
                format!("esm.{name}"),
                shape.to_vec(),
                Vec::from_iter(values.flat_map(f32::to_le_bytes)),
            ));
        };
        add_tensor(
            "embeddings.word_embeddings.weight".into(),
            &[TOKEN_COUNT, hidden_size],
            0.0,
            1.0,
        );
        let mut norms = vec!["encoder.emb_layer_norm_after".to_owned()];
        for layer in (0..self.layer_count).map(|index| format!("encoder.layer.{index}")) {
            norms.extend([format!("{layer}.attention.LayerNorm"), format!("{layer}.LayerNorm")]);
            for (name, output_count, input_count, scale) in [
                ("attention.self.query", hidden_size, hidden_size, self.query_scale),
                ("attention.self.key", hidden_size, hidden_size, 1.0),
                ("attention.self.value", hidden_size, hidden_size, 1.0),
                ("attention.output.dense", hidden_size, hidden_size, 1.0),
                ("intermediate.dense", 4 * hidden_size, hidden_size, 1.0),
                ("output.dense", hidden_size, 4 * hidden_size, 1.0),
            ] {
                add_tensor(
                    format!("{layer}.{name}.weight"),
                    &[output_count, input_count],
                    0.0,
                    scale / (input_count as f32).sqrt(),
                );
                add_tensor(format!("{layer}.{name}.bias"), &[output_count], 0.0, 0.1);
            }
        }
        for norm in norms {
            add_tensor(format!("{norm}.weight"), &[hidden_size], 1.0, 0.2);
            add_tensor(format!("{norm}.bias"), &[hidden_size], 0.0, 0.1);
        }
        let views = tensors.iter().map(|(name, shape, bytes)| {
            (
                name,
                TensorView::new(Dtype::F32, shape.clone(), bytes)
                    .expect("`bytes` has the size of `shape`"),
            )
        });
        safetensors::serialize(views, None).expect("the tensors are valid")
    }
}

/// Returns `length` uniformly random amino acids.
pub fn generate_sequence(seed: u64, length: usize) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..length).map(|_| char::from(b"ACDEFGHIKLMNPQRSTVWY"[rng.random_range(0..20)])).collect()
}
