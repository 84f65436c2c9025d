//! Computes co-conservation evidence for another method, with all of this crate's false-positive
//! filters applied.

use cokin_ids::ProteinIndex;
use cokin_profile::{GenomeIndex, Profiles};
use cokin_progress::Progress;

use crate::comparison::Comparison;
use crate::direction::Direction;
use crate::error::ComparisonError;
use crate::link::Link;
use crate::measure::Measure;
use crate::panel::Strains;
use crate::selection::{FrequencyRange, MIN_GENOME_COUNT};

/// A group of tied partners is omitted if it would raise a protein's partner count above this
/// limit, to bound memory usage.
const MAX_TIED_PARTNERS: usize = 2_000;

/// The profiles restricted to the genomes that are independent of the query, and the proteins to
/// compare.
#[derive(Clone, Debug)]
pub struct IndependentProfiles {
    /// The profiles without `own_genomes`. Protein indices are unchanged.
    pub profiles: Profiles,
    /// The informative proteins, in ascending order.
    pub proteins: Vec<ProteinIndex>,
    /// The column indices of the query genome and its strains in the original profiles.
    pub own_genomes: Vec<GenomeIndex>,
}

impl IndependentProfiles {
    /// Removes the query genome and its strains, and selects the proteins in `range` that occur in
    /// at least [`MIN_GENOME_COUNT`] of the remaining genomes, counting the strains of one species
    /// as one genome.
    pub fn new(profiles: &Profiles, range: FrequencyRange) -> Self {
        let strains = Strains::from_profiles(profiles);
        let genomes = (0..profiles.get_genomes().len()).map(GenomeIndex::new);
        let (own_genomes, other_genomes): (Vec<_>, Vec<_>) =
            genomes.partition(|&genome| strains.is_own_genome(genome));
        let other_profiles = profiles.select_genomes(&other_genomes);
        let is_informative = |&protein: &ProteinIndex| {
            let genomes = profiles.iter_present_genomes(protein);
            let presence_count = other_profiles.count_presences(protein);
            range.compare_frequency(presence_count, other_genomes.len()).is_eq()
                && strains.has_independent_genomes(genomes, MIN_GENOME_COUNT)
        };
        let proteins = profiles.get_proteins().iter_indices().filter(is_informative).collect();
        Self { profiles: other_profiles, proteins, own_genomes }
    }

    /// Returns, by protein index, the `partner_count` partners with the highest Pearson's r above
    /// `threshold`, plus any partners tied with the lowest-ranked of them.
    pub fn find_partners(
        &self,
        partner_count: usize,
        threshold: f64,
        progress: Progress,
    ) -> Result<Vec<Vec<Link>>, ComparisonError> {
        Comparison::new(&self.profiles, &self.proteins, Measure::Pearson, None)?
            .with_max_tied_partners(MAX_TIED_PARTNERS)
            .find_partners(partner_count, threshold, Direction::Positive, progress)
    }
}
