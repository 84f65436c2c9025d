//! An input file, with the counts and warnings that its reader records.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::column_names::ColumnNames;
use crate::container;
use crate::error::{Error, Result};
use crate::expansion::{DEFAULT_MAX_RATIO, ExpansionLimit};
use crate::prefetch::{ByteStream, prefetch_stream};

/// The maximum number of bytes that [`Source::read_head`] reads.
const HEAD_BYTES: u64 = 64 << 10;

/// A count or warning that a reader reports about a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadDiagnostic {
    /// A cause, and the number of rows or values that were dropped or changed for it.
    Count(String, u64),
    /// The file was read, but may have been misinterpreted.
    Warning(String),
}

#[derive(Clone, Debug)]
enum SourceLocation {
    File(PathBuf),
    Member(PathBuf, usize),
    Memory(Arc<[u8]>),
}

/// An input file. It can be opened any number of times.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    location: SourceLocation,
    diagnostics: Arc<Mutex<Vec<ReadDiagnostic>>>,
    column_names: ColumnNames,
    are_column_names_applied: Arc<AtomicBool>,
    max_compression_ratio: u64,
}

impl Source {
    /// Creates a source for the file at `path`. `name` identifies it in messages.
    pub fn from_file(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self::new(name.into(), SourceLocation::File(path.into()))
    }

    /// Creates a source for in-memory `content`.
    pub fn from_text(name: impl Into<String>, content: impl AsRef<[u8]>) -> Self {
        Self::new(name.into(), SourceLocation::Memory(content.as_ref().into()))
    }

    fn new(name: String, location: SourceLocation) -> Self {
        Self {
            name,
            location,
            diagnostics: Arc::default(),
            column_names: ColumnNames::default(),
            are_column_names_applied: Arc::default(),
            max_compression_ratio: DEFAULT_MAX_RATIO,
        }
    }

    /// Sets the user-specified column names, which are applied whenever the source is opened as a
    /// table.
    pub fn with_column_names(self, column_names: ColumnNames) -> Self {
        Self { column_names, ..self }
    }

    /// Returns the user-specified column names.
    pub fn get_column_names(&self) -> &ColumnNames {
        &self.column_names
    }

    /// Returns whether column names were set, but the source was never opened as a table.
    pub fn has_unused_column_names(&self) -> bool {
        !self.column_names.is_empty() && !self.are_column_names_applied.load(Ordering::Relaxed)
    }

    pub(crate) fn mark_column_names_applied(&self) {
        self.are_column_names_applied.store(true, Ordering::Relaxed);
    }

    /// Overrides the default maximum compression ratio of 200, which applies after the first 16 MB.
    /// Intended for readers of repetitive data whose memory usage is far below the decompressed
    /// size.
    pub fn with_max_compression_ratio(self, max_compression_ratio: u64) -> Self {
        Self { max_compression_ratio, ..self }
    }

    /// Returns the name that identifies the file in messages.
    pub fn get_name(&self) -> &str {
        &self.name
    }

    /// Returns the members of a ZIP archive, which share its diagnostics, or else the file itself.
    pub fn list_members(&self) -> Result<Vec<Source>> {
        let SourceLocation::File(path) = &self.location else {
            return Ok(vec![self.clone()]);
        };
        let Some(members) =
            container::list_members(path).map_err(|error| self.build_io_error(&error))?
        else {
            return Ok(vec![self.clone()]);
        };
        let build_member = |(member_index, name)| Source {
            name: format!("{}/{name}", self.name),
            location: SourceLocation::Member(path.clone(), member_index),
            ..self.clone()
        };
        Ok(members.into_iter().map(build_member).collect())
    }

    /// Opens the decompressed UTF-8 content, for a parser that is not line-based.
    /// Pass its I/O errors to [`build_io_error`](Self::build_io_error).
    pub fn open_reader(&self) -> Result<impl BufRead + Send + use<>> {
        Ok(BufReader::new(self.open_prefetched_stream()?))
    }

