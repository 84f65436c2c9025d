//! Scores the query gene pairs that have any evidence.

use std::sync::atomic::{AtomicUsize, Ordering};

use cokin_genome::GeneIndex;
use cokin_progress::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::coconservation::Coconservation;
use crate::gene_order::GeneOrder;
use crate::model::{Evidence, Model};
use crate::neighborhood::collect_order_evidence;
use crate::panel::PanelGenome;

/// At this limit, the links occupy 1.5 GB of memory. E. coli has two million pairs with any
/// evidence.
const MAX_LINK_COUNT: usize = 20_000_000;

/// The error type of link prediction.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ContextError {
    /// The number of pairs with at least this minimum score exceeds `MAX_LINK_COUNT`, which
    /// prevents memory exhaustion.
    #[error("link count exceeds limit {MAX_LINK_COUNT} at `min-score` {0}")]
    LinkLimitExceeded(f64),
    /// The progress callback returned `false`.
    #[error("cancelled")]
    Cancelled,
}

/// A predicted functional link between two query genes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContextLink {
    /// The gene indices, in ascending order.
    pub genes: [GeneIndex; 2],
    /// The probability that both genes belong to the same pathway.
    pub score: f64,
    /// The evidence from which `score` is computed.
    pub evidence: Evidence,
}

/// Returns the gene pairs of `query` that have any evidence and a score of at least `min_score`, in
/// descending score order. Genomes in `panel` of the same species as `query` are ignored.
pub fn find_links(
    query: &GeneOrder,
    panel: &[PanelGenome],
    min_score: f64,
    progress: Progress,
) -> Result<Vec<ContextLink>, ContextError> {
    let panel: Vec<_> = panel.iter().filter(|genome| !genome.is_own_species).collect();
    let gene_count = query.get_gene_count();
    let (order_evidence, coconservation) = rayon::join(
        || collect_order_evidence(query, &panel),
        || Coconservation::new(gene_count, &panel),
    );
    let model = if query.has_coordinates() { Model::WITH_OPERONS } else { Model::WITHOUT_OPERONS };
    let build_link = |genes, evidence: Evidence| {
        let score = model.compute_probability(&evidence.compute_features());
        (score >= min_score).then_some(ContextLink { genes, score, evidence })
    };
    let mut links: Vec<_> = (order_evidence.par_iter())
        .filter_map(|(&genes, &evidence)| {
            let coconservation = coconservation.compute_correlation(genes);
            build_link(genes, Evidence { coconservation, ..evidence })
        })
        .collect();

    let build_profile_link =
        |genes, r| build_link(genes, Evidence { coconservation: Some(r), ..Evidence::default() });
    if build_profile_link([GeneIndex(0); 2], 1.0).is_some() {
        let (completed_count, link_count) = (AtomicUsize::new(0), AtomicUsize::new(links.len()));
        let scan_partners = |first: usize| {
            let pairs = (first + 1..gene_count).map(|second| [first, second].map(GeneIndex::new));
            let gene_links: Vec<_> = pairs
                .filter_map(|genes| {
                    let r = coconservation.compute_correlation(genes).filter(|&r| r > 0.0)?;
                    build_profile_link(genes, r).filter(|_| !order_evidence.contains_key(&genes))
                })
                .collect();
            let new_count = gene_links.len();
            if link_count.fetch_add(new_count, Ordering::Relaxed) + new_count > MAX_LINK_COUNT {
                return Err(ContextError::LinkLimitExceeded(min_score));
            }
            let completed_count = completed_count.fetch_add(1, Ordering::Relaxed) as u64;
            let should_continue = progress(completed_count, gene_count as u64);
            should_continue.then_some(gene_links).ok_or(ContextError::Cancelled)
        };
        let profile_links: Result<Vec<_>, _> =
            (0..gene_count).into_par_iter().map(scan_partners).collect();
        links.extend(profile_links?.into_iter().flatten());
    }
    links.par_sort_unstable_by(|left, right| {
        right.score.total_cmp(&left.score).then(left.genes.cmp(&right.genes))
    });
    Ok(links)
}

/// The highest-scoring link of one gene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BestPartner {
    /// The gene index.
    pub gene: GeneIndex,
    /// The other endpoint of the highest-scoring link of `gene`.
    pub partner: GeneIndex,
    /// The score of the link between `gene` and `partner`.
    pub score: f64,
    /// The number of its links.
    pub link_count: usize,
}

/// Returns the highest-scoring partner of each linked gene, in the order of `links`, which is
/// sorted by descending score.
pub fn find_best_partners(links: &[ContextLink]) -> Vec<BestPartner> {
    let (mut partners, mut indices_by_gene) = (Vec::new(), FxHashMap::default());
    for &ContextLink { genes: [first, second], score, .. } in links {
        for (gene, partner) in [(first, second), (second, first)] {
            let index = *indices_by_gene.entry(gene).or_insert_with(|| {
                partners.push(BestPartner { gene, partner, score, link_count: 0 });
                partners.len() - 1
            });
            partners[index].link_count += 1;
        }
    }
    partners
}
