//! Output formats for genome export.

use std::io::{self, BufWriter, Write};

use cokin_genome::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::genbank::write_genbank;
use super::gff3::write_gff3;
use super::predictions::PredictedTerm;
use crate::fasta;

/// An output format for genome export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ExportFormat {
    /// GenBank, which requires the DNA.
    Genbank,
    /// GFF3, which requires coordinates. It includes any DNA.
    Gff3,
    /// Protein FASTA.
    Fasta,
}

impl ExportFormat {
    /// Returns the file name extension, without a dot.
    pub fn get_extension(self) -> &'static str {
        match self {
            Self::Genbank => "gbff",
            Self::Gff3 => "gff3",
            Self::Fasta => "faa",
        }
    }

    /// Returns the name of the data that this format requires but `genome` does not contain, such
    /// as "DNA".
    pub fn find_missing_content(self, genome: &Genome) -> Option<&'static str> {
        match self {
            Self::Fasta => genome
                .genes
                .iter()
                .all(|gene| gene.sequence.is_empty())
                .then_some("protein sequences"),
            _ if !genome.has_coordinates() => Some("coordinates"),
            Self::Genbank if !genome.has_dna() => Some("DNA"),
            _ => None,
        }
    }

    /// Writes `genome` with buffered output. `predictions` has the same meaning as in
    /// [`write_genbank`], and is ignored for FASTA.
    pub fn write_genome(
        self,
        output: impl Write,
        genome: &Genome,
        predictions: &[Vec<PredictedTerm>],
    ) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(1 << 16, output);
        match self {
            Self::Genbank => write_genbank(&mut output, genome, predictions)?,
            Self::Gff3 => write_gff3(&mut output, genome, predictions)?,
            Self::Fasta => {
                for gene in genome.genes.iter().filter(|gene| !gene.sequence.is_empty()) {
                    fasta::write_record(
                        &mut output,
                        &format!("{} {}", gene.id, gene.product),
                        &gene.sequence,
                    )?;
                }
            }
        }
        output.flush()
    }
}
