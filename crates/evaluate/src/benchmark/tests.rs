use proptest::prelude::*;

use super::*;
use crate::Rates;

/// Builds an ontology: A and B are children of the root, C of A, and D of both A and B.
fn build_ontology() -> Ontology {
    Ontology::from_is_a(Namespace::Bp, &[(2, 1), (3, 1), (4, 2), (5, 2), (5, 3)]).unwrap()
}
const ROOT: TermIndex = TermIndex(0);
const TERM_A: TermIndex = TermIndex(1);
const TERM_B: TermIndex = TermIndex(2);
const TERM_C: TermIndex = TermIndex(3);
const TERM_D: TermIndex = TermIndex(4);
const WEIGHTS: [f64; 5] = [0.0, 0.5, 0.0, 2.0, 3.0];

#[test]
fn averages_precision_over_covered_and_recall_over_all_targets() {
    let ontology = build_ontology();
    let benchmark = Benchmark::new(&ontology, Namespace::Bp, &WEIGHTS, [[TERM_C], [TERM_B]]);
    let scores = benchmark
        .score_predictions(|target| if target == 0 { vec![(TERM_C, 0.5)] } else { vec![] });
    let rates = scores.get_curve().get_points()[0].unweighted;
    assert_eq!((rates.precision, rates.recall, rates.coverage), (1.0, 0.5, 0.5));
}

#[test]
fn root_is_neither_target_nor_prediction() {
    let ontology = build_ontology();
    let benchmark =
        Benchmark::new(&ontology, Namespace::Bp, &WEIGHTS, [&[ROOT][..], &[], &[ROOT, TERM_A]]);
    let scores = benchmark.score_predictions(|_| [(ROOT, 1.0)]);
    assert_eq!((benchmark.len(), scores.compute_fmax(), scores.compute_smin()), (1, 0.0, 0.5));
}

#[test]
fn thresholds_match_cafa_rounding() {
    assert_eq!((generate_thresholds(0.01).len(), generate_thresholds(0.001).len()), (99, 999));
    assert!(0.06 < generate_thresholds(0.01)[5]);
}

#[test]
fn fill_propagation_keeps_parent_score() {
    let ontology = build_ontology();
    let compute_recall = |propagation| {
        let benchmark = Benchmark::new(&ontology, Namespace::Bp, &WEIGHTS, [[TERM_C]])
            .with_propagation(propagation);
        benchmark.score_predictions(|_| [(TERM_C, 0.9), (TERM_A, 0.2)]).get_curve().get_points()[50]
            .unweighted
            .recall
    };
    assert_eq!([Propagation::Max, Propagation::Fill].map(compute_recall), [1.0, 0.5]);
}

#[test]
fn excludes_known_terms_from_scoring() {
    let ontology = build_ontology();
    let benchmark = Benchmark::new(&ontology, Namespace::Bp, &WEIGHTS, [[TERM_C], [TERM_B]])
        .exclude_known_terms(|_| [TERM_D]);
    assert_eq!(benchmark.len(), 1);
    assert_eq!(benchmark.score_predictions(|_| [(TERM_D, 0.9)]).compute_fmax(), 0.0);
    assert_eq!(benchmark.score_predictions(|_| [(TERM_D, 0.9), (TERM_C, 0.5)]).compute_fmax(), 1.0);
}

#[test]
fn bootstrap_contains_estimate_and_is_reproducible() {
    let ontology = build_ontology();
    let benchmark = Benchmark::new(
        &ontology,
        Namespace::Bp,
        &WEIGHTS,
        (0..60).map(|index| [[TERM_C, TERM_D][index % 2]]),
    );
    let scores =
        benchmark.score_predictions(|target| [([TERM_C, TERM_D, TERM_B][target % 3], 0.5)]);
    let intervals = scores.compute_bootstrap_intervals(100, 1).unwrap();
    assert!(
        intervals.fmax.low < scores.compute_fmax() && scores.compute_fmax() < intervals.fmax.high
    );
    assert_eq!(scores.compute_bootstrap_intervals(100, 1), Some(intervals));
    assert_ne!(scores.compute_bootstrap_intervals(100, 2), Some(intervals));
}

type TestCase = (Vec<TermIndex>, Vec<(TermIndex, f64)>);

/// Computes precision and recall directly from their definitions.
fn compute_reference_rates(
    ontology: &Ontology,
    cases: &[TestCase],
    threshold: f64,
    get_weight: impl Fn(&TermIndex) -> f64,
) -> (f64, f64) {
    let (mut precision, mut recall, mut covered_count) = (0.0, 0.0, 0.0f64);
    for (true_terms, predictions) in cases {
        let predicted_terms: Vec<_> = predictions
            .iter()
            .filter(|prediction| prediction.1 >= threshold)
            .map(|prediction| prediction.0)
            .collect();
        let (true_terms, predicted_terms) =
            (ontology.compute_closure(true_terms), ontology.compute_closure(&predicted_terms));
        let correct_weight: f64 =
            predicted_terms.iter().filter(|term| true_terms.contains(term)).map(&get_weight).sum();
        let [predicted_weight, true_weight] =
            [predicted_terms, true_terms].map(|terms| terms.iter().map(&get_weight).sum::<f64>());
        if predicted_weight > 0.0 {
            (precision, covered_count) =
                (precision + correct_weight / predicted_weight, covered_count + 1.0);
        }
        recall += if true_weight > 0.0 { correct_weight / true_weight } else { 0.0 };
    }
    (precision / covered_count.max(1.0), recall / cases.len() as f64)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn curve_matches_reference_implementation(cases in prop::collection::vec((
        prop::collection::vec((0..5u32).prop_map(TermIndex), 1..3),
        prop::collection::vec(((0..5u32).prop_map(TermIndex), (0..=100).prop_map(|percent| f64::from(percent) / 100.0)), 0..5),
    ), 1..8)) {
        let ontology = build_ontology();
        let benchmark = Benchmark::new(&ontology, Namespace::Bp, &WEIGHTS, cases.iter().map(|case| &case.0));
        let scores = benchmark.score_predictions(|target| cases[target].1.clone());
        let cases: Vec<_> = cases.iter().filter(|case| case.0.iter().any(|&term| term != ROOT)).cloned().collect();
        prop_assert_eq!(benchmark.len(), cases.len());
        prop_assume!(!cases.is_empty());
        let rates_match = |rates: Rates, (precision, recall): (f64, f64)| {
            (rates.precision - precision).abs() < 1e-12 && (rates.recall - recall).abs() < 1e-12
        };
        for point in scores.get_curve().get_points() {
            prop_assert!(rates_match(point.unweighted, compute_reference_rates(&ontology, &cases, point.threshold, |_| 1.0)));
            prop_assert!(rates_match(point.weighted, compute_reference_rates(&ontology, &cases, point.threshold, |term| WEIGHTS[term.to_usize()])));
        }
    }
}
