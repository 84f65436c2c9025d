//! Renders a plan as a diagram. Step names are validated, so they need no escaping.

use crate::{Plan, PlannedStep};

impl Plan {
    /// Renders the step dependency graph in the Graphviz DOT language.
    pub fn to_dot(&self) -> String {
        let format_node = |step: &PlannedStep| {
            format!("  \"{}\" [label=\"{}\"];\n", step.name, format_node_label(step, "\\n"))
        };
        let format_edge = |(source_index, target_index): (usize, usize)| {
            format!(
                "  \"{}\" -> \"{}\";\n",
                self.steps[source_index].name, self.steps[target_index].name
            )
        };
        let body: String =
            self.steps.iter().map(format_node).chain(self.iter_edges().map(format_edge)).collect();
        format!("digraph workflow {{\n  node [shape=box, style=rounded];\n{body}}}\n")
    }

    /// Renders the step dependency graph as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let nodes = self.steps.iter().enumerate().map(|(step_index, step)| {
            format!("  s{step_index}(\"{}\")\n", format_node_label(step, "<br>"))
        });
        let body: String = nodes
            .chain(self.iter_edges().map(|(source_index, target_index)| {
                format!("  s{source_index} --> s{target_index}\n")
            }))
            .collect();
        format!("flowchart TD\n{body}")
    }

    fn iter_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.steps.iter().enumerate().flat_map(|(target_index, step)| {
            step.dependencies.iter().map(move |source_index| (source_index.0, target_index))
        })
    }
}

fn format_node_label(step: &PlannedStep, line_break: &str) -> String {
    let job_count_suffix =
        if step.jobs.len() > 1 { format!(" x {}", step.jobs.len()) } else { String::new() };
    format!("{}{line_break}({}{job_count_suffix})", step.name, step.kind.name)
}
