//! Reads and merges the files of one genome.

use cokin_genome::{FileKind, Genome, GenomeBuilder};
use cokin_table::{Error, Result, Source};
use cokin_text::format_count;
use rustc_hash::FxHashSet;

use super::cog_table::CogTable;
use super::detect::{Format, detect_format};
use super::grouping::FileGroup;
use super::{genbank, gff3, headers, tables};
use crate::{fasta, uniprot};

/// Reads one genome and requires a protein sequence for every gene. If `sources` contains protein
/// FASTA files, the first such file defines the genes and their ids. Panics if `sources` is empty.
pub fn read_genome(sources: &[Source]) -> Result<Genome> {
    let MergedFiles { mut genome, primary_source, fasta_gene_count } = merge_files(sources, true)?;
    let gene_count = genome.genes.len();
    genome.genes.truncate(fasta_gene_count.unwrap_or(gene_count));
    genome.genes.retain(|gene| !gene.sequence.is_empty());
    if genome.genes.is_empty() {
        let hint = "add the genome's `.faa` or `.fna` file under the same name, as in `X.gff3` and \
                    `X.fna`; the contig names must be the same in both";
        return Err(primary_source
            .build_error("the file has genes, but no sequences")
            .with_hint(hint));
    }
    let skipped_count = gene_count - genome.genes.len();
    primary_source.add_count("genes without a protein sequence, skipped", skipped_count as u64);
    if fasta_gene_count.is_none() && 10 * skipped_count > gene_count {
        primary_source.add_warning(format!(
            "{} of {} genes are skipped, because they have no translation and no DNA",
            format_count(skipped_count),
            format_count(gene_count)
        ));
    }
    Ok(genome)
}

/// Calls `visit_protein` with the id and residues of each protein in `group`, read from `sources`.
/// FASTA records are streamed, and their ids are passed verbatim.
pub fn visit_proteins(
    group: &FileGroup,
    sources: &[Source],
    mut visit_protein: impl FnMut(&str, &[u8]),
) -> Result<()> {
    if group.is_fasta {
        return fasta::read_records(&sources[0], |record| {
            visit_protein(record.id, record.residues)
        });
    }
    let genes = read_genome(sources)?.genes;
    genes.iter().for_each(|gene| visit_protein(&gene.id, gene.sequence.as_bytes()));
    Ok(())
}

/// Reads one genome from genome files, annotation tables and COG definitions. Gene sequences are
/// optional. Panics if `sources` is empty.
pub fn read_descriptions(sources: &[Source]) -> Result<Genome> {
    let (mut cogs, mut genome_sources) = (CogTable::default(), Vec::new());
    for source in sources {
        if !cogs.add_definitions(source)? {
            genome_sources.push(source.clone());
        }
    }
    if genome_sources.is_empty() {
        return Err(sources[0]
            .build_error("the input has only definitions of COG families, and no genome annotation")
            .with_hint("add the genome's annotation files, such as Prokka's TSV"));
    }
    let mut genome = merge_files(&genome_sources, false)?.genome;
    genome.genes.iter_mut().for_each(|gene| cogs.assign_categories(gene));
    Ok(genome)
}

struct MergedFiles<'a> {
    genome: Genome,
    /// The source file that defines the gene ids.
    primary_source: &'a Source,
    /// The gene count of `primary_source`, if it is a protein FASTA file.
    fasta_gene_count: Option<usize>,
}

