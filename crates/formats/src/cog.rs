//! The names and classes of COG category letters.

const INFORMATION: &str = "Information storage and processing";
const CELLULAR: &str = "Cellular processes and signalling";
const METABOLISM: &str = "Metabolism";

/// A COG functional category.
#[derive(Clone, Copy, Debug)]
pub struct CogCategory {
    /// The official NCBI name.
    pub name: &'static str,
    /// The abbreviated name, for legends.
    pub short_name: &'static str,
    /// The top-level class, one of three.
    pub class: &'static str,
}

impl CogCategory {
    /// Returns the category of `letter`, or `None` for R and S, which are poorly characterized.
    pub fn from_letter(letter: &str) -> Option<Self> {
        let (short_name, class, name) = match letter {
            "A" => ("RNA processing", INFORMATION, "RNA processing and modification"),
            "B" => ("Chromatin", INFORMATION, "Chromatin structure and dynamics"),
            "C" => ("Energy", METABOLISM, "Energy production and conversion"),
            "D" => (
                "Cell division",
                CELLULAR,
                "Cell cycle control, cell division, chromosome partitioning",
            ),
            "E" => ("Amino acids", METABOLISM, "Amino acid transport and metabolism"),
            "F" => ("Nucleotides", METABOLISM, "Nucleotide transport and metabolism"),
            "G" => ("Carbohydrates", METABOLISM, "Carbohydrate transport and metabolism"),
            "H" => ("Coenzymes", METABOLISM, "Coenzyme transport and metabolism"),
            "I" => ("Lipids", METABOLISM, "Lipid transport and metabolism"),
            "J" => ("Translation", INFORMATION, "Translation, ribosomal structure and biogenesis"),
            "K" => ("Transcription", INFORMATION, "Transcription"),
            "L" => ("Replication and repair", INFORMATION, "Replication, recombination and repair"),
            "M" => ("Cell envelope", CELLULAR, "Cell wall/membrane/envelope biogenesis"),
            "N" => ("Motility", CELLULAR, "Cell motility"),
            "O" => (
                "Chaperones and turnover",
                CELLULAR,
                "Posttranslational modification, protein turnover, chaperones",
            ),
            "P" => ("Inorganic ions", METABOLISM, "Inorganic ion transport and metabolism"),
            "Q" => (
                "Secondary metabolites",
                METABOLISM,
                "Secondary metabolites biosynthesis, transport and catabolism",
            ),
            "T" => ("Signal transduction", CELLULAR, "Signal transduction mechanisms"),
            "U" => (
                "Trafficking and secretion",
                CELLULAR,
                "Intracellular trafficking, secretion, and vesicular transport",
            ),
            "V" => ("Defence", CELLULAR, "Defense mechanisms"),
            "W" => ("Extracellular structures", CELLULAR, "Extracellular structures"),
            "X" => ("Mobile elements", CELLULAR, "Mobilome: prophages, transposons"),
            "Y" => ("Nuclear structure", CELLULAR, "Nuclear structure"),
            "Z" => ("Cytoskeleton", CELLULAR, "Cytoskeleton"),
            _ => return None,
        };
        Some(Self { name, short_name, class })
    }
}
