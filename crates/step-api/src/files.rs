//! Opens the input files of a step as tables.

use cokin_table::Source;
use rayon::prelude::*;

use crate::error::{Result, StepError};
use crate::input_file::InputFile;
use crate::notes::{NoteContent, Notes};

/// Parses `file` with `parse_source`, and adds the parser's counts and warnings to `notes`.
pub fn read_file<T>(
    file: &InputFile,
    notes: &Notes,
    parse_source: impl FnOnce(&Source) -> cokin_table::Result<T>,
) -> Result<T> {
    read_files_together(&[file], notes, |sources| parse_source(&sources[0]))
}

/// Like [`read_file`], but passes all `files` to a single parser call.
pub fn read_files_together<T>(
    files: &[&InputFile],
    notes: &Notes,
    parse_sources: impl FnOnce(&[Source]) -> cokin_table::Result<T>,
) -> Result<T> {
    let open_source = |file: &&InputFile| {
        let column_names = file.column_names.parse().map_err(StepError::new)?;
        Ok(Source::from_file(&file.display_path, &file.path).with_column_names(column_names))
    };
    let sources = files.iter().map(open_source).collect::<Result<Vec<_>>>()?;
    let value = parse_sources(&sources)?;
    files.iter().zip(&sources).for_each(|(file, source)| record_diagnostics(file, source, notes));
    Ok(value)
}

fn record_diagnostics(file: &InputFile, source: &Source, notes: &Notes) {
    if source.has_unused_column_names() {
        source.add_warning(format!("`#{}` is ignored: the file is no table", file.column_names));
    }
    for diagnostic in source.get_diagnostics() {
        notes.add_file_note(
            file,
            match diagnostic {
                cokin_table::ReadDiagnostic::Count(cause, count) => {
                    NoteContent::Count(cause, count)
                }
                cokin_table::ReadDiagnostic::Warning(warning) => NoteContent::Warning(warning),
            },
        );
    }
}

/// Calls `process_file` on `files` in parallel. Returns the first error in file order, for any
/// thread count.
pub fn process_in_parallel(
    files: &[InputFile],
    process_file: impl Fn(&InputFile) -> Result<()> + Sync + Send,
) -> Result<()> {
    files.par_iter().find_map_first(|file| process_file(file).err()).map_or(Ok(()), Err)
}
