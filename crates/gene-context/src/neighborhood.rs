//! Computes gene order evidence: the operons of the query genome and their conservation in the
//! panel.

use cokin_collections::JaggedArray;
use cokin_genome::GeneIndex;
use cokin_profile::bits;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::gene_order::{GeneOrder, normalize_pair};
use crate::model::Evidence;
use crate::panel::PanelGenome;

/// The minimum prior weight: a pseudocount of genomes that contain both genes as non-neighbors. A
/// pair that is neighboring in the only two genomes that contain it therefore scores lower than a
/// pair that is neighboring in forty.
const MIN_PRIOR_WEIGHT: f64 = 4.0;
/// The prior weight for a large panel, as a fraction of the total genome weight.
const PRIOR_WEIGHT_FRACTION: f64 = 0.05;

/// Returns the evidence, excluding co-conservation, for each pair linked by gene order.
pub fn collect_order_evidence(
    query: &GeneOrder,
    panel: &[&PanelGenome],
) -> FxHashMap<[GeneIndex; 2], Evidence> {
    let panel: Vec<_> = panel.iter().copied().filter(|genome| genome.has_coordinates).collect();
    let weights = compute_genome_weights(&panel);
    let prior_weight = MIN_PRIOR_WEIGHT.max(PRIOR_WEIGHT_FRACTION * weights.iter().sum::<f64>());

    let mut evidence_by_pair = FxHashMap::<_, Evidence>::default();
    let mut presences = vec![vec![0; bits::count_words(panel.len())]; query.get_gene_count()];
    for (genome_index, (genome, weight)) in panel.iter().zip(&weights).enumerate() {
        for gene in &genome.present_genes {
            bits::set_bit(&mut presences[gene.to_usize()], genome_index, true);
        }
        for &pair in &genome.near_pairs {
            let evidence = evidence_by_pair.entry(pair).or_default();
            evidence.neighborhood += weight;
            evidence.near_genome_count += 1;
        }
        for &pair in &genome.divergent_pairs {
            evidence_by_pair.entry(pair).or_default().divergence += weight;
        }
    }
    for (pair, score) in query.iter_operon_pairs() {
        if let Some(pair) = normalize_pair(pair) {
            let evidence = evidence_by_pair.entry(pair).or_default();
            evidence.operon = evidence.operon.max(score);
        }
    }
    evidence_by_pair.par_iter_mut().for_each(|(pair, evidence)| {
        let [first, second] = pair.map(|gene| &presences[gene.to_usize()]);
        let common_genomes = bits::iter_ones(first.iter().zip(second).map(|(a, b)| a & b));
        let total_weight = prior_weight + common_genomes.map(|index| weights[index]).sum::<f64>();
        evidence.neighborhood /= total_weight;
        evidence.divergence /= total_weight;
        evidence.operon_weight = prior_weight / total_weight;
    });
    evidence_by_pair
}

/// Returns the weight of each genome: the reciprocal of the sum of its similarities to all genomes,
/// including itself. The similarity is the cubed Jaccard index of two sets of neighbor pairs.
/// Cubing makes the similarity of unrelated genomes negligible, so each has a weight of about 1,
/// and the weights of identical genomes sum to 1.
pub fn compute_genome_weights(panel: &[&PanelGenome]) -> Vec<f64> {
    let mut indices_by_pair = FxHashMap::default();
    let mut intern_pair = |pair: &[GeneIndex; 2]| {
        let next_index = indices_by_pair.len();
        *indices_by_pair.entry(*pair).or_insert(next_index)
    };
    let pairs_by_genome: Vec<Vec<_>> = panel
        .iter()
        .map(|genome| genome.near_pairs.iter().map(&mut intern_pair).collect())
        .collect();
    let occurrences = (0_u32..)
        .zip(&pairs_by_genome)
        .flat_map(|(genome, pairs)| pairs.iter().map(move |&pair| (pair, genome)));
    let genomes_by_pair = JaggedArray::from_indexed_items(indices_by_pair.len(), occurrences);

    let compute_weight = |pairs: &Vec<usize>| {
        let mut common_counts = vec![0_u32; panel.len()];
        for &pair in pairs {
            genomes_by_pair[pair].iter().for_each(|&genome| common_counts[genome as usize] += 1);
        }
        let similarities = common_counts.iter().zip(&pairs_by_genome).map(|(&count, others)| {
            let union_size = pairs.len() + others.len() - count as usize;
            if union_size == 0 { 1.0 } else { (f64::from(count) / union_size as f64).powi(3) }
        });
        1.0 / similarities.sum::<f64>()
    };
    pairs_by_genome.par_iter().map(compute_weight).collect()
}
