//! The report section of the `semsim` step.

use cokin_report_model::{Chart, Listing, Section};
use cokin_results::semsim::{DistributionTable, SemsimSummaryTable};
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Plots the distribution of the scores, and lists their summary.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let distribution = load_table(result, DistributionTable::SCHEMA)?;
    let chart = Chart::new_histogram("Similarity of the pairs", &distribution);
    Ok(Section::new()
        .with_block(chart.with_x_axis("score", "Similarity").with_y_axis("pairs", "Pairs"))
        .with_block(Listing::new("Scores", &load_table(result, SemsimSummaryTable::SCHEMA)?)))
}
