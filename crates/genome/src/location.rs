//! The coordinates of a feature on its contig.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The DNA strand that encodes a feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Strand {
    /// The strand of the contig's sequence.
    #[default]
    Forward,
    /// The complementary strand.
    Reverse,
}

/// A contiguous range of bases, zero-based and half-open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// The index of the first base.
    pub start: u32,
    /// The index after the last base.
    pub end: u32,
    /// The strand.
    pub strand: Strand,
}

impl Segment {
    /// Creates the segment `start..end`.
    pub const fn new(start: u32, end: u32, strand: Strand) -> Self {
        Self { start, end, strand }
    }
}

/// The segments of a feature, such as the exons of a gene.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The segments from 5' to 3', so in descending order on the reverse strand.
    pub segments: Vec<Segment>,
    /// Whether the feature is truncated at its 5' end, for example at a contig boundary.
    pub is_5_prime_partial: bool,
    /// Whether the feature is truncated at its 3' end.
    pub is_3_prime_partial: bool,
}

impl Location {
    /// Creates a complete location from `segments`, which are ordered from 5' to 3'.
    pub fn new(segments: Vec<Segment>) -> Self {
        Self { segments, ..Self::default() }
    }

    /// Returns the strand of the first segment.
    pub fn get_strand(&self) -> Strand {
        self.segments.first().map_or(Strand::Forward, |segment| segment.strand)
    }

    /// Returns whether the ends with the lower and the higher coordinate are partial.
    pub fn get_partial_ends(&self) -> [bool; 2] {
        match self.get_strand() {
            Strand::Forward => [self.is_5_prime_partial, self.is_3_prime_partial],
            Strand::Reverse => [self.is_3_prime_partial, self.is_5_prime_partial],
        }
    }

    /// Sets whether the ends with the lower and the higher coordinate are partial.
    pub fn set_partial_ends(&mut self, [is_lower_partial, is_upper_partial]: [bool; 2]) {
        (self.is_5_prime_partial, self.is_3_prime_partial) = match self.get_strand() {
            Strand::Forward => (is_lower_partial, is_upper_partial),
            Strand::Reverse => (is_upper_partial, is_lower_partial),
        };
    }

    /// Returns the coordinate range of the feature. If the feature spans the origin of a circular
    /// contig, the end of the range exceeds the contig length, as in GFF3.
    pub fn get_span(&self) -> Range<u64> {
        let segments = self.unwrap_origin();
        let start = segments.iter().map(|segment| segment.start).min().unwrap_or(0);
        let end = segments.iter().map(|segment| segment.end).max().unwrap_or(0);
        start.into()..end.into()
    }

    /// Returns the segments, with those after the origin offset by the contig length and the two
    /// segments adjacent to the origin merged. This is the inverse of
    /// [`wrap_origin`](Self::wrap_origin).
    pub fn unwrap_origin(&self) -> Vec<Segment> {
        let strand = self.get_strand();
        let mut segments = self.segments.clone();
        if strand == Strand::Reverse {
            segments.reverse();
        }
        let is_origin = |[before, after]: &[Segment; 2]| {
            after.start == 0 && before.start > 0 && before.strand == after.strand
        };
        if let Some(index) = segments.array_windows().position(is_origin) {
            let contig_length = segments[index].end;
            for segment in &mut segments[index + 1..] {
                segment.start = segment.start.saturating_add(contig_length);
                segment.end = segment.end.saturating_add(contig_length);
            }
            segments[index].end = segments.remove(index + 1).end;
        }
        if strand == Strand::Reverse {
            segments.reverse();
        }
        segments
    }

    /// Wraps coordinates greater than `contig_length` around to the start of the contig.
    pub fn wrap_origin(&mut self, contig_length: u32) {
        if self.segments.iter().all(|segment| segment.end <= contig_length) {
            return;
        }
        let split_segment = |Segment { start, end, strand }| {
            let before = Segment::new(start, end.min(contig_length), strand);
            let after = Segment::new(
                start.saturating_sub(contig_length),
                end.saturating_sub(contig_length),
                strand,
            );
            if strand == Strand::Forward { [before, after] } else { [after, before] }
        };
        let pieces = self.segments.drain(..).flat_map(split_segment);
        self.segments = pieces.filter(|segment| segment.start < segment.end).collect();
    }

    /// Converts the contig coordinate `position` to an offset from the 5' end of the feature.
    pub fn find_offset(&self, position: u32) -> Option<usize> {
        let mut offset = 0;
        for &Segment { start, end, strand } in &self.segments {
            if (start..end).contains(&position) {
                let distance =
                    if strand == Strand::Forward { position - start } else { end - 1 - position };
                return Some(offset + distance as usize);
            }
            offset += end.saturating_sub(start) as usize;
        }
        None
    }

    /// Returns the feature's bases from 5' to 3', or `None` if the location is out of bounds for
    /// `contig_sequence`.
    pub fn extract_bases(&self, contig_sequence: &str) -> Option<Vec<u8>> {
        let mut bases = Vec::new();
        for &Segment { start, end, strand } in &self.segments {
            let slice = contig_sequence.as_bytes().get(start as usize..end as usize)?;
            match strand {
                Strand::Forward => bases.extend(slice.iter().map(u8::to_ascii_uppercase)),
                Strand::Reverse => bases.extend(slice.iter().rev().map(complement_base)),
            }
        }
        Some(bases)
    }
}

fn complement_base(base: &u8) -> u8 {
    match base.to_ascii_uppercase() {
        b'A' => b'T',
        b'C' => b'G',
        b'G' => b'C',
        b'T' | b'U' => b'A',
        _ => b'N',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_location(ranges: &[(u32, u32)], strand: Strand) -> Location {
        Location::new(ranges.iter().map(|&(start, end)| Segment::new(start, end, strand)).collect())
    }

    #[test]
    fn span_of_frameshift_covers_both_segments() {
        assert_eq!(build_location(&[(0, 10), (9, 30)], Strand::Forward).get_span(), 0..30);
        assert_eq!(build_location(&[(9, 30), (0, 10)], Strand::Reverse).get_span(), 0..30);
    }

    #[test]
    fn wrap_and_unwrap_are_inverse_on_both_strands() {
        for (strand, expected) in
            [(Strand::Forward, [(90, 100), (0, 5)]), (Strand::Reverse, [(0, 5), (90, 100)])]
        {
            let mut location = build_location(&[(90, 105)], strand);
            location.wrap_origin(100);
            assert_eq!(location, build_location(&expected, strand));
            assert_eq!(location.unwrap_origin(), [Segment::new(90, 105, strand)]);
        }
    }

    #[test]
    fn reverse_strand_starts_at_max_coordinate() {
        let location = build_location(&[(4, 6), (0, 2)], Strand::Reverse);
        assert_eq!(location.extract_bases("aaggct").unwrap(), b"AGTT");
        assert_eq!([5, 1, 3].map(|base| location.find_offset(base)), [Some(0), Some(2), None]);
        assert_eq!(location.extract_bases("aagg"), None);
    }
}
