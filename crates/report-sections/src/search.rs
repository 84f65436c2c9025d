//! The report section of the `search` step.

use cokin_aligner::MAX_EVALUE;
use cokin_report_model::Section;
use cokin_step_api::{Result, StepResult};

/// Builds a section that describes the search method.
pub fn build_section(result: &StepResult) -> Result<Section> {
    let get_param = |key| result.params.get(key).and_then(|value| value.as_str()).unwrap_or("");
    let aligner = match get_param("aligner") {
        "blast" => "BLAST+".to_owned(),
        _ => format!("DIAMOND ({})", get_param("sensitivity")),
    };
    Ok(Section::new().with_text(format!(
            "Searched with {aligner}, with no cap on hits, up to an E-value of {MAX_EVALUE} at each genome's own size."
        )))
}
