//! Built-in NCBI taxonomy tables: the strains of each species and the names of well-known species.

use std::iter;

use cokin_text::normalize_name;
use serde::Serialize;

/// The `(reference strain, species)` taxon id pairs of the yeasts, which databases use
/// interchangeably.
const INTERCHANGEABLE_STRAINS: [(u32, u32); 2] = [(559_292, 4932), (284_812, 4896)];

/// Maps each taxon id to the strain taxon ids that GO, UniProt, STRING and BioGRID use for its
/// proteins.
const STRAINS: &[(u32, &[u32])] = &[
    (197, &[192_222]),                      // Campylobacter jejuni
    (210, &[85_962, 85_963]),               // Helicobacter pylori
    (287, &[208_963, 208_964]),             // Pseudomonas aeruginosa
    (562, &[83_333, 83_334, 199_310]),      // Escherichia coli
    (83_333, &[316_385, 316_407, 511_145]), // E. coli K-12
    (83_334, &[155_864, 386_585]),          // E. coli O157:H7
    (666, &[243_277]),                      // Vibrio cholerae
    (1280, &[93_061, 158_878, 158_879]),    // Staphylococcus aureus
    (1313, &[170_187, 171_101, 373_153]),   // Streptococcus pneumoniae
    (1423, &[135_461]),                     // Bacillus subtilis
    (135_461, &[224_308]),                  // B. subtilis subsp. subtilis
    (1639, &[169_963]),                     // Listeria monocytogenes
    (1773, &[83_331, 83_332]),              // Mycobacterium tuberculosis
    (1902, &[100_226]),                     // Streptomyces coelicolor
    (2097, &[243_273]),                     // Mycoplasmoides genitalium
    (2104, &[272_634]),                     // Mycoplasmoides pneumoniae
    (2190, &[243_232]),                     // Methanocaldococcus jannaschii
    (4530, &[39_946, 39_947]),              // Oryza sativa
    (4896, &[284_812]),                     // Schizosaccharomyces pombe
    (4932, &[559_292, 580_240]),            // Saccharomyces cerevisiae
    (5141, &[367_110]),                     // Neurospora crassa
    (5476, &[237_561]),                     // Candida albicans
    (5691, &[5702]),                        // Trypanosoma brucei
    (5702, &[185_431]),                     // T. brucei brucei
    (5833, &[36_329]),                      // Plasmodium falciparum
    (28_901, &[90_371]),                    // Salmonella enterica
    (90_371, &[99_287]),                    // S. enterica Typhimurium
    (44_689, &[352_472]),                   // Dictyostelium discoideum
    (155_892, &[190_650, 565_050]),         // Caulobacter vibrioides
    (162_425, &[227_321]),                  // Aspergillus nidulans
    (746_128, &[330_879]),                  // Aspergillus fumigatus
];

/// Maps the taxon id of each well-known species to its normalized names: the KEGG code, the full
/// and abbreviated scientific name, the UniProt mnemonic, and common names.
const SPECIES_NAMES: &[(u32, &[&str])] = &[
    (287, &["pae", "pseudomonasaeruginosa", "paeruginosa", "pseae"]),
    (562, &["eco", "escherichiacoli", "ecoli"]),
    (1423, &["bsu", "bacillussubtilis", "bsubtilis", "bacsu"]),
    (1773, &["mtu", "mycobacteriumtuberculosis", "mtuberculosis", "myctu"]),
    (3702, &["ath", "arabidopsisthaliana", "athaliana", "arath", "arabidopsis"]),
    (4530, &["osa", "oryzasativa", "osativa", "orysj", "rice"]),
    (4896, &["spo", "schizosaccharomycespombe", "spombe", "schpo", "pombe"]),
    (4932, &["sce", "saccharomycescerevisiae", "scerevisiae", "yeast"]),
    (5476, &["cal", "candidaalbicans", "calbicans", "canal"]),
    (5833, &["pfa", "plasmodiumfalciparum", "pfalciparum", "plaf7"]),
    (6239, &["cel", "caenorhabditiselegans", "celegans", "caeel", "worm"]),
    (7227, &["dme", "drosophilamelanogaster", "dmelanogaster", "drome", "fly"]),
    (7955, &["dre", "daniorerio", "drerio", "danre", "zebrafish"]),
    (8364, &["xtr", "xenopustropicalis", "xtropicalis", "xentr"]),
    (9031, &["gga", "gallusgallus", "ggallus", "chick", "chicken"]),
    (9544, &["mcc", "macacamulatta", "mmulatta", "macmu"]),
    (9598, &["ptr", "pantroglodytes", "ptroglodytes", "pantr", "chimpanzee"]),
    (9606, &["hsa", "homosapiens", "hsapiens", "human"]),
    (9615, &["cfa", "canislupusfamiliaris", "canlf", "dog"]),
    (9823, &["ssc", "susscrofa", "sscrofa", "pig"]),
    (9913, &["bta", "bostaurus", "btaurus", "bovin", "cow"]),
    (10_090, &["mmu", "musmusculus", "mmusculus", "mouse"]),
    (10_116, &["rno", "rattusnorvegicus", "rnorvegicus", "rat"]),
    (44_689, &["ddi", "dictyosteliumdiscoideum", "ddiscoideum", "dicdi"]),
];

