//! Writes clusters as gene sets for enrichment analysis tools.

use cokin_formats::gmt::{write_background, write_gmt};
use cokin_ids::{ProteinIndex, Proteins};
use cokin_step_api::{OutputSpec, Result, StepContext};

pub const CLUSTER_SETS: OutputSpec =
    OutputSpec::new("clusters.gmt", "The clusters as gene sets, for enrichment tools.");
pub const BACKGROUND: OutputSpec =
    OutputSpec::new("background.txt", "The network's proteins, as the background of those sets.");

/// Writes [`CLUSTER_SETS`] and [`BACKGROUND`].
pub fn write_cluster_sets<'a>(
    context: &StepContext,
    proteins: &Proteins,
    clusters: impl Iterator<Item = &'a [ProteinIndex]>,
) -> Result<()> {
    let get_label = |protein| proteins.get_label(protein);
    let sets = (1..).zip(clusters).map(|(number, members): (usize, _)| {
        (format!("cluster_{number}"), "na", members.iter().copied().map(get_label))
    });
    write_gmt(sets, context.create_output_file(CLUSTER_SETS.name)?)?;
    let ids = proteins.iter_indices().map(get_label);
    Ok(write_background(ids, context.create_output_file(BACKGROUND.name)?)?)
}
