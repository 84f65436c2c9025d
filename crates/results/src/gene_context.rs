//! The output table schemas of the `gene-context` step.

use cokin_gene_context::{BestPartner, ContextLink, PanelGenome};
use cokin_genome::Genome;
use cokin_table::define_table;

use crate::format_decimal;

define_table! {
    /// The pairs of proteins that are probably functionally linked, highest score first.
    pub struct ContextEdgeTable<'a> { genome: &'a Genome }
    "edges.tsv" for link: &'r ContextLink {
        let [gene_a, gene_b] = link.genes.map(|gene| genome.get_gene(gene));
        let evidence = &link.evidence;
        let has_coordinates = !gene_a.loci.is_empty() && !gene_b.loci.is_empty();
        /// The first protein of the link.
        protein_a: Protein = gene_a.id,
        /// The second protein of the link.
        protein_b: Protein = gene_b.id,
        /// The probability that the two proteins function in the same pathway.
        score: Real = format_decimal(link.score),
        /// The proximity of the two genes on the same strand of the query genome, from 0 to 1.
        /// Empty without coordinates.
        operon: Real = format_decimal(has_coordinates.then_some(evidence.operon)),
        /// The weight of `operon`, if `operon` is above 0: 1 if no panel genome has both genes, and
        /// decreasing with the number of panel genomes that have both.
        operon_weight: Real =
            format_decimal((evidence.operon > 0.0).then_some(evidence.operon_weight)),
        /// Of the panel genomes with both genes, the weighted fraction in which the genes are close
        /// together on the same strand.
        neighbourhood: Real = format_decimal(evidence.neighborhood),
        /// Of the panel genomes with both genes, the weighted fraction in which the genes are close
        /// together and divergently oriented.
        divergence: Real = format_decimal(evidence.divergence),
        /// Pearson's r of the presence of the two genes in the panel. Empty if either gene is too
        /// rare or too common.
        coconservation: Real = format_decimal(evidence.coconservation),
        /// The number of panel genomes in which the two genes are close together on the same
        /// strand.
        near_genomes: Integer = evidence.near_genome_count,
    }
}

define_table! {
    /// Each linked protein with its best partner, best first.
    pub struct ContextPartnerTable<'a> { genome: &'a Genome }
    "partners.tsv" for best: &'r BestPartner {
        let [gene, partner] = [best.gene, best.partner].map(|gene| genome.get_gene(gene));
        /// The protein.
        protein: Protein = gene.id,
        /// The gene name of the protein.
        name: Text = gene.name,
        /// The product of the protein.
        product: Text = gene.product,
        /// The number of links of the protein.
        links: Integer = best.link_count,
        /// The highest link score of the protein.
        score: Real = format_decimal(best.score),
        /// The partner protein in the highest-scoring link.
        partner: Protein = partner.id,
        /// The partner's gene name.
        partner_name: Text = partner.name,
        /// The partner's product.
        partner_product: Text = partner.product,
    }
}

define_table! {
    /// The contribution of each panel genome.
    pub struct ContextPanelTable {}
    "panel.tsv" for (name, genome): (&'r str, &'r PanelGenome) {
        /// The genome.
        genome: Text = name,
        /// The number of query proteins with an ortholog in the genome.
        orthologs: Integer = genome.count_orthologs(),
        /// Whether the genes of the genome have coordinates. A genome without coordinates
        /// contributes only co-conservation.
        coordinates: Flag = genome.has_coordinates,
        /// Whether the genome is excluded because it is the query genome or a strain of the query
        /// species.
        own_species: Flag = genome.is_own_species,
    }
}

define_table! {
    /// The size of the network, as one row.
    pub struct ContextSummaryTable<'a> { genome: &'a Genome, panel: &'a [PanelGenome] }
    "summary.tsv" for (link_count, linked_count): (usize, usize) {
        /// The number of the genome's proteins.
        proteins: Integer = genome.genes.len(),
        /// The number of the panel's genomes that give evidence.
        genomes: Integer = panel.iter().filter(|genome| !genome.is_own_species).count(),
        /// The number of links.
        links: Integer = link_count,
        /// The number of proteins with a link.
        linked_proteins: Integer = linked_count,
    }
}
