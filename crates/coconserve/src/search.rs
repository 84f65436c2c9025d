//! Expands pattern matches into protein links.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cokin_ids::ProteinIndex;
use cokin_progress::Progress;
use rayon::prelude::*;

use crate::comparison::Comparison;
use crate::direction::Direction;
use crate::error::ComparisonError;
use crate::link::{FixedPointScore, Link};
use crate::sweep::MatchSink;

impl Comparison<'_> {
    /// Returns the pairs that score strictly above `threshold`, sorted, smaller index first.
    pub fn find_links(
        &self,
        threshold: f64,
        direction: Direction,
        progress: Progress,
    ) -> Result<Vec<Link>, ComparisonError> {
        let mut matches =
            vec![Vec::<(u32, FixedPointScore)>::new(); self.patterns.count_patterns()];
        self.scan_patterns(&mut matches, threshold, direction, progress)?;
        for pattern in (0..matches.len()).rev() {
            let forward_matches = std::mem::take(&mut matches[pattern]);
            for &(other_pattern, score) in forward_matches
                .iter()
                .filter(|(other_pattern, _)| *other_pattern as usize != pattern)
            {
                matches[other_pattern as usize].push((pattern as u32, score));
            }
            matches[pattern] = forward_matches;
        }

        let iter_matches_after = |protein_a: ProteinIndex| {
            let pattern_matches = self.patterns.pattern_by_protein[protein_a.to_usize()]
                .map(|pattern| &matches[pattern as usize]);
            pattern_matches.into_iter().flatten().map(move |&(other_pattern, score)| {
                let members = &self.patterns.members[other_pattern as usize];
                (&members[members.partition_point(|&protein_b| protein_b <= protein_a)..], score)
            })
        };
        let iter_proteins =
            || (0..self.profiles.get_proteins().len()).into_par_iter().map(ProteinIndex::new);
        let link_counts: Vec<usize> = iter_proteins()
            .map(|protein_a| iter_matches_after(protein_a).map(|(members, _)| members.len()).sum())
            .collect();

        let placeholder = Link {
            protein_a: ProteinIndex(0),
            protein_b: ProteinIndex(0),
            score: FixedPointScore(0),
        };
        let mut links: Vec<_> =
            rayon::iter::repeat_n(placeholder, link_counts.iter().sum()).collect();
        let mut remaining_links = &mut links[..];
        let link_slices: Vec<_> = link_counts
            .iter()
            .filter_map(|&count| remaining_links.split_off_mut(..count))
            .collect();
        iter_proteins().zip(link_slices).for_each(|(protein_a, link_slice)| {
            let mut slots = link_slice.iter_mut();
            for (members, score) in iter_matches_after(protein_a) {
                members
                    .iter()
                    .zip(&mut slots)
                    .for_each(|(&protein_b, slot)| *slot = Link { protein_a, protein_b, score });
            }
            link_slice.sort_unstable_by_key(|link| link.protein_b);
        });
        Ok(links)
    }

    /// Returns, by protein index, the `max_partners` strongest links above `threshold`, with the
    /// protein as `protein_a`. Links tied with the lowest-ranked link are included, so the result
    /// does not depend on protein ids. Links are sorted by descending strength, then by partner
    /// index.
    pub fn find_partners(
        &self,
        max_partners: usize,
        threshold: f64,
        direction: Direction,
        progress: Progress,
    ) -> Result<Vec<Vec<Link>>, ComparisonError> {
        // One extra entry, since a protein matches itself.
        let capacity = max_partners.saturating_add(1);
        let members = &self.patterns.members[..];
        let mut sinks = vec![
            TopMatches {
                capacity,
                direction,
                members,
                heap: BinaryHeap::new(),
                ties: Vec::new()
            };
            members.len()
        ];
        self.scan_patterns(&mut sinks, threshold, direction, progress)?;

        let max_protein_count = self.max_tied_partners.saturating_add(1).max(capacity);
        let ranked_patterns: Vec<_> =
            sinks.into_par_iter().map(|sink| sink.into_patterns(max_protein_count)).collect();
        let count_members = |&(pattern, _): &(u32, _)| members[pattern as usize].len();
        let link_counts = ranked_patterns.iter().zip(members).map(|(patterns, proteins)| {
            proteins.len() * patterns.iter().map(count_members).sum::<usize>().saturating_sub(1)
        });
        // A link can occur in the partner lists of both endpoints.
        if link_counts.sum::<usize>() as u64 / 2 > self.max_links {
            return Err(ComparisonError::LinkLimitExceeded);
        }
        let collect_links = |(protein_a, pattern): (usize, &Option<u32>)| {
            let protein_a = ProteinIndex::new(protein_a);
            let patterns = pattern.iter().flat_map(|&pattern| &ranked_patterns[pattern as usize]);
            let links = patterns.flat_map(|&(pattern, score)| {
                let partners = members[pattern as usize].iter();
                partners.map(move |&protein_b| Link { protein_a, protein_b, score })
            });
            let mut links: Vec<_> = links.filter(|link| link.protein_b != protein_a).collect();
            let get_strength = |link: &Link| direction.compute_strength(link.score);
            links.sort_unstable_by_key(|link| (Reverse(get_strength(link)), link.protein_b));
            if let Some(min_strength) = links.get(max_partners.saturating_sub(1)).map(get_strength)
            {
                links.retain(|link| get_strength(link) >= min_strength);
            }
            links
        };
        Ok(self.patterns.pattern_by_protein.par_iter().enumerate().map(collect_links).collect())
    }
}

