//! The syntax of UniProt accessions.

/// Extracts `ACC` from `sp|ACC|NAME` and `tr|ACC|NAME`. Returns any other `id` unchanged.
pub fn extract_accession(id: &str) -> &str {
    id.strip_prefix("sp|")
        .or_else(|| id.strip_prefix("tr|"))
        .and_then(|suffix| suffix.split_once('|'))
        .map_or(id, |(accession, _)| accession)
}

/// Returns whether `id` has the syntax of a UniProt accession, such as `P40692` or `A0A024QYV7`.
pub fn is_uniprot_accession(id: &str) -> bool {
    let is_accession_byte = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
    match id.as_bytes() {
        bytes if !bytes.iter().all(is_accession_byte) => false,
        [b'O'..=b'Q', b'0'..=b'9', _, _, _, b'0'..=b'9'] => true,
        [b'A'..=b'Z', b'0'..=b'9', blocks @ ..] if matches!(blocks.len(), 4 | 8) => {
            blocks.chunks(4).all(|block| matches!(block, [b'A'..=b'Z', _, _, b'0'..=b'9']))
        }
        _ => false,
    }
}

/// Strips the suffix of `P40692-2` or `P0DTD1-PRO_0000449619`. Returns any other `id` unchanged,
/// since `YAL019W-A` and `unc-54` are not isoforms.
pub fn strip_isoform_suffix(id: &str) -> &str {
    let is_isoform_suffix = |suffix: &str| {
        let digits = suffix.strip_prefix("PRO_").unwrap_or(suffix);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    match id.split_once('-') {
        Some((accession, suffix))
            if is_isoform_suffix(suffix) && is_uniprot_accession(accession) =>
        {
            accession
        }
        _ => id,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn strips_suffix_only_from_accessions() {
        let ids = ["P40692-2", "A0A024QYV7-10", "P0DTD1-PRO_0000449619", "unc-54", "YAL019W-A"];
        let expected = ["P40692", "A0A024QYV7", "P0DTD1", "unc-54", "YAL019W-A"];
        assert_eq!(ids.map(super::strip_isoform_suffix), expected);
        for id in ["P40692-AS1", "P40692-+2", "P40692-PRO_PRO_2"] {
            assert_eq!(super::strip_isoform_suffix(id), id);
        }
    }
}
