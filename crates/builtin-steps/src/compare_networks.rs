//! The step `compare-networks`.

use std::sync::Arc;

use cokin_classify::{Association, Graph, VoteCoverage};
use cokin_ids::ProteinIndex;
use cokin_network::Network;
use cokin_report_model::Section;
use cokin_results::compare_networks::{
    ExclusiveProteinTable, OverlapSummaryTable, RankPrecisionTable,
};
use cokin_results::network::EdgeTable;
use cokin_step_api::{
    Input, InputType, OutputSpec, Result, Step, StepContext, StepError, StepResult,
    run_concurrently,
};
use cokin_text::{format_count, format_percent, format_quantity};
use cokin_topology::Overlap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::inputs::attributes::ProteinTableInput;
use crate::inputs::idmap::IdMapKeys;
use crate::inputs::labels::LabelColumn;
use crate::inputs::network::NetworkInput;
use crate::join::join_proteins;
use crate::key_requirements::check_key_requirements;

/// Compares a network with known links: their overlap, and how well its scores rank the known links.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct CompareNetworks {
    /// The network to evaluate. Its weights rank its links.
    network: Input<NetworkInput>,
    /// The known links, such as physical interactions.
    reference: Input<NetworkInput>,
    /// Use only the links of `reference` with this weight or more, such as 700 for STRING's high confidence.
    min_reference_score: Option<f64>,
    /// A table of proteins, to count the unclassified ones that occur only in `network`.
    labels: Option<Input<ProteinTableInput>>,
    /// The column of `labels` that contains the categories. If omitted, the only column, or else `cog`.
    column: Option<String>,
    #[serde(flatten)]
    idmap: IdMapKeys,
}

impl Step for CompareNetworks {
    const KIND: &str = "compare-networks";
    const OUTPUTS: &[OutputSpec] = &[
        OutputSpec::SUMMARY_JSON,
        OutputSpec::from_schema(OverlapSummaryTable::SCHEMA).with_summary_flag(),
        OutputSpec::from_schema(RankPrecisionTable::SCHEMA),
        OutputSpec::from_schema(EdgeTable::SCHEMA)
            .with_name("shared_edges.tsv", "The links that both networks have.")
            .with_input_types(&[NetworkInput::NAME]),
        OutputSpec::from_schema(ExclusiveProteinTable::SCHEMA),
    ];
    const EXAMPLE: &str =
        "--network edges.tsv --reference 511145.protein.links.txt.gz --min-reference-score 700";

    fn validate_keys(&self) -> Result<()> {
        let lacks_labels = self.column.is_some() && self.labels.is_none();
        check_key_requirements(&[("column", lacks_labels, "`labels`")])
    }

    fn run_step(&self, context: &StepContext) -> Result<()> {
        let (network, reference) =
            run_concurrently(|| context.load_input(&self.network), || self.load_reference(context));
        let (network, reference, idmap) =
            (&*network?, &*reference?, self.idmap.load_idmap(context)?);
        let (proteins, reference_input) =
            (network.get_proteins(), ("reference", reference.get_proteins()));
        let join = join_proteins(context.notes, reference_input, ("network", proteins), &idmap)?;
        let table = context.load_optional_input(&self.labels)?;
        let column =
            table.as_deref().map(|table| LabelColumn::new(table, self.column.as_ref(), &[]));
        let labels = column
            .map(|column| column?.join_labels(context, ("network", proteins), &idmap))
            .transpose()?;

        let overlap = &Overlap::from_networks(network, reference, |protein| join.get(protein));
        let (ranking, graph, labels) = (
            &overlap.rank_edges(network),
            &Graph::new(network),
            labels.as_ref().map(|loaded| &loaded.labels),
        );
        let is_exclusive = |protein: ProteinIndex| !overlap.protein_flags[protein.to_usize()];
        let coverage =
            labels.map(|labels| Association { graph, labels }.compute_coverage(is_exclusive));
        record_findings(context, overlap, coverage);

        let nodes = proteins.iter_indices().filter(|&protein| is_exclusive(protein));
        context.write_table(ExclusiveProteinTable { proteins, graph, labels }, nodes)?;
        let shared_edges = (0..overlap.edge_flags.len()).filter(|&index| overlap.edge_flags[index]);
        let edge_table = EdgeTable { network, paralog_flags: None };
        context.write_named_table("shared_edges.tsv", edge_table, shared_edges)?;
        let count_hits = |rank| Some((rank, ranking.count_true_in_top(rank)?));
        let rank_table = RankPrecisionTable { findable_count: overlap.findable_edge_count };
        context.write_table(rank_table, overlap.iter_rank_cutoffs().filter_map(count_hits))?;
        context.write_summary(OverlapSummaryTable { reference, overlap, ranking }, coverage)
    }

    fn build_section(result: &StepResult) -> Result<Section> {
        cokin_report_sections::compare_networks::build_section(result)
    }
}

impl CompareNetworks {
    fn load_reference(&self, context: &StepContext) -> Result<Arc<Network>> {
        let reference = context.load_input(&self.reference)?;
        let Some(min_score) = self.min_reference_score else { return Ok(reference) };
        let weights = reference.get_weights().ok_or_else(|| {
            let message = format!(
                "`min-reference-score` = {min_score} is set, but `reference` has no weights"
            );
            let hint = "remove `min-reference-score`, or add a numeric third column to `reference`";
            StepError::new(message).with_hint(hint).with_key("min-reference-score")
        })?;
        let filtered_network = reference.retain_edges(|index| weights[index] >= min_score);
        let dropped_count = weights.len() - filtered_network.get_edges().len();
        context.notes.add_count("links of `reference` below `min-reference-score`", dropped_count);
        Ok(filtered_network.into())
    }
}

fn record_findings(context: &StepContext, overlap: &Overlap, coverage: Option<VoteCoverage>) {
    let (notes, shared_count) = (context.notes, overlap.count_shared_edges());
    if overlap.findable_edge_count == 0 {
        return notes.add_warning("`reference` has no link between two proteins of `network`");
    }
    notes.add_finding(format!(
        "The reference has {} of the network's {}: {} of the {} that it knows between those proteins.",
        format_count(shared_count),
        format_quantity(overlap.edge_flags.len(), "link"),
        format_percent(shared_count as f64 / overlap.findable_edge_count as f64),
        format_count(overlap.findable_edge_count),
    ));
    if let Some(coverage) = coverage {
        notes.add_finding(format!(
            "The reference lacks {} of the network, of which {} have a classified neighbour.",
            format_quantity(coverage.unclassified_count, "unclassified protein"),
            format_count(coverage.neighbor_covered_count),
        ));
    }
}
