//! Detects an HTML page that a server returned instead of the requested data.

use std::io::Read;
use std::path::Path;
use std::{fs, io};

const SNIFFED_BYTES: u64 = 4096;
/// Tags that can start an HTML document or a hand-written error page, but not a data file.
const HTML_TAGS: [&str; 12] = [
    "!doctype html",
    "html",
    "head",
    "body",
    "title",
    "meta",
    "script",
    "h1",
    "h2",
    "div",
    "p",
    "center",
];

/// Returns whether the file at `path` starts with HTML markup. The `Content-Type` header is
/// unreliable, since many servers report `text/html` for any text file.
pub fn is_web_page(path: &Path) -> io::Result<bool> {
    let mut prefix = Vec::new();
    fs::File::open(path)?.take(SNIFFED_BYTES).read_to_end(&mut prefix)?;
    Ok(starts_with_html(&String::from_utf8_lossy(&prefix).to_lowercase()))
}

fn starts_with_html(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    for (opening, closing) in [("<?xml", "?>"), ("<!--", "-->")] {
        if text.starts_with(opening) {
            return text.split_once(closing).is_some_and(|(_, rest)| starts_with_html(rest));
        }
    }
    let is_tag = |tag: &&str| {
        let rest = text.strip_prefix('<').and_then(|text| text.strip_prefix(tag));
        rest.is_some_and(|rest| rest.starts_with(['>', ' ', '\n', '\r', '\t']))
    };
    HTML_TAGS.iter().any(is_tag)
}

#[cfg(test)]
mod tests {
    use super::starts_with_html;

    #[test]
    fn distinguishes_html_from_xml_data() {
        assert!(starts_with_html("\n<!doctype html><html>"));
        assert!(starts_with_html("<?xml version='1.0'?>\n<!-- a -->\n<html xmlns='x'>"));
        assert!(!starts_with_html("<?xml version='1.0'?><phyloxml>"));
        assert!(!starts_with_html(">p1 <html>\nmklv"));
    }
}
