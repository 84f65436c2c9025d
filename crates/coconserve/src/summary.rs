//! Descriptive statistics of a network.

use cokin_ids::ProteinIndex;

use crate::analysis::LinkNetwork;
use crate::link::Link;
use crate::panel::count_effective_genomes;
use crate::precision::AgreementCounts;

/// Below this distinct genome count, many profile pairs score high by chance.
const MIN_DISTINCT_GENOMES: f64 = 50.0;

/// The maximum number of partners listed per protein.
const LISTED_PARTNER_COUNT: usize = 5;

/// The size and precision of a network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetworkSummary {
    /// The [effective](count_effective_genomes) genome count.
    pub distinct_genome_count: f64,
    /// The number of proteins with a link.
    pub linked_count: usize,
    /// The number of links between paralogs, or `None` if no paralog data is available.
    pub paralog_link_count: Option<usize>,
    /// The agreement counts between all links and the labels, or `None` if there are no labels.
    pub agreement: Option<AgreementCounts>,
    /// The same without the links between paralogs.
    pub agreement_without_paralogs: Option<AgreementCounts>,
}

impl NetworkSummary {
    /// Returns whether the distinct genome count is so low that many false-positive links are
    /// expected.
    pub fn has_few_genomes(&self) -> bool {
        self.distinct_genome_count < MIN_DISTINCT_GENOMES
    }
}

impl LinkNetwork<'_> {
    /// Computes the summary statistics of the network.
    pub fn summarize_links(&self) -> NetworkSummary {
        let (settings, links) = (&self.settings, self.links.iter().copied());
        let mut is_linked = vec![false; self.profiles.get_proteins().len()];
        for link in links.clone() {
            (is_linked[link.protein_a.to_usize()], is_linked[link.protein_b.to_usize()]) =
                (true, true);
        }
        let count_agreements = |with_paralogs| {
            let agreements =
                links.clone().filter_map(|link| settings.check_agreement(link, with_paralogs));
            settings.labels.map(|_| agreements.collect())
        };
        let paralog_links =
            links.clone().filter(|&link| settings.is_paralog_link(link) == Some(true));
        NetworkSummary {
            distinct_genome_count: count_effective_genomes(self.profiles, &self.selection.proteins),
            linked_count: is_linked.into_iter().filter(|&is_linked| is_linked).count(),
            paralog_link_count: settings.paralogs.map(|_| paralog_links.count()),
            agreement: count_agreements(true),
            agreement_without_paralogs: settings.paralogs.and_then(|_| count_agreements(false)),
        }
    }

    /// Returns `(lower bound, link count)` for each non-empty score bin of width 0.01.
    pub fn count_links_by_score(&self) -> impl Iterator<Item = (f64, u64)> {
        let mut histogram = [0; 201];
        self.links
            .iter()
            .for_each(|link| histogram[(link.get_score() * 100.0 + 100.0 + 1e-9) as usize] += 1);
        let bins = (-100..).zip(histogram).filter(|&(_, link_count)| link_count > 0);
        bins.map(|(bin, link_count)| (f64::from(bin) / 100.0, link_count))
    }

    /// Returns `(genome count, is compared, protein count)` for each observed combination.
    pub fn count_proteins_by_prevalence(&self) -> impl Iterator<Item = (usize, bool, u64)> {
        let mut histogram = vec![[0; 2]; self.profiles.get_genomes().len() + 1];
        for protein in self.profiles.get_proteins().iter_indices() {
            let is_compared =
                self.comparison.patterns.pattern_by_protein[protein.to_usize()].is_some();
            histogram[self.profiles.count_presences(protein)][usize::from(is_compared)] += 1;
        }
        let bins =
            (0..).zip(histogram).flat_map(|(genome_count, [excluded_count, compared_count])| {
                [(genome_count, false, excluded_count), (genome_count, true, compared_count)]
            });
        bins.filter(|&(.., protein_count)| protein_count > 0)
    }

    /// Returns a `(protein, link)` pair for each of the five highest-scoring links of each protein.
    pub fn list_best_links(&self) -> impl Iterator<Item = (ProteinIndex, Link)> {
        let proteins = self.profiles.get_proteins().iter_indices();
        let mut links_by_protein = vec![Vec::<Link>::new(); proteins.len()];
        for &link in &self.links {
            for protein in [link.protein_a, link.protein_b] {
                let best_links = &mut links_by_protein[protein.to_usize()];
                let is_stronger = |other: &Link| other.get_score().abs() >= link.get_score().abs();
                best_links.insert(best_links.partition_point(is_stronger), link);
                best_links.truncate(LISTED_PARTNER_COUNT);
            }
        }
        let lists = proteins.zip(links_by_protein);
        lists.flat_map(|(protein, links)| links.into_iter().map(move |link| (protein, link)))
    }
}
