//! End-to-end tests of model inference.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cokin_progress::NO_PROGRESS;

use crate::config::{Layers, ModelConfig};
use crate::error::EmbedError;
use crate::instruction_set::InstructionSet;
use crate::model::Model;
use crate::reference::{compute_dot, compute_layer_means};
use crate::seeded::{SeededModel, generate_sequence};

fn parse_config(seeded: &SeededModel) -> ModelConfig {
    ModelConfig::parse_json(&seeded.build_config()).unwrap()
}

fn load_model(seeded: &SeededModel, layers: &[usize]) -> Model {
    Model::load_safetensors(&parse_config(seeded), &[&seeded.build_weights()], layers).unwrap()
}

fn embed_strings(model: &Model, sequences: &[impl AsRef<[u8]>]) -> Vec<f32> {
    model
        .embed_sequences(&Vec::from_iter(sequences.iter().map(AsRef::as_ref)), NO_PROGRESS)
        .unwrap()
}

/// Unlike cosine similarity, the relative error also detects an incorrect scale factor. A relative
/// error of 0.03 implies a cosine similarity above 0.9995.
fn compute_relative_error(actual: &[f32], expected: &[f32]) -> f32 {
    let errors: Vec<f32> =
        actual.iter().zip(expected).map(|(actual, expected)| actual - expected).collect();
    (compute_dot(&errors, &errors) / compute_dot(expected, expected)).sqrt()
}

fn assert_matches_reference(seeded: &SeededModel, sequence: &str, max_error: f32) {
    let layers = Vec::from_iter(1..=seeded.layer_count);
    let actual = embed_strings(&load_model(seeded, &layers), &[sequence]);
    let expected =
        compute_layer_means(&parse_config(seeded), &seeded.build_weights(), sequence.as_bytes());
    for (actual, expected) in actual.chunks(expected[0].len()).zip(&expected) {
        let error = compute_relative_error(actual, expected);
        assert!(error < max_error, "error {error} for {sequence} with {seeded:?}");
    }
}

#[test]
fn matches_float32_at_tile_boundaries() {
    for length in [1, 2, 6, 7, 13, 14, 15, 31, 63] {
        assert_matches_reference(
            &SeededModel::default(),
            &generate_sequence(length as u64, length),
            0.03,
        );
    }
    for sequence in ["XBZUOJ*mk", &"Q".repeat(40)] {
        assert_matches_reference(&SeededModel::default(), sequence, 0.03);
    }
}

#[test]
fn matches_float32_for_any_head_size() {
    for (head_count, head_size) in [(4, 24), (1, 64), (5, 6), (12, 2)] {
        let seeded =
            SeededModel { head_count, head_size, layer_count: 2, ..SeededModel::default() };
        assert_matches_reference(&seeded, &generate_sequence(1, 20), 0.03);
    }
}

#[test]
fn matches_float32_for_uniform_and_saturated_attention() {
    // Uniform attention weights and equal values over a maximum-length window maximise the 32-bit
    // sums.
    let seeded = SeededModel {
        head_count: 1,
        head_size: 8,
        layer_count: 1,
        query_scale: 0.0,
        ..SeededModel::default()
    };
    assert_matches_reference(&seeded, &"A".repeat(1022), 0.03);
    for query_scale in [30.0, 300.0] {
        assert_matches_reference(
            &SeededModel { query_scale, ..seeded },
            &generate_sequence(1, 60),
            0.03,
        );
    }
}

#[test]
fn output_is_identical_across_instruction_sets() {
    let seeded =
        SeededModel { head_count: 2, head_size: 12, layer_count: 2, ..SeededModel::default() };
    let (config, weights) = (parse_config(&seeded), seeded.build_weights());
    let sequences = [3, 43, 70].map(|length| generate_sequence(1, length));
    let embed_with = |instruction_set| {
        embed_strings(
            &Model::load_for(instruction_set, &config, &[&weights], &[1, 2]).unwrap(),
            &sequences,
        )
    };
    let expected = embed_with(InstructionSet::Portable);
    for instruction_set in InstructionSet::detect_all() {
        assert_eq!(embed_with(instruction_set), expected, "{instruction_set:?}");
    }
    // Cached embeddings are valid on every machine, until `ALGORITHM_VERSION` changes.
    let checksum =
        expected.iter().fold(0u32, |checksum, value| checksum.rotate_left(5) ^ value.to_bits());
    assert_eq!((crate::ALGORITHM_VERSION, checksum), (1, 222_815_513));
}

#[test]
fn embedding_is_independent_of_batch_and_thread_count() {
    let model = load_model(&SeededModel::default(), &[2]);
    let sequences =
        [70, 5, 33, 90, 14, 1, 33, 20].map(|length| generate_sequence(length as u64, length));
    let expected: Vec<f32> =
        sequences.iter().flat_map(|sequence| embed_strings(&model, &[sequence])).collect();
    for thread_count in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        assert_eq!(pool.install(|| embed_strings(&model, &sequences)), expected);
    }
}

