//! The output table schemas of the `coconserve` step.

use cokin_coconserve::{AgreementCounts, Link, LinkNetwork, NetworkSummary, PrecisionCurves};
use cokin_ids::ProteinIndex;
use cokin_table::{FixedPoint, Scientific, define_table};

use crate::network::NameLookup;

define_table! {
    /// The links between co-conserved proteins.
    pub struct LinkTable<'a> { network: &'a LinkNetwork<'a>, has_p_values: bool }
    "edges.tsv" for link: Link {
        let proteins = network.profiles.get_proteins();
        let p_values = has_p_values.then(|| network.comparison.compute_p_values(link)).flatten();
        /// The first protein of the link.
        protein_a: Protein = proteins.get_label(link.protein_a),
        /// The second protein of the link.
        protein_b: Protein = proteins.get_label(link.protein_b),
        /// The similarity of the profiles of the two proteins, by `measure`.
        score: Real = FixedPoint(link.get_score(), 6),
        /// The probability of at least the observed number of shared changes between independent
        /// proteins, if `measure` has a test.
        p_value: Real [if has_p_values] = p_values.map(|(p_value, _)| Scientific(p_value, 3)),
        /// `p_value`, corrected for the number of pairs.
        p_adjusted: Real [if has_p_values] = p_values.map(|(_, p_value)| Scientific(p_value, 3)),
        /// With `hits`: whether the two proteins are paralogs.
        paralogs: Flag [if network.settings.paralogs.is_some()] = network.settings.is_paralog_link(link),
    }
}

define_table! {
    /// The numbers of genomes, proteins and links, and the links' precision.
    pub struct LinkSummaryTable<'a> { network: &'a LinkNetwork<'a> }
    "summary.tsv" for summary: NetworkSummary {
        /// The number of genomes.
        genomes: Integer = network.profiles.get_genomes().len(),
        /// The number of genomes, with near-identical genomes counted once.
        distinct_genomes: Real = FixedPoint(summary.distinct_genome_count, 1),
        /// The number of profiled proteins.
        proteins: Integer = network.profiles.get_proteins().len(),
        /// The number of profiled proteins that are neither too rare nor too common to compare.
        compared: Integer = network.selection.proteins.len(),
        /// The number of proteins with a link.
        linked: Integer = summary.linked_count,
        /// The number of links.
        edges: Integer = network.links.len(),
        /// The number of links between paralogs.
        paralog_edges: Integer = summary.paralog_link_count,
        /// The number of links between two labelled proteins.
        labelled_edges: Integer = summary.agreement.map(|counts| counts.evaluated_count),
        /// The fraction of `labelled_edges` whose proteins have a common category.
        edge_precision: Real = format_precision(summary.agreement),
        /// `edge_precision`, excluding the links between paralogs.
        edge_precision_without_paralogs: Real = format_precision(summary.agreement_without_paralogs),
        /// The threshold that `precision` selected.
        chosen_threshold: Real = network.achieved_precision.map(|_| network.threshold),
    }
}

define_table! {
    /// With `names`: the five best partners of each linked protein.
    pub struct PartnerTable<'a> { network: &'a LinkNetwork<'a>, get_names: NameLookup<'a> }
    "partners.tsv" for (protein, link): (ProteinIndex, Link) {
        let proteins = network.profiles.get_proteins();
        let partner = if link.protein_a == protein { link.protein_b } else { link.protein_a };
        /// The protein.
        protein: Protein = proteins.get_label(protein),
        /// The gene name of the protein.
        name: Text = get_names(protein).0,
        /// The product of the protein.
        product: Text = get_names(protein).1,
        /// A protein that is linked to `protein`.
        partner: Protein = proteins.get_label(partner),
        /// The partner's gene name.
        partner_name: Text = get_names(partner).0,
        /// The partner's product.
        partner_product: Text = get_names(partner).1,
        /// The similarity of the profiles of `protein` and `partner`.
        score: Real = FixedPoint(link.get_score(), 6),
        /// With `hits`: whether the two proteins are paralogs.
        paralogs: Flag = network.settings.is_paralog_link(link),
    }
}

define_table! {
    /// With `labels`: the links' precision at each threshold.
    pub struct ThresholdPrecisionTable<'a> { curves: &'a PrecisionCurves }
    "precision.tsv" for point_index: usize {
        let point = curves.all_links[point_index];
        let non_paralog_counts = curves.without_paralogs.as_ref().map(|curve| curve[point_index].counts);
        /// The threshold.
        above: Real = FixedPoint(point.threshold, 2),
        /// The number of links between two labelled proteins with a score above the threshold.
        labelled_edges: Integer = point.counts.evaluated_count,
        /// The fraction of `labelled_edges` whose proteins have a common category.
        edge_precision: Real = format_precision(Some(point.counts)),
        /// `labelled_edges`, excluding the links between paralogs.
        labelled_edges_without_paralogs: Integer = non_paralog_counts.map(|counts| counts.evaluated_count),
        /// `edge_precision`, excluding the links between paralogs.
        edge_precision_without_paralogs: Real = format_precision(non_paralog_counts),
    }
}

define_table! {
    /// The number of links in each score bin of width 0.01.
    pub struct ScoreHistogramTable {}
    "scores.tsv" for (lower_bound, link_count): (f64, u64) {
        /// The lowest score of the bin.
        score: Real = FixedPoint(lower_bound, 2),
        /// The number of links.
        links: Integer = link_count,
    }
}

define_table! {
    /// The number of proteins that occur in each number of genomes.
    pub struct PrevalenceTable {}
    "prevalence.tsv" for (genome_count, is_compared, protein_count): (usize, bool, u64) {
        /// The number of genomes in which a protein occurs.
        genomes: Integer = genome_count,
        /// The number of proteins that occur in exactly `genomes` genomes.
        proteins: Integer = protein_count,
        /// Whether the proteins counted in the row were compared.
        compared: Flag = is_compared,
    }
}

fn format_precision(counts: Option<AgreementCounts>) -> Option<FixedPoint> {
    counts?.compute_precision().map(|precision| FixedPoint(precision, 4))
}
