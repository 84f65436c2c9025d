//! A protein-coding gene: its ids, names, annotations, protein sequence and coordinates.

use std::collections::BTreeSet;

use cokin_ontology::{Evidence, GoId};
use cokin_table::{is_digits, is_missing};
use serde::{Deserialize, Serialize};

use crate::genetic_code::GeneticCode;
use crate::location::Location;
use crate::product;

cokin_ids::index_type!(
    /// An index into [`Genome::contigs`](crate::Genome::contigs).
    ContigIndex
);

/// A protein and the gene that encodes it. Each isoform is one `Gene`. Missing fields are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gene {
    /// The primary id, used in output files. It is unique within the genome.
    pub id: String,
    /// The GenBank or GFF3 locus tag, if it is shared with other isoforms.
    pub shared_locus_tag: String,
    /// The locus tags and accessions.
    pub aliases: BTreeSet<String>,
    /// Alternative and obsolete gene names, which need not be unique.
    pub synonyms: BTreeSet<String>,
    /// The gene's name.
    pub name: String,
    /// The product description.
    pub product: String,
    /// COG's category letters.
    pub categories: BTreeSet<String>,
    /// COG's families, such as `COG0527`.
    pub families: BTreeSet<String>,
    /// EC numbers.
    pub enzymes: BTreeSet<String>,
    /// GO terms, each with its evidence code or [`Evidence::NONE`]. Never includes terms predicted
    /// by cokin.
    pub terms: BTreeSet<(GoId, Evidence)>,
    /// The id of the homolog in another genome from which the product or categories were copied.
    pub donor_id: String,
    /// The amino acids as upper-case letters, excluding the terminal stop codon. An internal stop
    /// codon is encoded as `X`.
    pub sequence: String,
    /// The gene coordinates. There are multiple loci if identical copies share one accession in a
    /// FASTA file.
    pub loci: Vec<Locus>,
}

/// The genomic coordinates of a gene.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locus {
    /// The contig index.
    pub contig: ContigIndex,
    /// The coding segments, including the stop codon.
    pub location: Location,
    /// The translation parameters of the segments.
    pub frame: ReadingFrame,
    /// The indices of the CDS features in [`Contig::features`](crate::Contig::features): one for
    /// GenBank, one per row for GFF3, and none for FASTA.
    pub feature_indices: Vec<usize>,
}

/// The translation parameters of a CDS.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadingFrame {
    /// The number of bases before the first complete codon.
    pub phase: u8,
    /// The `transl_table`, if specified in the file.
    pub genetic_code: Option<GeneticCode>,
    /// One entry per `transl_except`: the contig position of a base in the codon, and the encoded
    /// amino acid.
    pub recoded_codons: Vec<(u32, u8)>,
}

impl Locus {
    /// Creates a locus with no features and phase 0.
    pub fn new(contig: ContigIndex, location: Location) -> Self {
        Self { contig, location, frame: ReadingFrame::default(), feature_indices: Vec::new() }
    }
}

impl Gene {
    /// Creates a gene. `sp|ACC|NAME` in `id` is normalized to `ACC`, and placeholders such as `-`
    /// are replaced with empty strings.
    pub fn new(id: &str, name: &str, product: &str) -> Self {
        let normalize_text =
            |text: &str| if is_missing(text) { String::new() } else { text.replace('\u{a0}', " ") };
        let id = cokin_ids::extract_accession(id).to_owned();
        Self { id, name: normalize_text(name), product: normalize_text(product), ..Self::default() }
    }

    /// Returns whether `product` names no function, such as "hypothetical protein" or
    /// "DUF2502 domain-containing protein YaaX".
    pub fn is_hypothetical(&self) -> bool {
        product::is_uninformative(&self.product)
    }

    /// Copies missing fields from `homolog`: the product with its gene name, and the categories.
    pub fn fill_from_homolog(&mut self, homolog: &Self) {
        let should_copy_product = self.product.is_empty() && !homolog.product.is_empty();
        let should_copy_categories = self.categories.is_empty() && !homolog.categories.is_empty();
        if should_copy_product {
            self.product.clone_from(&homolog.product);
            if self.name.is_empty() {
                self.name.clone_from(&homolog.name);
            }
        }
        if should_copy_categories {
            self.categories.clone_from(&homolog.categories);
        }
        if should_copy_product || should_copy_categories {
            self.donor_id.clone_from(&homolog.id);
        }
    }

    /// Adds `alias`, unless it is a placeholder.
    pub fn add_alias(&mut self, alias: &str) {
        self.aliases.extend((!is_missing(alias)).then(|| alias.to_owned()));
    }

    /// Adds `cog`, a family such as `COG0527` or category letters such as `EG`.
    pub fn add_cog(&mut self, cog: &str) {
        if is_numbered_id(cog, "COG") {
            self.families.insert(cog.to_owned());
        } else if !is_missing(cog) && cog.bytes().all(|letter| letter.is_ascii_uppercase()) {
            self.categories.extend(cog.chars().map(String::from));
        }
    }

    /// Adds `ec_number`, unless it is a placeholder.
    pub fn add_enzyme(&mut self, ec_number: &str) {
        self.enzymes.extend((!is_missing(ec_number)).then(|| ec_number.to_owned()));
    }

    /// Adds `term`. An entry with an evidence code replaces an entry without one, regardless of
    /// insertion order.
    pub fn add_term(&mut self, term: GoId, evidence: Evidence) {
        if evidence != Evidence::NONE {
            self.terms.remove(&(term, Evidence::NONE));
        } else if self.has_term(term) {
            return;
        }
        self.terms.insert((term, evidence));
    }

    /// Iterates over each term with its evidence code. A term without a code usually originates
    /// from an annotation pipeline, so it defaults to [`Evidence::OTHER`], which is never
    /// experimental.
    pub fn iter_annotations(&self) -> impl Iterator<Item = (GoId, Evidence)> {
        self.terms.iter().map(|&(term, evidence)| match evidence {
            Evidence::NONE => (term, Evidence::OTHER),
            _ => (term, evidence),
        })
    }

    /// Returns whether the gene has `term`, with any evidence code.
    pub fn has_term(&self, term: GoId) -> bool {
        self.terms.range((term, Evidence::NONE)..).next().is_some_and(|entry| entry.0 == term)
    }

    /// Adds `GO:0004072`, `COG:E`, `EC:2.7.2.4` or a UniProt accession. Ignores other databases.
    pub fn add_reference(&mut self, reference: &str) {
        match reference.split_once(':') {
            Some(("GO", _)) => {
                reference.parse().into_iter().for_each(|term| self.add_term(term, Evidence::NONE))
            }
            Some(("COG", cog)) => self.add_cog(cog),
            Some(("EC", ec_number)) => self.add_enzyme(ec_number),
            Some(("UniProtKB/Swiss-Prot" | "UniProtKB/TrEMBL", accession)) => {
                self.add_alias(accession)
            }
            _ => {}
        }
    }
}

/// Returns whether `token` is `prefix` followed by digits, such as `COG0527`.
pub fn is_numbered_id(token: &str, prefix: &str) -> bool {
    token.strip_prefix(prefix).is_some_and(is_digits)
}
