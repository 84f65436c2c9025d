//! The report section of the `panel` step.

use cokin_report_model::{Listing, Section};
use cokin_results::panel::PanelTable;
use cokin_step_api::{Result, StepResult};

use crate::load::load_table;

/// Lists the genomes.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let genomes = load_table(result, PanelTable::SCHEMA)?
        .select_columns(&["genome", "organism", "phylum", "class", "order"]);
    Ok(Section::new().with_block(Listing::new("The panel", &genomes)))
}
