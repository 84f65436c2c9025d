use std::fs;

use cokin_tests::{Project, get_data_path, get_example_path};

use crate::annotations::{build_gaf, build_ontology};

const SEMSIM_COMMAND: &str = "semsim --ontology go.obo --annotations all.gaf --out out";

/// Creates a project where 2 of the 4 proteins with a BP term have term 2, and 1 has each of its
/// children. The Lin score of a and b is therefore 2 ln 2 / 2 ln 4.
fn create_project() -> Project {
    let project = Project::new();
    let rows = "a 3 IDA, b 4 IDA, c 5 IDA, d 5 IMP, d 3 IEA, e 12 IDA";
    project.write_file("go.obo", build_ontology()).write_file("all.gaf", build_gaf(rows));
    project
}

/// Runs `semsim` with `options`, and returns the rows of the output `file`.
#[track_caller]
fn compute_table(project: &Project, options: &str, file: &str) -> Vec<String> {
    project.assert_success(&format!("{SEMSIM_COMMAND} {options}"));
    project
        .read_file(&format!("out/{file}"))
        .lines()
        .skip(1)
        .map(|line| line.replace('\t', " "))
        .collect()
}

#[test]
fn includes_pair_at_exact_min_score() {
    let project = create_project();
    assert_eq!(compute_table(&project, "", "pairs.tsv").len(), 6);
    assert_eq!(
        compute_table(&project, "--min-score 0.5", "pairs.tsv"),
        ["a b 0.500000", "c d 1.000000"]
    );
    assert_eq!(compute_table(&project, "--min-score 0.500001", "pairs.tsv"), ["c d 1.000000"]);
}

#[test]
fn measures_match_formulas() {
    let project = create_project();
    project.write_file("pair.txt", "b a\n");
    let ln2 = 2f64.ln();
    for (measure, score) in [
        ("lin", 0.5),
        ("resnik", ln2),
        ("jiang-conrath", 1.0 / (1.0 + 2.0 * ln2)),
        ("rel", 0.25),
        ("wang", 1.44 / 2.44),
        ("simgic", 0.2),
        ("simui", 1.0 / 3.0),
    ] {
        let expected = format!("a b {score:.6}");
        assert_eq!(
            compute_table(&project, &format!("--measure {measure}"), "pairs.tsv")[0],
            expected
        );
        assert_eq!(
            compute_table(&project, &format!("--measure {measure} --pairs pair.txt"), "pairs.tsv"),
            [expected]
        );
    }
}

#[test]
fn computes_information_content_after_evidence_filter() {
    // With IEA, d has term 3 too: 2 ln (4/3) / (ln 2 + ln 4).
    assert_eq!(compute_table(&create_project(), "--evidence all", "pairs.tsv")[0], "a b 0.276692");
}

#[test]
fn reports_unscored_proteins_with_reason() {
    let project = create_project();
    project.write_file("list.txt", "a\nb\ne\nzzz\n");
    let output = project.assert_success(&format!("{SEMSIM_COMMAND} --proteins list.txt"));
    assert!(
        output
            .stderr
            .contains("no score for 2 proteins: e (no term in bp), zzz (not in the annotations)")
    );
    assert_eq!(project.read_rows("out/pairs.tsv", &["protein_a", "protein_b"]), [["a", "b"]]);
    assert_eq!(project.read_rows("out/unscored.tsv", &["protein"]).concat(), ["e", "zzz"]);
}

#[test]
fn matrix_has_nan_for_unscored_protein() {
    let project = create_project();
    project.write_file("list.txt", "a\nab\nb\n");
    assert_eq!(
        compute_table(&project, "--proteins list.txt --matrix", "matrix_rows.tsv"),
        ["a", "ab", "b"]
    );
    let bytes = fs::read(project.get_path("out/matrix.npy")).unwrap();
    let (header, cells) = bytes.split_at(128);
    assert!(String::from_utf8_lossy(header).contains("'shape': (3, 3)"));
    let cells: Vec<_> = cells.as_chunks().0.iter().map(|&cell| f32::from_le_bytes(cell)).collect();
    assert_eq!(format!("{cells:?}"), "[1.0, NaN, 0.5, NaN, NaN, NaN, 0.5, NaN, 1.0]");
}

#[test]
fn against_deduplicates_pairs_and_top_ranks_them() {
    let project = create_project();
    project.write_file("left.txt", "a\nb\n").write_file("right.txt", "a\nb\nc\n");
    let list_flags = "--proteins left.txt --against right.txt";
    assert_eq!(
        compute_table(&project, list_flags, "pairs.tsv"),
        ["a b 0.500000", "a c 0.000000", "b c 0.000000"]
    );
    assert_eq!(
        compute_table(&project, &format!("{list_flags} --top 1"), "top.tsv"),
        ["a b 0.500000 1", "b a 0.500000 1"]
    );
}