    /// Returns the first 64 kB, for format detection. The last line may be truncated.
    pub fn read_head(&self) -> Result<String> {
        let mut head = Vec::new();
        let read_result = self.open_stream()?.take(HEAD_BYTES).read_to_end(&mut head);
        read_result.map_err(|error| self.build_io_error(&error))?;
        Ok(String::from_utf8_lossy(&head).replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub(crate) fn open_prefetched_stream(&self) -> Result<ByteStream> {
        prefetch_stream(self.open_stream()?).map_err(|error| self.build_io_error(&error))
    }

    fn open_stream(&self) -> Result<ByteStream> {
        let limit = ExpansionLimit::new(self.max_compression_ratio);
        let stream = match &self.location {
            SourceLocation::File(path) => {
                container::open_file(path, limit, |warning| self.add_warning(warning))
            }
            SourceLocation::Member(path, member_index) => {
                container::open_member(path, *member_index, limit)
            }
            SourceLocation::Memory(content) => {
                let stream = limit.count_input(Cursor::new(content.clone()));
                container::decode_stream(Box::new(stream), &limit)
            }
        };
        stream.map_err(|error| self.build_io_error(&error))
    }

    /// Builds an error that names the file, without a line number.
    pub fn build_error(&self, message: impl Display) -> Error {
        Error::new(&self.name, message)
    }

    /// Converts an I/O `error` to an error that names the file.
    pub fn build_io_error(&self, error: &io::Error) -> Error {
        use io::ErrorKind::{FileTooLarge, InvalidData, InvalidInput, UnexpectedEof};
        match error.kind() {
            UnexpectedEof | InvalidInput | InvalidData => self
                .build_error(format!("the compressed file is truncated or corrupt ({error})"))
                .with_hint("download or copy the file again"),
            FileTooLarge => self.build_error(error).with_hint(
                "check that it is the right file; if so, provide it as uncompressed text",
            ),
            kind => {
                self.build_error(format!("cannot read the file: {error}")).with_cause(kind.into())
            }
        }
    }

    /// Adds `increment` to the count of `cause`, such as "rows with NOT dropped". Zero is not
    /// recorded. Acquires a lock, so a hot loop should count locally and call this once.
    pub fn add_count(&self, cause: &str, increment: u64) {
        self.update_count(cause, |count| count + increment);
    }

    /// Records `cause` with a count of 1. Idempotent if the file is reopened.
    pub fn add_count_once(&self, cause: &str) {
        self.set_count(cause, 1);
    }

    /// Sets the count of `cause` to at least `min_count`, which avoids double counting when the
    /// file is reopened.
    pub(crate) fn set_count(&self, cause: &str, min_count: u64) {
        self.update_count(cause, |count| count.max(min_count));
    }

    fn update_count(&self, cause: &str, compute_count: impl Fn(u64) -> u64) {
        let mut diagnostics = self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner);
        let existing_count = diagnostics.iter_mut().find_map(|diagnostic| match diagnostic {
            ReadDiagnostic::Count(existing_cause, count) if existing_cause == cause => Some(count),
            _ => None,
        });
        match existing_count {
            Some(count) => *count = compute_count(*count),
            None if compute_count(0) > 0 => {
                diagnostics.push(ReadDiagnostic::Count(cause.to_owned(), compute_count(0)))
            }
            None => {}
        }
    }

    /// Records `warning`, unless it is a duplicate.
    pub fn add_warning(&self, warning: impl Into<String>) {
        let warning = ReadDiagnostic::Warning(warning.into());
        let mut diagnostics = self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner);
        if !diagnostics.contains(&warning) {
            diagnostics.push(warning);
        }
    }

    /// Returns the recorded counts and warnings, in insertion order.
    pub fn get_diagnostics(&self) -> Vec<ReadDiagnostic> {
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
