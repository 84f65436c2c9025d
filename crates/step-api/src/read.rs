//! Parses an input into a typed value. The value is shared within a run and cached.

use std::any::type_name;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{
    Input, InputFile, InputShape, InputType, LabeledInputs, LoadedValue, Note, Notes, ReadRequest,
    Result, StepContext, StepError,
};

/// A cacheable value. It is encoded with postcard, so serde's `flatten` and `untagged` are invalid.
pub trait Storable: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Storable for T {}

/// An input type with a default parser.
pub trait ReadInput: InputType {
    /// Type of the parsed value.
    type Value: Storable;

    /// Parses `files` without normalizing ids.
    fn read_files(files: &[InputFile], notes: &Notes) -> Result<Self::Value>;
}

/// Do not call these methods inside the thread pool: they may block on another step's read request.
impl StepContext<'_> {
    /// Returns the parsed value of `input`.
    pub fn load_input<T: ReadInput>(&self, input: &Input<T>) -> Result<Arc<T::Value>> {
        self.load_input_with(input, &(), T::read_files)
    }

    /// Returns the parsed value of `input`, or `None` if it was omitted.
    pub fn load_optional_input<T: ReadInput>(
        &self,
        input: &Option<Input<T>>,
    ) -> Result<Option<Arc<T::Value>>> {
        input.as_ref().map(|input| self.load_input(input)).transpose()
    }

    /// Returns the labels and parsed values of `labeled_inputs`, loaded concurrently.
    pub fn load_labeled_inputs<T: ReadInput>(
        &self,
        labeled_inputs: &LabeledInputs<T>,
    ) -> Result<Vec<(String, Arc<T::Value>)>> {
        let entries: Vec<_> = labeled_inputs.iter().collect();
        let load_entry =
            |&(label, input): &(&str, _)| Ok((label.to_owned(), self.load_input(input)?));
        let (first_half, second_half) = entries.split_at(entries.len() / 2);
        let (first_half, second_half): (Vec<_>, Vec<_>) = crate::run_concurrently(
            || first_half.iter().map(load_entry).collect(),
            || second_half.iter().map(load_entry).collect(),
        );
        first_half.into_iter().chain(second_half).collect()
    }

    /// Parses `input` with `read_files`. `options` must contain every value that it captures.
    pub fn load_input_with<T: InputType, V, R>(
        &self,
        input: &Input<T>,
        options: &impl Serialize,
        read_files: R,
    ) -> Result<Arc<V>>
    where
        V: Storable,
        R: Fn(&[InputFile], &Notes) -> Result<V>,
    {
        let files = input.get_files();
        let file_names: Vec<_> = files
            .iter()
            .filter(|_| T::SHAPE == InputShape::NamedFiles)
            .map(|file| &file.name)
            .collect();
        let parse_files = || {
            let reindexed_files: Vec<_> = files
                .iter()
                .enumerate()
                .map(|(file_index, file)| InputFile { file_index, ..file.clone() })
                .collect();
            let notes = Notes::default();
            Ok(LoadedValue(
                Arc::new(read_files(&reindexed_files, &notes)?),
                notes.into_sorted_notes(),
            ))
        };
        let column_names: Vec<_> = files.iter().map(|file| &file.column_names).collect();
        let key_material =
            serde_json::to_string(&(type_name::<(R, V)>(), options, file_names, column_names))?;
        self.load_value(T::NAME, files, key_material, &parse_files)
    }

    /// Caches the result of `compute_value` under a hash of `dependencies`, so that a change to
    /// the step's other keys does not recompute it.
    pub fn memoize_value<V: Storable>(
        &self,
        name: &'static str,
        dependencies: &impl Serialize,
        compute_value: impl Fn() -> Result<V>,
    ) -> Result<Arc<V>> {
        let hash = postcard::serialize_with_flavor(dependencies, HashingSink::default())?;
        let key_material = format!("{} {}", type_name::<V>(), hash);
        self.load_value(name, &[], key_material, &|| {
            Ok(LoadedValue(Arc::new(compute_value()?), Vec::new()))
        })
    }

    fn load_value<V: Storable>(
        &self,
        input_type: &'static str,
        files: &[InputFile],
        key_material: String,
        parse_files: &dyn Fn() -> Result<LoadedValue>,
    ) -> Result<Arc<V>> {
        let LoadedValue(value, notes) = self.host.read_input(&ReadRequest {
            input_type,
            files,
            key_material,
            parse_files,
            encode_value: |loaded_value| {
                postcard::to_vec(&(loaded_value.0.downcast_ref::<V>()?, &loaded_value.1)).ok()
            },
            decode_value: |bytes| {
                postcard::from_bytes::<(V, _)>(bytes)
                    .ok()
                    .map(|(value, notes)| LoadedValue(Arc::new(value), notes))
            },
        })?;
        for note in notes {
            // A note without a file index gets the first file's, so it sorts with that input.
            self.notes.add_note(Note {
                file_index: files.get(note.file_index.unwrap_or(0)).map(|file| file.file_index),
                ..note
            });
        }
        value.downcast().map_err(|_| {
            StepError::new(format!("input `{input_type}`: expected type {}", type_name::<V>()))
        })
    }
}

/// Hashes serialized bytes without holding them in memory.
struct HashingSink(BufWriter<blake3::Hasher>);

impl Default for HashingSink {
    fn default() -> Self {
        Self(BufWriter::new(blake3::Hasher::new()))
    }
}

impl postcard::ser_flavors::Flavor for HashingSink {
    type Output = blake3::Hash;
    type PushError = io::Error;
    type FinalizeError = io::Error;

    fn try_extend(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn try_push(&mut self, byte: u8) -> io::Result<()> {
        self.0.write_all(&[byte])
    }

    fn finalize(self) -> io::Result<blake3::Hash> {
        Ok(self.0.into_inner()?.finalize())
    }
}
