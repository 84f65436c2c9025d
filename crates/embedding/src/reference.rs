//! An unquantised float32 reference implementation of the model, used as the test oracle.

use crate::alphabet::{END_TOKEN, START_TOKEN, get_token};
use crate::checkpoint::{Affine, Checkpoint};
use crate::config::ModelConfig;

/// Returns the mean over `residues` of each layer's hidden state.
pub(crate) fn compute_layer_means(
    config: &ModelConfig,
    weights: &[u8],
    residues: &[u8],
) -> Vec<Vec<f32>> {
    let checkpoint = Checkpoint::parse_shards(config, &[weights]).unwrap();
    let (embeddings, frequencies) = (
        checkpoint.read_token_embeddings().unwrap(),
        checkpoint.read_rotary_frequencies().unwrap(),
    );
    let tokens = [START_TOKEN]
        .into_iter()
        .chain(residues.iter().map(|&residue| get_token(residue)))
        .chain([END_TOKEN]);
    let mut states: Vec<Vec<f32>> = tokens
        .map(|token| embeddings.chunks(config.hidden_size).nth(token).unwrap().to_vec())
        .collect();
    let mut means = Vec::new();
    for layer_index in 0..config.layer_count {
        let layer = checkpoint.read_layer(layer_index).unwrap();
        let mut projections = Vec::new();
        for (position, state) in states.iter().enumerate() {
            let mut projection = apply_linear(
                &layer.attention_input,
                &apply_norm(config, &layer.attention_norm, state),
            );
            for head in projection[..2 * config.hidden_size].chunks_mut(config.get_head_size()) {
                rotate_head(head, position, &frequencies);
            }
            projections.push(projection);
        }
        for (state, projection) in states.iter_mut().zip(&projections) {
            let attended: Vec<f32> = (0..config.head_count)
                .flat_map(|head| attend_head(config, head, projection, &projections))
                .collect();
            add_scaled(state, 1.0, &apply_linear(&layer.attention_output, &attended));
            let expanded = apply_linear(
                &layer.feed_forward_input,
                &apply_norm(config, &layer.feed_forward_norm, state),
            );
            let activated: Vec<f32> = expanded.into_iter().map(compute_gelu).collect();
            add_scaled(state, 1.0, &apply_linear(&layer.feed_forward_output, &activated));
            if layer_index + 1 == config.layer_count {
                *state = apply_norm(config, &checkpoint.read_final_norm().unwrap(), state);
            }
        }
        let mut mean = vec![0.0; config.hidden_size];
        states[1..=residues.len()]
            .iter()
            .for_each(|state| add_scaled(&mut mean, 1.0 / residues.len() as f32, state));
        means.push(mean);
    }
    means
}

pub(crate) fn compute_dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn compute_gelu(x: f32) -> f32 {
    // Approximates the error function with an error of at most 2e-7, using formula 7.1.26 of
    // Abramowitz and Stegun.
    let t = 1.0 / (1.0 + 0.327_591_1 * x.abs() / std::f32::consts::SQRT_2);
    let coefficients = [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6];
    let polynomial = coefficients.iter().fold(0.0, |sum, coefficient| (sum + coefficient) * t);
    0.5 * (x + x.abs() * (1.0 - polynomial * (-x * x / 2.0).exp()))
}

pub(crate) fn apply_linear(linear: &Affine, input: &[f32]) -> Vec<f32> {
    linear
        .weights
        .chunks(input.len())
        .zip(&linear.bias)
        .map(|(row, bias)| compute_dot(row, input) + bias)
        .collect()
}

fn add_scaled(sum: &mut [f32], factor: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

fn apply_norm(config: &ModelConfig, norm: &Affine, input: &[f32]) -> Vec<f32> {
    let mean = input.iter().sum::<f32>() / input.len() as f32;
    let variance =
        input.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / input.len() as f32;
    let deviation = (variance + config.epsilon).sqrt();
    (0..input.len())
        .map(|index| (input[index] - mean) / deviation * norm.weights[index] + norm.bias[index])
        .collect()
}

fn rotate_head(head: &mut [f32], position: usize, frequencies: &[f32]) {
    let (first_half, second_half) = head.split_at_mut(frequencies.len());
    for ((a, b), frequency) in first_half.iter_mut().zip(second_half).zip(frequencies) {
        let (sine, cosine) = (position as f32 * frequency).sin_cos();
        (*a, *b) = (*a * cosine - *b * sine, *b * cosine + *a * sine);
    }
}

fn attend_head(
    config: &ModelConfig,
    head: usize,
    projection: &[f32],
    projections: &[Vec<f32>],
) -> Vec<f32> {
    let head_size = config.get_head_size();
    let [query, key, value] = [0, 1, 2]
        .map(|part| part * config.hidden_size + head * head_size)
        .map(|start| start..start + head_size);
    let compute_logit = |other: &Vec<f32>| {
        compute_dot(&projection[query.clone()], &other[key.clone()]) / (head_size as f32).sqrt()
    };
    let logits: Vec<f32> = projections.iter().map(compute_logit).collect();
    let max_logit = logits.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = logits.iter().map(|logit| (logit - max_logit).exp()).sum();
    let mut output = vec![0.0; head_size];
    for (other, logit) in projections.iter().zip(logits) {
        add_scaled(&mut output, (logit - max_logit).exp() / total, &other[value.clone()]);
    }
    output
}
