//! Tests for reading and writing genomes.

mod descriptions;
mod grouping;
mod reading;
mod writing;

use cokin_genome::Genome;
use cokin_table::{Result, Source};

use super::insdc_location::format_location;
use super::read_genome;

/// A circular plasmid with an origin-spanning gene, a selenoprotein, a pseudogene, and a partial
/// gene on the reverse strand. Only the first gene has a `/translation` qualifier.
const GENBANK: &str = r#"LOCUS       pX                        60 bp    DNA     circular BCT 01-JAN-2020
DEFINITION  Genus species plasmid pX,
            complete sequence.
VERSION     AB000001.1
SOURCE      Genus species
  ORGANISM  Genus species
            Bacteria; Bacillota.
FEATURES             Location/Qualifiers
     source          1..60
                     /db_xref="taxon:42"
     gene            join(55..60,1..6)
                     /gene="repA"
                     /locus_tag="X_1"
                     /gene_synonym="rep; ori1"
     CDS             join(55..60,
                     1..6)
                     /locus_tag="X_1"
                     /product="replication ""initiator"", 5'
                     /3' form"
                     /GO_function="GO:0003677 - DNA binding [Evidence
                     IEA]; GO:0005524 - ATP binding [Evidence IDA]"
                     /db_xref="GO:0006260"
                     /protein_id="WP_000001.1"
                     /translation="MK
                     W"
     CDS             10..24
                     /locus_tag="X_2"
                     /transl_table=11
                     /transl_except=(pos:16..18,aa:Sec)
     CDS             order(25..27,29..31)
                     /locus_tag="X_3"
                     /pseudo
     CDS             complement(40..>49)
                     /locus_tag="X_4"
                     /codon_start=2
ORIGIN
        1 tggtaacccg tggcatgatt ctaacccccc ccccccccct tagtccaagc ccccatgaaa
//
"#;

fn read_files(texts: &[&str]) -> Result<Genome> {
    read_genome(&Vec::from_iter(texts.iter().map(|text| Source::from_text("file", text))))
}

/// Formats each gene as `id sequence contig:location`.
fn format_genes(genome: &Genome) -> Vec<String> {
    let format_gene = |gene: &cokin_genome::Gene| {
        let loci = gene.loci.iter().map(|locus| {
            format!(
                " {}:{}",
                genome.get_contig(locus.contig).name,
                format_location(&locus.location)
            )
        });
        format!("{} {}{}", gene.id, gene.sequence, String::from_iter(loci))
    };
    genome.genes.iter().map(format_gene).collect()
}
