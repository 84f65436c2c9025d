//! The findings and warnings reported by the `predict` step.

use std::collections::BTreeMap;

use cokin_ids::{Proteins, Taxa};
use cokin_predict::{
    AnnotationState, MIN_TRAINING_PROTEINS, PredictionTotals, SkipReason, TrainingSummary,
};
use cokin_results::predict::EvidenceFormatter;
use cokin_step_api::Notes;
use cokin_text::{format_count, format_quantity};
use itertools::Itertools;

/// Warns if the scores of a classifier are not calibrated probabilities.
pub fn report_training(notes: &Notes, summary: &TrainingSummary) {
    let consequence = "so `score` is empty there, and `raw_score` holds an uncalibrated vote that is not a probability";
    let namespace = summary.namespace.as_str();
    let counts = format!("{}, minimum {MIN_TRAINING_PROTEINS}", summary.protein_count);
    notes.add_warning(match (summary.skip_reason, summary.annotation_state) {
        (Some(SkipReason::TooFewProteins), AnnotationState::Annotated) => {
            format!("too few proteins have several {namespace} terms to train on ({counts}), {consequence}")
        }
        (Some(SkipReason::TooFewProteins), _) => {
            format!("too few annotated proteins to train the {namespace} model ({counts}), {consequence}")
        }
        (Some(SkipReason::NoTrainingHomologs), _) => format!(
            "`hits` has no hit between two proteins with {namespace} terms to train on, {consequence}; \
            search the annotated proteomes against each other too"
        ),
        (None, AnnotationState::NewSpecies) if !summary.uses_species_folds => {
            "with one annotated species, the probabilities for a new species are trained on paralogs, \
            and are only approximate; add a second annotated species".to_owned()
        }
        (None, _) => return,
    });
}

/// Returns the taxon of each species listed in `taxa`, and warns about unmatched entries of `taxa`.
pub fn match_taxa<'a>(
    notes: &Notes,
    taxa: &Taxa,
    proteins: &'a Proteins,
) -> BTreeMap<&'a str, u32> {
    let match_entry = |(name, taxon)| {
        let species =
            taxa.match_species(name, proteins.iter_species_names()).inspect_err(|error| {
                notes.add_warning(format!(
                    "no protein has the species `{name}` of `taxa`; {}",
                    error.format_hint()
                ));
            });
        Some((species.ok()?, taxon))
    };
    taxa.iter_entries().filter_map(match_entry).collect()
}

pub fn report_own_genomes(notes: &Notes, genomes: &[String]) {
    if !genomes.is_empty() {
        let names = genomes.join(", ");
        notes.add_finding(format!("These genomes of `profiles` are the proteins' own or its strains, and are no evidence: {names}."));
    }
}

pub fn report_totals(
    notes: &Notes,
    totals: &PredictionTotals,
    target_count: usize,
    formatter: &EvidenceFormatter,
) {
    notes.add_count("terms excluded as absent from their species", totals.out_of_scope_count);
    notes.add_finding(format!(
        "{} of {} have a new GO term that stands well above its base rate.",
        format_count(totals.shortlisted_count),
        format_quantity(target_count, "target"),
    ));
    let mut highlights = totals.highlights.iter().map(|(target, prediction)| {
        let (name, term) =
            (formatter.get_display_name(target), formatter.ontology.get_name(prediction.term));
        format!("{name}, {term} ({:.2})", prediction.score)
    });
    if !totals.highlights.is_empty() {
        notes.add_finding(format!(
            "Of the unannotated proteins, these gain most: {}.",
            highlights.join("; ")
        ));
    }
}
