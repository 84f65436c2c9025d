//! Splits a line into cells.

use std::ops::Range;

/// The cell delimiter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// A tab, a comma or a semicolon. A single-column table is treated as tab-separated.
    Byte(u8),
    /// Any run of spaces.
    Spaces,
}

/// The cells of one line, trimmed and unquoted, as spans of `text`.
#[derive(Clone, Debug, Default)]
pub struct SplitLine {
    /// The line, followed by the unescaped copies of cells that contain escaped quotes.
    pub text: String,
    pub spans: Vec<Range<usize>>,
}

impl SplitLine {
    pub fn from_line(line: &str, separator: Separator) -> Self {
        let mut split_line = Self { text: line.to_owned(), spans: Vec::new() };
        split_line.split_cells(separator, true);
        split_line
    }

    pub fn iter_cells(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        self.spans.iter().map(|span| &self.text[span.clone()])
    }

    /// Removes the cells at `sorted_indices`.
    #[inline]
    pub fn remove_cells(&mut self, sorted_indices: &[usize]) {
        for &index in sorted_indices.iter().rev() {
            if index < self.spans.len() {
                self.spans.remove(index);
            }
        }
    }

    /// Splits `text` into `spans`. Returns whether the line has an unclosed quote.
    /// A quote that does not enclose an entire cell is literal text, as in MITAB.
    pub fn split_cells(&mut self, separator: Separator, should_parse_quotes: bool) -> bool {
        self.spans.clear();
        let (delimiter, should_merge_runs) = match separator {
            Separator::Byte(byte) => (byte, false),
            Separator::Spaces => (b' ', true),
        };
        let end =
            if should_merge_runs { self.text.trim_end_matches(' ').len() } else { self.text.len() };
        let (mut start, mut has_unclosed_quote) = (0, false);
        loop {
            let line = &self.text.as_bytes()[..end];
            while line.get(start) == Some(&b' ') {
                start += 1;
            }
            let mut quoted_bounds = None;
            if should_parse_quotes && line.get(start) == Some(&b'"') {
                match find_closing_quote(line, start) {
                    Some(quote_index) => {
                        quoted_bounds = find_cell_end(line, quote_index + 1, delimiter)
                            .map(|cell_end_index| (quote_index, cell_end_index))
                    }
                    None => has_unclosed_quote = true,
                }
            }
            let (span, cell_end_index) = match quoted_bounds {
                Some((quote_index, cell_end_index)) => {
                    (self.unescape_quotes(start + 1..quote_index), cell_end_index)
                }
                None => {
                    let cell_end_index =
                        find_byte(&line[start..], delimiter).map_or(end, |offset| start + offset);
                    (start..cell_end_index, cell_end_index)
                }
            };
            let span = self.trim_span(span);
            self.spans.push(span);
            if cell_end_index >= end {
                return has_unclosed_quote;
            }
            start = cell_end_index + 1;
        }
    }

    fn unescape_quotes(&mut self, span: Range<usize>) -> Range<usize> {
        if !self.text[span.clone()].contains('"') {
            return span;
        }
        let start = self.text.len();
        self.text += &self.text[span].replace("\"\"", "\"");
        start..self.text.len()
    }

    #[inline]
    fn trim_span(&self, span: Range<usize>) -> Range<usize> {
        let is_regular_byte = |byte: &u8| (b'('..=b'~').contains(byte);
        let bytes = &self.text.as_bytes()[span.clone()];
        if bytes.first().is_none_or(is_regular_byte) && bytes.last().is_none_or(is_regular_byte) {
            return span;
        }
        let is_padding = |character: char| {
            character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
        };
        let cell = crate::cell::strip_escape_prefix(
            self.text[span.clone()].trim_start_matches(is_padding),
        );
        let start = span.end - cell.len();
        start..start + cell.trim_end_matches(is_padding).len()
    }
}

/// Returns the index of `needle`. Scans the first 16 bytes with a scalar loop, which is faster
/// than a SIMD search for short cells.
#[inline]
fn find_byte(bytes: &[u8], needle: u8) -> Option<usize> {
    let (prefix, suffix) = bytes.split_at(bytes.len().min(16));
    (prefix.iter().position(|&byte| byte == needle))
        .or_else(|| memchr::memchr(needle, suffix).map(|offset| prefix.len() + offset))
}

fn find_closing_quote(line: &[u8], opening_index: usize) -> Option<usize> {
    let mut index = opening_index + 1;
    loop {
        index += memchr::memchr(b'"', &line[index..])?;
        if line.get(index + 1) != Some(&b'"') {
            return Some(index);
        }
        index += 2;
    }
}

/// Returns the end index of the cell, if only spaces lie between `start` and that index.
fn find_cell_end(line: &[u8], start: usize, separator: u8) -> Option<usize> {
    match line[start..].iter().position(|&byte| byte == separator || byte != b' ') {
        Some(offset) => (line[start + offset] == separator).then_some(start + offset),
        None => Some(line.len()),
    }
}
