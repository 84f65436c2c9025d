//! A genome and its contigs.

use serde::{Deserialize, Serialize};

use crate::feature::Feature;
use crate::gene::{ContigIndex, Gene, Locus};

cokin_ids::index_type!(
    /// An index into [`Genome::genes`].
    GeneIndex
);

/// The contigs and protein-coding genes of one organism. Pseudogenes are stored only as features.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Genome {
    /// The genome name used in output files, derived from the file name.
    pub name: String,
    /// The scientific name, if specified in an input file.
    pub organism: String,
    /// The NCBI taxon id, if specified in an input file.
    pub taxon_id: Option<u32>,
    /// The taxonomic lineage in descending rank order, starting at the domain, if specified in a
    /// GenBank file.
    pub lineage: Vec<String>,
    /// The chromosomes, plasmids and draft contigs, in file order.
    pub contigs: Vec<Contig>,
    /// The genes, in file order.
    pub genes: Vec<Gene>,
    /// The comments and directives of a GFF3 file, except those that the writer generates.
    pub gff3_comments: Vec<String>,
}

/// A complete or partial DNA molecule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contig {
    /// The versioned accession if available, otherwise the sequence name.
    pub name: String,
    /// The length in bases, if specified in an input file.
    pub length: Option<u32>,
    /// Whether an input file declares the molecule as circular.
    pub is_circular: bool,
    /// The nucleotide sequence with its original letter case, or an empty string.
    pub sequence: String,
    /// All features in file order, including those that encode no protein.
    pub features: Vec<Feature>,
    /// The text after the id in a FASTA header, or GenBank's `DEFINITION`.
    pub description: String,
    /// The lines of a GenBank record before its feature table.
    pub genbank_header: String,
    /// The lines of a GenBank record between its feature table and its sequence, such as `CONTIG`.
    pub genbank_trailer: String,
}

impl Genome {
    /// Returns the gene at `index`.
    pub fn get_gene(&self, index: GeneIndex) -> &Gene {
        &self.genes[index.to_usize()]
    }

    /// Returns the contig at `index`.
    pub fn get_contig(&self, index: ContigIndex) -> &Contig {
        &self.contigs[index.to_usize()]
    }

    /// Returns whether any gene has coordinates.
    pub fn has_coordinates(&self) -> bool {
        self.genes.iter().any(|gene| !gene.loci.is_empty())
    }

    /// Returns whether any contig has a nucleotide sequence.
    pub fn has_dna(&self) -> bool {
        self.contigs.iter().any(|contig| !contig.sequence.is_empty())
    }

    /// Returns each locus with its gene, sorted by contig and then by coordinates.
    pub fn list_loci_in_order(&self) -> Vec<(GeneIndex, &Locus)> {
        let mut loci: Vec<_> = (self.genes.iter().enumerate())
            .flat_map(|(index, gene)| {
                gene.loci.iter().map(move |locus| (GeneIndex::new(index), locus))
            })
            .collect();
        loci.sort_by_cached_key(|(_, locus)| {
            let span = locus.location.get_span();
            (locus.contig, span.start, span.end)
        });
        loci
    }

    /// Frees the data required only to serialize the genome: the DNA sequences, the features and
    /// the headers.
    pub fn discard_source_records(&mut self) {
        for contig in &mut self.contigs {
            let (name, length, is_circular) =
                (std::mem::take(&mut contig.name), contig.length, contig.is_circular);
            *contig = Contig { name, length, is_circular, ..Contig::default() };
        }
        let loci = self.genes.iter_mut().flat_map(|gene| &mut gene.loci);
        loci.for_each(|locus| locus.feature_indices = Vec::new());
    }
}