fn merge_files(sources: &[Source], requires_sequences: bool) -> Result<MergedFiles<'_>> {
    let (mut files, mut dna_sources) = (Vec::new(), Vec::new());
    for source in sources {
        match detect_format(source)? {
            Some(Format::DnaFasta) if sources.len() > 1 => dna_sources.push(source),
            // Delegates a file of unknown format to the FASTA reader, which returns a descriptive
            // error.
            None if requires_sequences => {
                files.push(read_file(source, Some(Format::ProteinFasta))?)
            }
            format => files.push(read_file(source, format)?),
        }
    }
    files.sort_by_key(|&(_, kind, _)| kind);
    let Some((primary_source, primary_kind, primary_file)) = files.first() else {
        return Err(fasta::build_dna_error(dna_sources[0]));
    };
    let primary_source = *primary_source;
    let fasta_gene_count =
        (*primary_kind == FileKind::Proteins).then_some(primary_file.genes.len());
    let contigs = files.iter().flat_map(|(_, _, file)| &file.contigs);
    let (with_dna, without_dna): (Vec<_>, Vec<_>) =
        contigs.partition(|contig| !contig.sequence.is_empty());
    let mut missing_names: FxHashSet<_> =
        without_dna.into_iter().map(|contig| contig.name.clone()).collect();
    with_dna.into_iter().for_each(|contig| _ = missing_names.remove(&contig.name));
    for source in dna_sources {
        let contigs = match missing_names.is_empty() {
            true => Vec::new(),
            false => fasta::read_contigs(source, |name| missing_names.remove(name))?,
        };
        source.add_count("unused DNA sequence files, skipped", contigs.is_empty().into());
        files.push((source, FileKind::Dna, Genome { contigs, ..Genome::default() }));
    }
    files.sort_by_key(|&(_, kind, _)| kind);

    let mut builder = GenomeBuilder::default();
    for (source, kind, file) in files {
        let counts = builder.add_file(kind, file).map_err(|error| {
            source.build_error(format!("{} {error}", source.get_name())).with_hint(
                "use the files of one annotation of one genome; a GFF3 file maps locus tags to accessions",
            )
        })?;
        let cause = "proteins that no earlier file has, added under their own ids";
        source.add_count(cause, counts.unjoined_count as u64);
        if counts.is_disjoint {
            source.add_warning(
                "the file shares no protein with the other files, and is pooled with them as one \
                 genome; unless it is another replicon, give it its own step",
            );
        }
    }
    let mut genome = builder.into_genome();
    translate_genes(&mut genome, primary_source);
    Ok(MergedFiles { genome, primary_source, fasta_gene_count })
}

fn translate_genes(genome: &mut Genome, source: &Source) {
    let counts = genome.translate_genes();
    source.add_count(
        "genes without a `transl_table`, translated with table 4, in which TGA is tryptophan",
        counts.mycoplasma_code_count as u64,
    );
    source
        .add_count("genes with an internal stop codon, read as X", counts.inner_stop_count as u64);
    if counts.has_many_inner_stops() {
        source.add_warning(format!(
            "{} of {} translated genes have an internal stop codon; check `transl_table`, and that \
             the DNA is the assembly that was annotated",
            format_count(counts.inner_stop_count),
            format_count(counts.translated_count)
        ));
    }
}

/// Reads `source`. If `format` is `None`, parses the file as a table.
pub fn read_file(source: &Source, format: Option<Format>) -> Result<(&Source, FileKind, Genome)> {
    let (kind, genome) = match format {
        Some(Format::ProteinFasta | Format::DnaFasta) => {
            (FileKind::Proteins, headers::read_protein_fasta(source)?)
        }
        Some(Format::UniProt) => {
            let mut genes = Vec::new();
            uniprot::read_entries(source, |entry| genes.push(entry.to_gene()))?;
            (FileKind::Proteins, Genome { genes, ..Genome::default() })
        }
        Some(Format::GenBank) => (FileKind::GenBank, genbank::read_genbank(source)?),
        Some(Format::Gff3) => (FileKind::Gff3, gff3::read_gff3(source)?),
        Some(Format::Embl) => {
            let hint = "provide the GenBank or GFF3 file of the same annotation";
            return Err(source.build_error("the EMBL format is not supported").with_hint(hint));
        }
        None if source.read_head()?.trim().is_empty() => {
            let hint = "check that the file is complete, or remove it from the inputs";
            return Err(source.build_error("the file is empty").with_hint(hint));
        }
        None => tables::read_annotation_table(source)?,
    };
    match genome.genes.is_empty() {
        true => Err(build_no_gene_error(source, kind)),
        false => Ok((source, kind, genome)),
    }
}

fn build_no_gene_error(source: &Source, kind: FileKind) -> Error {
    match kind {
        FileKind::GenBank | FileKind::Gff3 => source
            .build_error(
                "the file describes no protein: it has no CDS feature of a functional gene",
            )
            .with_hint(fasta::GENE_CALLING_HINT),
        _ => source.build_error("the file describes no protein").with_hint(tables::FORMAT_HINT),
    }
}
