//! Property tests of the rules and of leave-one-out evaluation, on seeded random cases.

mod case;
mod naive;

use std::collections::BTreeMap;
use std::fmt::Debug;

use cokin_ids::ProteinIndex;
use cokin_interolog::Rule;
use cokin_interolog::evaluation::{HideMode, Method};
use cokin_ontology::{Annotations, TermIndex};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::case::{NAMESPACE, TestCase, generate_terms};
use crate::naive::ReferenceImplementation;

type Scores = BTreeMap<(TermIndex, Method), f64>;

#[track_caller]
fn assert_scores_close<K: Ord + Debug>(
    actual: &BTreeMap<K, f64>,
    expected: &BTreeMap<K, f64>,
    seed: u64,
) {
    let is_close = actual
        .values()
        .zip(expected.values())
        .all(|(actual, expected)| (actual - expected).abs() < 1e-9);
    assert!(
        actual.keys().eq(expected.keys()) && is_close,
        "seed {seed}:\n{actual:?}\n{expected:?}"
    );
}

fn insert_max_score(scores: &mut Scores, key: (TermIndex, Method), score: f64) {
    let max_score = scores.entry(key).or_insert(score);
    *max_score = max_score.max(score);
}

fn predict_hidden_scores(
    case: &TestCase,
    annotations: &Annotations,
    hide_mode: HideMode,
    member: ProteinIndex,
) -> Scores {
    let method_predictions = case.run_with_analysis(annotations, hide_mode, |analysis, config| {
        analysis.predict_hidden_terms(NAMESPACE, config, member)
    });
    let mut scores = Scores::new();
    for (method, terms) in Method::ALL.into_iter().zip(method_predictions) {
        terms
            .into_iter()
            .for_each(|(term, score)| insert_max_score(&mut scores, (term, method), score));
    }
    scores
}

#[test]
fn held_out_terms_do_not_affect_predictions() {
    let mut prediction_counts = BTreeMap::new();
    for seed in 0..12 {
        let mut case = TestCase::new(seed);
        case.is_filtered = seed % 2 == 1;
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        for member in case.conserved.get_proteins().iter_indices().step_by(2) {
            let predict_with_terms = |terms: &[_]| {
                predict_hidden_scores(
                    &case,
                    &case.build_annotations(Some((member, terms))),
                    HideMode::Protein,
                    member,
                )
            };
            let expected = predict_with_terms(&[]);
            for max_count in [2, 12] {
                assert_scores_close(
                    &predict_with_terms(&generate_terms(rng, max_count)),
                    &expected,
                    seed,
                );
            }
            expected.keys().for_each(|key| *prediction_counts.entry(key.1).or_insert(0) += 1);
        }
    }
    assert!(
        Method::ALL.iter().all(|method| prediction_counts[method] > 20),
        "{prediction_counts:?}"
    );
}

#[test]
fn transfer_matches_reference_implementation() {
    let mut rule_counts = BTreeMap::new();
    for seed in 0..25 {
        let case = TestCase::new(seed);
        let annotations = case.build_annotations(None);
        let transfer_result =
            case.run_with_analysis(&annotations, HideMode::Protein, |analysis, _| {
                analysis.transfer_terms(NAMESPACE)
            });
        let reference = ReferenceImplementation::new(&case, &annotations);
        for (member, candidates) in
            case.conserved.get_proteins().iter_indices().zip(transfer_result.candidates)
        {
            let actual = candidates
                .iter()
                .map(|candidate| ((candidate.term, candidate.rule), candidate.coherence))
                .collect();
            assert_scores_close(&actual, &reference.find_candidates(member), seed);
            candidates
                .iter()
                .for_each(|candidate| *rule_counts.entry(candidate.rule).or_insert(0) += 1);
        }
    }
    assert!(Rule::ALL.iter().all(|rule| rule_counts[rule] > 100), "{rule_counts:?}");
}

#[test]
fn term_holdout_equals_term_deletion() {
    for seed in 0..8 {
        let case = TestCase::new(seed);
        let (annotations, ontology) = (case.build_annotations(None), &case.ontology);
        for member in case.conserved.get_proteins().iter_indices().step_by(2) {
            let direct_terms = annotations.get_terms(case.get_row(member), NAMESPACE);
            let (specific_terms, mut expected) =
                (ontology.select_most_specific(direct_terms), Scores::new());
            for removed_term in &specific_terms {
                let is_retained = |&term: &TermIndex| {
                    specific_terms.iter().any(|other_term| {
                        other_term != removed_term && ontology.implies_term(*other_term, term)
                    })
                };
                let retained_terms: Vec<_> =
                    direct_terms.iter().copied().filter(is_retained).collect();
                let remaining_annotations = case.build_annotations(Some((member, &retained_terms)));
                for ((term, rule), coherence) in
                    ReferenceImplementation::new(&case, &remaining_annotations)
                        .find_candidates(member)
                {
                    let method =
                        if rule == Rule::Ortholog { Method::Ortholog } else { Method::Neighbor };
                    insert_max_score(&mut expected, (term, method), coherence);
                    insert_max_score(&mut expected, (term, Method::Combined), coherence);
                }
            }
            let mut actual = predict_hidden_scores(&case, &annotations, HideMode::Term, member);
            actual.retain(|key, _| key.1.uses_subgraphs() && !direct_terms.is_empty());
            assert_scores_close(&actual, &expected, seed);
        }
    }
}

#[test]
fn fs_weighted_averaging_matches_reference_formula() {
    let method = Method::FsWeighted;
    for seed in 0..6 {
        let case = TestCase::new(seed);
        let (members, sourced_network) = (case.conserved.get_proteins(), &case.networks[0]);
        for member in members.iter_indices() {
            let Some(node) =
                sourced_network.network.get_proteins().find_protein(members.get_id(member))
            else {
                continue;
            };
            let remaining_annotations = case.build_annotations(Some((member, &[])));
            let floor_to_threshold =
                |score| method.list_thresholds().into_iter().find(|&threshold| threshold <= score);
            let votes = ReferenceImplementation::new(&case, &remaining_annotations)
                .compute_fs_weighted_scores(sourced_network, node)
                .into_iter();
            let expected = votes
                .filter_map(|(term, score)| Some(((term, method), floor_to_threshold(score)?)));
            let mut actual = predict_hidden_scores(
                &case,
                &case.build_annotations(None),
                HideMode::Protein,
                member,
            );
            actual.retain(|key, _| key.1 == method);
            assert_scores_close(&actual, &expected.collect(), seed);
        }
    }
}

#[test]
fn results_do_not_depend_on_thread_count() {
    let case = TestCase::new(1);
    let run_on_threads = |thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| {
            case.run_with_analysis(
                &case.build_annotations(None),
                HideMode::Term,
                |analysis, config| {
                    (
                        analysis.transfer_terms(NAMESPACE),
                        analysis.run_leave_one_out(NAMESPACE, config, &|_, _| true).unwrap(),
                    )
                },
            )
        })
    };
    assert!(!run_on_threads(1).1.is_empty());
    assert_eq!(run_on_threads(1), run_on_threads(5));
}
