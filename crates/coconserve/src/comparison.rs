//! The encoded profiles that every search scans.

use cokin_ids::ProteinIndex;
use cokin_phylogeny::Phylogeny;
use cokin_profile::Profiles;

use crate::error::ComparisonError;
use crate::kernel::Blocks;
use crate::link::Link;
use crate::measure::{Measure, Scorer};
use crate::patterns::Patterns;

/// The profiles of a protein set, encoded for comparison by one measure.
pub struct Comparison<'a> {
    pub(crate) profiles: &'a Profiles,
    pub(crate) measure: Measure,
    pub(crate) scorer: Box<dyn Scorer>,
    pub(crate) patterns: Patterns,
    pub(crate) blocks: Blocks,
    pair_count: f64,
    pub(crate) max_links: u64,
    pub(crate) max_tied_partners: usize,
}

impl<'a> Comparison<'a> {
    /// Encodes the profiles of `proteins`, which must be ascending and
    /// [informative](crate::FrequencyRange::select_informative). `phylogeny` must be
    /// [pruned](cokin_phylogeny::Tree::prune_to_genomes) to the genomes of `profiles`.
    pub fn new(
        profiles: &'a Profiles,
        proteins: &[ProteinIndex],
        measure: Measure,
        phylogeny: Option<&Phylogeny>,
    ) -> Result<Self, ComparisonError> {
        let scorer = measure.create_scorer(profiles.get_genomes().len(), phylogeny)?;
        let patterns = Patterns::new(profiles, proteins, &*scorer);
        let blocks =
            Blocks::new(&patterns.extents, scorer.count_compared_words(), |pattern_index| {
                patterns.get_code(pattern_index).bits
            });
        let pair_count = (proteins.len() * proteins.len().saturating_sub(1) / 2) as f64;
        let (max_links, max_tied_partners) = (u64::MAX, usize::MAX);
        Ok(Self {
            profiles,
            measure,
            scorer,
            patterns,
            blocks,
            pair_count,
            max_links,
            max_tied_partners,
        })
    }

    /// Sets the link count limit, to bound memory usage: a search returns an error as soon as the
    /// link count exceeds `max_links`. A link occupies 12 bytes, plus up to 32 bytes during the
    /// search.
    pub fn with_max_links(self, max_links: u64) -> Self {
        Self { max_links, ..self }
    }

    /// Configures [`find_partners`](Self::find_partners) to omit an entire group of tied partners
    /// if including it would raise a protein's partner count above `max_tied_partners`.
    pub(crate) fn with_max_tied_partners(self, max_tied_partners: usize) -> Self {
        Self { max_tied_partners, ..self }
    }

    /// Returns the raw and Bonferroni-corrected p-values of `link`, if the measure
    /// [has a test](Measure::has_p_values). The correction is for all pairs of compared proteins.
    pub fn compute_p_values(&self, link: Link) -> Option<(f64, f64)> {
        let get_pattern =
            |protein: ProteinIndex| self.patterns.pattern_by_protein[protein.to_usize()];
        let get_code = |protein| Some(self.patterns.get_code(get_pattern(protein)? as usize));
        let p_value =
            self.scorer.compute_p_value(get_code(link.protein_a)?, get_code(link.protein_b)?)?;
        Some((p_value, (p_value * self.pair_count).min(1.0)))
    }
}
