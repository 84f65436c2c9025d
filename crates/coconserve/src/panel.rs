//! Detects redundant genomes in a panel: strains of the same species, and the query genome.

use cokin_ids::ProteinIndex;
use cokin_profile::{GenomeIndex, Profiles};
use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

use crate::comparison::Comparison;
use crate::direction::Direction;
use crate::error::ComparisonError;
use crate::link::FixedPointScore;
use crate::measure::Measure;
use crate::sweep::MatchSink;

/// Genomes whose protein sets have a Jaccard index above this value are strains of one species.
const REDUNDANCY_THRESHOLD: f64 = 0.9;

/// The maximum number of proteins sampled to compare genomes.
const MAX_SAMPLE_SIZE: usize = 4096;

/// The minimum number of distinct profiles for strain detection. Below this count, unrelated
/// genomes have similar protein sets by chance.
const MIN_DISTINCT_PROFILES: usize = 30;

/// A panel with fewer independent genomes than this is treated as a pangenome, with each strain as
/// a separate sample.
const MIN_SPECIES_COUNT: usize = 3;

/// A partition of the panel genomes into same-species strain groups, by protein set similarity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strains {
    /// The group index of each genome, or `None` for the query genome and its strains.
    groups: Vec<Option<usize>>,
}

impl Strains {
    /// Treats each genome of `profiles` as independent.
    pub fn new_independent(profiles: &Profiles) -> Self {
        Self { groups: (0..profiles.get_genomes().len()).map(Some).collect() }
    }

    /// Groups the genomes that share over 90% of their proteins. A genome that contains over 90% of
    /// the proteins of one profiled species is classified as the source genome of that species.
    pub fn from_profiles(profiles: &Profiles) -> Self {
        let proteins = profiles.get_proteins().iter_indices();
        let proteins: Vec<_> =
            proteins.filter(|&protein| profiles.count_presences(protein) > 0).collect();
        let sample = sample_by_profile(profiles, &proteins, MAX_SAMPLE_SIZE, |_| ());
        let mut strains = Self::new_independent(profiles);
        if !has_diverse_profiles(profiles, &sample) {
            return strains;
        }
        for (genome, representative) in find_neighborhoods(profiles, &sample).representatives {
            strains.groups[genome] = Some(representative);
        }
        for genome in find_source_genomes(profiles, &sample) {
            if let own_group @ Some(_) = strains.groups[genome] {
                let members = strains.groups.iter_mut().filter(|group| **group == own_group);
                members.for_each(|group| *group = None);
            }
        }
        let genomes = (0..strains.groups.len()).map(GenomeIndex::new);
        match strains.has_independent_genomes(genomes, MIN_SPECIES_COUNT) {
            true => strains,
            false => Self::new_independent(profiles),
        }
    }

    /// Returns whether `genome` is the query genome or one of its strains.
    pub fn is_own_genome(&self, genome: GenomeIndex) -> bool {
        self.groups[genome.to_usize()].is_none()
    }

    /// Returns one representative genome per group, excluding the query genome's group, in
    /// ascending order.
    pub fn list_representatives(&self) -> Vec<GenomeIndex> {
        let genomes = (0..self.groups.len()).filter(|&genome| self.groups[genome] == Some(genome));
        genomes.map(GenomeIndex::new).collect()
    }

    /// Returns whether `genomes` span at least `min_count` groups, excluding the query genome's
    /// group.
    pub fn has_independent_genomes(
        &self,
        genomes: impl Iterator<Item = GenomeIndex>,
        min_count: usize,
    ) -> bool {
        let mut distinct_groups = Vec::new();
        for group in genomes.filter_map(|genome| self.groups[genome.to_usize()]) {
            if distinct_groups.len() == min_count {
                break;
            } else if !distinct_groups.contains(&group) {
                distinct_groups.push(group);
            }
        }
        distinct_groups.len() == min_count
    }
}

/// Returns whether `sample` has enough distinct profiles to distinguish unrelated genomes. `sample`
/// must be sorted by profile.
fn has_diverse_profiles(profiles: &Profiles, sample: &[ProteinIndex]) -> bool {
    let runs = sample.chunk_by(|&left, &right| profiles.get_row(left) == profiles.get_row(right));
    runs.count() >= MIN_DISTINCT_PROFILES
}

