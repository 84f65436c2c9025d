//! The step `graphml`.

use cokin_formats::graphml::{AttributedGraph, write_graphml};
use cokin_results::ccs::{MemberTable, read_member_names};
use cokin_results::graphml::ConservedGraph;
use cokin_results::transfer::TransferPredictionTable;
use cokin_step_api::{
    Input, InputShape, InputType, LabeledInputs, OutputSpec, Result, Step, StepContext, StepError,
    read_file,
};
use cokin_text::format_quantity;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::inputs::attributes::ProteinTableInput;
use crate::inputs::idmap::IdMapKeys;
use crate::inputs::network::NetworkInput;
use crate::inputs::paralog_links::load_paralog_flags;
use crate::inputs::subgraphs::SubgraphsInput;
use crate::join::join_proteins;

struct GraphInput;

impl InputType for GraphInput {
    const NAME: &str = "a network, conserved subgraphs or transferred terms";
    const SHAPE: InputShape = InputShape::NamedFiles;
}

/// Exports a network with the attributes of its proteins, for Cytoscape.
#[derive(Deserialize, JsonSchema)]
pub struct Graphml {
    /// The links between proteins. Their weights and `paralogs` flags are kept. Or a whole result
    /// of `ccs` or `transfer`, whose proteins get their subgraphs and new terms.
    network: Input<GraphInput>,
    /// Tables of proteins, such as gene names or the results of `topology`, `classify` and `mcl`.
    /// Each column becomes an attribute. A duplicate column name is prefixed with its table's name.
    attributes: LabeledInputs<ProteinTableInput>,
    #[serde(flatten)]
    idmap: IdMapKeys,
}

impl Step for Graphml {
    const KIND: &str = "graphml";
    const OUTPUTS: &[OutputSpec] = &[OutputSpec::new(
        "network.graphml",
        "The network, which Cytoscape, Gephi and igraph open.",
    )];
    const EXAMPLE: &str = "--network edges.tsv --attributes genes.tsv --attributes nodes.tsv";

    fn run_step(&self, context: &StepContext) -> Result<()> {
        let files = self.network.get_files();
        let find_file = |name| files.iter().find(|file| file.name == name);
        if files.len() == 1 {
            let input = self.network.cast_type::<NetworkInput>();
            let network = context.load_input(&input)?;
            let mut graph = AttributedGraph::from_network(&network);
            if let Some(flags) = load_paralog_flags(context, &input, &network)? {
                let values = flags.into_iter().map(|flag| if flag { "yes" } else { "no" });
                graph.add_edge_attribute("paralogs", values);
            }
            return self.write_graph(context, graph);
        }
        let member_file = find_file(MemberTable::SCHEMA.file_name).ok_or_else(|| {
            let error = StepError::new(format!(
                "`network` expects one network, but received {} files",
                files.len()
            ));
            error
                .with_hint("name one file, or one result of `ccs` or `transfer`")
                .with_key("network")
        })?;
        let conserved = context.load_input(&self.network.cast_type::<SubgraphsInput>())?;
        let names = read_file(member_file, context.notes, |source| {
            read_member_names(source, conserved.get_proteins())
        })?;
        let mut graph = ConservedGraph::new(&conserved, &names);
        if let Some(file) = find_file(TransferPredictionTable::SCHEMA.file_name) {
            read_file(file, context.notes, |source| graph.read_terms(source))?;
        }
        self.write_graph(context, graph.to_graph())
    }
}

impl Graphml {
    fn write_graph(&self, context: &StepContext, graph: AttributedGraph) -> Result<()> {
        let (tables, idmap) =
            (context.load_labeled_inputs(&self.attributes)?, self.idmap.load_idmap(context)?);
        let (notes, proteins, mut graph) = (context.notes, graph.get_proteins(), graph);
        for (label, table) in &tables {
            let rows =
                join_proteins(notes, ("network", proteins), (label, table.get_keys()), &idmap)?;
            for column in table.iter_columns() {
                let get_cell = |protein| rows.get(protein).map_or("", |row| column.get(row));
                graph.add_node_attribute(label, column.get_name(), get_cell);
            }
        }
        if proteins.is_empty() {
            notes.add_warning("input `network` has no links");
        }
        notes.add_finding(format!(
            "network.graphml holds {} with {}, for Cytoscape.",
            format_quantity(proteins.len(), "protein"),
            format_quantity(graph.count_node_attributes(), "attribute"),
        ));
        Ok(write_graphml(&graph, context.create_output_file("network.graphml")?)?)
    }
}
