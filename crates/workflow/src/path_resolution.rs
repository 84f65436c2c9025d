//! Resolves a path, a glob or a directory to input files.

use std::fs;
use std::path::{Path, PathBuf};

use cokin_step_api::{InputFile, InputKey, InputOrigin, InputShape, Result, StepError, StepKind};
use cokin_text::find_closest_match;
use itertools::Itertools;

use crate::directory_input::{is_backup_name, select_files};
use crate::globbing::{WILDCARDS, expand_glob, get_file_name, is_hidden, list_entries};
use crate::plan::InputSource;
use crate::reserved_files::{RUN_FILE, STALE_FILE};

const RELATIVE_PATH_HINT: &str = "a relative path is resolved against the workflow's directory or, on the command line, the current directory";
/// The maximum number of skipped entries listed in a warning.
const MAX_NAMED_ENTRIES: usize = 20;

/// Resolves the paths of one input key, and collects the resulting warnings.
pub struct PathResolver<'a> {
    pub input: &'a InputKey,
    pub kinds: &'a [StepKind],
    pub warnings: Vec<StepError>,
}

impl PathResolver<'_> {
    /// Resolves the path `text`, relative to `base_directory` unless it is absolute. If
    /// `has_literal_brackets` is `true`, `[` is matched literally instead of starting a character
    /// class.
    pub fn resolve_path(
        &mut self,
        base_directory: &Path,
        text: &str,
        has_literal_brackets: bool,
    ) -> Result<Vec<(InputSource, InputOrigin)>> {
        if text.contains("://") {
            return Err(StepError::new(format!("`{text}` is a URL, expected a file path"))
                .with_hint("fetch it with a `download` step, and write `@STEP` here"));
        }
        if text.is_empty() {
            return Err(
                StepError::new("the path is empty").with_hint("specify a file, or omit the key")
            );
        }
        let (base_directory, text) = match (text.strip_prefix("~/"), std::env::home_dir()) {
            (Some(relative_path), Some(home_directory)) => (home_directory, relative_path),
            _ => (base_directory.to_owned(), text),
        };
        let path = base_directory.join(text);
        if path.exists() {
            self.warn_if_stale(if path.is_dir() { &path } else { path.parent().unwrap_or(&path) });
            return Ok(vec![self.create_source(&path)?]);
        }
        let is_wildcard = |character| {
            WILDCARDS.contains(&character) && !(has_literal_brackets && character == '[')
        };
        if !text.contains(is_wildcard) {
            return Err(create_not_found_error(&path));
        }
        let escape_brackets = |component: &str| match has_literal_brackets {
            true => component.replace('[', "[[]"),
            false => component.to_owned(),
        };
        let mut paths = expand_glob(&base_directory, &escape_brackets(text))?;
        let is_unintended =
            |path: &mut PathBuf| is_backup_name(&get_file_name(path)) && !is_backup_name(text);
        self.warn_of_skipped_entries(
            &path,
            &paths.extract_if(.., is_unintended).collect::<Vec<_>>(),
        );
        if paths.is_empty() {
            let error = StepError::new(format!("no file matches `{}`", path.display()));
            return Err(error.with_hint(RELATIVE_PATH_HINT));
        }
        paths.iter().map(|path| self.create_source(path)).collect()
    }

    fn create_source(&mut self, path: &Path) -> Result<(InputSource, InputOrigin)> {
        if self.input.shape == InputShape::Results {
            let run_file = if path.is_dir() { path.join(RUN_FILE) } else { path.to_owned() };
            let files = vec![create_input_file(&run_file)?];
            return Ok((InputSource::Files(files, get_file_name(path)), InputOrigin::Name));
        }
        if !path.is_dir() {
            let directory_name = path.parent().map(get_file_name).unwrap_or_default();
            let files = vec![create_input_file(path)?];
            return Ok((InputSource::Files(files, directory_name), InputOrigin::Name));
        }
        let mut entries = list_entries(path)?;
        entries.retain(|entry| !is_hidden(entry));
        let (paths, skipped_paths) = select_files(entries, self.input, self.kinds);
        if paths.is_empty() {
            let error = StepError::new(format!("the directory `{}` has no files", path.display()));
            let hint =
                format!("add {} to the directory, or specify a subdirectory", self.input.name);
            return Err(error.with_hint(hint));
        }
        self.warn_of_skipped_entries(path, &skipped_paths);
        let files = paths.iter().map(|path| create_input_file(path)).collect::<Result<_>>()?;
        Ok((InputSource::Files(files, get_file_name(path)), InputOrigin::Directory))
    }

    fn warn_of_skipped_entries(&mut self, input_path: &Path, skipped_paths: &[PathBuf]) {
        let format_entry = |path: &PathBuf| {
            format!("`{}{}`", get_file_name(path), if path.is_dir() { "/" } else { "" })
        };
        let mut names = skipped_paths.iter().take(MAX_NAMED_ENTRIES).map(format_entry).join(", ");
        if let Some(unnamed_count @ 1..) = skipped_paths.len().checked_sub(MAX_NAMED_ENTRIES) {
            names += &format!(" and {unnamed_count} more");
        }
        if !names.is_empty() {
            let warning = StepError::new(format!("skipped {names} in `{}`", input_path.display()));
            self.warnings.push(warning.with_hint(
                "subdirectories, backups and a step's other outputs are inputs only if you list them by name",
            ));
        }
    }

    fn warn_if_stale(&mut self, directory: &Path) {
        let marker_path = directory.join(STALE_FILE);
        if marker_path.exists() {
            let warning =
                StepError::new(format!("this input may be stale: see {}", marker_path.display()));
            self.warnings.push(warning.with_hint("run the step that writes it again"));
        }
    }
}

fn create_not_found_error(path: &Path) -> StepError {
    let siblings = list_entries(path.parent().unwrap_or(path)).unwrap_or_default();
    let names: Vec<_> =
        siblings.iter().filter(|path| !is_hidden(path)).map(|path| get_file_name(path)).collect();
    let closest_match = find_closest_match(&get_file_name(path), names.iter().map(String::as_str));
    let hint = closest_match
        .map_or(RELATIVE_PATH_HINT.to_owned(), |name| format!("did you mean `{name}`?"));
    StepError::new(format!("file `{}` does not exist", path.display())).with_hint(hint)
}

fn create_input_file(path: &Path) -> Result<InputFile> {
    let display_path = path.display().to_string();
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(InputFile {
            name: get_file_name(path),
            path: std::path::absolute(path)?,
            display_path,
            ..InputFile::default()
        }),
        Ok(_) => Err(StepError::new(format!(
            "`{display_path}` is a pipe or a device, which cannot be read twice"
        ))
        .with_hint("save its content to a regular file first")),
        Err(_) => Err(create_not_found_error(path)),
    }
}
