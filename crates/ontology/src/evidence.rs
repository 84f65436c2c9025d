//! Evidence codes, and sets of them.

use std::ops::{BitAnd, BitOr, Not};

use serde::{Deserialize, Serialize};

/// Each code, with its Evidence and Conclusion Ontology terms as used in GPAD files: first the
/// equivalent term, then more specific terms that gaf-eco-mapping-derived.txt maps to the code.
const EVIDENCE_TABLE: [(&str, &[u32]); 29] = [
    ("", &[]),
    ("EXP", &[269, 6033, 6054]),
    ("IDA", &[314, 5589, 5601, 6003, 6004, 6005, 6006, 6013, 6015, 6042, 6061, 6062, 6064, 6067]),
    ("IPI", &[353, 5644, 6030, 6076]),
    ("IMP", &[315, 1225, 6049, 6050, 6051, 6052, 6063]),
    ("IGI", &[316]),
    ("IEP", &[270]),
    ("HTP", &[6056]),
    ("HDA", &[7005]),
    ("HMP", &[7001]),
    ("HGI", &[7003]),
    ("HEP", &[7007]),
    ("TAS", &[304]),
    ("IC", &[305]),
    ("IBA", &[318]),
    ("IBD", &[319]),
    ("IKR", &[320]),
    ("IRD", &[321]),
    ("ISS", &[250]),
    ("ISO", &[266]),
    ("ISA", &[247, 31]),
    ("ISM", &[255]),
    ("IGC", &[317, 354]),
    ("RCA", &[245]),
    ("NAS", &[303]),
    ("ND", &[307]),
    ("NR", &[]),
    ("OTHER", &[]),
    ("IEA", &[501, 203, 249, 256, 259, 265, 313, 322, 323, 363, 364, 366, 7322, 7669, 7826]),
];

/// The codes packed into integers, since every row of a large file is compared with them.
const PACKED_CODES: [u64; EVIDENCE_TABLE.len()] = {
    let (mut packed_codes, mut code_index) = ([0; EVIDENCE_TABLE.len()], 0);
    while code_index < packed_codes.len() {
        packed_codes[code_index] = pack_code(EVIDENCE_TABLE[code_index].0);
        code_index += 1;
    }
    packed_codes
};

/// Packs the length of `text` and its first five bytes, in upper case, into an integer.
const fn pack_code(text: &str) -> u64 {
    let (mut packed_code, mut byte_index) = (text.len() as u64, 0);
    while byte_index < text.len() && byte_index < 5 {
        packed_code = packed_code << 8 | text.as_bytes()[byte_index].to_ascii_uppercase() as u64;
        byte_index += 1;
    }
    packed_code
}

/// The evidence for an annotation: a GO evidence code, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Evidence(u8);

impl Evidence {
    /// The source gave no code.
    pub const NONE: Self = Self(0);
    /// The source gave a code that is not one of GO's.
    pub const OTHER: Self = Self(27);
    /// Inferred from electronic annotation, without review by a curator.
    pub const IEA: Self = Self(28);

    /// Parses a case-insensitive code, such as `IDA`, or its ECO term, such as `ECO:0000314`.
    pub fn parse_code(text: &str) -> Option<Self> {
        let code_index = match text.strip_prefix("ECO:") {
            Some(digits) => {
                let number = digits.parse().ok()?;
                EVIDENCE_TABLE.iter().position(|code| code.1.contains(&number))
            }
            None => {
                let packed_query = pack_code(text);
                PACKED_CODES.iter().position(|&code| code == packed_query)
            }
        };
        code_index.map(|code_index| Self(code_index as u8))
    }

    /// Returns the code, which is empty for [`NONE`](Self::NONE).
    pub fn as_str(self) -> &'static str {
        EVIDENCE_TABLE[usize::from(self.0)].0
    }
}

/// A set of evidence codes. All named sets contain [`Evidence::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EvidenceCodes(u32);

impl EvidenceCodes {
    /// Every code.
    pub const ALL: Self = Self((1 << EVIDENCE_TABLE.len()) - 1);
    /// All codes except IEA.
    pub const CURATED: Self = Self(Self::ALL.0 & !(1 << Evidence::IEA.0));
    /// EXP, IDA, IPI, IMP, IGI, IEP, HTP, HDA, HMP, HGI, HEP, TAS and IC.
    pub const EXPERIMENTAL: Self = Self((1 << 14) - 1);

    /// Returns the number of codes.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Returns whether the set has no code.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the set contains `evidence`.
    #[inline]
    pub fn contains(self, evidence: Evidence) -> bool {
        self.has_common_code(evidence.into())
    }

    /// Returns whether `self` and `other` intersect.
    #[inline]
    pub fn has_common_code(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Iterates over the codes, experimental codes first and IEA last.
    pub fn iter(self) -> impl Iterator<Item = Evidence> + Clone {
        (0..EVIDENCE_TABLE.len() as u8)
            .map(Evidence)
            .filter(move |&evidence| self.contains(evidence))
    }
}

impl From<Evidence> for EvidenceCodes {
    fn from(evidence: Evidence) -> Self {
        Self(1 << evidence.0)
    }
}

impl FromIterator<Evidence> for EvidenceCodes {
    fn from_iter<I: IntoIterator<Item = Evidence>>(codes: I) -> Self {
        codes.into_iter().fold(Self::default(), |set, evidence| set | evidence.into())
    }
}

impl BitOr for EvidenceCodes {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for EvidenceCodes {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for EvidenceCodes {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0) & Self::ALL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_sets_contain_documented_codes() {
        let format_codes =
            |codes: EvidenceCodes| codes.iter().map(Evidence::as_str).collect::<Vec<_>>().join(" ");
        assert_eq!(
            format_codes(EvidenceCodes::EXPERIMENTAL),
            " EXP IDA IPI IMP IGI IEP HTP HDA HMP HGI HEP TAS IC"
        );
        assert_eq!(format_codes(!EvidenceCodes::CURATED), "IEA");
        assert_eq!(Evidence::OTHER.as_str(), "OTHER");
    }

    #[test]
    fn parses_eco_term_as_evidence_code() {
        assert_eq!(Evidence::parse_code("ECO:0000314"), Evidence::parse_code("ida"));
        assert_eq!(Evidence::parse_code("ECO:0007669"), Some(Evidence::IEA));
        assert_eq!(Evidence::parse_code("ECO:9999999"), None);
    }
}
