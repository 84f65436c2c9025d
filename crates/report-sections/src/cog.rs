//! Expands COG category letters to readable labels.

use cokin_formats::cog::CogCategory;
use cokin_step_api::StepResult;

/// Formats the labels of one result. Labels of a non-COG column are unchanged.
#[derive(Clone, Copy)]
pub struct LabelFormatter {
    is_cog: bool,
}

impl LabelFormatter {
    /// Creates a formatter. `is_cog` states whether the labels are COG category letters.
    pub fn new(is_cog: bool) -> Self {
        Self { is_cog }
    }

    /// Creates the formatter for the `column` parameter of `result`.
    pub fn from_result(result: &StepResult) -> Self {
        let column = result.params.get("column").and_then(|column| column.as_str());
        Self::new(column.is_some_and(|name| name.to_lowercase().contains("cog")))
    }

    fn find_category(self, label: &str) -> Option<CogCategory> {
        CogCategory::from_letter(label).filter(|_| self.is_cog)
    }

    /// Expands each label in `cell`, as in "Motility (N)".
    pub fn format_labels(self, cell: &str) -> String {
        let format_label = |label| match self.find_category(label) {
            Some(cog) => format!("{} ({label})", cog.short_name),
            None => label.to_owned(),
        };
        cell.split('|').map(format_label).collect::<Vec<_>>().join("|")
    }

    /// Returns the COG class of `label`, for figures in which twenty colours are indistinguishable.
    pub fn get_class_name(self, label: &str) -> String {
        self.find_category(label).map_or(label, |cog| cog.class).to_owned()
    }
}
