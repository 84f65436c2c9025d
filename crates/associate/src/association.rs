//! Tests every protein against a trait, and ranks the results.

use std::sync::atomic::{AtomicU64, Ordering};

use cokin_ids::ProteinIndex;
use cokin_phylogeny::Tree;
use cokin_profile::{Profiles, bits};
use cokin_progress::Progress;
use rayon::prelude::*;

use crate::clustering::cluster_genomes;
use crate::contrasts::ContrastTest;
use crate::error::AssociationError;
use crate::events::{EventTest, History};
use crate::phenotype::Phenotype;

/// An association is significant if its adjusted p-value is below this threshold.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// The number of proteins tested between consecutive progress reports.
const BATCH_SIZE: usize = 256;

/// The test statistics for the association of one protein with the trait.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Association {
    /// The protein.
    pub protein: ProteinIndex,
    /// The two-sided p-value, corrected for phylogeny. Always greater than 0.
    pub p_value: f64,
    /// `p_value` after Benjamini-Hochberg correction over all tested proteins.
    pub p_adjusted: f64,
    /// The correlation of the independent contrasts. Negative if the protein is associated with the
    /// absence of the trait.
    pub correlation: f64,
    /// The number of genomes with the trait that have the protein.
    pub with_trait_count: usize,
    /// The number of genomes without the trait that have the protein.
    pub without_trait_count: usize,
    /// The number of branches on which the protein and the trait were both gained or both lost.
    pub same_change_count: usize,
    /// The number of branches on which one was gained and the other lost.
    pub opposite_change_count: usize,
}

/// The results for one trait.
#[derive(Clone, Debug, PartialEq)]
pub struct Associations {
    /// The association of each protein present in some but not all genomes with a known trait
    /// state, sorted by ascending p-value.
    pub ranking: Vec<Association>,
    /// The minimum number of gains and losses of the trait on the tree. If this count is 1, every
    /// p-value is 1.
    pub trait_change_count: usize,
    /// The tree built by clustering the genomes with a known trait state, if no input tree was
    /// provided.
    pub clustered_tree: Option<Tree>,
}

impl Associations {
    /// Returns the number of proteins whose adjusted p-value is below [`SIGNIFICANCE_LEVEL`].
    pub fn count_significant(&self) -> usize {
        self.ranking.partition_point(|association| association.p_adjusted < SIGNIFICANCE_LEVEL)
    }
}

/// Tests each protein of `profiles` against `phenotype`, which must have been read for the same
/// genomes. If `tree` is `None`, the genomes are [clustered](cluster_genomes) by gene content.
pub fn find_associations(
    profiles: &Profiles,
    phenotype: &Phenotype,
    tree: Option<&Tree>,
    progress: Progress,
) -> Result<Associations, AssociationError> {
    let (profiles, states) = (profiles.select_genomes(&phenotype.genomes), &phenotype.states);
    let mut clustered_tree = None;
    let tree = match tree {
        Some(tree) => tree,
        None => clustered_tree.insert(cluster_genomes(&profiles)?),
    };
    let phylogeny = tree.prune_to_genomes(profiles.get_genomes())?;
    let is_variable = |&protein: &_| (1..states.len()).contains(&profiles.count_presences(protein));
    let proteins: Vec<_> = profiles.get_proteins().iter_indices().filter(is_variable).collect();
    let infer_history = |&protein: &_| {
        let row = profiles.get_row(protein);
        History::infer_states(&phylogeny, |genome| bits::get_bit(row, genome))
    };
    let histories: Vec<_> = proteins.par_iter().map(infer_history).collect();
    let event_test = EventTest::new(&phylogeny, states, &histories);
    let contrast_test = ContrastTest::new(&phylogeny, states);
    let trait_change_count = event_test.count_trait_changes();

    let test_protein = |(&protein, history): (&ProteinIndex, &History)| {
        let row = profiles.get_row(protein);
        let contrasts = contrast_test.test_profile(|genome| bits::get_bit(row, genome));
        let events = event_test.test_history(history);
        let min_p_value = contrasts.p_value.min(events.p_value);
        let p_value = if trait_change_count > 1 { 2.0 * min_p_value } else { 1.0 };
        let with_trait_count =
            bits::iter_ones(row.iter().copied()).filter(|&genome| states[genome]).count();
        Association {
            protein,
            p_value: p_value.clamp(f64::MIN_POSITIVE, 1.0),
            p_adjusted: 1.0,
            correlation: contrasts.correlation,
            with_trait_count,
            without_trait_count: bits::count_ones(row) - with_trait_count,
            same_change_count: events.same_count,
            opposite_change_count: events.opposite_count,
        }
    };
    let completed_count = AtomicU64::new(0);
    let test_batch = |(batch, histories): (&[ProteinIndex], &[History])| {
        let completed_count = completed_count.fetch_add(batch.len() as u64, Ordering::Relaxed);
        progress(completed_count, proteins.len() as u64)
            .then(|| batch.iter().zip(histories).map(test_protein).collect())
    };
    let batches = proteins.par_chunks(BATCH_SIZE).zip(histories.par_chunks(BATCH_SIZE));
    let batches: Option<Vec<Vec<_>>> = batches.map(test_batch).collect();
    let mut ranking = batches.ok_or(AssociationError::Cancelled)?.concat();

    ranking.sort_by(|left, right| {
        (left.p_value.total_cmp(&right.p_value))
            .then(right.correlation.abs().total_cmp(&left.correlation.abs()))
    });
    let p_values: Vec<_> = ranking.iter().map(|association| association.p_value).collect();
    let adjusted_p_values = cokin_stats::apply_benjamini_hochberg(&p_values);
    for (association, p_adjusted) in ranking.iter_mut().zip(adjusted_p_values) {
        association.p_adjusted = p_adjusted;
    }
    Ok(Associations { ranking, trait_change_count, clustered_tree })
}
