//! The report section of the `orthomcl` step.

use cokin_report_model::{Chart, Listing, Section};
use cokin_results::orthomcl::{GroupSizeTable, GroupedSpeciesTable};
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Lists the species, and plots the group sizes.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let species = load_table(result, GroupedSpeciesTable::SCHEMA)?;
    let chart = Chart::new_points("Group sizes", &load_table(result, GroupSizeTable::SCHEMA)?)
        .with_x_axis("size", "Proteins")
        .with_y_axis("groups", "Groups");
    Ok(Section::new()
        .with_block(Listing::new("Proteins in groups", &species))
        .with_block(chart.with_log_x().with_log_y()))
}
