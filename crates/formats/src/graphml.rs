//! Writes a network as GraphML, for Cytoscape, Gephi and igraph.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use cokin_ids::{ProteinIndex, Proteins};
use cokin_network::{Edge, Network};
use quick_xml::escape::escape;

/// Attributes that have the string type even if all their values are numeric.
const TEXT_ATTRIBUTES: [&str; 3] = ["name", "species", "subgraphs"];

/// A node or edge attribute.
#[derive(Clone, Debug)]
struct Attribute<'a> {
    /// The attribute name that viewers display.
    name: String,
    /// The value for each node or edge; empty if missing.
    values: Vec<Cow<'a, str>>,
}

impl Attribute<'_> {
    /// Returns the narrowest lossless GraphML type, so that viewers can style by numeric value.
    fn infer_type_name(&self) -> &'static str {
        let matches_all_values = |predicate: fn(&str) -> bool| {
            self.values.iter().all(|value| value.is_empty() || predicate(value))
        };
        let is_integer =
            |value: &str| value.parse::<i32>().is_ok_and(|integer| integer.to_string() == value);
        let is_float = |value: &str| {
            let is_zero_padded = value.starts_with('0')
                && value[1..].starts_with(|character: char| character.is_ascii_digit());
            !is_zero_padded && value.parse().is_ok_and(f64::is_finite)
        };
        match () {
            _ if TEXT_ATTRIBUTES.contains(&&*self.name) || matches_all_values(|_| false) => {
                "string"
            }
            _ if matches_all_values(is_integer) => "int",
            _ if matches_all_values(is_float) => "double",
            _ => "string",
        }
    }
}

/// A graph of proteins with node and edge attributes. Isolated nodes are allowed.
#[derive(Clone, Debug)]
pub struct AttributedGraph<'a> {
    proteins: &'a Proteins,
    edges: &'a [Edge],
    weights: Option<&'a [f64]>,
    node_attributes: Vec<Attribute<'a>>,
    edge_attributes: Vec<Attribute<'a>>,
}

impl<'a> AttributedGraph<'a> {
    /// Creates an unweighted graph whose only attribute is `protein`.
    pub fn new(proteins: &'a Proteins, edges: &'a [Edge]) -> Self {
        let mut graph = Self {
            proteins,
            edges,
            weights: None,
            node_attributes: Vec::new(),
            edge_attributes: Vec::new(),
        };
        graph.add_node_attribute("", "protein", |protein| proteins.get_label(protein));
        graph
    }

    /// Creates a graph from `network`, and stores the edge weights in the `weight` attribute.
    pub fn from_network(network: &'a Network) -> Self {
        Self {
            weights: network.get_weights(),
            ..Self::new(network.get_proteins(), network.get_edges())
        }
    }

    /// Returns the nodes.
    pub fn get_proteins(&self) -> &'a Proteins {
        self.proteins
    }

    /// Returns the number of node attributes.
    pub fn count_node_attributes(&self) -> usize {
        self.node_attributes.len()
    }

    /// Adds the node attribute `name`. On a name collision, prefixes `name` with `table_name`.
    pub fn add_node_attribute<Value: Into<Cow<'a, str>>>(
        &mut self,
        table_name: &str,
        name: &str,
        get_value: impl Fn(ProteinIndex) -> Value,
    ) {
        let mut name = name.to_owned();
        while self.node_attributes.iter().any(|other| other.name.eq_ignore_ascii_case(&name)) {
            name = format!("{table_name}_{name}");
        }
        let values = self.proteins.iter_indices().map(|protein| match get_value(protein).into() {
            // Cytoscape labels nodes by `name`.
            value if value.is_empty() && name == "name" => self.proteins.get_label(protein).into(),
            value => value,
        });
        let values = values.collect();
        self.node_attributes.push(Attribute { name, values });
    }

    /// Adds the edge attribute `name`. `values` contains one value per edge.
    pub fn add_edge_attribute(&mut self, name: &str, values: impl IntoIterator<Item = &'a str>) {
        let values = values.into_iter().map(Cow::Borrowed).collect();
        self.edge_attributes.push(Attribute { name: name.to_owned(), values });
    }
}

