//! Serializes a value as a part, together with the notes emitted during its computation.

use std::fs;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::context::StepContext;
use crate::error::Result;
use crate::input_file::InputFile;
use crate::notes::{Note, Notes};

impl StepContext<'_> {
    /// Writes the result of `compute_value` and its notes as the part `name`. `files` are the
    /// inputs in the part's cache key; their indices in the task may differ when the part is
    /// reused.
    pub fn write_part<T: Serialize>(
        &self,
        name: &str,
        files: &[&InputFile],
        compute_value: impl FnOnce(&StepContext) -> Result<T>,
    ) -> Result<()> {
        let notes = Notes::default();
        let value = compute_value(&StepContext { notes: &notes, ..*self })?;
        let mut notes = notes.into_sorted_notes();
        for note in &mut notes {
            note.file_index =
                files.iter().position(|file| Some(file.file_index) == note.file_index);
        }
        Ok(fs::write(self.get_output_path(name)?, postcard::to_vec(&(notes, value))?)?)
    }

    /// Deserializes the step's single part and adds its notes to the context. `files` must equal
    /// the argument passed to [`write_part`](Self::write_part).
    pub fn read_part<T: DeserializeOwned>(&self, files: &[&InputFile]) -> Result<T> {
        let (notes, value): (Vec<Note>, T) = postcard::from_bytes(&fs::read(&self.parts[0].path)?)?;
        for note in notes {
            let file_index = note.file_index.map(|index| files[index].file_index);
            self.notes.add_note(Note { file_index, ..note });
        }
        Ok(value)
    }
}