#[test]
fn resolves_alternative_and_replaced_term_ids() {
    let project = create_project();
    project.write_file(
        "terms.csv",
        "GO:0000009,GO:0000008\nGO:0000003,GO:0000003\nGO:0000003,GO:0000007\n",
    );
    assert_eq!(
        compute_table(&project, "--pairs terms.csv", "pairs.tsv"),
        ["GO:0000003 GO:0000003 1.000000", "GO:0000008 GO:0000009 0.500000"]
    );
    assert_eq!(project.read_file("out/unscored.tsv"), "term\treason\nGO:0000007\tobsolete\n");
}

#[test]
fn symbols_require_gaf_as_idmap() {
    let project = create_project();
    project.write_file("symbols.txt", "symA\nsymB\n");
    let message = project.assert_failure(1, &format!("{SEMSIM_COMMAND} --proteins symbols.txt"));
    assert!(
        message.contains("`proteins` has ids like `symA`, and `annotations` has ids like `c`"),
        "{message}"
    );
    assert_eq!(
        compute_table(&project, "--proteins symbols.txt --idmap all.gaf", "pairs.tsv"),
        ["symA symB 0.500000"]
    );
}

#[test]
fn rejects_ineffective_options() {
    let project = create_project();
    for options in [
        "--min-score 80",
        "--matrix --top 3",
        "--measure simui --combine max",
        "--measure wang --shared-ancestors grasm",
    ] {
        assert!(
            project.assert_failure(2, &format!("{SEMSIM_COMMAND} {options}")).contains("help:"),
            "{options}"
        );
    }
}

#[test]
fn workflow_matches_subcommand_output() {
    let project = create_project();
    project.write_file(
        "study.toml",
        r#"
        steps.terms = { use = "annotations", ontology = "go.obo", files = "all.gaf", evidence = "all" }
        steps.alike = { use = "semsim", ontology = "go.obo", annotations = "@terms" }
        steps.again = { use = "semsim", ontology = "go.obo", annotations = "@terms.annotations", pairs = "@alike" }
        steps.report.use = "report"
        "#,
    );
    project.assert_success("run study.toml");
    project.assert_success(&format!("{SEMSIM_COMMAND} --evidence all"));
    for step in ["alike", "again"] {
        assert_eq!(
            project.read_file(&format!("results/study/{step}/pairs.tsv")),
            project.read_file("out/pairs.tsv")
        );
    }
    assert!(
        project.read_file("results/study/report/report.html").contains("Similarity of the pairs")
    );
}

#[test]
fn min_score_only_filters_rows_across_thread_counts() {
    let project = Project::new();
    let (go, terms) = (get_example_path("go.obo.gz"), get_example_path("ecoli/annotations.tsv.gz"));
    project.write_file(
        "list.txt",
        (1..900).map(|number| format!("b{number:04}\n")).collect::<String>(),
    );
    let compute_pairs = |options: &str| {
        project.assert_success(&format!("semsim --ontology {go} --annotations {terms} --proteins list.txt --namespace cc {options} --out out"));
        project.read_file("out/pairs.tsv")
    };
    let (all_pairs, high_score_pairs) = (
        compute_pairs("--min-score 0.01 --threads 1"),
        compute_pairs("--min-score 0.9 --threads 3"),
    );
    let meets_threshold = |line: &&str| line.rsplit('\t').next() >= Some("0.900000");
    assert!(
        high_score_pairs.lines().count() > 1000
            && all_pairs.lines().filter(meets_threshold).eq(high_score_pairs.lines())
    );
}

#[test]
#[ignore = "needs COKIN_DATA"]
fn human_pair_scores_match_reference() {
    let project = Project::new();
    project.write_file("pairs.txt", "P40692 P54278\nP40692 P54760\nP04637 P38398\nP68871 P69905\n");
    let (go, gaf) = (
        get_data_path("eukaryotes/go/go_2019-01.obo.gz"),
        get_data_path("eukaryotes/annotations/hsa.2019.gaf.gz"),
    );
    let output = project.assert_success(&format!(
        "semsim --ontology {go} --annotations {gaf} --pairs pairs.txt --out out"
    ));
    assert!(output.stderr.contains("proteins annotated in bp: 15,141"), "{}", output.stderr);
    let scores = project.read_rows("out/pairs.tsv", &["score"]).concat();
    assert_eq!(scores, ["0.633634", "1.000000", "0.243882", "0.850004"]);
}
