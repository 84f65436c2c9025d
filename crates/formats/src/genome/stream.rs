//! Reads GenBank, GFF3 and UniProt flat files one gene at a time, for use as annotations, gene
//! names or id maps.

use cokin_genome::Gene;
use cokin_ids::{ProteinsBuilder, Taxa};
use cokin_ontology::{AnnotationRecord, AnnotationRecords};
use cokin_table::{Result, Source};

use super::assemble::read_file;
use super::detect::{Format, detect_format};
use crate::uniprot;

/// Returns whether `source` has a format that [`visit_genes`] reads.
pub fn is_gene_file(source: &Source) -> Result<bool> {
    let format = detect_format(source)?;
    Ok(matches!(format, Some(Format::GenBank | Format::Gff3 | Format::UniProt | Format::Embl)))
}

/// Returns whether `source` is a gene file or protein FASTA, which have names and products.
pub fn has_gene_descriptions(source: &Source) -> Result<bool> {
    Ok(detect_format(source)?.is_some_and(|format| !matches!(format, Format::DnaFasta)))
}

/// Calls `visit_gene` with each gene and its taxon id. A flat file is streamed.
pub fn visit_genes(source: &Source, mut visit_gene: impl FnMut(&Gene, Option<u32>)) -> Result<()> {
    match detect_format(source)? {
        Some(Format::UniProt) => {
            uniprot::read_entries(source, |entry| visit_gene(&entry.to_gene(), entry.taxon_id))
        }
        format => {
            let (_, _, genome) = read_file(source, format)?;
            genome.genes.iter().for_each(|gene| visit_gene(gene, genome.taxon_id));
            Ok(())
        }
    }
}

/// Reads the GO terms of each gene. `taxa` filters the genes and assigns species names, as for
/// other annotation formats.
pub fn read_gene_annotations(source: &Source, taxa: &Taxa) -> Result<AnnotationRecords> {
    let (mut proteins, mut rows, mut other_taxon_count) = (ProteinsBuilder::default(), vec![], 0);
    visit_genes(source, |gene, taxon_id| {
        let species = taxon_id.and_then(|taxon_id| taxa.find_species(taxon_id));
        if species.is_none() && taxon_id.is_some() && !taxa.is_empty() {
            other_taxon_count += gene.terms.len() as u64;
        } else if !gene.terms.is_empty() {
            let protein = proteins.add_in_species(species, &gene.id);
            rows.extend(gene.iter_annotations().map(|(term, evidence)| AnnotationRecord {
                protein,
                term,
                evidence,
                is_preselected: false,
            }));
        }
    })?;
    if rows.is_empty() && other_taxon_count == 0 {
        let hint =
            "provide a GAF, or the GenBank or GFF3 file of an annotator that assigns GO terms";
        return Err(source.build_error("the file has no GO annotation").with_hint(hint));
    }
    source.add_count("rows of other taxa dropped", other_taxon_count);
    Ok(AnnotationRecords::new(proteins, rows))
}
