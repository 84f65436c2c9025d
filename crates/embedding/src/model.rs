//! Splits sequences into windows, and distributes the windows across threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use cokin_progress::Progress;

use crate::checkpoint::Checkpoint;
use crate::config::ModelConfig;
use crate::encoder::{Encoder, MAX_TOKEN_COUNT};
use crate::error::{EmbedError, ModelError};
use crate::instruction_set::InstructionSet;

/// The maximum number of residues per forward pass. A longer sequence is split into the minimum
/// number of equal-length windows, and its embedding is the mean over all its residues.
pub const MAX_WINDOW_LENGTH: usize = MAX_TOKEN_COUNT - 2;

/// The maximum number of residues in a batch of windows.
const MAX_BATCH_LENGTH: usize = 2048;

/// A quantised ESM-2 model with a fixed selection of output layers.
pub struct Model {
    encoder: Encoder,
}

impl Model {
    /// Loads the weights from the contents of a model's safetensors files. An embedding is the
    /// concatenation of the mean hidden states of `layers`, which are 1-based. Subsequent layers
    /// are neither loaded nor computed.
    pub fn load_safetensors(
        config: &ModelConfig,
        shards: &[&[u8]],
        layers: &[usize],
    ) -> Result<Self, ModelError> {
        Self::load_for(InstructionSet::detect_all()[0], config, shards, layers)
    }

    pub(crate) fn load_for(
        instruction_set: InstructionSet,
        config: &ModelConfig,
        shards: &[&[u8]],
        layers: &[usize],
    ) -> Result<Self, ModelError> {
        config.check_layers(layers)?;
        let checkpoint = Checkpoint::parse_shards(config, shards)?;
        Ok(Self {
            encoder: Encoder::load_checkpoint(instruction_set, config, &checkpoint, layers)?,
        })
    }

    /// Returns the number of values in an embedding.
    pub fn get_dimension(&self) -> usize {
        self.encoder.get_dimension()
    }

    /// Returns the embeddings of `sequences` in row-major order, computed on the current rayon
    /// pool. `report_progress` receives the completed and the total residue count, and returns
    /// `false` to cancel the computation.
    pub fn embed_sequences(
        &self,
        sequences: &[&[u8]],
        report_progress: Progress,
    ) -> Result<Vec<f32>, EmbedError> {
        if let Some(index) = sequences.iter().position(|sequence| sequence.is_empty()) {
            return Err(EmbedError::EmptySequence(index));
        }
        let mut windows: Vec<(usize, &[u8])> = (0..)
            .zip(sequences)
            .flat_map(|(index, sequence)| {
                split_sequence(sequence).map(move |window| (index, window))
            })
            .collect();
        // Sorts by descending length for load balancing. The sort is stable, so the summation order
        // of a sequence's windows is independent of the other sequences.
        windows.sort_by_key(|(_, window)| std::cmp::Reverse(window.len()));
        let residues: Vec<&[u8]> = windows.iter().map(|&(_, window)| window).collect();
        let window_embeddings = self.embed_windows(&residues, report_progress)?;

        let dimension = self.get_dimension();
        let mut embeddings = vec![0.0; sequences.len() * dimension];
        for (&(index, window), values) in
            windows.iter().zip(window_embeddings.chunks_exact(dimension))
        {
            let weight = window.len() as f32 / sequences[index].len() as f32;
            embeddings[index * dimension..]
                .iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += weight * value);
        }
        if embeddings.iter().all(|value| value.is_finite()) {
            Ok(embeddings)
        } else {
            Err(EmbedError::NonFiniteEmbedding)
        }
    }

    fn embed_windows(
        &self,
        windows: &[&[u8]],
        report_progress: Progress,
    ) -> Result<Vec<f32>, EmbedError> {
        let total_length: usize = windows.iter().map(|window| window.len()).sum();
        let mut embeddings = vec![0.0; windows.len() * self.get_dimension()];
        let thread_count = rayon::current_num_threads();

        let mut batches = Vec::new();
        let (mut pending, mut pending_length, mut output) =
            (windows, total_length, embeddings.as_mut_slice());
        while let Some(longest) = pending.first() {
            // The batch size decreases with `pending_length`, so that no thread is idle.
            let max_length = MAX_BATCH_LENGTH.min(pending_length / (2 * thread_count));
            let window_count = (max_length / longest.len().max(64)).clamp(1, pending.len());
            let batch = pending.split_off(..window_count).expect("`window_count` is clamped");
            let rows = output
                .split_off_mut(..window_count * self.get_dimension())
                .expect("`output` must have one row for each window");
            let length: usize = batch.iter().map(|window| window.len()).sum();
            pending_length -= length;
            batches.push((batch, length as u64, rows));
        }

        let (completed_length, is_interrupted) = (AtomicU64::new(0), AtomicBool::new(false));
        let should_continue = || {
            if !report_progress(completed_length.load(Relaxed), total_length as u64) {
                is_interrupted.store(true, Relaxed);
            }
            !is_interrupted.load(Relaxed)
        };
        let queue = Mutex::new(batches.into_iter());
        let take_batch = || {
            queue
                .lock()
                .expect("`next` does not panic")
                .next()
                .filter(|_| !is_interrupted.load(Relaxed))
        };
        rayon::scope(|scope| {
            for _ in 0..thread_count {
                scope.spawn(|_| {
                    let mut buffers = self.encoder.create_buffers();
                    while let Some((batch, length, rows)) = take_batch() {
                        self.encoder.encode_windows(batch, rows, &mut buffers, &should_continue);
                        completed_length.fetch_add(length, Relaxed);
                    }
                });
            }
        });
        if is_interrupted.load(Relaxed) {
            return Err(EmbedError::Interrupted);
        }
        report_progress(total_length as u64, total_length as u64);
        Ok(embeddings)
    }
}

/// Splits the non-empty `sequence` into the minimum number of windows, whose lengths differ by at
/// most 1.
fn split_sequence(sequence: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (length, count) = (sequence.len(), sequence.len().div_ceil(MAX_WINDOW_LENGTH));
    (0..count).map(move |index| &sequence[index * length / count..(index + 1) * length / count])
}
