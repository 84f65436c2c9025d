//! The report section of the `ccs` step.

use cokin_report_model::{Chart, Listing, Section};
use cokin_results::ccs::{CcsSummaryTable, SubgraphSizeTable};
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Lists the summary, and plots the size and density of the subgraphs.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let sizes = load_table(result, SubgraphSizeTable::SCHEMA)?;
    let chart = Chart::new_points("Size and density of the subgraphs", &sizes)
        .with_x_axis("groups", "Ortholog groups")
        .with_log_x()
        .with_y_axis("density", "Share of pairs that are interologs")
        .with_y_range(0.0, 1.0);
    let summary = load_table(result, CcsSummaryTable::SCHEMA)?;
    Ok(Section::new().with_block(Listing::new("Conserved subgraphs", &summary)).with_block(chart))
}
