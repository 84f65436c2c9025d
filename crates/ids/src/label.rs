//! Parses and formats protein ids and `species|id` labels.

use std::borrow::Cow;

use crate::uniprot::extract_accession;

/// The database tags in NCBI FASTA ids such as `gi|1045987|gb|AAC71511.1|`. These tags are not
/// species names.
const DATABASE_TAGS: [&str; 11] =
    ["sp", "tr", "gi", "gb", "ref", "emb", "dbj", "pdb", "pir", "gnl", "jgi"];

/// Formats the label `species|id`.
pub fn format_label(species: &str, id: &str) -> String {
    format!("{species}|{id}")
}

/// Splits a `species|id` label. The species is `None` if `label` has no prefix or starts with a
/// database tag.
///
/// ```
/// assert_eq!(cokin_ids::split_label("hsa|MLH1"), (Some("hsa"), "MLH1"));
/// assert_eq!(cokin_ids::split_label("gi|42|gb|AAC7.1|"), (None, "gi|42|gb|AAC7.1|"));
/// ```
pub fn split_label(label: &str) -> (Option<&str>, &str) {
    match label.split_once('|') {
        None | Some(("" | "lcl" | "fig", _) | (_, "")) => (None, label),
        // A genome may be named `ref`, and its ids may contain database tags: `ref|sp|P1|NAME`.
        Some((tag, id))
            if DATABASE_TAGS.contains(&tag) && id.contains('|') && extract_accession(id) == id =>
        {
            (None, label)
        }
        Some((species, id)) => (Some(species), id),
    }
}

/// Returns the id component of `label`, which is either an unprefixed id or `species|id` with the
/// specified `species`.
pub fn strip_species_prefix<'a>(label: &'a str, species: &str) -> &'a str {
    label.strip_prefix(species).and_then(|suffix| suffix.strip_prefix('|')).unwrap_or(label)
}

/// Iterates over the accessions within an NCBI-style id: `15608653` and `NP_216031.1` for
/// `gi|15608653|ref|NP_216031.1|`. The iterator is empty for other id formats.
pub fn iter_embedded_ids(id: &str) -> impl Iterator<Item = &str> {
    let is_tag = |part: &str| DATABASE_TAGS.contains(&part) || ["lcl", "fig"].contains(&part);
    let is_tagged = id.split_once('|').is_some_and(|(tag, _)| is_tag(tag));
    id.split('|').filter(move |part| is_tagged && !part.is_empty() && !is_tag(part))
}

/// Splits a STRING id such as `9606.ENSP00000231790` into the taxon id and the protein id.
pub fn split_taxon_prefix(id: &str) -> (Option<u32>, &str) {
    let digit_count = id.bytes().take_while(u8::is_ascii_digit).count();
    match id.as_bytes()[digit_count..] {
        [b'.', letter, ..]
            if letter.is_ascii_alphabetic()
                && let Ok(taxon) = id[..digit_count].parse() =>
        {
            (Some(taxon), &id[digit_count + 1..])
        }
        _ => (None, id),
    }
}

/// Converts `id` to uppercase if it is a locus tag, since capitalization differs between databases
/// (`At1g01010`, `AT1G01010`). Gene symbols are case-sensitive and are returned unchanged: `dl` and
/// `Dl` are different Drosophila genes.
pub fn fold_locus_case(id: &str) -> Cow<'_, str> {
    if id.bytes().any(|byte| byte.is_ascii_lowercase()) && is_locus_tag(id.as_bytes()) {
        id.to_ascii_uppercase().into()
    } else {
        id.into()
    }
}

/// Returns whether `id` is a locus tag, which contains a serial number, rather than a gene symbol
/// such as `Tmem230`.
fn is_locus_tag(id: &[u8]) -> bool {
    let mut start = 0;
    id.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()).any(|run| {
        let (before, after) = (&id[..start], &id[start + run.len()..]);
        start += run.len();
        run[0].is_ascii_digit()
            && match (before, run, after) {
                // Matches locus tags such as `b0002`, `MG001` and `MPN_101`.
                (_, [_, _, _, _, ..] | [b'0', _, _], _) | ([.., b'_'], [_, _, _], _) => true,
                // Matches yeast systematic names such as `YAL119W`.
                ([b'Y' | b'y', _, _], [_, _, _], [b'W' | b'w' | b'C' | b'c', ..]) => true,
                // Matches a clone name followed by a gene number, such as `F52B5.5` and `ZK637.1`
                // in C. elegans.
                (_, _, [b'.', b'0'..=b'9', ..]) => {
                    run.len() > 1 || before.iter().any(u8::is_ascii_digit)
                }
                _ => false,
            }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_case_of_locus_tags_only() {
        for locus in ["At1g01010", "b0002", "Rv0001c", "yal119w", "mg001", "Mpn_101", "f52b5.5"] {
            assert_eq!(fold_locus_case(locus), locus.to_uppercase());
        }
        for symbol in ["Mlh1", "dl", "Tmem230", "Nkx2.1", "g1.t1", "yabA"] {
            assert_eq!(fold_locus_case(symbol), symbol);
        }
    }

    #[test]
    fn lists_accessions_of_tagged_ids_only() {
        let list_ids = |id| iter_embedded_ids(id).collect::<Vec<_>>();
        assert_eq!(list_ids("gi|15608653|ref|NP_216031.1|"), ["15608653", "NP_216031.1"]);
        assert!(list_ids("hsa|MLH1").is_empty());
    }
}
