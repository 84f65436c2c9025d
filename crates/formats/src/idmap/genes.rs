//! Reads GenBank, GFF3 or a UniProt flat file as an id map, from each gene's names and accessions
//! to its id.

use cokin_ids::IdMapBuilder;
use cokin_table::{Result, Source};

/// Adds the gene aliases in `source` to `builder`.
pub fn read_gene_aliases(source: &Source, builder: &mut IdMapBuilder) -> Result<()> {
    crate::genome::visit_genes(source, |gene, _| {
        // Isoforms map to their gene's id, so that the gene name remains unambiguous.
        let id = if gene.shared_locus_tag.is_empty() { &gene.id } else { &gene.shared_locus_tag };
        if !gene.name.is_empty() {
            builder.add_alias(id, "name", &gene.name);
        }
        gene.aliases.iter().for_each(|alias| builder.add_alias(id, "accession", alias));
        gene.synonyms.iter().for_each(|synonym| builder.add_alias(id, "synonym", synonym));
    })
}
