//! The `{name}` syntax of workflows and scripts.

/// Returns whether `text` is a valid name for a param, a step or a script's file.
pub fn is_valid_name(text: &str) -> bool {
    (1..=100).contains(&text.len())
        && !text.starts_with('-')
        && text
            .chars()
            .all(|character| character.is_alphanumeric() || matches!(character, '-' | '_'))
}

/// Splits `text` at its `{name}` and `{name.field}` placeholders. Other braces are literals.
pub fn split_placeholders(mut text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let placeholder = text.match_indices('{').find_map(|(start, _)| {
            let remainder = &text[start + 1..];
            let name = &remainder[..remainder.find(['{', '}'])?];
            let is_placeholder =
                remainder[name.len()..].starts_with('}') && !text[..start].ends_with('$');
            (is_placeholder && name.split('.').all(is_valid_name)).then_some((start, name))
        });
        let (literal, name, remainder) = match placeholder {
            Some((start, name)) => (&text[..start], Some(name), &text[start + name.len() + 2..]),
            None if text.is_empty() => return None,
            None => (text, None, ""),
        };
        text = remainder;
        Some((literal, name))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn parses_only_valid_names_as_placeholders() {
        let segments: Vec<_> = super::split_placeholders("{a}/${b}{print $1}{{c.d}}").collect();
        assert_eq!(segments, [("", Some("a")), ("/${b}{print $1}{", Some("c.d")), ("}", None)]);
    }
}
