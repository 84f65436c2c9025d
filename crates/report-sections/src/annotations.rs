//! The report section of the `annotations` step.

use cokin_report_model::{Chart, Listing, Section};
use cokin_results::annotations::AnnotationSummaryTable;
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Plots and lists the annotated proteins of each species.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let summary = load_table(result, AnnotationSummaryTable::SCHEMA)?;
    let chart = Chart::new_bars("Annotated proteins", &summary)
        .with_x_axis("species", "Species")
        .with_y_axis("proteins", "Proteins");
    Ok(Section::new()
        .with_block(chart.with_colour_column("namespace"))
        .with_block(Listing::new("Annotations", &summary)))
}
