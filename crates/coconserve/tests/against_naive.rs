//! Compares the filtered, tiled search with naive scoring of all pairs.

use cokin_coconserve::{Comparison, ComparisonError, Direction, FrequencyRange, Link, Measure};
use cokin_phylogeny::{Phylogeny, Tree};
use cokin_profile::{GenomeIndex, Profiles};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const MEASURES: [Measure; 7] = [
    Measure::Pearson,
    Measure::Jaccard,
    Measure::MutualInformation,
    Measure::CoTransitions,
    Measure::GainLoss,
    Measure::WeightedPearson,
    Measure::TransitionInformation,
];

/// Generates noisy copies and complements of 12 random profiles, and a random tree.
fn generate_fixture(seed: u64, protein_count: usize, genome_count: usize) -> (Profiles, Phylogeny) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut rows: Vec<Vec<bool>> = Vec::new();
    for protein in 0..protein_count {
        let (frequency, noise) = (rng.random::<f64>(), [0.0, 0.01, 0.05][protein % 3]);
        let row = match protein < 12 {
            true => (0..genome_count).map(|_| rng.random_bool(frequency)).collect(),
            false => {
                let template_row = &rows[rng.random_range(0..protein)];
                template_row
                    .iter()
                    .map(|bit| bit ^ (frequency < 0.2) ^ rng.random_bool(noise))
                    .collect()
            }
        };
        rows.push(row);
    }
    let format_row =
        |row: &Vec<bool>| row.iter().map(|&bit| if bit { '1' } else { '0' }).collect::<String>();
    let profiles = Profiles::from_rows(
        rows.iter().enumerate().map(|(row_index, row)| (format!("p{row_index}"), format_row(row))),
    );

    let (mut tree, mut internal_nodes) = (Tree::default(), vec![Tree::ROOT]);
    for name in profiles.get_genomes() {
        internal_nodes
            .push(tree.add_child(internal_nodes[rng.random_range(0..internal_nodes.len())]));
        let leaf = tree.add_child(internal_nodes[rng.random_range(0..internal_nodes.len())]);
        tree.set_name(leaf, name);
        tree.set_length(leaf, 9.0 * rng.random::<f64>().powi(4));
    }
    let phylogeny = tree.prune_to_genomes(profiles.get_genomes()).unwrap();
    (profiles, phylogeny)
}

/// Returns the presences, or the gains and losses, depending on `measure`.
fn build_vector(measure: Measure, presences: &[bool], tree: &Phylogeny) -> Vec<f64> {
    match measure {
        Measure::GainLoss => {
            tree.infer_events(|genome| presences[genome]).into_iter().map(f64::from).collect()
        }
        Measure::CoTransitions | Measure::TransitionInformation => {
            let states: Vec<_> = tree
                .compute_leaf_order()
                .iter()
                .map(|&index| f64::from(presences[index]))
                .collect();
            let mut changes: Vec<_> = states.windows(2).map(|pair| pair[1] - pair[0]).collect();
            for index in 1..changes.len() {
                if measure == Measure::CoTransitions && changes[index] == -changes[index - 1] {
                    changes[index] = 0.0;
                }
            }
            changes
        }
        _ => presences.iter().map(|&bit| f64::from(bit)).collect(),
    }
}

fn compute_naive_score(measure: Measure, x: &[f64], y: &[f64], weights: &[f64]) -> f64 {
    let compute_dot_product = |x: &[f64], y: &[f64]| {
        (0..x.len())
            .map(|index| weights.get(index).unwrap_or(&1.0) * x[index] * y[index])
            .sum::<f64>()
    };
    let ones = vec![1.0; x.len()];
    let (n, i, j, k) = (
        compute_dot_product(&ones, &ones),
        compute_dot_product(x, x),
        compute_dot_product(y, y),
        compute_dot_product(x, y),
    );
    let compute_information = |k: f64| {
        let cells =
            [(k, i, j), (i - k, i, n - j), (j - k, n - i, j), (n - i - j + k, n - i, n - j)];
        let nonzero_cells = cells.into_iter().filter(|cell| cell.0 > 0.0);
        nonzero_cells.map(|(c, a, b)| c / n * (c * n / a / b).log2()).sum::<f64>()
    };
    match measure {
        Measure::Pearson | Measure::WeightedPearson => {
            (n * k - i * j) / (i * (n - i) * j * (n - j)).sqrt()
        }
        Measure::MutualInformation => compute_information(k).copysign(n * k - i * j),
        Measure::TransitionInformation if n * k.abs() > i * j => {
            compute_information(k.abs()).copysign(k)
        }
        Measure::TransitionInformation => 0.0,
        _ => k / (i + j - k.abs()),
    }
}

