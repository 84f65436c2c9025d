//! Computes per-species statistics of the ortholog groups.

use std::collections::{BTreeMap, BTreeSet};

use cokin_homology::Groups;
use cokin_ids::Proteins;

use super::sequences::Sequences;

/// The protein counts for one species.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpeciesCounts<'a> {
    /// The species.
    pub species: &'a str,
    /// The number of its proteins.
    pub protein_count: usize,
    /// The number of them that are in a group.
    pub grouped_count: usize,
}

/// The statistics of a set of ortholog groups.
#[derive(Clone, Debug)]
pub struct GroupStatistics<'a> {
    /// The counts per species, sorted by species name.
    pub species: Vec<SpeciesCounts<'a>>,
    /// The number of groups of each size.
    pub size_counts: BTreeMap<usize, usize>,
    /// The number of groups with a protein of every species.
    pub core_count: usize,
    /// The number of groups with exactly one protein of every species.
    pub single_copy_count: usize,
}

impl<'a> GroupStatistics<'a> {
    /// Computes the statistics of `groups`, which were clustered from `sequences`.
    pub fn new(sequences: &'a Sequences, groups: &Groups) -> Self {
        let names = sequences.get_species();
        let count_by_species = |proteins: &Proteins| {
            let mut counts = vec![0; names.len()];
            for species in proteins.iter_indices().filter_map(|index| proteins.get_species(index)) {
                counts[names.partition_point(|name| name.as_str() < species)] += 1;
            }
            counts
        };
        let [protein_counts, grouped_counts] =
            [sequences.get_proteins(), groups.get_proteins()].map(count_by_species);
        let species = names.iter().enumerate().map(|(index, species)| SpeciesCounts {
            species,
            protein_count: protein_counts[index],
            grouped_count: grouped_counts[index],
        });
        let (mut size_counts, mut core_count, mut single_copy_count) = (BTreeMap::new(), 0, 0);
        for members in groups.iter_indices().map(|group| groups.get_members(group)) {
            *size_counts.entry(members.len()).or_default() += 1;
            let member_species: BTreeSet<_> =
                members.iter().map(|&member| groups.get_proteins().get_species(member)).collect();
            if member_species.len() == names.len() {
                core_count += 1;
                single_copy_count += usize::from(members.len() == names.len());
            }
        }
        Self { species: species.collect(), size_counts, core_count, single_copy_count }
    }
}
