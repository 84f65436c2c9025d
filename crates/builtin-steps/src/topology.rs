//! The step `topology`.

use cokin_report_model::Section;
use cokin_results::topology::{
    ComponentTable, DegreeTable, NodeTable, PathTable, TopologySummaryTable,
};
use cokin_step_api::{
    Input, InputType, OutputSpec, ResourceClass, Result, Step, StepContext, StepResult,
    require_completion,
};
use cokin_text::{format_percent, format_quantity};
use cokin_topology::TopologySettings;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::gene_sets::{BACKGROUND, CLUSTER_SETS, write_cluster_sets};
use crate::inputs::attributes::ProteinTableInput;
use crate::inputs::network::NetworkInput;

/// Measures the topology of any network: components, degrees, clustering, paths and hubs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Topology {
    /// The links between proteins. Weights are ignored.
    network: Input<NetworkInput>,
    /// The fraction of the proteins, by degree, that are hubs. Ties with the last hub are hubs too.
    #[schemars(range(min = 0, max = 1), extend("default" = 0.1))]
    hub_share: f64,
    /// Also count the shortest paths through each protein.
    betweenness: bool,
    /// The number of degree-preserving rewirings that test whether hubs link preferentially to hubs.
    #[schemars(range(max = 1_000_000), extend("default" = 0))]
    rewirings: usize,
    /// The random seed of the rewirings.
    #[schemars(extend("default" = 1))]
    seed: u64,
}

impl Step for Topology {
    const KIND: &str = "topology";
    const OUTPUTS: &[OutputSpec] = &[
        OutputSpec::SUMMARY_JSON,
        OutputSpec::from_schema(TopologySummaryTable::SCHEMA).with_summary_flag(),
        OutputSpec::from_schema(NodeTable::SCHEMA).with_input_types(&[ProteinTableInput::NAME]),
        OutputSpec::from_schema(ComponentTable::SCHEMA),
        OutputSpec::from_schema(DegreeTable::SCHEMA),
        OutputSpec::from_schema(PathTable::SCHEMA),
        CLUSTER_SETS,
        BACKGROUND,
    ];
    const EXAMPLE: &str = "--network edges.tsv --betweenness";
    const RESOURCE_CLASS: ResourceClass = ResourceClass::Heavy;

    fn run_step(&self, context: &StepContext) -> Result<()> {
        let network = context.load_input(&self.network)?;
        let settings = TopologySettings {
            hub_fraction: self.hub_share,
            has_betweenness: self.betweenness,
            rewiring_count: self.rewirings,
            seed: self.seed,
        };
        let topology = &require_completion(settings.measure_network(&network, context.progress))?;
        let (nodes, node_count) =
            (network.get_proteins().iter_indices(), network.get_proteins().len());
        context.write_summary(TopologySummaryTable {}, topology)?;
        context.write_table(NodeTable { topology }, nodes)?;
        context.write_table(ComponentTable { topology }, topology.components.iter().enumerate())?;
        context.write_table(DegreeTable { node_count }, topology.degrees.get_counts().to_vec())?;
        context.write_table(PathTable {}, topology.paths.iter())?;
        write_cluster_sets(context, network.get_proteins(), topology.components.iter())?;

        let Some(mean_path) = topology.paths.compute_mean() else {
            context.notes.add_warning("`network` has no links, so most statistics are undefined");
            return Ok(());
        };
        context.notes.add_finding(format!(
            "{} with {} form {}, in which the mean path is {mean_path:.2} links.",
            format_quantity(node_count, "protein"),
            format_quantity(network.get_edges().len(), "link"),
            format_quantity(topology.components.len(), "cluster"),
        ));
        if let Some(fraction) = topology.hub_edges.compute_hub_hub_fraction().map(format_percent) {
            let hubs = format_quantity(topology.hubs.count_hubs(), "hub");
            let baseline = topology.rewiring_test.mean.map(format_percent);
            let clause =
                baseline.map_or(String::new(), |mean| format!(", against {mean} after rewiring"));
            context.notes.add_finding(format!(
                "Of the links of its {hubs}, {fraction} lead to another hub{clause}."
            ));
        }
        Ok(())
    }

    fn build_section(result: &StepResult) -> Result<Section> {
        cokin_report_sections::topology::build_section(result)
    }
}
