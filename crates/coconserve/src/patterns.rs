//! The distinct profiles of a protein set, encoded and sorted by size.

use cokin_ids::ProteinIndex;
use cokin_profile::Profiles;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::kernel::RowStatistics;
use crate::measure::{EncodedProfile, Scorer};

/// Deduplicated profiles: proteins with equal profiles map to one pattern, which is scored once.
pub struct Patterns {
    word_count: usize,
    /// In order of first occurrence.
    codes: Vec<u64>,
    code_indices: Vec<usize>,
    pub extents: Vec<RowStatistics>,
    /// The proteins of each pattern, in ascending order.
    pub members: Vec<Vec<ProteinIndex>>,
    /// The pattern of each protein that is compared.
    pub pattern_by_protein: Vec<Option<u32>>,
}

impl Patterns {
    pub fn new(profiles: &Profiles, proteins: &[ProteinIndex], scorer: &dyn Scorer) -> Self {
        let mut pattern_by_profile =
            FxHashMap::with_capacity_and_hasher(proteins.len(), Default::default());
        let mut members: Vec<Vec<ProteinIndex>> = Vec::new();
        for &protein in proteins {
            let pattern =
                *pattern_by_profile.entry(profiles.get_row(protein)).or_insert(members.len());
            match members.get_mut(pattern) {
                Some(members) => members.push(protein),
                None => members.push(vec![protein]),
            }
        }

        let word_count = scorer.count_code_words();
        let mut codes = vec![0; members.len() * word_count];
        let extents: Vec<_> = (codes.par_chunks_mut(word_count.max(1)).zip(&members))
            .map(|(code, members)| scorer.encode_profile(profiles.get_row(members[0]), code))
            .collect();
        let mut sorted_indices: Vec<_> = (0..extents.len()).collect();
        sorted_indices
            .par_sort_by(|&left, &right| extents[left].size.total_cmp(&extents[right].size));

        let members: Vec<_> = sorted_indices
            .iter()
            .map(|&pattern_index| std::mem::take(&mut members[pattern_index]))
            .collect();
        let mut pattern_by_protein = vec![None; profiles.get_proteins().len()];
        for (pattern, members) in (0..).zip(&members) {
            members
                .iter()
                .for_each(|protein| pattern_by_protein[protein.to_usize()] = Some(pattern));
        }
        let extents = sorted_indices.iter().map(|&pattern_index| extents[pattern_index]).collect();
        Self {
            word_count,
            codes,
            code_indices: sorted_indices,
            extents,
            members,
            pattern_by_protein,
        }
    }

    pub fn count_patterns(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn get_code(&self, pattern: usize) -> EncodedProfile<'_> {
        let bits = &self.codes[self.code_indices[pattern] * self.word_count..][..self.word_count];
        EncodedProfile { bits, statistics: self.extents[pattern] }
    }
}
