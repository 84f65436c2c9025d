//! The report section of the `profile` step.

use cokin_report_model::{Chart, Section};
use cokin_results::profile::GenomeContentTable;
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Plots the number of proteins per genome.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let genomes = load_table(result, GenomeContentTable::SCHEMA)?;
    let chart = Chart::new_histogram("Proteins per genome", &genomes)
        .with_x_axis("proteins", "Proteins that the genome holds")
        .with_count_axis("Genomes")
        .with_caption("A genome with very few may be incomplete, and its absences false.");
    Ok(Section::new().with_block(chart))
}