/// Iterates over `taxon` and its known ancestor taxa, up to the species rank.
fn iter_lineage(taxon: u32) -> impl Iterator<Item = u32> {
    iter::successors(Some(taxon), |taxon| {
        STRAINS.iter().find(|(_, strains)| strains.contains(taxon)).map(|&(parent, _)| parent)
    })
}

/// Returns the species taxon id if `taxon` is a known strain, and `taxon` otherwise.
pub fn get_species_taxon(taxon: u32) -> u32 {
    iter_lineage(taxon).last().unwrap_or(taxon)
}

/// Returns the species taxon id if `taxon` is a yeast reference strain, and `taxon` otherwise.
/// Unlike other strains, these strains are always treated as equal to their species.
pub fn normalize_taxon(taxon: u32) -> u32 {
    INTERCHANGEABLE_STRAINS.iter().find(|pair| pair.0 == taxon).map_or(taxon, |pair| pair.1)
}

/// Returns whether `taxon` is a well-known species or one of its strains.
pub(crate) fn is_well_known(taxon: u32) -> bool {
    let species = get_species_taxon(taxon);
    SPECIES_NAMES.iter().any(|entry| entry.0 == species)
}

/// Parses the species taxon id from `name`, which is a taxon id, a well-known species name, or a
/// proteome file name from UniProt (`UP000005640_9606`) or Ensembl (`Homo_sapiens.GRCh38.pep.all`).
fn parse_species_name(name: &str) -> Option<u32> {
    let digits = name.split_once('_').filter(|(proteome, _)| proteome.starts_with("UP0"));
    if let Ok(taxon) = digits.map_or(name, |(_, digits)| digits).parse() {
        return Some(get_species_taxon(taxon));
    }
    [name, name.split('.').next()?].into_iter().map(normalize_name).find_map(|name| {
        SPECIES_NAMES.iter().find(|entry| entry.1.contains(&name.as_str())).map(|entry| entry.0)
    })
}

/// A comparison key that is equal for all names of the same species.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SpeciesKey {
    Taxon(u32),
    NormalizedName(String),
}

/// The error for a name that matches zero or multiple species.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` does not name a species of the inputs")]
pub struct UnknownSpeciesError {
    /// The unresolved name, verbatim.
    pub name: String,
    /// The species names that occur in the inputs.
    pub candidates: Vec<String>,
}

impl UnknownSpeciesError {
    /// Returns a hint for resolving the error.
    pub fn format_hint(&self) -> String {
        const MAX_LISTED_COUNT: usize = 20;
        if self.candidates.is_empty() {
            return "no input names a species: add a column `species`, or write SPECIES=FILE"
                .into();
        }
        let listed = &self.candidates[..self.candidates.len().min(MAX_LISTED_COUNT)];
        let ellipsis = if listed.len() < self.candidates.len() { ", ..." } else { "" };
        format!("the species are: {}{ellipsis}", listed.join(", "))
    }
}

