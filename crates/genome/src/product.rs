//! Determines whether a product description specifies a function.

/// Substrings that mark a product as having an unknown function.
const UNKNOWN_FUNCTION_MARKERS: &[&str] = &[
    "hypothetical",
    "uncharacteri",
    "unknown function",
    "function unknown",
    "unnamed protein",
    "no full name available",
];

/// Prefixes of eggNOG descriptions that contain only the output of a localization predictor.
const PREDICTOR_PREFIXES: &[&str] = &["psort location"];

/// A product that consists only of these words and placeholder names is uninformative.
const STOP_WORDS: &str = "protein proteins putative predicted probable possible conserved unknown \
    family superfamily domain containing expressed exported secreted inner outer membrane \
    lipoprotein like small and belongs to the a an of in bacteria bacterial archaea archaeal \
    eukaryotes cyanobacteria pfam tigrfam cog nog non supervised orthologous group function \
    unannotated fungal eukaryotic plant specific sequence orphan";

/// Id prefixes of protein families defined only by sequence, such as `DUF2502`.
const FAMILY_PREFIXES: &[&str] = &["duf", "upf", "cog", "nog", "arcog"];

/// Returns whether `product` specifies no function.
pub fn is_uninformative(product: &str) -> bool {
    let product = product.to_lowercase();
    let is_placeholder = |token: &str| {
        let is_family_id = |prefix: &&str| {
            token.strip_prefix(prefix).is_some_and(|number| number.parse::<u32>().is_ok())
        };
        token.len() == 4 && token.starts_with('y') || FAMILY_PREFIXES.iter().any(is_family_id)
    };
    let is_stop_word = |token: &str| STOP_WORDS.split(' ').any(|word| word == token);
    let mut tokens = product
        .split(|character: char| !character.is_alphanumeric())
        .filter(|token| !token.is_empty())
        .peekable();
    if UNKNOWN_FUNCTION_MARKERS.iter().any(|marker| product.contains(marker))
        || PREDICTOR_PREFIXES.iter().any(|prefix| product.starts_with(prefix))
    {
        return true;
    }
    while let Some(token) = tokens.next() {
        // A trailing `A` is a name suffix, as in "outer membrane protein A".
        let is_name_suffix = token == "a" && tokens.peek().is_none();
        if is_name_suffix || !is_stop_word(token) && !is_placeholder(token) {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::is_uninformative;

    #[test]
    fn placeholder_and_generic_products_are_uninformative() {
        for product in [
            "",
            "Hypothetical protein",
            "DUF2502 domain-containing protein YaaX",
            "protein YaaY",
            "UPF0174 family protein",
            "protein conserved in bacteria",
            "conserved fungal protein",
            "Belongs to the UPF0999 family",
            "Psort location Cytoplasmic, score 8.87",
            "COG NOG26639 non supervised orthologous group",
        ] {
            assert!(is_uninformative(product), "{product}");
        }
    }

    #[test]
    fn named_families_and_activities_are_informative() {
        for product in [
            "putative transporter YaaJ",
            "outer membrane protein A",
            "chaperone DnaK",
            "Belongs to the peptidase S8 family",
        ] {
            assert!(!is_uninformative(product), "{product}");
        }
    }
}
