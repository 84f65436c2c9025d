//! Tests of OrthoMCL's rules on manually verifiable hits.

use cokin_homology::Alignment;
use cokin_orthology::{AlignmentError, Cutoffs, HomologPairs, Sequences, SimilarityCollector};

const CUTOFFS: Cutoffs = Cutoffs { max_exponent: -5, min_coverage: 0.5 };

/// Builds species `h` and `m`, with proteins `h1`, `h2`, etc. and `same` in both, of length 100.
fn build_sequences() -> Sequences {
    let generate_ids = |species| {
        (1..5)
            .map(|number| format!("{species}{number}"))
            .chain(["same".into()])
            .map(|id| (id, 100))
            .collect::<Vec<_>>()
    };
    Sequences::new([("m", &generate_ids("m")[..]), ("h", &generate_ids("h")[..])])
}

fn build_alignment<'a>(
    query: &'a str,
    subject: &'a str,
    evalue: f64,
    span: std::ops::Range<u32>,
) -> Alignment<'a> {
    let (query_span, subject_span) = (Some(span.clone()), Some(span));
    Alignment {
        query,
        subject,
        evalue,
        bit_score: 50.0,
        identity: None,
        query_span,
        subject_span,
        query_length: None,
    }
}

/// Query, subject, E-value, and the aligned spans.
type Hit<'a> = (&'a str, &'a str, f64, &'a [(u32, u32)]);

/// Adds each of `hits` in both directions, with one row per span, and formats the pairs.
fn compute_pairs(hits: &[Hit]) -> Vec<String> {
    let sequences = build_sequences();
    let mut collector = SimilarityCollector::new(&sequences, CUTOFFS, None);
    for &(protein_a, protein_b, evalue, spans) in hits {
        for (query, subject) in [(protein_a, protein_b), (protein_b, protein_a)] {
            spans.iter().for_each(|&(start, end)| {
                collector
                    .add_alignment(&build_alignment(query, subject, evalue, start..end))
                    .unwrap()
            });
        }
    }
    let get_label = |protein| sequences.get_proteins().get_label(protein);
    let pairs = HomologPairs::new(&sequences, collector.into_similarities());
    let format_pair = |pair: &cokin_orthology::HomologPair| {
        format!(
            "{} {} {} {}",
            get_label(pair.endpoints.0),
            get_label(pair.endpoints.1),
            pair.relation.get_name(),
            pair.weight
        )
    };
    pairs.as_slice().iter().map(format_pair).collect()
}

const FULL_SPAN: &[(u32, u32)] = &[(0, 100)];

#[test]
fn in_paralog_of_ortholog_is_co_ortholog() {
    let hits = [
        ("h1", "m1", 1e-50, FULL_SPAN),
        ("h1", "h2", 1e-80, FULL_SPAN),
        ("h2", "m1", 1e-40, FULL_SPAN),
    ];
    assert_eq!(
        compute_pairs(&hits),
        ["h1 h2 in-paralog 1", "h1 m1 ortholog 1", "h2 m1 co-ortholog 1"]
    );
}

#[test]
fn excludes_out_paralog() {
    let hits = [
        ("h1", "m1", 1e-50, FULL_SPAN),
        ("h1", "h2", 1e-45, FULL_SPAN),
        ("h2", "m1", 1e-40, FULL_SPAN),
    ];
    assert_eq!(compute_pairs(&hits), ["h1 m1 ortholog 1"]);
}

#[test]
fn low_coverage_best_hit_excludes_second_best() {
    assert!(
        compute_pairs(&[("h1", "m1", 1e-50, &[(0, 49)]), ("h1", "m2", 1e-40, FULL_SPAN)])
            .is_empty()
    );
}

#[test]
fn counts_overlapping_spans_once() {
    assert_eq!(compute_pairs(&[("h1", "m1", 9.9e-5, &[(20, 50), (0, 30)])]).len(), 1);
    assert!(compute_pairs(&[("h1", "m1", 1e-50, &[(10, 40), (0, 30)])]).is_empty());
    assert!(compute_pairs(&[("h1", "m1", 1e-4, FULL_SPAN)]).is_empty());
}

#[test]
fn zero_evalue_uses_min_exponent_minus_one() {
    // The weights are 10 and 9, whose mean is 9.5.
    let hits = [("h1", "m1", 0.0, FULL_SPAN), ("h2", "m2", 1e-9, FULL_SPAN)];
    assert_eq!(compute_pairs(&hits), ["h1 m1 ortholog 1.053", "h2 m2 ortholog 0.947"]);
}

#[test]
fn normalizes_in_paralogs_by_pairs_with_ortholog() {
    let hits = [
        ("h1", "m1", 1e-9, FULL_SPAN),
        ("h1", "h2", 1e-20, FULL_SPAN),
        ("h3", "h4", 1e-60, FULL_SPAN),
    ];
    assert_eq!(
        compute_pairs(&hits),
        ["h1 h2 in-paralog 1", "h1 m1 ortholog 1", "h3 h4 in-paralog 3"]
    );
}

#[test]
fn ambiguous_id_requires_species() {
    assert_eq!(
        compute_pairs(&[("h|same", "m|same", 1e-9, FULL_SPAN)]),
        ["h|same m|same ortholog 1"]
    );
    let (sequences, row) = (build_sequences(), build_alignment("h1", "same", 1e-9, 0..100));
    assert_eq!(
        SimilarityCollector::new(&sequences, CUTOFFS, None).add_alignment(&row),
        Err(AlignmentError::AmbiguousId("same".into()))
    );
    assert_eq!(
        SimilarityCollector::new(&sequences, CUTOFFS, Some("m")).add_alignment(&row),
        Ok(())
    );
}
