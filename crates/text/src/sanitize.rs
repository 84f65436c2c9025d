//! Removes secrets and control characters from text that the process outputs.

use std::borrow::Cow;
use std::ops::Range;

/// The text that replaces a secret.
pub const REDACTED: &str = "***";

const SECRET_NAME_SUFFIXES: [&str; 8] =
    ["password", "passwd", "pwd", "secret", "token", "apikey", "accesskey", "signature"];

/// Returns whether the parameter or URL query field `name` denotes a secret, such as `api_key`.
pub fn is_secret_name(name: &str) -> bool {
    let name = crate::name::normalize_name(name);
    SECRET_NAME_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

/// Returns the ascending byte ranges of the passwords and secret query values in the URLs of `text`.
pub fn find_url_secrets(text: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (scheme_end, separator) in text.match_indices("://") {
        let start = scheme_end + separator.len();
        if ranges.last().is_some_and(|range| range.end > start) {
            continue;
        }
        let is_delimiter = |character: char| character.is_whitespace() || "\"`".contains(character);
        let url = text[start..].split(is_delimiter).next().unwrap_or_default();
        let password = find_password(url);
        let mut offset = password.as_ref().map_or(0, |password| password.end);
        ranges.extend(password.map(|password| start + password.start..start + password.end));
        for field in url[offset..].split(['?', '&']) {
            if let Some((name, value)) = field.split_once('=')
                && !name.contains('/')
                && is_secret_name(name)
            {
                let value_start = start + offset + name.len() + 1;
                ranges.push(value_start..value_start + value.trim_end_matches([':', '\'']).len());
            }
            offset += field.len() + 1;
        }
    }
    ranges
}

/// Returns the byte range of the password in `url`, which must start at the authority component. A
/// username without a password is treated as a password, because services accept access tokens as
/// usernames.
fn find_password(url: &str) -> Option<Range<usize>> {
    let authority = url.split(['/', '?', '#']).next()?;
    // An unescaped `/`, `?` or `#` in a password terminates the authority component early, which
    // yields an invalid port.
    let has_invalid_port = || {
        let port = authority.split_once(':').map(|(_, port)| port.trim_end_matches([':', '\'']));
        !authority.starts_with('[') && port.is_some_and(|port| port.parse::<u16>().is_err())
    };
    let end = authority.rfind('@').or_else(|| url.find('@').filter(|_| has_invalid_port()))?;
    Some(url[..end].find(':').map_or(0, |colon_index| colon_index + 1)..end)
}

/// Replaces each range of `text` returned by [`find_url_secrets`] with [`REDACTED`].
pub fn redact_urls(text: &str) -> Cow<'_, str> {
    let mut redacted_text = Cow::Borrowed(text);
    for range in find_url_secrets(text).into_iter().rev() {
        redacted_text.to_mut().replace_range(range, REDACTED);
    }
    redacted_text
}

/// Returns `text` without URL secrets, and with each control character except the line feed and the
/// tab written as an escape sequence.
pub fn sanitize_for_terminal(text: &str) -> String {
    let mut sanitized_text = String::with_capacity(text.len());
    for character in redact_urls(text).chars() {
        match character {
            '\n' | '\t' => sanitized_text.push(character),
            // Bidirectional overrides reorder the text that follows them.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                sanitized_text.extend(character.escape_default());
            }
            _ if character.is_control() => sanitized_text.extend(character.escape_default()),
            _ => sanitized_text.push(character),
        }
    }
    sanitized_text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redacts_passwords_and_secret_query_values() {
        for (text, expected) in [
            ("get http://me:s3cret@host/a: 404", "get http://me:***@host/a: 404"),
            ("https://me:p@ss@host:80/a@b", "https://me:***@host:80/a@b"),
            ("https://me:a/b#c@host/x", "https://me:***@host/x"),
            ("https://t0ken@host/", "https://***@host/"),
            ("http://h/x?id=1&api_key=abc&v=2", "http://h/x?id=1&api_key=***&v=2"),
            ("http://host:8080/a@b http://[::1]/c@d", "http://host:8080/a@b http://[::1]/c@d"),
        ] {
            assert_eq!(redact_urls(text), expected);
        }
    }

    #[test]
    fn escapes_control_characters() {
        assert_eq!(sanitize_for_terminal("a\x1b[2J\r\u{9b}\té\n"), "a\\u{1b}[2J\\r\\u{9b}\té\n");
    }
}
