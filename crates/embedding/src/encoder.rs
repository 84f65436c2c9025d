//! The forward pass over a batch of windows.

use rayon::prelude::*;

use crate::alphabet::{END_TOKEN, START_TOKEN, TOKEN_COUNT, get_token};
use crate::attention::{Attention, AttentionBuffers};
use crate::checkpoint::{Affine, Checkpoint, LayerWeights};
use crate::config::ModelConfig;
use crate::error::ModelError;
use crate::instruction_set::InstructionSet;
use crate::linear::{Epilogue, Linear, LinearBuffers};
use crate::matrix::{Matrix, build_token_weights};
use crate::simd::{Floats, Kernel, LANE_COUNT, Simd};

/// The maximum sequence length in ESM-2 training, in tokens, including the start and end tokens.
pub(crate) const MAX_TOKEN_COUNT: usize = 1024;

/// One transformer layer. Each layer normalisation is folded into the linear layer after it.
pub(crate) struct Layer {
    attention_input: Linear,
    attention_output: Linear,
    feed_forward_input: Linear,
    feed_forward_output: Linear,
}

impl Kernel for &LayerWeights {
    type Output = Layer;

    fn run_kernel<S: Simd>(self, simd: S) -> Layer {
        Layer {
            attention_input: Linear::quantize_weights(
                simd,
                &self.attention_input,
                Some(&self.attention_norm),
            ),
            attention_output: Linear::quantize_weights(simd, &self.attention_output, None),
            feed_forward_input: Linear::quantize_weights(
                simd,
                &self.feed_forward_input,
                Some(&self.feed_forward_norm),
            ),
            feed_forward_output: Linear::quantize_weights(simd, &self.feed_forward_output, None),
        }
    }
}

/// Computes [`Encoder::token_projections`].
struct TokenProjection<'a> {
    config: &'a ModelConfig,
    token_embeddings: &'a [f32],
    linear: &'a Linear,
}

impl Kernel for TokenProjection<'_> {
    type Output = Vec<f32>;

    fn run_kernel<S: Simd>(self, simd: S) -> Vec<f32> {
        let hidden_size = self.config.hidden_size;
        let (mut embedded, mut normalized_states) =
            (Matrix::new(hidden_size), Matrix::new(hidden_size));
        let project_token = |token| {
            embedded.gather_rows(self.token_embeddings, &[token; LANE_COUNT]);
            embedded.normalize_tokens(simd, self.config.epsilon, &mut normalized_states);
            let features: Vec<f32> =
                normalized_states.get_group(0).iter().map(|vector| vector.0[0]).collect();
            self.linear
                .map_vector(simd, &features)
                .into_iter()
                .flat_map(|vector| vector.0)
                .take(3 * hidden_size)
        };
        (0..TOKEN_COUNT).flat_map(project_token).collect()
    }
}

/// A quantised model, truncated after its last output layer.
pub(crate) struct Encoder {
    instruction_set: InstructionSet,
    config: ModelConfig,
    output_layers: Vec<usize>,
    token_embeddings: Vec<f32>,
    /// The precomputed first-layer query, key and value for each token. They are independent of the
    /// other tokens.
    token_projections: Vec<f32>,
    attention: Attention,
    layers: Vec<Layer>,
    final_norm: Affine,
}

/// Per-thread scratch buffers for the encoder.
pub(crate) struct EncoderBuffers {
    normalized_states: Matrix,
    projected: Matrix,
    attended: Matrix,
    expanded: Matrix,
    linear: LinearBuffers,
    attention: AttentionBuffers,
}

/// The state of one window between layers.
struct Window {
    token_count: usize,
    /// The tokens, padded to a multiple of the group size.
    tokens: Vec<usize>,
    hidden_state: Matrix,
    /// The weights for mean pooling over all tokens.
    token_weights: Vec<Floats>,
    /// The weights for mean pooling over the residues, excluding the start and end tokens.
    residue_weights: Vec<Floats>,
}

impl Encoder {
    pub fn load_checkpoint(
        instruction_set: InstructionSet,
        config: &ModelConfig,
        checkpoint: &Checkpoint,
        output_layers: &[usize],
    ) -> Result<Self, ModelError> {
        let token_embeddings = checkpoint.read_token_embeddings()?;
        let depth = output_layers.iter().copied().max().expect("`output_layers` is validated");
        // Collects in two stages, so that the error of the first invalid layer is returned
        // regardless of the thread count.
        let layers: Vec<Result<Layer, ModelError>> = (0..depth)
            .into_par_iter()
            .map(|layer_index| {
                Ok(instruction_set.dispatch_kernel(&checkpoint.read_layer(layer_index)?))
            })
            .collect();
        let layers: Vec<Layer> = layers.into_iter().collect::<Result<_, _>>()?;
        let projection = TokenProjection {
            config,
            token_embeddings: &token_embeddings,
            linear: &layers[0].attention_input,
        };
        Ok(Self {
            token_projections: instruction_set.dispatch_kernel(projection),
            instruction_set,
            config: config.clone(),
            output_layers: output_layers.to_vec(),
            token_embeddings,
            layers,
            attention: Attention::new(
                config.head_count,
                &checkpoint.read_rotary_frequencies()?,
                MAX_TOKEN_COUNT,
            ),
            final_norm: checkpoint.read_final_norm()?,
        })
    }

    pub fn get_dimension(&self) -> usize {
        self.output_layers.len() * self.config.hidden_size
    }

