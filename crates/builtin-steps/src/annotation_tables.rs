//! Writes the annotation tables common to multiple steps.

use cokin_evaluate::compute_information_accretion;
use cokin_ids::ProteinIndex;
use cokin_ontology::{Annotations, Ontology};
use cokin_results::annotations::{AccretionTable, AnnotationTable};
use cokin_step_api::{Result, StepContext};

/// Writes `annotations` to `file_name` with the [`AnnotationTable`] schema.
pub fn write_annotations(
    context: &StepContext,
    file_name: &str,
    ontology: &Ontology,
    annotations: &Annotations,
) -> Result<()> {
    let table = AnnotationTable::new(ontology, annotations);
    let mut writer = context.create_table(file_name, &table)?;
    writer.write_rows_parallel(annotations.get_proteins().len(), |index, rows| {
        for item in table.list_rows(ProteinIndex::new(index)) {
            rows.append_item(&table, item);
        }
    })?;
    Ok(writer.finish_table()?)
}

/// Writes the [`AccretionTable`] of `annotations`.
pub fn write_accretion(
    context: &StepContext,
    ontology: &Ontology,
    annotations: &Annotations,
) -> Result<()> {
    let bits = compute_information_accretion(ontology, annotations);
    context.write_table(AccretionTable { ontology }, ontology.iter_terms().zip(bits))
}
