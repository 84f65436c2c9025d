//! Converts the result of the `ccs` or `transfer` step to a single protein graph.

use cokin_formats::graphml::AttributedGraph;
use cokin_ids::{ProteinIndex, Proteins};
use cokin_interolog::ConservedNetwork;
use cokin_network::Edge;
use cokin_table::{Result, Source};
use itertools::Itertools;

use crate::ccs::MemberNames;
use crate::transfer::TransferPredictionTable;

/// The members of the groups that have an interolog, and their conserved interactions.
pub struct ConservedGraph {
    proteins: Proteins,
    edges: Vec<Edge>,
    /// The name and the values of each node attribute.
    attributes: Vec<(&'static str, Vec<Vec<String>>)>,
}

impl ConservedGraph {
    /// Selects the nodes, each with its species, group, subgraphs and `names`.
    pub fn new(conserved: &ConservedNetwork, names: &MemberNames) -> Self {
        let (groups, members) = (conserved.get_groups(), conserved.get_proteins());
        let mut is_node = vec![false; members.len()];
        let linked_groups = conserved
            .get_interologs()
            .iter()
            .flat_map(|interolog| <[_; 2]>::from(interolog.groups));
        for member in linked_groups.unique().flat_map(|group| groups.get_members(group)) {
            is_node[member.to_usize()] = true;
        }
        let (proteins, nodes) = members.filter_proteins(|member| is_node[member.to_usize()]);
        let find_node = |member: ProteinIndex| nodes[member.to_usize()];
        let pairs = conserved
            .iter_pairs()
            .filter_map(|(_, (left, right))| find_node(left).zip(find_node(right)));
        let edges = pairs
            .map(|(left, right)| (left.min(right), left.max(right)))
            .sorted()
            .dedup()
            .collect();

        let mut graph = Self { proteins, edges, attributes: Vec::new() };
        let iter_members =
            || members.iter_indices().filter_map(|member| Some((find_node(member)?, member)));
        graph.add_attribute(
            "species",
            iter_members().map(|(node, member)| (node, conserved.get_species(member))),
        );
        if !names.is_empty() {
            graph.add_attribute(
                "name",
                iter_members().map(|(node, member)| (node, names.get_name(member))),
            );
            graph.add_attribute(
                "product",
                iter_members().map(|(node, member)| (node, names.get_product(member))),
            );
        }
        let memberships = conserved
            .iter_members()
            .filter_map(|(group, member)| Some((find_node(member)?, groups.get_name(group))));
        graph.add_attribute("group", memberships);
        let subgraphs = conserved.iter_subgraph_groups().flat_map(|(subgraph_index, group)| {
            groups
                .get_members(group)
                .iter()
                .filter_map(move |&member| Some((find_node(member)?, subgraph_index + 1)))
        });
        graph.add_attribute("subgraphs", subgraphs.unique());
        graph
    }

    /// Adds each node's new terms from a [`TransferPredictionTable`], in the table's order.
    pub fn read_terms(&mut self, source: &Source) -> Result<()> {
        let mut rows = Vec::new();
        TransferPredictionTable::SCHEMA.read_rows(source, |row| {
            let node = row.get_cell("protein").and_then(|label| self.proteins.find_protein(label));
            let cells =
                ["term", "term_name", "score"].map(|name| row.get_cell(name).map(str::to_owned));
            source
                .add_count("terms of proteins that are in no subgraph", u64::from(node.is_none()));
            rows.extend(node.map(|node| (node, cells)));
            Ok(())
        })?;
        for (index, name) in ["terms", "term_names", "term_scores"].into_iter().enumerate() {
            self.add_attribute(
                name,
                rows.iter().filter_map(|(node, cells)| Some((*node, cells[index].as_ref()?))),
            );
        }
        Ok(())
    }

    /// Returns the graph. Several values of one attribute are joined by `|`.
    pub fn to_graph(&self) -> AttributedGraph<'_> {
        let mut graph = AttributedGraph::new(&self.proteins, &self.edges);
        for (name, values) in &self.attributes {
            graph.add_node_attribute("", name, |node| values[node.to_usize()].join("|"));
        }
        let species = self.edges.iter().map(|edge| self.proteins.get_species(edge.0));
        graph.add_edge_attribute("species", species.map(Option::unwrap_or_default));
        graph
    }

    fn add_attribute(
        &mut self,
        name: &'static str,
        entries: impl Iterator<Item = (ProteinIndex, impl ToString)>,
    ) {
        let mut values = vec![Vec::new(); self.proteins.len()];
        entries.for_each(|(node, value)| values[node.to_usize()].push(value.to_string()));
        self.attributes.push((name, values));
    }
}
