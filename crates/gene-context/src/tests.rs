use cokin_genome::{
    Contig, ContigIndex, Gene, GeneIndex, Genome, Location, Locus, Segment, Strand,
};
use cokin_homology::Alignment;
use cokin_progress::NO_PROGRESS;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::neighborhood::compute_genome_weights;
use crate::{
    ContextLink, GeneLookup, GeneOrder, Model, OrthologFinder, Orthologs, PanelGenome, find_links,
};

/// Parses a gene map: `a>` and `<a` are genes of 900 bases, a number is a gap, and `/` starts a
/// contig. An id without a strand marker is a gene without coordinates.
fn parse_genome(map: &str) -> Genome {
    let (mut genome, mut start) = (Genome::default(), 0);
    for contig_map in map.split('/') {
        for token in contig_map.split_whitespace() {
            if let Ok(gap) = token.parse::<u32>() {
                start += gap;
                continue;
            }
            let mut gene = Gene::new(token.trim_matches(['<', '>']), "", "");
            if gene.id != token {
                let strand = if token.starts_with('<') { Strand::Reverse } else { Strand::Forward };
                let location = Location::new(vec![Segment::new(start, start + 900, strand)]);
                gene.loci.push(Locus::new(ContigIndex::new(genome.contigs.len()), location));
            }
            genome.genes.push(gene);
            start += 900;
        }
        genome
            .contigs
            .push(Contig { length: Some(std::mem::take(&mut start)), ..Contig::default() });
    }
    genome
}

fn build_alignment<'a>(query: &'a str, subject: &'a str, bit_score: f32) -> Alignment<'a> {
    Alignment {
        query,
        subject,
        evalue: 1e-30,
        bit_score,
        identity: Some(50.0),
        query_span: None,
        subject_span: None,
        query_length: None,
    }
}

fn find_orthologs(query: &Genome, other: &Genome, rows: &[Alignment]) -> Orthologs {
    let lookups = [query, other].map(GeneLookup::new);
    let mut finder = OrthologFinder::new(&lookups[0], &lookups[1]);
    rows.iter().for_each(|row| finder.add_alignment(row));
    finder.into_orthologs()
}

/// Builds a panel genome from `map`. Each gene has a hit with `identity` to the gene of `query`
/// with the same id.
fn build_panel_genome(query: &Genome, map: &str, identity: f32) -> PanelGenome {
    let other = parse_genome(map);
    let rows: Vec<_> = (other.genes.iter())
        .map(|gene| Alignment {
            identity: Some(identity),
            ..build_alignment(&gene.id, &gene.id, 99.0)
        })
        .collect();
    PanelGenome::new(&GeneOrder::new(&other), &find_orthologs(query, &other, &rows))
}

fn compute_links(query_map: &str, panel_maps: &[impl AsRef<str>]) -> Vec<ContextLink> {
    let query = parse_genome(query_map);
    let panel: Vec<_> =
        panel_maps.iter().map(|map| build_panel_genome(&query, map.as_ref(), 50.0)).collect();
    find_links(&GeneOrder::new(&query), &panel, 0.0, NO_PROGRESS).unwrap()
}

fn format_pairs(genome: &Genome, pairs: impl Iterator<Item = [GeneIndex; 2]>) -> Vec<String> {
    pairs.map(|pair| pair.map(|gene| genome.get_gene(gene).id.as_str()).concat()).collect()
}

/// Generates the map of a genome with about half of the genes `g0` to `g99`, in random order.
fn generate_map(rng: &mut ChaCha8Rng) -> String {
    let mut genes: Vec<_> = (0..100).filter(|_| rng.random_bool(0.5)).collect();
    genes.shuffle(rng);
    genes.iter().map(|gene| format!("g{gene}> {} ", rng.random_range(0..400))).collect()
}

fn build_large_query_map() -> String {
    (0..100).map(|gene| format!("g{gene}> {} ", gene % 4 * 150)).collect()
}

#[test]
fn operon_score_decreases_with_max_gap_and_distance() {
    let genome = parse_genome("a> 90 b> 10 c> 301 d> <e / <f");
    let pairs: Vec<_> = GeneOrder::new(&genome).iter_operon_pairs().collect();
    assert_eq!(format_pairs(&genome, pairs.iter().map(|pair| pair.0)), ["ab", "ac", "bc"]);
    let exponents: Vec<_> = pairs.iter().map(|pair| (-200.0 * pair.1.ln()).round()).collect();
    assert_eq!(exponents, [90.0 + 10.0, 90.0 + 20.0, 10.0 + 10.0]);
}

#[test]
fn filters_near_and_divergent_pairs_by_gap_and_strand() {
    let genome = parse_genome("<a 150 <b 500 c> 151 d> <e 501 f>");
    let order = GeneOrder::new(&genome);
    assert_eq!(format_pairs(&genome, order.iter_near_pairs()), ["ab"]);
    assert_eq!(format_pairs(&genome, order.iter_divergent_pairs()), ["bc", "ac"]);
}

#[test]
fn gene_run_wraps_only_on_circular_contig() {
    let mut genome = parse_genome("20 a> 1000 b> 20");
    assert_eq!(GeneOrder::new(&genome).iter_near_pairs().count(), 0);
    genome.contigs[0].is_circular = true;
    assert_eq!(format_pairs(&genome, GeneOrder::new(&genome).iter_near_pairs()), ["ba"]);
}

