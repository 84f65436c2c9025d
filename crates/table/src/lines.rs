//! Reads numbered lines that are terminated by LF, CRLF or CR.

use std::fmt::Display;
use std::io::Read;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::prefetch::ByteStream;
use crate::source::Source;

/// The maximum line length: about 50 times that of a row of E-values for 100,000 genomes.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// The number of leading lines that are checked for binary data and HTML.
const VALIDATED_LINE_COUNT: u64 = 100;

/// A streaming reader of the lines of a [`Source`], without line terminators.
pub struct Lines<'a> {
    source: &'a Source,
    stream: ByteStream,
    buffer: Vec<u8>,
    unread_range: Range<usize>,
    is_after_cr: bool,
    line_number: u64,
    lossy_line: String,
}

impl Source {
    /// Opens a line reader that accepts LF, CRLF and CR.
    pub fn open_lines(&self) -> Result<Lines<'_>> {
        Ok(Lines::new(self, self.open_prefetched_stream()?))
    }
}

impl<'a> Lines<'a> {
    fn new(source: &'a Source, stream: ByteStream) -> Self {
        Self {
            source,
            stream,
            buffer: vec![0; 64 << 10],
            unread_range: 0..0,
            is_after_cr: false,
            line_number: 0,
            lossy_line: String::new(),
        }
    }

    /// Returns the next line number and line. Replaces invalid UTF-8 with U+FFFD, and counts it.
    pub fn read_line(&mut self) -> Result<Option<(u64, &str)>> {
        let Some(span) = self.read_line_span()? else {
            return Ok(None);
        };
        self.line_number += 1;
        let line = &self.buffer[span];
        if self.line_number <= VALIDATED_LINE_COUNT {
            self.validate_text_line(line)?;
        }
        if let Ok(line) = std::str::from_utf8(line) {
            return Ok(Some((self.line_number, line)));
        }
        self.source.add_count("lines with bytes that are not UTF-8, read as \u{fffd}", 1);
        self.lossy_line = String::from_utf8_lossy(line).into_owned();
        Ok(Some((self.line_number, &self.lossy_line)))
    }

    /// Builds an error at the most recently read line.
    pub fn build_error(&self, message: impl Display) -> Error {
        self.source.build_error(message).with_line_number(self.line_number)
    }

    fn validate_text_line(&self, line: &[u8]) -> Result<()> {
        let starts_with_tag = |tag: &[u8]| {
            line.trim_ascii_start()
                .get(..tag.len())
                .is_some_and(|prefix| prefix.eq_ignore_ascii_case(tag))
        };
        if line.contains(&0) {
            let hint = "save the file as TSV, CSV or xlsx; UTF-16 requires a byte order mark";
            Err(self
                .build_error("expected text, but the file contains binary data")
                .with_hint(hint))
        } else if starts_with_tag(b"<!doctype html") || starts_with_tag(b"<html") {
            let hint = "the download probably failed; open the file to see the server's message";
            Err(self.source.build_error("the file is a web page (HTML), not data").with_hint(hint))
        } else {
            Ok(())
        }
    }

    fn read_line_span(&mut self) -> Result<Option<Range<usize>>> {
        let mut searched_length = 0;
        loop {
            if self.is_after_cr && !self.unread_range.is_empty() {
                self.is_after_cr = false;
                self.unread_range.start +=
                    usize::from(self.buffer[self.unread_range.start] == b'\n');
            }
            let Range { start, end } = self.unread_range;
            if let Some(offset) =
                memchr::memchr2(b'\n', b'\r', &self.buffer[start + searched_length..end])
            {
                let line_end = start + searched_length + offset;
                self.is_after_cr = self.buffer[line_end] == b'\r';
                self.unread_range.start = line_end + 1;
                return Ok(Some(start..line_end));
            }
            searched_length = end - start;
            if !self.refill_buffer()? {
                let last_span = std::mem::replace(&mut self.unread_range, 0..0);
                return Ok(Some(last_span).filter(|last_span| !last_span.is_empty()));
            }
        }
    }

    fn refill_buffer(&mut self) -> Result<bool> {
        let unread_length = self.unread_range.len();
        if self.unread_range.start > 0 {
            self.buffer.copy_within(self.unread_range.clone(), 0);
        }
        if unread_length == self.buffer.len() {
            if unread_length >= MAX_LINE_BYTES {
                let error = self.source.build_error(format!(
                    "line length exceeds the limit of {} MB",
                    MAX_LINE_BYTES >> 20
                ));
                return Err(error
                    .with_line_number(self.line_number + 1)
                    .with_hint("check the input path and the file format"));
            }
            self.buffer.resize(2 * unread_length, 0);
        }
        let read_result = self.stream.read(&mut self.buffer[unread_length..]);
        let read_length = read_result.map_err(|error| self.source.build_io_error(&error))?;
        self.unread_range = 0..unread_length + read_length;
        Ok(read_length > 0)
    }
}