fn assert_matches_naive(measure: Measure, profiles: &Profiles, tree: &Phylogeny) {
    let strains = cokin_coconserve::Strains::new_independent(profiles);
    let proteins =
        FrequencyRange { min: 0.0, max: 1.0 }.select_proteins(profiles, 0, &strains).proteins;
    let iter_genomes = || (0..profiles.get_genomes().len()).map(GenomeIndex::new);
    let get_presences = |protein| {
        iter_genomes().map(|genome| profiles.is_present(protein, genome)).collect::<Vec<_>>()
    };
    let vectors: Vec<_> = proteins
        .iter()
        .map(|&protein| (protein, build_vector(measure, &get_presences(protein), tree)))
        .collect();
    let weights =
        if measure == Measure::WeightedPearson { tree.compute_weights() } else { Vec::new() };
    let mut pairs = Vec::new();
    for (index, (protein_a, x)) in vectors.iter().enumerate() {
        pairs.extend(vectors[index + 1..].iter().map(|(protein_b, y)| {
            (*protein_a, *protein_b, compute_naive_score(measure, x, y, &weights))
        }));
    }

    let comparison = Comparison::new(profiles, &proteins, measure, Some(tree)).unwrap();
    let mut test_cases =
        vec![(Direction::Positive, -0.31), (Direction::Positive, 0.0), (Direction::Positive, 0.63)];
    if measure != Measure::Jaccard {
        test_cases.extend([(Direction::Negative, 0.41), (Direction::Both, 0.23)]);
    }
    for (direction, threshold) in test_cases {
        let compute_strength = |score: f64| match direction {
            Direction::Positive => score,
            Direction::Negative => -score,
            Direction::Both => score.abs(),
        };
        let case_label = format!("{measure:?} {direction:?} {threshold}");
        let links = comparison.find_links(threshold, direction, &|_, _| true).unwrap();
        let expected: Vec<_> =
            pairs.iter().filter(|pair| compute_strength(pair.2) > threshold + 1e-12).collect();
        assert!(!expected.is_empty() && links.len() == expected.len(), "{case_label}");
        for (link, &&(protein_a, protein_b, score)) in links.iter().zip(&expected) {
            assert!(
                (link.protein_a, link.protein_b) == (protein_a, protein_b)
                    && (link.get_score() - score).abs() < 5.1e-7,
                "{case_label}"
            );
        }

        let partners = comparison.find_partners(3, threshold, direction, &|_, _| true).unwrap();
        for &protein in &proteins {
            let get_partner = |link: &Link| {
                (
                    if link.protein_a == protein { link.protein_b } else { link.protein_a },
                    link.get_score(),
                )
            };
            let mut expected_partners: Vec<_> = links
                .iter()
                .filter(|link| link.protein_a == protein || link.protein_b == protein)
                .map(get_partner)
                .collect();
            expected_partners.sort_by(|left, right| {
                compute_strength(right.1)
                    .partial_cmp(&compute_strength(left.1))
                    .unwrap()
                    .then(left.0.cmp(&right.0))
            });
            if let Some(&(_, last_score)) = expected_partners.get(2) {
                expected_partners
                    .retain(|&(_, score)| compute_strength(score) >= compute_strength(last_score));
            }
            assert_eq!(
                partners[protein.to_usize()].iter().map(get_partner).collect::<Vec<_>>(),
                expected_partners,
                "{case_label}"
            );
        }
    }
}

#[test]
fn all_measures_match_naive_search() {
    for (seed, protein_count, genome_count) in
        [(1, 150, 9), (2, 200, 64), (3, 170, 131), (4, 70, 1100)]
    {
        let (profiles, tree) = generate_fixture(seed, protein_count, genome_count);
        MEASURES.into_iter().for_each(|measure| assert_matches_naive(measure, &profiles, &tree));
    }
}

fn find_pearson_links(profiles: &Profiles, threshold: f64) -> Vec<Link> {
    let proteins = FrequencyRange::default().select_informative(profiles);
    let comparison = Comparison::new(profiles, &proteins, Measure::Pearson, None).unwrap();
    comparison.find_links(threshold, Direction::Positive, &|_, _| true).unwrap()
}

#[test]
fn excludes_pair_at_exact_threshold() {
    // n = 9, i = 4, j = 5, k = 4, so r = 16 / 20.
    let profiles = Profiles::from_rows([("fliC", "111100000"), ("fliD", "111110000")]);
    let link_counts = [0.79, 0.79999999999999, 0.8]
        .map(|threshold| find_pearson_links(&profiles, threshold).len());
    assert_eq!(link_counts, [1, 1, 0]);
}

#[test]
fn rejects_link_count_above_limit() {
    // Three links among the identical profiles, and three from them to `d`.
    let profiles =
        Profiles::from_rows([("a", "11100"), ("b", "11100"), ("c", "11100"), ("d", "11110")]);
    let proteins = FrequencyRange::default().select_informative(&profiles);
    let count_links = |limit| {
        let comparison = Comparison::new(&profiles, &proteins, Measure::Pearson, None)?;
        Ok(comparison
            .with_max_links(limit)
            .find_links(0.5, Direction::Positive, &|_, _| true)?
            .len())
    };
    assert_eq!([6, 5].map(count_links), [Ok(6), Err(ComparisonError::LinkLimitExceeded)]);
}

#[test]
fn links_are_independent_of_thread_count() {
    let (profiles, _) = generate_fixture(5, 900, 100);
    let run_with_threads = |thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| find_pearson_links(&profiles, 0.5))
    };
    assert!(run_with_threads(1).len() > 1000 && run_with_threads(1) == run_with_threads(4));
}