#[test]
fn orthologs_are_mutual_best_hits_in_any_row_order() {
    let (query, other) = (parse_genome("a b c d"), parse_genome("x y z"));
    // The best hit of `b` is `x`, but the best hit of `x` is `a`. `c` and `d` have equal scores
    // against `z`. `y` has only a non-significant hit.
    let mut rows = [("a", "x", 200.0), ("b", "x", 150.0), ("d", "z", 80.0), ("c", "z", 80.0)]
        .map(|(query, subject, bit_score)| build_alignment(query, subject, bit_score))
        .to_vec();
    rows.push(Alignment { evalue: 1e-5, ..build_alignment("b", "y", 300.0) });
    let expected = [Some(GeneIndex(0)), None, Some(GeneIndex(2))];
    assert_eq!(find_orthologs(&query, &other, &rows).queries, expected);
    rows.reverse();
    assert_eq!(find_orthologs(&query, &other, &rows).queries, expected);
}

#[test]
fn hit_ids_resolve_only_by_alias_or_matching_genome_prefix() {
    let mut query = Genome { name: "mine".to_owned(), ..parse_genome("a b") };
    query.genes[1].add_alias("NP_1.1");
    let other = parse_genome("x");
    let lookups = [&query, &other].map(GeneLookup::new);
    let mut finder = OrthologFinder::new(&lookups[0], &lookups[1]);
    finder.add_alignment(&build_alignment("theirs|a", "x", 99.0));
    assert_eq!(finder.count_unknown_rows().unwrap_err().hit_id, "theirs|a");
    for id in ["mine|a", "NP_1.1", "gi|7|ref|NP_1.1|"] {
        finder.add_alignment(&build_alignment(id, "x", 99.0));
    }
    assert_eq!(finder.count_unknown_rows(), Ok(1));
}

#[test]
fn evidence_matches_manual_calculation() {
    // The genomes share no neighbor pair, so each has weight 1. Three genomes contain both `a` and
    // `b`.
    let panel = ["a> b>", "<a b> c>", "a> c> 999 b>", "c> d>"];
    let links = compute_links("a> 90 b> / c> / d>", &panel);
    let evidence = links.iter().find(|link| link.genes == [0, 1].map(GeneIndex)).unwrap().evidence;
    assert_eq!((evidence.neighborhood, evidence.divergence), (1.0 / 7.0, 1.0 / 7.0));
    assert_eq!((evidence.operon, evidence.operon_weight), ((-0.5_f64).exp(), 4.0 / 7.0));
    assert_eq!((evidence.coconservation, evidence.near_genome_count), (Some(1.0), 1));
}

#[test]
fn counts_duplicate_genomes_once() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut maps: Vec<_> = (0..12).map(|_| generate_map(rng)).collect();
    let sort_links = |mut links: Vec<ContextLink>| {
        links.sort_by_key(|link| link.genes);
        links
    };
    let expected = sort_links(compute_links(&build_large_query_map(), &maps));
    maps.extend(vec![maps[0].clone(); 39]);
    let actual = sort_links(compute_links(&build_large_query_map(), &maps));
    assert_eq!(actual.len(), expected.len());
    assert!(
        actual.iter().zip(expected).all(|(left, right)| (left.score - right.score).abs() < 0.01)
    );
}

#[test]
fn weight_is_inverse_sum_of_cubed_jaccard_indices() {
    let query = parse_genome("a b c d");
    let [first, second] =
        ["a> b> / c> d>", "a> b>"].map(|map| build_panel_genome(&query, map, 50.0));
    assert_eq!(compute_genome_weights(&[&first, &second]), [1.0 / 1.125; 2]);
}

#[test]
fn excludes_evidence_from_query_species() {
    let (rng, query_map) = (&mut ChaCha8Rng::seed_from_u64(2), build_large_query_map());
    let query = parse_genome(&query_map);
    let mut panel: Vec<_> =
        (0..8).map(|_| build_panel_genome(&query, &generate_map(rng), 90.0)).collect();
    let order = GeneOrder::new(&query);
    let expected = find_links(&order, &panel, 0.0, NO_PROGRESS);
    panel.extend([query_map, generate_map(rng)].map(|map| build_panel_genome(&query, &map, 98.0)));
    assert_eq!(panel.iter().filter(|genome| genome.is_own_species).count(), 2);
    assert_eq!(find_links(&order, &panel, 0.0, NO_PROGRESS), expected);
}

#[test]
fn query_without_coordinates_uses_panel_evidence() {
    let links = compute_links("a b c", &["a> b>", "a> b> c>"]);
    assert_eq!(links[0].genes, [0, 1].map(GeneIndex));
    let features = links[0].evidence.compute_features();
    assert_eq!(links[0].score, Model::WITHOUT_OPERONS.compute_probability(&features));
}

#[test]
fn genome_without_coordinates_does_not_reduce_neighborhood_score() {
    let get_neighborhood = |maps: &[&str]| compute_links("a b", maps)[0].evidence.neighborhood;
    assert_eq!(get_neighborhood(&["a> b>", "a b"]), 1.0 / 5.0);
    assert_eq!(get_neighborhood(&["a> b>", "a> <b"]), 1.0 / 6.0);
}

#[test]
fn link_scores_are_independent_of_min_score_and_thread_count() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let query = parse_genome(&build_large_query_map());
    let panel: Vec<_> =
        (0..15).map(|_| build_panel_genome(&query, &generate_map(rng), 50.0)).collect();
    let compute_with_threads = |thread_count, min_score| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| find_links(&GeneOrder::new(&query), &panel, min_score, NO_PROGRESS))
            .unwrap()
    };
    let all_links = compute_with_threads(1, 0.0);
    for min_score in [0.0, 0.05, 0.2] {
        let expected_count = all_links.partition_point(|link| link.score >= min_score);
        assert!(expected_count > 0);
        assert_eq!(compute_with_threads(3, min_score), all_links[..expected_count]);
    }
}