/// A bounded min-heap of the strongest patterns, plus the patterns tied with the minimum.
#[derive(Clone)]
struct TopMatches<'a> {
    capacity: usize,
    direction: Direction,
    members: &'a [Vec<ProteinIndex>],
    heap: BinaryHeap<(Reverse<i32>, u32, FixedPointScore)>,
    ties: Vec<(Reverse<i32>, u32, FixedPointScore)>,
}

impl TopMatches<'_> {
    /// Returns the strongest patterns, adding complete groups of tied patterns until they contain
    /// at least `capacity` proteins. Omits the last group if it would raise the protein count above
    /// `max_protein_count`.
    fn into_patterns(self, max_protein_count: usize) -> Vec<(u32, FixedPointScore)> {
        let mut matches = self.heap.into_sorted_vec();
        matches.extend(self.ties);
        let (mut patterns, mut protein_count) = (Vec::new(), 0);
        for tie in matches.chunk_by(|left, right| left.0 == right.0) {
            let is_full = protein_count >= self.capacity;
            protein_count +=
                tie.iter().map(|entry| self.members[entry.1 as usize].len()).sum::<usize>();
            if is_full || protein_count > max_protein_count {
                break;
            }
            patterns.extend(tie.iter().map(|&(_, pattern, score)| (pattern, score)));
        }
        patterns
    }
}

impl MatchSink for TopMatches<'_> {
    const IS_BIDIRECTIONAL: bool = true;

    fn add_match(&mut self, other_pattern: usize, score: FixedPointScore) {
        let entry = (Reverse(self.direction.compute_strength(score)), other_pattern as u32, score);
        let Some(&weakest_match) = self.heap.peek().filter(|_| self.heap.len() == self.capacity)
        else {
            return self.heap.push(entry);
        };
        if entry.0 == weakest_match.0 {
            self.ties.push(entry);
        } else if entry.0 < weakest_match.0 {
            self.heap.pop();
            self.heap.push(entry);
            match self.heap.peek().is_some_and(|root| root.0 == weakest_match.0) {
                true => self.ties.push(weakest_match),
                false => self.ties.clear(),
            }
        }
    }

    /// Returns 1e-6 below the weakest stored strength, so that scores that round to a tie pass.
    fn get_min_strength(&self) -> f64 {
        let weakest_match = self.heap.peek().filter(|_| self.heap.len() == self.capacity);
        weakest_match.map_or(f64::NEG_INFINITY, |(Reverse(strength), ..)| {
            FixedPointScore(strength - 1).to_f64()
        })
    }
}