    pub fn create_buffers(&self) -> EncoderBuffers {
        let ModelConfig { hidden_size, intermediate_size, .. } = self.config;
        EncoderBuffers {
            normalized_states: Matrix::new(hidden_size),
            projected: Matrix::new(3 * hidden_size),
            attended: Matrix::new(hidden_size),
            expanded: Matrix::new(intermediate_size),
            linear: LinearBuffers::default(),
            attention: AttentionBuffers::default(),
        }
    }

    /// Writes the embedding of each element of `windows` to a row of `output`. Each layer is
    /// applied to all windows while its weights are in the CPU cache. Returns early when
    /// `should_continue` returns `false`.
    pub fn encode_windows(
        &self,
        windows: &[&[u8]],
        output: &mut [f32],
        buffers: &mut EncoderBuffers,
        should_continue: &dyn Fn() -> bool,
    ) {
        struct Batch<'a> {
            encoder: &'a Encoder,
            layer_index: usize,
            windows: &'a mut [Window],
            output: &'a mut [f32],
            buffers: &'a mut EncoderBuffers,
        }
        impl Kernel for Batch<'_> {
            type Output = ();

            fn run_kernel<S: Simd>(self, simd: S) {
                let rows = self.output.chunks_exact_mut(self.encoder.get_dimension());
                for (window, row) in self.windows.iter_mut().zip(rows) {
                    self.encoder.apply_layer(simd, self.layer_index, window, row, self.buffers);
                }
            }
        }
        let mut windows: Vec<Window> =
            windows.iter().map(|residues| self.embed_tokens(residues)).collect();
        for layer_index in (0..self.layers.len()).take_while(|_| should_continue()) {
            self.instruction_set.dispatch_kernel(Batch {
                encoder: self,
                layer_index,
                windows: &mut windows,
                output,
                buffers,
            });
        }
    }

    fn embed_tokens(&self, residues: &[u8]) -> Window {
        let token_count = residues.len() + 2;
        let mut tokens = vec![START_TOKEN];
        tokens.extend(residues.iter().map(|&residue| get_token(residue)));
        // Pads with `END_TOKEN`, so that the activations of padding lanes have the same range as
        // those of the other lanes.
        tokens.resize(token_count.next_multiple_of(LANE_COUNT), END_TOKEN);
        let mut hidden_state = Matrix::new(self.config.hidden_size);
        hidden_state.gather_rows(&self.token_embeddings, &tokens);
        Window {
            token_count,
            tokens,
            hidden_state,
            token_weights: build_token_weights(
                token_count,
                0..token_count,
                1.0 / token_count as f32,
            ),
            residue_weights: build_token_weights(
                token_count,
                1..token_count - 1,
                1.0 / residues.len() as f32,
            ),
        }
    }

    /// Applies one layer to `window`. For an output layer, also writes the mean hidden state to
    /// `embedding`.
    fn apply_layer<S: Simd>(
        &self,
        simd: S,
        layer_index: usize,
        window: &mut Window,
        embedding: &mut [f32],
        buffers: &mut EncoderBuffers,
    ) {
        let Window { token_count, tokens, hidden_state, token_weights, residue_weights } = window;
        let EncoderBuffers { normalized_states, projected, attended, expanded, linear, attention } =
            buffers;
        let (layer, layer_number, epsilon) =
            (&self.layers[layer_index], layer_index + 1, self.config.epsilon);

        if layer_index == 0 {
            projected.gather_rows(&self.token_projections, tokens);
        } else {
            hidden_state.normalize_tokens(simd, epsilon, normalized_states);
            layer.attention_input.map_tokens(
                simd,
                normalized_states,
                token_weights,
                Epilogue::Store,
                projected,
                linear,
            );
        }
        self.attention.attend_tokens(simd, projected, *token_count, attended, attention);
        layer.attention_output.map_tokens(
            simd,
            attended,
            token_weights,
            Epilogue::Accumulate,
            hidden_state,
            linear,
        );
        hidden_state.normalize_tokens(simd, epsilon, normalized_states);
        layer.feed_forward_input.map_tokens(
            simd,
            normalized_states,
            token_weights,
            Epilogue::StoreGelu,
            expanded,
            linear,
        );

        let is_output = self.output_layers.contains(&layer_number);
        let is_final = layer_number == self.config.layer_count;
        let mut means = Vec::new();
        if is_output && !is_final {
            // Mean pooling commutes with the last linear layer, so the last output layer applies it
            // to the mean instead of to each token.
            let update = layer
                .feed_forward_output
                .map_vector(simd, &expanded.compute_means(simd, residue_weights));
            means = hidden_state.compute_means(simd, residue_weights);
            means
                .iter_mut()
                .zip(update.iter().flat_map(|vector| vector.0))
                .for_each(|(mean, update)| *mean += update);
        }
        if is_final || layer_number < self.layers.len() {
            layer.feed_forward_output.map_tokens(
                simd,
                expanded,
                token_weights,
                Epilogue::Accumulate,
                hidden_state,
                linear,
            );
        }
        if is_final {
            hidden_state.normalize_tokens(simd, epsilon, normalized_states);
            means = normalized_states.compute_means(simd, residue_weights);
            for ((mean, weight), bias) in
                means.iter_mut().zip(&self.final_norm.weights).zip(&self.final_norm.bias)
            {
                *mean = *mean * weight + bias;
            }
        }
        for (&output_layer, output) in
            self.output_layers.iter().zip(embedding.chunks_exact_mut(self.config.hidden_size))
        {
            if output_layer == layer_number {
                output.copy_from_slice(&means[..self.config.hidden_size]);
            }
        }
    }
}