/// Returns the indices of the genomes that contain nearly all proteins of one species in `sample`.
fn find_source_genomes(profiles: &Profiles, sample: &[ProteinIndex]) -> Vec<usize> {
    let mut samples_by_species: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &protein in sample {
        let species = profiles.get_proteins().get_species(protein);
        samples_by_species.entry(species).or_default().push(protein);
    }
    let samples = samples_by_species.values();
    let samples = samples.filter(|proteins| has_diverse_profiles(profiles, proteins));
    let genomes = samples.flat_map(|proteins| {
        let mut protein_counts = vec![0_u32; profiles.get_genomes().len()];
        let presences = proteins.iter().flat_map(|&protein| profiles.iter_present_genomes(protein));
        presences.for_each(|genome| protein_counts[genome.to_usize()] += 1);
        let min_count = REDUNDANCY_THRESHOLD * proteins.len() as f64;
        (0..protein_counts.len()).filter(move |&index| f64::from(protein_counts[index]) > min_count)
    });
    genomes.collect()
}

/// Returns at most `max_count` elements of `proteins`, sampled at regular intervals after sorting
/// by profile and then by `get_key`, so that the sample does not depend on protein ids.
pub(crate) fn sample_by_profile<K: Ord>(
    profiles: &Profiles,
    proteins: &[ProteinIndex],
    max_count: usize,
    get_key: impl Fn(ProteinIndex) -> K + Sync,
) -> Vec<ProteinIndex> {
    let mut proteins = proteins.to_vec();
    proteins.par_sort_by_key(|&protein| (profiles.get_row(protein), get_key(protein)));
    let sample_size = proteins.len().min(max_count);
    (0..sample_size).map(|index| proteins[index * proteins.len() / sample_size]).collect()
}

/// Returns the effective genome count. A genome has weight `1/k`, where `k` genomes, itself
/// included, have over 90% of `proteins` in common with it. One without any has weight 0.
pub fn count_effective_genomes(profiles: &Profiles, proteins: &[ProteinIndex]) -> f64 {
    let sample = sample_by_profile(profiles, proteins, MAX_SAMPLE_SIZE, |_| ());
    find_neighborhoods(profiles, &sample).effective_count
}

struct Neighborhoods {
    effective_count: f64,
    /// For each genome that contains a sampled protein, its index and the index of the largest
    /// genome in its group.
    representatives: Vec<(usize, usize)>,
}

fn find_neighborhoods(profiles: &Profiles, sample: &[ProteinIndex]) -> Neighborhoods {
    let gene_contents = profiles.transpose_proteins(sample);
    let genomes = gene_contents.get_proteins();
    let rows: Vec<_> =
        genomes.iter_indices().filter(|&row| gene_contents.count_presences(row) > 0).collect();
    let scan_genomes = || -> Result<_, ComparisonError> {
        let comparison = Comparison::new(&gene_contents, &rows, Measure::Jaccard, None)?;
        let members = &comparison.patterns.members[..];
        let counter = MemberCounter { members, member_count: 0, max_pattern_index: 0 };
        let mut counters = vec![counter; members.len()];
        let direction = Direction::Positive;
        comparison.scan_patterns(&mut counters, REDUNDANCY_THRESHOLD, direction, &|_, _| true)?;
        let weights = members.iter().zip(&counters).map(|(pattern_members, counter)| {
            pattern_members.len() as f64 / counter.member_count as f64
        });

        // Patterns are sorted by size, so a pattern's root is resolved before the smaller ones'.
        let mut roots: Vec<_> = counters.iter().map(|counter| counter.max_pattern_index).collect();
        (0..roots.len()).rev().for_each(|pattern| roots[pattern] = roots[roots[pattern]]);
        let mut columns = vec![0; genomes.len()];
        for (column, name) in profiles.get_genomes().iter().enumerate() {
            if let Some(row) = genomes.find_in_species(None, name) {
                columns[row.to_usize()] = column;
            }
        }
        let get_column = |row: &ProteinIndex| columns[row.to_usize()];
        let representatives = members.iter().zip(roots).flat_map(|(pattern_members, root)| {
            pattern_members.iter().map(move |row| (get_column(row), get_column(&members[root][0])))
        });
        Ok(Neighborhoods {
            effective_count: weights.fold(0.0, |sum, weight| sum + weight),
            representatives: representatives.collect(),
        })
    };
    scan_genomes()
        .expect("a positive Jaccard scan cannot fail: it requires no `tree` and has no link limit")
}

/// Counts the members of the patterns that match.
#[derive(Clone)]
struct MemberCounter<'a> {
    members: &'a [Vec<ProteinIndex>],
    member_count: usize,
    max_pattern_index: usize,
}

impl MatchSink for MemberCounter<'_> {
    const IS_BIDIRECTIONAL: bool = true;

    fn add_match(&mut self, other_pattern: usize, _: FixedPointScore) {
        self.member_count += self.members[other_pattern].len();
        self.max_pattern_index = self.max_pattern_index.max(other_pattern);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_duplicate_genomes_once() {
        let profiles = Profiles::from_rows([("a", "1110"), ("b", "0001")]);
        assert_eq!(count_effective_genomes(&profiles, &[0, 1].map(ProteinIndex)), 2.0);
    }
}