/// Writes `graph` with protein labels as node ids.
pub fn write_graphml(graph: &AttributedGraph, output: impl Write) -> io::Result<()> {
    let AttributedGraph { proteins, edges, weights, node_attributes, edge_attributes } = graph;
    let mut output = BufWriter::with_capacity(1 << 18, output);
    writeln!(output, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(output, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (element_type, attributes) in [("node", node_attributes), ("edge", edge_attributes)] {
        for (key_index, attribute) in attributes.iter().enumerate() {
            let (name, type_name) = (escape_xml(&attribute.name), attribute.infer_type_name());
            writeln!(
                output,
                r#"<key id="{element_type}{key_index}" for="{element_type}" attr.name="{name}" attr.type="{type_name}"/>"#
            )?;
        }
    }
    if weights.is_some() {
        writeln!(output, r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    }
    writeln!(output, r#"<graph edgedefault="undirected">"#)?;
    let ids: Vec<_> =
        proteins.iter_indices().map(|protein| escape_xml(proteins.get_label(protein))).collect();
    for (node_index, id) in ids.iter().enumerate() {
        write!(output, r#"<node id="{id}">"#)?;
        write_data(&mut output, "node", node_attributes, node_index)?;
        writeln!(output, "</node>")?;
    }
    for (edge_index, (source, target)) in edges.iter().enumerate() {
        write!(
            output,
            r#"<edge source="{}" target="{}">"#,
            ids[source.to_usize()],
            ids[target.to_usize()]
        )?;
        if let Some(weights) = weights {
            write!(output, r#"<data key="weight">{}</data>"#, weights[edge_index])?;
        }
        write_data(&mut output, "edge", edge_attributes, edge_index)?;
        writeln!(output, "</edge>")?;
    }
    writeln!(output, "</graph>\n</graphml>")?;
    output.flush()
}

fn write_data(
    output: &mut impl Write,
    element_type: &str,
    attributes: &[Attribute],
    element_index: usize,
) -> io::Result<()> {
    let values = attributes.iter().map(|attribute| &attribute.values[element_index]).enumerate();
    (values.filter(|(_, value)| !value.is_empty())).try_for_each(|(key_index, value)| {
        write!(output, r#"<data key="{element_type}{key_index}">{}</data>"#, escape_xml(value))
    })
}

/// Escapes `raw_text`. Replaces control characters, which XML 1.0 forbids even when escaped.
fn escape_xml(raw_text: &str) -> String {
    escape(
        raw_text.replace(
            |character| character < ' ' || matches!(character, '\u{fffe}' | '\u{ffff}'),
            " ",
        ),
    )
    .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_text_infers_types_and_omits_missing_values() {
        let network = Network::from_pairs([("a\"", "b")]);
        let mut graph = AttributedGraph::from_network(&network);
        for (name, values) in
            [("product", ["<b> & co", ""]), ("degree", ["1", "1"]), ("code", ["007", "1.5"])]
        {
            graph.add_node_attribute("genes", name, |protein| values[protein.to_usize()]);
        }
        let mut output = Vec::new();
        write_graphml(&graph, &mut output).unwrap();
        let output = String::from_utf8(output).unwrap();
        for expected in [
            r#"attr.name="degree" attr.type="int""#,
            r#"attr.name="code" attr.type="string""#,
            r#"<node id="a&quot;"><data key="node0">a&quot;</data><data key="node1">&lt;b&gt; &amp; co</data>"#,
            r#"<node id="b"><data key="node0">b</data><data key="node2">1</data>"#,
            r#"<edge source="a&quot;" target="b">"#,
        ] {
            assert!(output.contains(expected), "{expected} is not in {output}");
        }
    }
}
