//! Predicates that classify cell values.

use cokin_ontology::{Evidence, GoId, ParseGoIdError};
use cokin_table::{equals_any_ignore_case, is_digits, is_number, strip_decimal_suffix};

/// A predicate on one non-missing cell.
pub type CellPredicate = fn(&str) -> bool;

/// The GO relations between a gene product and a term.
const RELATIONS: &[&str] = &[
    "enables",
    "contributes_to",
    "involved_in",
    "acts_upstream_of",
    "part_of",
    "located_in",
    "is_active_in",
    "colocalizes_with",
];
const ASPECTS: &[&str] =
    &["BP", "MF", "CC", "BPO", "MFO", "CCO", "Process", "Function", "Component"];
const REFERENCE_PREFIXES: &[&str] = &["PMID:", "GO_REF:", "DOI:", "ECO:", "RO:", "taxon:", "http"];

/// Iterates over the GO ids in `cell`, as in `GO:0005634; GO:0005737` or `nucleus [GO:0005634]`.
pub fn iter_go_ids(cell: &str) -> impl Iterator<Item = GoId> {
    iter_go_id_offsets(cell).map(|(_, term)| term)
}

/// Like [`iter_go_ids`], with the byte offset of each id.
pub fn iter_go_id_offsets(cell: &str) -> impl Iterator<Item = (usize, GoId)> {
    let bytes = cell.as_bytes();
    memchr::memchr2_iter(b'G', b'g', bytes)
        .filter(|&offset| offset == 0 || !bytes[offset - 1].is_ascii_alphanumeric())
        .filter_map(|offset| Some((offset, GoId::parse_prefix(&bytes[offset..])?)))
}

/// Parses a GO id that may lack its prefix and, if exported from a spreadsheet, its leading zeros.
pub fn parse_bare_term(cell: &str) -> Result<GoId, ParseGoIdError> {
    if is_digits(cell) { format!("GO:{cell:0>7}").parse() } else { cell.parse() }
}

pub fn is_any_value(_: &str) -> bool {
    true
}

pub fn is_term(cell: &str) -> bool {
    cell.parse::<GoId>().is_ok()
}

pub fn has_terms(cell: &str) -> bool {
    iter_go_ids(cell).next().is_some()
}

pub fn lacks_terms(cell: &str) -> bool {
    !has_terms(cell)
}

/// Returns whether `cell` starts with one of GO's evidence codes, or with an ECO term.
pub fn is_evidence(cell: &str) -> bool {
    let first_code = cell.split(['|', ',', ';']).next().and_then(Evidence::parse_code);
    is_eco_term(cell)
        || first_code.is_some_and(|code| ![Evidence::NONE, Evidence::OTHER].contains(&code))
}

pub fn is_eco_term(cell: &str) -> bool {
    cell.starts_with("ECO:")
}

pub fn is_aspect_letter(cell: &str) -> bool {
    matches!(cell, "F" | "P" | "C")
}

fn starts_with_relation(text: &str) -> bool {
    let text = text.to_lowercase().replace(' ', "_");
    RELATIONS.iter().any(|relation| text.starts_with(relation))
}

/// Returns whether `cell` is a qualifier with `NOT`, rather than a gene name or free text that
/// contains that word.
#[inline]
pub fn is_negated_qualifier(cell: &str) -> bool {
    match cell.split_at_checked(3) {
        Some(("NOT", "")) => true,
        Some((prefix, suffix)) if prefix.eq_ignore_ascii_case("not") => {
            suffix.strip_prefix(['|', ' ', ',', '_']).is_some_and(starts_with_relation)
        }
        _ => cell.strip_suffix("|NOT").is_some_and(starts_with_relation),
    }
}

pub fn is_qualifier(cell: &str) -> bool {
    is_negated_qualifier(cell) || starts_with_relation(cell)
}

pub fn is_integer(cell: &str) -> bool {
    is_digits(strip_decimal_suffix(cell))
}

