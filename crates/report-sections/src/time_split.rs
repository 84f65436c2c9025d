//! The report section of the `time-split` step.

use cokin_report_model::{Chart, Listing, Section};
use cokin_results::time_split::SplitSummaryTable;
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Plots and lists the targets of each benchmark.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let summary = load_table(result, SplitSummaryTable::SCHEMA)?;
    let labeled_summary = summary.map_column("knowledge", |level| format!("{level} knowledge"));
    let chart = Chart::new_bars("Targets", &labeled_summary)
        .with_x_axis("namespace", "Namespace")
        .with_y_axis("targets", "Proteins");
    Ok(Section::new()
        .with_block(chart.with_colour_column("knowledge"))
        .with_block(Listing::new("Benchmarks", &summary)))
}
