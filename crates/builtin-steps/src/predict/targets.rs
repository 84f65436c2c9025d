//! Applies the configuration keys that select the target proteins.

use cokin_formats::names::ProteinNames;
use cokin_ids::{CatalogInput, IdMap, ProteinCatalog, Taxa};
use cokin_predict::{Target, expand_target_names};
use cokin_results::predict::EvidenceFormatter;
use cokin_step_api::{Notes, Result, StepContext, StepError};
use cokin_text::format_quantity;
use itertools::Itertools;

use super::keys::Predict;
use crate::inputs::protein_list::ProteinListInput;
use crate::join::{build_catalog, check_join};

/// The minimum target count for the match rate check. In a shorter list, all targets may be
/// unknown; each is then reported in its output row.
const MIN_CHECKED_TARGETS: usize = 10;

/// Joins `inputs` and the `targets` input. Returns the protein catalog, and the target list if the
/// `targets` key is set.
pub fn join_inputs(
    context: &StepContext,
    keys: &Predict,
    inputs: &[CatalogInput],
    (idmap, taxa): (&IdMap, &Taxa),
) -> Result<(ProteinCatalog, Option<Vec<Target>>)> {
    let catalog = build_catalog(inputs, idmap, taxa)?;
    let names: Vec<_> = catalog.iter_inputs().map(|(name, _)| name).collect();
    for (index, &name) in names.iter().enumerate().skip(1) {
        // The proteins of a new genome are absent from `annotations`, so a match with any preceding
        // input is sufficient.
        let is_joinable =
            |other_name: &&&str| catalog.join_input(name, &[other_name]).check_match_rate().is_ok();
        let other_name = names[..index].iter().find(is_joinable).unwrap_or(&names[0]);
        check_join(context.notes, name, other_name, catalog.join_input(name, &[other_name]))?;
    }
    let Some(list) = &keys.targets else { return Ok((catalog, None)) };
    let list = ProteinListInput::load_selected(context, list, keys.targets_column.as_deref())?;
    let proteins = catalog.get_proteins();
    let gene_names = context.load_optional_input(&keys.names.names)?.map(|table| {
        let rows = proteins.join_proteins(table.get_keys(), idmap);
        ProteinNames::new(&table, proteins.iter_indices().map(|protein| rows.get(protein)))
    });
    let gene_names = gene_names.unwrap_or_default();
    let list = expand_target_names(&list, proteins, idmap, |protein| gene_names.get_name(protein));
    let catalog =
        build_catalog(&[inputs, &[CatalogInput::new("targets", &list)]].concat(), idmap, taxa)?;
    if list.len() >= MIN_CHECKED_TARGETS {
        check_join(
            context.notes,
            "targets",
            "the evidence",
            catalog.join_input("targets", &names),
        )?;
    }
    let targets = Target::from_list(&catalog, "targets", &list);
    let unknown_targets = targets.iter().filter(|target| target.is_unknown).collect_vec();
    if let Some(Target { label, .. }) = unknown_targets.first() {
        let quantity = format_quantity(unknown_targets.len(), "target");
        context.notes.add_warning(format!(
            "no other input contains {quantity}, such as `{label}`; only base rates are predicted for those"
        ));
    }
    Ok((catalog, Some(targets)))
}

/// Retains the `targets` that match a pattern in `only`. Retains all targets if `only` is empty.
pub fn filter_targets(
    notes: &Notes,
    keys: &Predict,
    targets: &mut Vec<Target>,
    formatter: &EvidenceFormatter,
) -> Result<()> {
    let patterns = keys.parse_patterns()?;
    let is_match = |target: &Target, pattern| {
        target.matches_pattern(
            pattern,
            formatter.proteins,
            formatter.names[target.protein.to_usize()],
        )
    };
    targets.retain(|target| {
        patterns.is_empty() || patterns.iter().any(|pattern| is_match(target, pattern))
    });
    let unmatched_patterns =
        patterns.iter().filter(|pattern| !targets.iter().any(|target| is_match(target, pattern)));
    let unmatched_text = unmatched_patterns.map(|pattern| format!("`{pattern}`")).join(" or ");
    let message = format!("no target id or name matches `only` pattern {unmatched_text}");
    if !unmatched_text.is_empty() && targets.is_empty() {
        let hint = "matching is case-sensitive, and gene names come from `names`";
        return Err(StepError::new(message).with_hint(hint).with_key("only"));
    } else if !unmatched_text.is_empty() {
        notes.add_warning(message);
    }
    Ok(())
}

/// Returns the species listed in `hold-out`, normalized to their spelling in `annotated_species`.
pub fn match_held_out_species<'a>(
    notes: &Notes,
    keys: &Predict,
    taxa: &Taxa,
    annotated_species: impl Iterator<Item = Option<&'a str>> + Clone,
) -> Result<Vec<&'a str>> {
    let unnamed_count = annotated_species.clone().filter(Option::is_none).count();
    if !keys.hold_out.is_empty() && unnamed_count > 0 {
        notes.add_warning(format!(
            "no input specifies the species of {} of `annotations`, so `hold-out` may not exclude all \
            annotations of its species; add a column `species` to `annotations`",
            format_quantity(unnamed_count, "protein")
        ));
    }
    let match_species = |name: &String| {
        taxa.match_species(name, annotated_species.clone().flatten().unique().sorted()).map_err(
            |error| {
                let message = format!("no annotated protein matches `hold-out` species `{name}`");
                StepError::new(message).with_hint(error.format_hint()).with_key("hold-out")
            },
        )
    };
    keys.hold_out.iter().map(match_species).collect()
}
