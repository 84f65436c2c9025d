//! The report section of the `topology` step.

use cokin_report_model::{Chart, Listing, Section};
use cokin_results::topology::{DegreeTable, PathTable, TopologySummaryTable};
use cokin_step_api::{Result, StepResult};

use crate::cite_karimpour;
use crate::load::load_table;

/// Lists the main statistics, and plots the degrees and the path lengths.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let (summary, degrees) = (
        load_table(result, TopologySummaryTable::SCHEMA)?,
        load_table(result, DegreeTable::SCHEMA)?,
    );
    let build_degree_chart = |title| {
        Chart::new_points(title, &degrees)
            .with_x_axis("degree", "Degree (links of a protein)")
            .with_y_axis("share", "Share of proteins")
    };
    let mut log_log = build_degree_chart("Degree distribution, log-log").with_log_x().with_log_y();
    if let Some((gamma, intercept)) = summary
        .iter_rows()
        .find_map(|row| row.parse_number("gamma").zip(row.parse_number("gamma_intercept")))
    {
        log_log = log_log.with_reference_line(format!("γ = {gamma:.2}"), -gamma, intercept);
    }
    let paths = Chart::new_bars("Path lengths", &load_table(result, PathTable::SCHEMA)?);
    let leading_columns: Vec<_> =
        summary.get_column_names().iter().take(9).map(String::as_str).collect();
    Ok(Section::new()
            .with_block(
                Listing::new("Topology", &summary.select_columns(&leading_columns))
                    .with_caption(format!(
                        "Nodes are proteins, edges are links, and components are clusters. Clustering is the share \
                         of a protein's neighbours that are linked to each other, and the diameter is the longest of \
                         the shortest paths. Hubs are the best-linked proteins, and gamma is how steeply the \
                         degree distribution falls. {}",
                        cite_karimpour("Table 1")
                    )),
            )
            .with_block(build_degree_chart("Degree distribution").with_caption(cite_karimpour("Figure 1b")))
            .with_block(log_log.with_caption(format!(
                "A straight line is no test of a power law. {}",
                cite_karimpour("Figure 1c")
            )))
            .with_block(paths.with_x_axis("length", "Links on the shortest path").with_y_axis("pairs", "Pairs of proteins")))
}
