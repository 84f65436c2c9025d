//! Extracts members from a ZIP archive.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use itertools::Itertools;
use zip::ZipArchive;

/// The maximum number of member paths in an error message.
const MAX_LISTED_MEMBERS: usize = 10;

/// The cause of an extraction failure.
#[derive(Debug, thiserror::Error)]
pub enum UnzipError {
    /// The file is not a readable archive.
    #[error("invalid ZIP archive: {0}")]
    Archive(#[from] zip::result::ZipError),
    /// No archive member matches a pattern. Contains the pattern and a sample of the member paths.
    #[error("no member matches `{0}`; the members include: {1}")]
    NoMember(String, String),
    /// Reading or writing failed.
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// An archive member that matches a pattern.
pub struct ZipMember {
    index: usize,
    /// The components of the member's path within the archive.
    components: Vec<String>,
}

/// A reader for a ZIP archive.
pub struct ZipReader {
    archive: ZipArchive<io::BufReader<fs::File>>,
}

impl ZipReader {
    /// Opens the archive at `path`.
    pub fn from_path(path: &Path) -> Result<Self, UnzipError> {
        let archive = ZipArchive::new(io::BufReader::new(fs::File::open(path)?))?;
        Ok(Self { archive })
    }

    /// Returns the files whose path or name equals or glob-matches one of `patterns`. Hidden files,
    /// such as the `__MACOSX/._NAME` entries of macOS, are skipped.
    pub fn select_members(&mut self, patterns: &[String]) -> Result<Vec<ZipMember>, UnzipError> {
        let mut members = Vec::new();
        for index in 0..self.archive.len() {
            let path =
                String::from_utf8_lossy(self.archive.by_index_raw(index)?.name_raw()).into_owned();
            let components: Vec<_> = path.split(['/', '\\']).map(str::to_owned).collect();
            let is_visible =
                components.last().is_some_and(|name| !name.is_empty() && !name.starts_with('.'));
            if is_visible && components[0] != "__MACOSX" {
                members.push(ZipMember { index, components });
            }
        }
        if let Some(pattern) = patterns
            .iter()
            .find(|pattern| !members.iter().any(|member| member.matches_pattern(pattern)))
        {
            let paths =
                members.iter().take(MAX_LISTED_MEMBERS).map(|member| member.components.join("/"));
            return Err(UnzipError::NoMember(pattern.clone(), paths.format(", ").to_string()));
        }
        members.retain(|member| patterns.iter().any(|pattern| member.matches_pattern(pattern)));
        Ok(members)
    }

    /// Writes the content of `member` to `output`.
    pub fn extract_member(
        &mut self,
        member: &ZipMember,
        output: &mut impl io::Write,
    ) -> Result<(), UnzipError> {
        Ok(io::copy(&mut self.archive.by_index(member.index)?, output).map(drop)?)
    }
}

impl ZipMember {
    fn matches_pattern(&self, pattern: &str) -> bool {
        let glob = glob::Pattern::new(pattern).ok();
        let is_match =
            |text: &str| text == pattern || glob.as_ref().is_some_and(|glob| glob.matches(text));
        is_match(&self.components.join("/"))
            || self.components.last().is_some_and(|name| is_match(name))
    }
}

/// Returns a unique file name for each `(archive stem, member)` pair in `members`. A duplicate name
/// is prefixed with the minimum number of parent directory names that makes it unique, as in
/// `GCF_1_protein.faa`.
pub fn assign_file_names(members: &[(&str, &ZipMember)]) -> Vec<String> {
    let format_name = |&(archive_stem, member): &(&str, &ZipMember), depth: usize| {
        let directories =
            member.components.iter().map(String::as_str).filter(|name| !name.starts_with('.'));
        let components: Vec<_> = [archive_stem].into_iter().chain(directories).collect();
        components[components.len().saturating_sub(depth)..].join("_")
    };
    let max_depth =
        members.iter().map(|(_, member)| member.components.len() + 1).max().unwrap_or(0);
    let mut names: Vec<_> = members.iter().map(|member| format_name(member, 1)).collect();
    for depth in 2..=max_depth {
        let counts: HashMap<_, _> = names.iter().cloned().counts();
        for (name, member) in names.iter_mut().zip(members).filter(|(name, _)| counts[&**name] > 1)
        {
            *name = format_name(member, depth);
        }
    }
    names
}
