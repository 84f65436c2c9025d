//! The token vocabulary, which is identical for all ESM-2 model sizes.

use crate::error::ModelError;

pub(crate) const TOKEN_COUNT: usize = 33;
pub(crate) const START_TOKEN: usize = 0;
pub(crate) const END_TOKEN: usize = 2;
const UNKNOWN_TOKEN: usize = 3;
const FIRST_RESIDUE_TOKEN: usize = 4;
const RESIDUES: &str = "LAGVSERTIDPKQNFYMHWCXBUZO.-";

/// Returns the token for `residue` (case-insensitive). J, `*` and other characters map to `<unk>`.
pub(crate) fn get_token(residue: u8) -> usize {
    let index = RESIDUES.bytes().position(|known| known == residue.to_ascii_uppercase());
    index.map_or(UNKNOWN_TOKEN, |index| FIRST_RESIDUE_TOKEN + index)
}

/// Returns whether `sequence` has a character other than the 20 standard amino acids.
pub fn has_nonstandard_residue(sequence: &[u8]) -> bool {
    let standard_tokens = FIRST_RESIDUE_TOKEN..FIRST_RESIDUE_TOKEN + 20;
    sequence.iter().any(|&residue| !standard_tokens.contains(&get_token(residue)))
}

/// Validates that the `contents` of a `vocab.txt` match the ESM-2 token vocabulary.
pub fn check_vocabulary(contents: &[u8]) -> Result<(), ModelError> {
    let tokens: String = String::from_utf8_lossy(contents).split_whitespace().collect();
    let is_expected = tokens == format!("<cls><pad><eos><unk>{RESIDUES}<null_1><mask>");
    if is_expected { Ok(()) } else { Err(ModelError::UnsupportedVocabulary) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_residues_to_published_tokens() {
        assert_eq!(b"LlMXO-J*".map(get_token), [4, 4, 20, 24, 28, 30, 3, 3]);
        assert_eq!(
            [b"LwC", b"MXK", b"MJK"].map(|sequence| has_nonstandard_residue(sequence)),
            [false, true, true]
        );
    }

    #[test]
    fn rejects_reordered_vocabulary() {
        let tokens = "<cls> <pad> <eos> <unk> L A G V S E R T I D P K Q N F Y M H W C X B U Z O . - <null_1> <mask>";
        assert!(check_vocabulary(tokens.replace(' ', "\r\n").as_bytes()).is_ok());
        assert!(check_vocabulary(tokens.replace("L A", "A L").as_bytes()).is_err());
    }
}
