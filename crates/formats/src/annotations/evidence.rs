//! Parses the evidence codes of an annotation from their different text representations.

use cokin_ontology::Evidence;
use cokin_table::is_missing;

/// Keywords that denote the evidence code IEA.
const ELECTRONIC_KEYWORDS: &[&str] = &["electronic", "automatic"];
/// The `GO_REF` numbers of GO's automatic annotation pipelines, which produce only IEA annotations.
const ELECTRONIC_REFERENCES: &[u32] = &[2, 3, 4, 20, 41, 43, 44, 104, 107, 108, 116, 117, 118, 120];

/// Appends the evidence codes in `cell` to `codes`, or [`Evidence::NONE`] if `cell` is empty.
/// Returns `false` and leaves `codes` unchanged if `cell` contains no recognized code.
pub fn parse_codes(cell: &str, codes: &mut Vec<Evidence>) -> bool {
    if let Some(code) =
        Evidence::parse_code(cell).or_else(|| is_missing(cell).then_some(Evidence::NONE))
    {
        codes.push(code);
        return true;
    }
    // Each token is a code, an ECO term, or a code with its source, as in `IEA:InterPro`.
    let parse_token = |token: &str| {
        Evidence::parse_code(token).or_else(|| Evidence::parse_code(token.split(':').next()?))
    };
    let tokens = cell.split(['|', ',', ';', '/', ' ', '(', ')', '[', ']']);
    codes.extend(tokens.filter_map(parse_token).filter(|&code| code != Evidence::NONE));
    let text = cell.to_lowercase();
    if codes.is_empty() && ELECTRONIC_KEYWORDS.iter().any(|keyword| text.contains(keyword)) {
        codes.push(Evidence::IEA);
    }
    !codes.is_empty()
}

/// Returns whether `cell` references one of GO's automatic annotation pipelines.
pub fn is_electronic_reference(cell: &str) -> bool {
    let number = cell.strip_prefix("GO_REF:").and_then(|digits| digits.parse().ok());
    number.is_some_and(|number| ELECTRONIC_REFERENCES.contains(&number))
}

/// Returns whether `text`, which follows a GO id, contains the code IEA, as in `GO:0005634 [IEA]`.
/// Other codes are not matched, since `IMP` also occurs in term names.
pub fn has_electronic_mark(text: &str) -> bool {
    text.len() > 2
        && text.split(|character: char| !character.is_alphanumeric()).any(|word| word == "IEA")
}