/// Returns whether `cell` is a number with a fractional part, a sign or an exponent, and therefore
/// not an id.
pub fn is_measurement(cell: &str) -> bool {
    is_number(cell) && !is_integer(cell) && cell.contains(['.', ',', '-'])
}

/// Returns whether `cell` is a number from 0 to 1.
pub fn is_fraction(cell: &str) -> bool {
    cell.replace(',', ".").parse().is_ok_and(|number: f64| (0.0..=1.0).contains(&number))
}

/// Returns whether `cell` is a positive number below 0.001, which indicates an E-value or a
/// p-value.
pub fn is_small_probability(cell: &str) -> bool {
    cell.replace(',', ".").parse().is_ok_and(|number: f64| number > 0.0 && number < 1e-3)
}

/// Returns whether `cell` has several words, as opposed to a list of ids such as `a, b`.
pub fn is_prose(cell: &str) -> bool {
    cell.split([',', ';', '\t']).any(|item| item.trim().contains(' '))
}

pub fn has_digit(cell: &str) -> bool {
    cell.contains(|character: char| character.is_ascii_digit())
}

/// Returns whether `cell` is a possible protein id: a single token that matches no other value
/// type.
pub fn is_id(cell: &str) -> bool {
    !(cell.contains(' ')
        || is_measurement(cell)
        || has_terms(cell)
        || is_evidence(cell)
        || is_qualifier(cell)
        || is_aspect_letter(cell)
        || equals_any_ignore_case(cell, ASPECTS)
        || ["biological_process", "molecular_function", "cellular_component"].contains(&cell)
        || REFERENCE_PREFIXES.iter().any(|prefix| cell.starts_with(prefix)))
}

/// Returns whether `cell` is a lineage with GTDB's rank prefixes, such as `d__Bacteria;p__…`.
pub fn is_prefixed_lineage(cell: &str) -> bool {
    cell.get(1..3) == Some("__") && cell.contains(';')
}

/// Returns whether the ids `left` and `right` have the same pattern, such as `b0001` and `b4321`.
pub fn has_same_id_pattern(left: &str, right: &str) -> bool {
    let mask_digit = |byte: u8| if byte.is_ascii_digit() { b'0' } else { byte };
    left.bytes().filter(u8::is_ascii_digit).count() > 1
        && left.bytes().map(mask_digit).eq(right.bytes().map(mask_digit))
}

/// Returns whether `id` belongs to a database of RNAs, complexes or small molecules.
#[inline]
pub fn is_non_protein_id(id: &str) -> bool {
    let has_number = |suffix: &[u8]| suffix.first().is_some_and(u8::is_ascii_digit);
    match id.as_bytes() {
        [b'U', b'R', b'S', b'0', b'0', ..] => true,
        [b'C', b'P', b'X', b'-', b'0'..=b'9', ..] => true,
        [b'C', b'H', b'E', b'B', b'I', b':', suffix @ ..] => has_number(suffix),
        [b'M', b'I', b'M', b'A', b'T', suffix @ ..] => has_number(suffix),
        [_, _, _, b'-', b'm', b'i', b'R', b'-', ..] => true,
        _ => false,
    }
}

/// Returns whether `cell` is a type of gene product, as in column 12 of a GAF.
pub fn is_molecule_type(cell: &str) -> bool {
    let protein_types =
        ["protein", "gene", "mRNA", "transcript", "protein-coding", "protein_coding"];
    protein_types.contains(&cell)
        || !cell.contains(' ') && !has_digit(cell) && is_non_protein_type(cell)
}

/// Returns whether `molecule_type` is a non-protein type, such as `snoRNA` or `protein_complex`.
pub fn is_non_protein_type(molecule_type: &str) -> bool {
    if matches!(molecule_type, "" | "protein" | "gene") {
        return false;
    }
    let name = cokin_text::normalize_name(molecule_type);
    let name = name.strip_suffix("gene").unwrap_or(&name);
    name.ends_with("rna") && name != "mrna"
        || name.ends_with("complex")
        || ["pseudo", "ribozyme", "chemical", "smallmolecule"].contains(&name)
}
