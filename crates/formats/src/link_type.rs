//! Classifies an interaction by its type name or method name, independently of the file format.

use cokin_text::normalize_name;
use schemars::JsonSchema;
use serde::Deserialize;

/// The type of an interaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InteractionType {
    /// The proteins bind directly, or are in the same complex.
    #[default]
    Physical,
    /// The proteins were only observed in the same cellular location.
    Colocalization,
    /// Their mutations have a joint effect.
    Genetic,
    /// One regulates the other or binds its gene, or the link is only predicted.
    Functional,
}

/// Substrings of normalized names, grouped by interaction type. The first match applies, so "yeast
/// two-hybrid with an activation domain" is classified as physical.
const TYPE_KEYWORDS: [(InteractionType, &[&str]); 4] = [
    (InteractionType::Colocalization, &["colocali"]),
    (
        InteractionType::Physical,
        &[
            "physical",
            "hybrid",
            "y2h",
            "affinity",
            "immunoprecip",
            "pulldown",
            "copurif",
            "cofraction",
            "cocrystal",
            "reconstituted",
            "complementation",
            "farwestern",
            "crosslink",
            "proximitylabel",
            "biochemical",
            "directinteraction",
            "binding",
            "proteinpeptide",
        ],
    ),
    (
        InteractionType::Functional,
        &[
            "functional",
            "expression",
            "textmining",
            "predict",
            "neighborhood",
            "genefusion",
            "cooccur",
            "phylogenetic",
            "interolog",
            "regulat",
            "sharedproteindomain",
            "proteindna",
        ],
    ),
    (
        InteractionType::Genetic,
        &["genetic", "epista", "suppress", "synthetic", "enhancement", "dosage", "phenotypic"],
    ),
];

impl InteractionType {
    /// Classifies the `name` of one type or method. Returns `None` if it is unknown.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        if let Some(interaction_type) = parse_term_number(name).and_then(Self::from_term_number) {
            return Some(interaction_type);
        }
        let name = normalize_name(name);
        let is_match = |keywords: &[&str]| keywords.iter().any(|keyword| name.contains(keyword));
        TYPE_KEYWORDS.iter().find(|entry| is_match(entry.1)).map(|entry| entry.0)
    }

    /// Classifies the non-physical PSI-MI types and methods by term `number`.
    pub(crate) fn from_term_number(number: u32) -> Option<Self> {
        match number {
            208 | 254 | 794..=802 | 2368..=2378 | 2402 => Some(Self::Genetic),
            403 => Some(Self::Colocalization),
            // Prediction methods based on genomes, orthologs or text mining, and the predicted and
            // functional interaction types.
            36 | 37 | 46 | 57 | 58 | 63 | 64 | 85 | 87 | 110 | 1110 | 2286 => {
                Some(Self::Functional)
            }
            _ => None,
        }
    }

    /// Classifies a `cell` of `|`-separated names. The result is physical if any name is physical
    /// or unknown.
    pub(crate) fn from_cell(cell: &str) -> Self {
        let names = iter_items(cell).map(|name| Self::from_name(name).unwrap_or_default());
        names.min().unwrap_or_default()
    }

    /// Returns the reason under which dropped links of this type are counted.
    pub(crate) fn get_drop_cause(self) -> &'static str {
        match self {
            Self::Physical => "physical interactions dropped",
            Self::Colocalization => "colocalizations dropped",
            Self::Genetic => "genetic interactions dropped",
            Self::Functional => "regulatory or predicted links dropped",
        }
    }
}

/// Returns whether the second interactor detected by `method` is a transcript, as in BioGRID's
/// "Affinity Capture-RNA" and "Protein-RNA".
pub fn detects_rna(method: &str) -> bool {
    method.ends_with("-RNA")
}

/// Parses the number of the PSI-MI term in `item`.
pub fn parse_term_number(item: &str) -> Option<u32> {
    item.split_once("MI:")?.1.get(..4)?.parse().ok()
}

/// Iterates over the `|`-separated items of `cell`. Skips `-`, which denotes a missing value.
pub fn iter_items(cell: &str) -> impl Iterator<Item = &str> + Clone {
    cell.split('|').map(str::trim).filter(|item| !matches!(*item, "" | "-"))
}

/// Memoizes [`InteractionType::from_cell`], since a file has few distinct types and methods.
#[derive(Default)]
pub struct TypeCache(rustc_hash::FxHashMap<String, InteractionType>);

impl TypeCache {
    const MAX_ENTRY_COUNT: usize = 10_000;

    pub fn classify_cell(&mut self, cell: &str) -> InteractionType {
        self.0.get(cell).copied().unwrap_or_else(|| {
            let interaction_type = InteractionType::from_cell(cell);
            if self.0.len() < Self::MAX_ENTRY_COUNT {
                self.0.insert(cell.to_owned(), interaction_type);
            }
            interaction_type
        })
    }
}
