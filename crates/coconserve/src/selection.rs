//! Selects the proteins with informative profiles for comparison.

use std::cmp::Ordering;

use cokin_ids::ProteinIndex;
use cokin_profile::Profiles;

use crate::panel::Strains;

/// The minimum genome count of a protein. Below it, unrelated proteins often have identical
/// profiles by chance.
pub const MIN_GENOME_COUNT: usize = 3;

/// The inclusive range of the fraction of genomes that must contain a protein for comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrequencyRange {
    /// The minimum fraction.
    pub min: f64,
    /// The maximum fraction.
    pub max: f64,
}

/// The paper's 10% to 90%.
impl Default for FrequencyRange {
    fn default() -> Self {
        Self { min: 0.1, max: 0.9 }
    }
}

/// The proteins selected for comparison, and the excluded protein count for each exclusion reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProteinSelection {
    /// The informative proteins, in ascending order.
    pub proteins: Vec<ProteinIndex>,
    /// The number of proteins below the minimum genome count.
    pub rare_count: usize,
    /// The number of proteins that reach the minimum genome count, but not the minimum count of
    /// independent genomes.
    pub strain_specific_count: usize,
    /// The number of proteins above the maximum genome count.
    pub ubiquitous_count: usize,
}

impl FrequencyRange {
    /// Returns `Less` if `presence_count / genome_count` is below the range, `Greater` if above,
    /// and otherwise `Equal`. A frequency of 0 or 1 is always out of range.
    pub fn compare_frequency(self, presence_count: usize, genome_count: usize) -> Ordering {
        // Division is correctly rounded, so 27 / 270 equals the literal 0.1.
        let frequency = presence_count as f64 / genome_count as f64;
        let is_rare = presence_count == 0 || frequency < self.min;
        (!is_rare && (presence_count == genome_count || frequency > self.max)).cmp(&is_rare)
    }

    /// Returns the proteins within this prevalence range that occur in at least
    /// [`MIN_GENOME_COUNT`] independent genomes, in ascending order.
    pub fn select_informative(self, profiles: &Profiles) -> Vec<ProteinIndex> {
        self.select_proteins(profiles, MIN_GENOME_COUNT, &Strains::from_profiles(profiles)).proteins
    }

    /// Selects the proteins within this prevalence range that occur in at least `min_genome_count`
    /// genomes that are independent according to `strains`.
    pub fn select_proteins(
        self,
        profiles: &Profiles,
        min_genome_count: usize,
        strains: &Strains,
    ) -> ProteinSelection {
        let mut selection = ProteinSelection::default();
        for protein in profiles.get_proteins().iter_indices() {
            let presence_count = profiles.count_presences(protein);
            let genomes = profiles.iter_present_genomes(protein);
            match self.compare_frequency(presence_count, profiles.get_genomes().len()) {
                Ordering::Greater => selection.ubiquitous_count += 1,
                Ordering::Less => selection.rare_count += 1,
                _ if presence_count < min_genome_count => selection.rare_count += 1,
                _ if strains.has_independent_genomes(genomes, min_genome_count) => {
                    selection.proteins.push(protein)
                }
                _ => selection.strain_specific_count += 1,
            }
        }
        selection
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequency_bounds_are_inclusive() {
        let accepted_counts: Vec<_> = (0..=270)
            .filter(|&presence_count| {
                FrequencyRange::default().compare_frequency(presence_count, 270).is_eq()
            })
            .collect();
        assert_eq!(accepted_counts, (27..=243).collect::<Vec<_>>());
    }

    #[test]
    fn excludes_constant_and_rare_profiles() {
        let rows = [("all", "1111"), ("none", "0000"), ("three", "1110"), ("two", "1100")];
        let range = FrequencyRange { min: 0.0, max: 1.0 };
        assert_eq!(range.select_informative(&Profiles::from_rows(rows)), [ProteinIndex(2)]);
    }
}
