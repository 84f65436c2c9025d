//! The report section of the `mcl` step.

use cokin_report_model::{Chart, Section};
use cokin_results::mcl::ClusterSizeTable;
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Plots the cluster sizes.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let chart = Chart::new_points("Cluster sizes", &load_table(result, ClusterSizeTable::SCHEMA)?);
    let chart = chart.with_x_axis("size", "Proteins").with_y_axis("clusters", "Clusters");
    Ok(Section::new().with_block(chart.with_log_x().with_log_y()))
}
