//! The report section of the `interactions` step.

use cokin_report_model::{Chart, Listing, Section};
use cokin_results::interactions::{InteractionSummaryTable, SourceTable};
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Lists the networks, and plots the interaction count per source.
pub fn build_section(result: &StepResult) -> Result<Section> {
    // An unnamed species is labelled by its taxon id, which must not plot on a numeric axis.
    let format_species = |species: &str| match species.parse::<u64>() {
        Ok(id) => format!("taxon {id}"),
        Err(_) => species.to_owned(),
    };
    let networks = load_table(result, InteractionSummaryTable::SCHEMA)?
        .map_column("species", format_species)
        .map_column("taxa", |ids| format!("NCBI {ids}"));
    let sources = load_table(result, SourceTable::SCHEMA)?.map_column("species", format_species);
    let chart = Chart::new_bars("Interactions by source", &sources)
        .with_x_axis("species", "Species")
        .with_y_axis("edges", "Interactions")
        .with_colour_column("source");
    Ok(Section::new().with_block(Listing::new("Networks", &networks)).with_block(chart))
}
