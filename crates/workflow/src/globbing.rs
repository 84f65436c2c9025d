//! Expands a glob one path component at a time, so that a file name need not be UTF-8.

use std::path::{Path, PathBuf};
use std::{fs, io};

use cokin_step_api::{Result, StepError};
use glob::{MatchOptions, Pattern};

/// The glob metacharacters.
pub const WILDCARDS: [char; 3] = ['*', '?', '['];

/// Returns the sorted paths under `base_directory` that match `pattern`. A component equal to the
/// name of an existing entry, such as `batch[1]`, is matched literally.
pub fn expand_glob(base_directory: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let mut paths = vec![base_directory.to_owned()];
    for component in Path::new(pattern) {
        let mut matches = Vec::new();
        for directory in &paths {
            match_component(directory, &component.to_string_lossy(), &mut matches)
                .map_err(|error| error.with_context(format!("cannot expand `{pattern}`")))?;
        }
        paths = matches;
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

fn match_component(directory: &Path, component: &str, matches: &mut Vec<PathBuf>) -> Result<()> {
    let literal_path = directory.join(component);
    if literal_path.exists() {
        matches.push(literal_path);
    } else if component == "**" {
        matches.push(directory.to_owned());
        let is_visible_directory =
            |path: &PathBuf| !is_hidden(path) && path.is_dir() && !path.is_symlink();
        for subdirectory in list_entries(directory)?.into_iter().filter(is_visible_directory) {
            match_component(&subdirectory, component, matches)?;
        }
    } else if component.contains(WILDCARDS) {
        let pattern = Pattern::new(component).map_err(|error| {
            StepError::new(format!("invalid glob pattern: {}", error.msg))
                .with_hint("`*` matches any characters within one path component")
        })?;
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let is_match = |path: &PathBuf| pattern.matches_with(&get_file_name(path), options);
        matches.extend(list_entries(directory)?.into_iter().filter(is_match));
    }
    Ok(())
}

/// Returns the sorted entries of `directory`, or an empty vector if it is not a directory.
pub fn list_entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let openable_path = Path::new(".").join(directory);
    if !openable_path.is_dir() {
        return Ok(Vec::new());
    }
    let read_entries = || -> io::Result<Vec<_>> {
        fs::read_dir(openable_path)?.map(|entry| Ok(directory.join(entry?.file_name()))).collect()
    };
    let mut paths = read_entries().map_err(|error| {
        StepError::from(error)
            .with_context(format!("cannot list {}", directory.display()))
            .with_hint("check the directory's permissions")
    })?;
    paths.sort();
    Ok(paths)
}

pub fn is_hidden(path: &Path) -> bool {
    get_file_name(path).starts_with('.')
}

pub fn get_file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
