//! Formats values for messages.

/// Formats `count` with thousands separators: `6,501`.
pub fn format_count(count: impl TryInto<u64>) -> String {
    let mut digits = count.try_into().unwrap_or(u64::MAX).to_string();
    for digit_index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(digit_index, ',');
    }
    digits
}

/// Formats `count` with the singular or regular plural of `noun`: `1 link`, `6,501 links`.
pub fn format_quantity(count: impl TryInto<u64>, noun: &str) -> String {
    match format_count(count) {
        formatted_count if formatted_count == "1" => format!("1 {noun}"),
        formatted_count => format!("{formatted_count} {noun}s"),
    }
}

/// Formats `fraction` as a percentage, such as `87%`.
pub fn format_percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

/// Formats the last lines of `log`, for appending to a process failure message.
pub fn format_log_tail(log: &str) -> String {
    const MAX_LINE_COUNT: usize = 15;
    const MAX_LINE_CHARS: usize = 300;
    let lines: Vec<_> =
        log.lines().rev().filter(|line| !line.trim().is_empty()).take(MAX_LINE_COUNT).collect();
    let sanitize_line = |line: &str| {
        line.chars()
            .filter(|&character| character == '\t' || !character.is_control())
            .take(MAX_LINE_CHARS)
            .collect::<String>()
    };
    lines.into_iter().rev().map(|line| format!("\n   | {}", sanitize_line(line))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_thousands_separators() {
        assert_eq!([0, 999, 6501, 1234567].map(format_count), ["0", "999", "6,501", "1,234,567"]);
    }
}
