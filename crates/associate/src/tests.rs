use cokin_phylogeny::Tree;
use cokin_profile::Profiles;
use cokin_progress::NO_PROGRESS;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{AssociationError, Associations, Phenotype, cluster_genomes, find_associations};

/// Builds a balanced tree with leaves `g1`, `g2`, etc., whose internal nodes have `arity` children.
fn build_tree(arity: usize, depth: u32) -> Tree {
    let mut tree = Tree::default();
    let mut nodes = vec![Tree::ROOT];
    for _ in 0..depth {
        let parents = nodes.into_iter().flat_map(|node| std::iter::repeat_n(node, arity));
        nodes = parents.map(|parent| tree.add_child(parent)).collect();
    }
    (1..).zip(nodes).for_each(|(number, leaf)| tree.set_name(leaf, &format!("g{number}")));
    tree
}

/// Simulates a binary state from the root to the leaves of the [`build_tree`] tree, inverting it on
/// each branch with probability `flip_probability`.
fn simulate_profile(
    arity: usize,
    depth: u32,
    flip_probability: f64,
    rng: &mut ChaCha8Rng,
) -> String {
    let mut states = vec![rng.random_bool(0.5)];
    for _ in 0..depth {
        let parents = states.into_iter().flat_map(|state| std::iter::repeat_n(state, arity));
        states = parents.map(|state| state ^ rng.random_bool(flip_probability)).collect();
    }
    states.into_iter().map(|state| if state { '1' } else { '0' }).collect()
}

fn simulate_rows(arity: usize, depth: u32, rng: &mut ChaCha8Rng) -> Vec<(String, String)> {
    let simulate_row = |index: u32| {
        let flip_probability = 0.01 + 0.02 * f64::from(index % 8);
        (format!("p{index}"), simulate_profile(arity, depth, flip_probability, rng))
    };
    (0..300).map(simulate_row).collect()
}

fn parse_phenotype(
    cells: &[&str],
    positive_values: &[&str],
) -> Result<Phenotype, AssociationError> {
    let genomes: Vec<_> = (1..=cells.len()).map(|number| format!("g{number}")).collect();
    let positive_values: Vec<_> = positive_values.iter().map(|&value| value.to_owned()).collect();
    let rows = genomes.iter().map(String::as_str).zip(cells.iter().copied());
    Phenotype::from_cells(&genomes, rows, &positive_values)
}

fn run_test(profiles: &Profiles, states: &str, tree: Option<&Tree>) -> Associations {
    let cells: Vec<_> = states.matches(|_| true).collect();
    find_associations(profiles, &parse_phenotype(&cells, &[]).unwrap(), tree, NO_PROGRESS).unwrap()
}

#[test]
fn sister_pair_statistics_match_expected_values() {
    // Four sibling pairs differ in the trait, and the pair means are equal, so z = 4 / sqrt(4) and
    // p = 2 × 0.0455. The branch rates are estimated from the only variable protein, so its gains
    // and losses are not significant.
    let profiles = Profiles::from_rows([("a", "10101010"), ("core", "11111111")]);
    let result = run_test(&profiles, "10101010", Some(&build_tree(2, 3)));
    let [association] = result.ranking[..] else { panic!("expected one tested protein") };
    assert_eq!((result.trait_change_count, association.same_change_count), (4, 4));
    assert_eq!((association.with_trait_count, association.without_trait_count), (4, 0));
    assert!((association.correlation - 1.0).abs() < 1e-9);
    assert!(association.p_value <= 0.0911 && association.p_value > 0.02, "{association:?}");
}

#[test]
fn single_origin_is_never_significant() {
    let states = "1".repeat(64) + &"0".repeat(192);
    let profiles = Profiles::from_rows((0..200).map(|index| (format!("p{index}"), &states)));
    for tree in [Some(&build_tree(2, 8)), Some(&build_tree(4, 4)), None] {
        let result = run_test(&profiles, &states, tree);
        assert_eq!((result.trait_change_count, result.count_significant()), (1, 0));
    }
}

#[test]
fn detects_perfect_positive_and_negative_association() {
    let states = format!("1111{}", "0".repeat(47)).repeat(5) + "0";
    let inverse: String = states.chars().map(|bit| if bit == '1' { '0' } else { '1' }).collect();
    let mut rows = simulate_rows(2, 8, &mut ChaCha8Rng::seed_from_u64(1));
    rows.extend([("cause".to_owned(), states.clone()), ("inverse".to_owned(), inverse)]);
    let profiles = Profiles::from_rows(rows);
    let result = run_test(&profiles, &states, Some(&build_tree(2, 8)));
    let mut significant: Vec<_> = (result.ranking[..result.count_significant()].iter())
        .map(|row| (profiles.get_proteins().get_label(row.protein), row.correlation.round()))
        .collect();
    significant.sort_by_key(|row| row.0);
    assert_eq!(significant, [("cause", 1.0), ("inverse", -1.0)]);
}

#[test]
fn p_values_are_calibrated_for_independent_traits() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for (arity, depth) in [(2, 8), (6, 3), (200, 1)] {
        let tree = build_tree(arity, depth);
        let profiles = Profiles::from_rows(simulate_rows(arity, depth, rng));
        let (mut small_count, mut test_count, mut false_trait_count) = (0, 0, 0);
        for _ in 0..20 {
            let result =
                run_test(&profiles, &simulate_profile(arity, depth, 0.06, rng), Some(&tree));
            small_count += result.ranking.iter().filter(|row| row.p_value < 0.01).count();
            test_count += result.ranking.len();
            false_trait_count += usize::from(result.count_significant() > 0);
        }
        assert!(100 * small_count <= test_count, "arity {arity}: {small_count} of {test_count}");
        assert!(false_trait_count <= 2, "arity {arity}: {false_trait_count} of 20 traits");
    }
}

#[test]
fn results_are_independent_of_thread_count() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let (profiles, states) =
        (Profiles::from_rows(simulate_rows(2, 6, rng)), simulate_profile(2, 6, 0.2, rng));
    let [one_thread, three_threads] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| run_test(&profiles, &states, None))
    });
    assert_eq!(one_thread, three_threads);
}

#[test]
fn clustering_joins_genomes_with_similar_content() {
    let profiles =
        Profiles::from_rows([("a", "1010"), ("b", "1010"), ("c", "0101"), ("d", "1000")]);
    let tree = cluster_genomes(&profiles).unwrap();
    let phylogeny = tree.prune_to_genomes(profiles.get_genomes()).unwrap();
    assert_eq!(phylogeny.compute_leaf_order(), [0, 2, 1, 3]);
}

#[test]
fn excludes_unknown_states() {
    let phenotype = parse_phenotype(&["TRUE", "NA", "0", "", "?", "yes|1"], &[]).unwrap();
    assert_eq!((&phenotype.states[..], phenotype.unknown_count), (&[true, false, true][..], 3));
}

#[test]
fn positive_values_select_a_category() {
    let phenotype = parse_phenotype(&["Pig", "cow|pig", "cow", "unknown"], &["pig"]).unwrap();
    assert_eq!(phenotype.states, [true, true, false]);
}

#[test]
fn rejects_categories_conflicts_and_constant_traits() {
    let format_error = |cells| parse_phenotype(cells, &[]).unwrap_err().to_string();
    assert!(format_error(&["yes", "pig"]).contains("`pig` for genome `g2`"));
    assert!(format_error(&["yes", "yes|no"]).contains("`g2` both with and without"));
    assert!(format_error(&["yes", "yes", ""]).starts_with("2 of the 2 genomes"));
}