#[test]
fn layer_mean_is_independent_of_other_layers() {
    let embed_layers =
        |layers| embed_strings(&load_model(&SeededModel::default(), layers), &["MKTAYIAKQR"]);
    assert_eq!(embed_layers(&[3, 1]), [embed_layers(&[3]), embed_layers(&[1])].concat());
}

#[test]
fn long_sequence_is_mean_of_equal_windows() {
    let model =
        load_model(&SeededModel { head_count: 1, layer_count: 1, ..SeededModel::default() }, &[1]);
    let sequence = generate_sequence(1, 1023);
    let embeddings = embed_strings(&model, &[&sequence, &sequence[..511], &sequence[511..]]);
    let [whole, first, second] = embeddings.as_chunks::<16>().0 else {
        panic!("expected three rows")
    };
    let expected: Vec<f32> = first
        .iter()
        .zip(second)
        .map(|(first, second)| (511.0 * first + 512.0 * second) / 1023.0)
        .collect();
    assert!(compute_relative_error(whole, &expected) < 1e-6);
}

#[test]
fn reports_progress_and_supports_cancellation() {
    let model = load_model(&SeededModel::default(), &[1]);
    let last_report = AtomicU64::new(0);
    let record_progress = |completed, total| {
        last_report.store(100 * completed + total, Relaxed);
        true
    };
    model.embed_sequences(&[b"MKV", b"MW"], &record_progress).unwrap();
    assert_eq!(last_report.into_inner(), 505);
    assert_eq!(model.embed_sequences(&[b"MKV"], &|_, _| false), Err(EmbedError::Interrupted));
    assert_eq!(
        model.embed_sequences(&[b"MKV", b""], NO_PROGRESS),
        Err(EmbedError::EmptySequence(1))
    );
    assert_eq!(model.embed_sequences(&[], NO_PROGRESS), Ok(Vec::new()));
}

#[test]
fn resolves_layer_choices() {
    let resolve_layers = |layer_count, layers| {
        parse_config(&SeededModel { layer_count, ..SeededModel::default() })
            .resolve_layers(&layers)
            .map_err(|error| error.to_string())
    };
    assert_eq!(resolve_layers(6, Layers::Function), Ok(vec![3, 5, 6]));
    assert_eq!(resolve_layers(12, Layers::Function), Ok(vec![4, 6, 8]));
    assert_eq!(resolve_layers(33, Layers::Function), Ok(vec![11, 17, 22]));
    assert_eq!(resolve_layers(1, Layers::Function), Ok(vec![1]));
    assert_eq!(resolve_layers(12, Layers::Last), Ok(vec![12]));
    assert_eq!(
        resolve_layers(6, Layers::List(vec![2, 7])),
        Err("`layers` contains 7, but the model has layers 1 to 6".to_owned())
    );
}

#[test]
fn parses_layer_choices() {
    assert_eq!("Last".parse().ok(), Some(Layers::Last));
    assert_eq!("8, 4".parse().ok(), Some(Layers::List(vec![8, 4])));
    for text in ["", "0", "-1", "4,4", "4,last", "all"] {
        assert!(text.parse::<Layers>().is_err(), "{text}");
    }
}

#[test]
fn rejects_unsupported_architectures() {
    let config = String::from_utf8(SeededModel::default().build_config()).unwrap();
    for (config, expected) in [
        (r#"{"model_type": "bert"}"#.to_owned(), r#"`model_type` = "bert", expected "esm""#),
        (config.replace("rotary", "absolute"), "`position_embedding_type`"),
        (config.replace(r#"heads":2"#, r#"heads":0"#), "`num_attention_heads` = 0"),
        (config.replace(r#"heads":2"#, r#"heads":3"#), "a multiple of twice"),
        ("<html>".to_owned(), "invalid config.json"),
    ] {
        let message = ModelConfig::parse_json(config.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn rejects_corrupt_or_mismatched_weights() {
    let seeded = SeededModel::default();
    let weights = seeded.build_weights();
    let mut non_finite = weights.clone();
    non_finite[weights.len() - 4..].copy_from_slice(&f32::NAN.to_le_bytes());
    for (weights, expected) in [
        (weights[..weights.len() / 2].to_vec(), "invalid safetensors file"),
        (Vec::new(), "invalid safetensors file"),
        (non_finite, "is not finite"),
        (
            SeededModel { head_size: 8, ..seeded }.build_weights(),
            "has shape [33, 16], expected [33, 32]",
        ),
        (
            SeededModel { layer_count: 2, ..seeded }.build_weights(),
            "`encoder.layer.2.attention.self.query.weight` is missing",
        ),
        (
            SeededModel { layer_count: 4, ..seeded }.build_weights(),
            "more than `num_hidden_layers` = 3",
        ),
    ] {
        let message = Model::load_safetensors(&parse_config(&seeded), &[&weights], &[3])
            .err()
            .unwrap()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}
