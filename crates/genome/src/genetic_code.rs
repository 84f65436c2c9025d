//! NCBI's genetic codes.

use serde::{Deserialize, Serialize};

/// The amino acids of the standard code, for the codons in the base order T, C, A, G.
const STANDARD_AMINO_ACIDS: &[u8; 64] =
    b"FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG";

/// The table number, the differences from the standard code, and the start codons other than ATG of
/// each genetic code.
const GENETIC_CODES: &[(u8, &str, &str)] = &[
    (1, "", "TTG CTG"),
    (2, "AGA* AGG* ATAM TGAW", "ATT ATC ATA GTG"),
    (3, "ATAM CTTT CTCT CTAT CTGT TGAW", "ATA GTG"),
    (4, "TGAW", "TTA TTG CTG ATT ATC ATA GTG"),
    (5, "AGAS AGGS ATAM TGAW", "TTG ATT ATC ATA GTG"),
    (6, "TAAQ TAGQ", ""),
    (9, "AAAN AGAS AGGS TGAW", "GTG"),
    (10, "TGAC", ""),
    (11, "", "TTG CTG ATT ATC ATA GTG"),
    (12, "CTGS", "CTG"),
    (13, "AGAG AGGG ATAM TGAW", "TTG ATA GTG"),
    (14, "AAAN AGAS AGGS TAAY TGAW", ""),
    (15, "TAGQ", ""),
    (16, "TAGL", ""),
    (21, "AAAN AGAS AGGS ATAM TGAW", "GTG"),
    (22, "TCA* TAGL", ""),
    (23, "TTA*", "ATT GTG"),
    (24, "AGAS AGGK TGAW", "TTG CTG GTG"),
    (25, "TGAG", "TTG GTG"),
    (26, "CTGA", "CTG"),
    (27, "TAAQ TAGQ TGAW", ""),
    (28, "TAAQ TAGQ TGAW", ""),
    (29, "TAAY TAGY", ""),
    (30, "TAAE TAGE", ""),
    (31, "TAAE TAGE TGAW", ""),
    (32, "TAGW", "TTG CTG ATT ATC ATA GTG"),
    (33, "AGAS AGGK TAAY TGAW", "TTG CTG GTG"),
];

/// A translation table, identified by its `transl_table` number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GeneticCode(u8);

impl GeneticCode {
    /// Table 11. It differs from the standard code only by additional start codons.
    pub const BACTERIAL: Self = Self(11);
    /// Table 4, in which TGA encodes tryptophan.
    pub const MYCOPLASMA: Self = Self(4);

    /// Returns the code with the `transl_table` `number`, if NCBI defines one.
    pub fn from_number(number: u8) -> Option<Self> {
        GENETIC_CODES.iter().any(|code| code.0 == number).then_some(Self(number))
    }

    /// Returns the `transl_table` number.
    pub fn get_number(self) -> u8 {
        self.0
    }

    /// Translates the complete codons of upper-case `bases`, with `*` for a stop codon and `X` for
    /// an ambiguous codon. If `has_start` is `true`, a start codon in the first position is
    /// translated as methionine.
    pub fn translate_bases(self, bases: &[u8], has_start: bool) -> Vec<u8> {
        let definition = GENETIC_CODES.iter().find(|code| code.0 == self.0);
        let &(_, differences, start_codons) = definition.unwrap_or(&GENETIC_CODES[0]);
        let mut amino_acids = *STANDARD_AMINO_ACIDS;
        for difference in differences.split_whitespace().map(str::as_bytes) {
            let index = difference[..3].iter().fold(0, |index, &base| {
                4 * index + encode_base(base).expect("`GENETIC_CODES` has unambiguous codons")
            });
            amino_acids[index] = difference[3];
        }
        let translate_codon = |&[first, second, third]: &[u8; 3]| {
            let family = &amino_acids[16 * encode_base(first)? + 4 * encode_base(second)?..][..4];
            match encode_base(third) {
                Some(index) => Some(family[index]),
                None => family.iter().all(|&residue| residue == family[0]).then_some(family[0]),
            }
        };
        let (codons, _) = bases.as_chunks();
        let mut residues: Vec<_> =
            codons.iter().map(|codon| translate_codon(codon).unwrap_or(b'X')).collect();
        let is_start_codon =
            |codon: &[u8; 3]| start_codons.split(' ').any(|start| start.as_bytes() == codon);
        if has_start && codons.first().is_some_and(is_start_codon) {
            residues[0] = b'M';
        }
        residues
    }
}

fn encode_base(base: u8) -> Option<usize> {
    match base {
        b'T' | b'U' => Some(0),
        b'C' => Some(1),
        b'A' => Some(2),
        b'G' => Some(3),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternative_start_translates_to_methionine_only_in_complete_gene() {
        assert_eq!(GeneticCode::BACTERIAL.translate_bases(b"GTGGTGTGA", true), b"MV*");
        assert_eq!(GeneticCode::BACTERIAL.translate_bases(b"GTGGTGTGA", false), b"VV*");
    }

    #[test]
    fn table_4_translates_tga_to_tryptophan() {
        assert_eq!(GeneticCode::MYCOPLASMA.translate_bases(b"ATGTGATAA", true), b"MW*");
        assert_eq!(GeneticCode::from_number(7), None);
    }

    #[test]
    fn ambiguous_codon_translates_to_x_unless_synonymous() {
        assert_eq!(GeneticCode::BACTERIAL.translate_bases(b"GCNAANNAAGC", false), b"AXX");
    }
}