/// The user-specified species names and their NCBI taxon ids, from a `taxa` key. The default is
/// empty.
///
/// ```
/// let taxa: cokin_ids::Taxa = [("sce", 4932)].into_iter().collect();
/// assert_eq!(taxa.find_species(559_292), Some("sce"));
/// assert_eq!(taxa.match_species("human", ["9606", "10090"]), Ok("9606"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Taxa(Vec<(String, u32)>);

impl<Name: Into<String>> FromIterator<(Name, u32)> for Taxa {
    fn from_iter<I: IntoIterator<Item = (Name, u32)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(species, taxon)| (species.into(), taxon)).collect())
    }
}

impl Taxa {
    /// Returns whether no species is listed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Iterates over `(species, taxon)` pairs in declaration order.
    pub fn iter_entries(&self) -> impl Iterator<Item = (&str, u32)> {
        self.0.iter().map(|(species, taxon)| (species.as_str(), *taxon))
    }

    /// Returns the listed species whose taxon id equals `taxon`, or otherwise the listed species
    /// that is the nearest ancestor of `taxon`.
    pub fn find_species(&self, taxon: u32) -> Option<&str> {
        let find_entry = |taxon| self.iter_entries().find(|entry| entry.1 == taxon);
        let find_reference_strain =
            || self.iter_entries().find(|entry| normalize_taxon(entry.1) == taxon);
        iter_lineage(taxon).find_map(find_entry).or_else(find_reference_strain).map(|entry| entry.0)
    }

    /// Returns the element of `candidates` equal to `name`. Otherwise returns the element that
    /// denotes the same species: a case-insensitive match, a taxon id, or a well-known synonym
    /// (`hsa`, `human`, `9606`).
    pub fn match_species<'a>(
        &self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Result<&'a str, UnknownSpeciesError> {
        let candidates: Vec<_> = candidates.into_iter().collect();
        if let Some(exact_match) = candidates.iter().find(|&&candidate| candidate == name) {
            return Ok(exact_match);
        }
        let key = self.build_key(name);
        let mut matches = candidates.iter().filter(|candidate| self.build_key(candidate) == key);
        match (matches.next(), matches.next()) {
            (Some(only_match), None) => Ok(only_match),
            _ => Err(UnknownSpeciesError {
                name: name.to_owned(),
                candidates: candidates.into_iter().map(str::to_owned).collect(),
            }),
        }
    }

    /// Returns the taxon id of the species `name`, if it is listed in `self` or in the built-in
    /// table.
    pub(crate) fn find_taxon(&self, name: &str) -> Option<u32> {
        let listed = self.iter_entries().find(|entry| entry.0 == name);
        listed.map(|entry| get_species_taxon(entry.1)).or_else(|| parse_species_name(name))
    }

    /// Returns the comparison key of the species `name`. Two listed species have distinct keys even
    /// if they share a taxon id, as two isolates do.
    pub(crate) fn build_key(&self, name: &str) -> SpeciesKey {
        let name = name.parse().ok().and_then(|taxon| self.find_species(taxon)).unwrap_or(name);
        parse_species_name(name)
            .map_or_else(|| SpeciesKey::NormalizedName(normalize_name(name)), SpeciesKey::Taxon)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_strain_to_closest_listed_taxon() {
        let taxa: Taxa = [("coli", 562), ("k12", 83_333), ("s288c", 559_292)].into_iter().collect();
        let species = [511_145, 83_334, 4932, 9606].map(|taxon| taxa.find_species(taxon));
        assert_eq!(species, [Some("k12"), Some("coli"), Some("s288c"), None]);
    }

    #[test]
    fn matches_synonyms_and_listed_taxa() {
        let taxa: Taxa = [("mine", 1234)].into_iter().collect();
        let candidates = ["1234", "Homo_sapiens.GRCh38.pep.all", "UP000002311_559292", "Isolate_A"];
        for (name, expected) in ["mine", "hsa", "sce", "isolate a"].into_iter().zip(candidates) {
            assert_eq!(taxa.match_species(name, candidates), Ok(expected));
        }
        assert!(taxa.match_species("mmu", candidates).is_err());
    }
}
