//! Expands a directory input to a list of files.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use cokin_step_api::{InputKey, InputShape, OutputSpec, StepKind};

use crate::globbing::get_file_name;
use crate::reserved_files::{BACKUP_INFIX, RUN_FILE, STALE_FILE, is_run_file};

const BACKUP_SUFFIXES: [&str; 7] =
    ["~", ".bak", ".orig", ".swp", ".part", ".crdownload", ":Zone.Identifier"];
const SYSTEM_FILES: [&str; 2] = ["Thumbs.db", "desktop.ini"];
const MAX_HEADER_BYTES: u64 = 16 << 20;

/// Returns whether `name` denotes a backup file, a partial download or a file manager's metadata
/// file.
pub fn is_backup_name(name: &str) -> bool {
    BACKUP_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || name.starts_with("~$")
        || name.starts_with('#') && name.ends_with('#')
        || name.rsplit_once(BACKUP_INFIX).is_some_and(|(_, number)| number.parse::<u32>().is_ok())
        || SYSTEM_FILES.contains(&name)
}

/// Partitions the non-hidden directory `entries` into the files for `input` and the skipped entries
/// that require a warning. Other output files of a step result are excluded without a warning.
pub fn select_files(
    mut entries: Vec<PathBuf>,
    input: &InputKey,
    kinds: &[StepKind],
) -> (Vec<PathBuf>, Vec<PathBuf>) {
    entries.retain(|path| {
        !(path.ends_with(STALE_FILE) || path.ends_with(RUN_FILE) && is_run_file(path))
    });
    let (mut skipped_paths, mut files): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|path| path.is_dir() || is_backup_name(&get_file_name(path)));
    let candidates =
        kinds.iter().filter_map(|kind| Some((count_outputs(kind, &files, input)?, kind)));
    if let Some(((table_count, _), kind)) = candidates.max_by_key(|&(counts, _)| counts) {
        let find_output = |path: &Path| kind.find_output(&get_file_name(path));
        let is_other_output = |path: &mut PathBuf| {
            find_output(path).is_some_and(|output| !output.provides_input_type(&input.name))
        };
        let other_outputs: Vec<_> = files.extract_if(.., is_other_output).collect();
        // If no file header matches a declared schema, the outputs were identified by file name
        // only, so they are reported as skipped.
        skipped_paths.extend(other_outputs.into_iter().filter(|_| table_count == 0));
        if input.shape == InputShape::File && !input.is_labeled {
            skipped_paths.extend(files.extract_if(.., |path| find_output(path).is_none()));
        }
    }
    (files, skipped_paths)
}

/// Counts the declared tables and all fixed-name outputs of `kind` in `files`. Returns `None`
/// unless `files` can be a result of `kind` that provides `input`.
fn count_outputs(kind: &StepKind, files: &[PathBuf], input: &InputKey) -> Option<(usize, usize)> {
    let outputs =
        files.iter().filter_map(|path| Some((path, kind.find_output(&get_file_name(path))?)));
    outputs.clone().find(|(_, output)| output.provides_input_type(&input.name))?;
    let fixed_outputs: Vec<_> = outputs.filter(|(_, output)| !output.is_pattern()).collect();
    let table_count = fixed_outputs.iter().filter(|(_, output)| output.schema.is_some()).count();
    let is_result = !fixed_outputs.is_empty()
        && fixed_outputs.iter().all(|(path, output)| has_declared_header(path, output));
    is_result.then_some((table_count, fixed_outputs.len()))
}

fn has_declared_header(path: &Path, output: &OutputSpec) -> bool {
    output.schema.is_none_or(|schema| {
        let mut header = String::new();
        let _ = fs::File::open(path)
            .and_then(|file| BufReader::new(file.take(MAX_HEADER_BYTES)).read_line(&mut header));
        schema.matches_header(&header.trim_end().split('\t').collect::<Vec<_>>())
    })
}
