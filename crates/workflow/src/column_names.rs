//! Parses the optional column name suffix of an input path, as in
//! `edges.tsv#protein_a=bait,score=5`.

use std::path::Path;

use cokin_step_api::{InputKey, InputShape, OutputSpec, Result, StepError};
use cokin_table::ColumnNames;

use crate::plan::InputSource;

/// Splits `text` into a path, glob or reference, and a valid, possibly empty column name suffix. A
/// `#` within a file or directory name is not treated as the delimiter.
pub fn split_column_names<'a>(
    base_directory: &Path,
    text: &'a str,
    input: &InputKey,
) -> Result<(&'a str, &'a str)> {
    let path_exists = |path: &str| base_directory.join(path).exists();
    let mut splits = text.match_indices('#').map(|(index, _)| (&text[..index], &text[index + 1..]));
    // A glob or a reference is not an existing path, so it is split at the last `#`.
    let split = (splits.clone().find(|(path, _)| path_exists(path)))
        .or_else(|| splits.next_back().filter(|(_, names)| !names.contains(['/', '*', '?'])));
    let Some((path, column_names)) = split.filter(|_| !path_exists(text)) else {
        return Ok((text, ""));
    };
    if input.shape == InputShape::Results || input.name == OutputSpec::ANY {
        let message =
            format!("`#{column_names}` names columns, but this key does not read a table");
        return Err(StepError::new(message).with_hint(format!("write only `{path}`")));
    }
    column_names.parse::<ColumnNames>().map_err(|cause| {
        StepError::new(format!("invalid column names `#{column_names}`: {cause}"))
            .with_hint("write `PATH#NAME=COLUMN,NAME=COLUMN`, where COLUMN is a header or a number")
    })?;
    Ok((path, column_names))
}

/// Sets `column_names` on each file of `source`.
pub fn set_column_names(source: &mut InputSource, column_names: &str) {
    match source {
        InputSource::Files(files, _) => {
            files.iter_mut().for_each(|file| column_names.clone_into(&mut file.column_names))
        }
        InputSource::Job(_, _, job_column_names) => column_names.clone_into(job_column_names),
    }
}
