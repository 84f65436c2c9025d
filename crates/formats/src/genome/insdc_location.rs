//! The location syntax of GenBank and of NCBI's FASTA headers, such as `complement(<1..90)`.

use cokin_genome::{Location, Segment, Strand};
use gb_io::seq::Location as Expression;

/// The maximum nesting depth of operators, which limits the parser's recursion. In practice, the
/// depth is at most three.
const MAX_DEPTH: i32 = 16;

/// A parsed location.
pub struct ParsedLocation {
    /// The segments on this contig.
    pub location: Location,
    /// Whether the location also has parts that are not ranges on this contig, such as
    /// `J00194.1:100..202`.
    pub has_remote_parts: bool,
}

/// Parses `text`, which must not contain whitespace. Returns `None` if `text` is invalid.
pub fn parse_location(text: &str) -> Option<ParsedLocation> {
    let mut depth = 0;
    for byte in text.bytes() {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if !(0..=MAX_DEPTH).contains(&depth) {
            return None;
        }
    }
    // `gb_io` parses `1..2,x` as `1..2`, and a single-base location such as `<5` as an accession.
    let is_range = |text: &str| text.bytes().all(|byte| b"0123456789.<>^".contains(&byte));
    if depth != 0 || !text.ends_with(')') && !text.contains(':') && !is_range(text) {
        return None;
    }
    let (mut pieces, mut has_remote_parts) = (Vec::new(), false);
    collect_pieces(&Expression::from_gb_format(text).ok()?, &mut pieces, &mut has_remote_parts)?;
    let location = Location {
        is_5_prime_partial: pieces.first().is_some_and(|(_, partial_ends)| partial_ends[0]),
        is_3_prime_partial: pieces.last().is_some_and(|(_, partial_ends)| partial_ends[1]),
        segments: pieces.into_iter().map(|(segment, _)| segment).collect(),
    };
    Some(ParsedLocation { location, has_remote_parts })
}

/// Appends the segments of `expression` to `pieces` in 5' to 3' order, each with flags that
/// indicate whether its 5' and 3' ends are partial.
fn collect_pieces(
    expression: &Expression,
    pieces: &mut Vec<(Segment, [bool; 2])>,
    has_remote_parts: &mut bool,
) -> Option<()> {
    let build_segment = |start: i64, end: i64| {
        Some(Segment::new(start.try_into().ok()?, end.try_into().ok()?, Strand::Forward))
    };
    match expression {
        Expression::Range((start, before), (end, after)) if start < end => {
            pieces.push((build_segment(*start, *end)?, [before.0, after.0]))
        }
        Expression::Between(base, _) => pieces.push((build_segment(*base, base + 1)?, [false; 2])),
        Expression::Complement(inner) => {
            let start_index = pieces.len();
            collect_pieces(inner, pieces, has_remote_parts)?;
            pieces[start_index..].reverse();
            for (segment, partial_ends) in &mut pieces[start_index..] {
                let is_forward = segment.strand == Strand::Forward;
                segment.strand = if is_forward { Strand::Reverse } else { Strand::Forward };
                partial_ends.reverse();
            }
        }
        Expression::Join(parts)
        | Expression::Order(parts)
        | Expression::Bond(parts)
        | Expression::OneOf(parts) => {
            for part in parts {
                collect_pieces(part, pieces, has_remote_parts)?;
            }
        }
        Expression::Range(..) | Expression::External(..) | Expression::Gap(_) => {
            *has_remote_parts = true
        }
    }
    Some(())
}

/// Formats `location` in NCBI's location syntax.
pub fn format_location(location: &Location) -> String {
    let is_reverse = location.segments.iter().all(|segment| segment.strand == Strand::Reverse);
    let last_index = location.segments.len().saturating_sub(1);
    let format_segment = |(index, segment): (usize, &Segment)| {
        let mut partial_ends = [
            index == 0 && location.is_5_prime_partial,
            index == last_index && location.is_3_prime_partial,
        ];
        if segment.strand == Strand::Reverse {
            partial_ends.reverse();
        }
        let (start, end) = (u64::from(segment.start) + 1, u64::from(segment.end));
        let range = match partial_ends {
            [false, false] if start == end => start.to_string(),
            [before, after] => {
                format!(
                    "{}{start}..{}{end}",
                    if before { "<" } else { "" },
                    if after { ">" } else { "" }
                )
            }
        };
        match segment.strand == Strand::Reverse && !is_reverse {
            true => format!("complement({range})"),
            false => range,
        }
    };
    let mut parts: Vec<_> = location.segments.iter().enumerate().map(format_segment).collect();
    if is_reverse {
        parts.reverse();
    }
    let text = if parts.len() == 1 { parts.concat() } else { format!("join({})", parts.join(",")) };
    if is_reverse { format!("complement({text})") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn location_round_trips() {
        for text in [
            "7",
            "<1..>90",
            "complement(<1..90)",
            "complement(join(7118734..7119102,1..>405))",
            "join(complement(20..30),1..5)",
        ] {
            assert_eq!(format_location(&parse_location(text).unwrap().location), text);
        }
    }

    #[test]
    fn reverse_join_notations_parse_identically() {
        let [first, second] =
            ["complement(join(<1..5,8..9))", "join(complement(8..9),complement(<1..5))"]
                .map(|text| parse_location(text).unwrap().location);
        assert_eq!(first, second);
        assert!(first.is_3_prime_partial && !first.is_5_prime_partial);
    }

    #[test]
    fn rejects_invalid_locations() {
        let deep_location = format!("{}1..2{}", "join(".repeat(9999), ")".repeat(9999));
        for text in ["", "0..5", "1..9x", "join(1..5,", "1..99999999999", &deep_location] {
            assert!(parse_location(text).is_none(), "{text}");
        }
    }
}
