//! Parses OBO Graphs, the JSON release format of GO.

use std::collections::BTreeMap;

use cokin_ontology::{GoId, Namespace, Term};
use cokin_table::{Result, Source};
use serde::Deserialize;

use super::obo;
use super::release::{FORMAT_HINT, Release};

#[derive(Deserialize)]
struct Document {
    graphs: Vec<Graph>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    meta: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    id: String,
    #[serde(rename = "lbl")]
    label: Option<String>,
    meta: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    version: Option<String>,
    deprecated: bool,
    subsets: Vec<String>,
    basic_property_values: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    #[serde(rename = "pred")]
    predicate: String,
    #[serde(rename = "val")]
    value: String,
}

#[derive(Deserialize)]
struct Edge {
    #[serde(rename = "sub")]
    subject: String,
    #[serde(rename = "pred")]
    predicate: String,
    #[serde(rename = "obj")]
    object: String,
}

pub(super) fn parse_obo_graphs(source: &Source) -> Result<Release> {
    let document: Document = serde_json::from_reader(source.open_reader()?).map_err(|error| {
        if error.is_io() {
            return source.build_io_error(&error.into());
        }
        source
            .build_error(format!("the file is not OBO Graphs JSON: {error}"))
            .with_hint(FORMAT_HINT)
    })?;
    let (mut terms, mut version) = (BTreeMap::new(), None);
    for graph in document.graphs {
        version = version.or(graph.meta.version);
        terms.extend(graph.nodes.into_iter().filter_map(convert_node).map(|term| (term.id, term)));
        for edge in graph.edges {
            let relation =
                obo::parse_relation(&get_last_segment(&edge.predicate).replace("O_", "O:"));
            if let Some(child) = parse_go_id(&edge.subject).and_then(|id| terms.get_mut(&id)) {
                child.parents.extend(relation.zip(parse_go_id(&edge.object)));
            }
        }
    }
    Ok(Release { version, terms: terms.into_values().collect(), line_numbers: Vec::new() })
}

fn convert_node(node: Node) -> Option<Term> {
    let mut term = Term::new(parse_go_id(&node.id)?);
    (term.name, term.is_obsolete) = (node.label.unwrap_or_default(), node.meta.deprecated);
    term.is_too_general =
        node.meta.subsets.iter().any(|url| get_last_segment(url) == obo::TOO_GENERAL_SUBSET);
    for Property { predicate: pred, value: val } in node.meta.basic_property_values {
        match get_last_segment(&pred) {
            "hasOBONamespace" => term.namespace = Namespace::parse_name(&val),
            "hasAlternativeId" => term.alt_ids.extend(parse_go_id(&val)),
            "IAO_0100001" => term.replaced_by.extend(parse_go_id(&val)),
            _ => {}
        }
    }
    Some(term)
}

fn get_last_segment(url: &str) -> &str {
    url.rsplit(['/', '#']).next().unwrap_or(url)
}

fn parse_go_id(url: &str) -> Option<GoId> {
    get_last_segment(url).parse().ok()
}
