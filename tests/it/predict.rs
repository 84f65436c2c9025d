//! `predict` and `explain`, mostly on three synthetic species with one term per protein family.

use std::collections::BTreeMap;
use std::fmt::Write;

use cokin_tests::{Project, get_data_path, get_repository_root};

const SPECIES: [&str; 3] = ["cat", "dog", "emu"];
const FAMILY_COUNT: usize = 160;
const INPUT_FLAGS: &str = "--ontology go.obo --annotations known.tsv --hits hits --names names.tsv";

/// Returns the term of `family`. Terms 11 to 14 are children of 2, and 15 to 18 of 3.
fn get_family_term(family: usize) -> String {
    format!("GO:{:07}", 11 + family % 8)
}

pub fn format_hit(query: &str, subject: &str, bit_score: usize) -> String {
    format!("{query}\t{subject}\t60\t100\t40\t0\t1\t100\t1\t100\t1e-30\t{bit_score}\n")
}

/// Creates `family_count` families with one member per species, all annotated except `cat0`.
fn create_project(family_count: usize) -> Project {
    let mut ontology = "format-version: 1.2\ndata-version: releases/2020-03-04\n".to_owned();
    for index in [1, 2, 3].into_iter().chain(11..19) {
        write!(
            ontology,
            "\n[Term]\nid: GO:{index:07}\nname: process {index}\nnamespace: biological_process\n"
        )
        .unwrap();
        if index > 1 {
            writeln!(ontology, "is_a: GO:{:07}", if index < 11 { 1 } else { 2 + index / 15 })
                .unwrap();
        }
    }
    let project = Project::new();
    let mut annotations = "protein\tterm\tevidence\tspecies\n".to_owned();
    let mut names = "protein\tname\tproduct\thypothetical\n".to_owned();
    for species in SPECIES {
        let mut hits = String::new();
        for family in 0..family_count {
            let id = format!("{species}{family}");
            hits.extend(SPECIES.map(|query| format_hit(&format!("{query}{family}"), &id, 200)));
            let is_unknown = id == "cat0";
            writeln!(names, "{id}\tfam{family}\tprotein {family}\t{is_unknown}").unwrap();
            if !is_unknown {
                writeln!(annotations, "{id}\t{}\tIDA\t{species}", get_family_term(family)).unwrap();
            }
        }
        project.write_file(&format!("hits/{species}.tsv"), hits);
    }
    project
        .write_file("go.obo", ontology)
        .write_file("known.tsv", annotations)
        .write_file("names.tsv", names);
    project
}

fn parse_number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

#[test]
fn predicts_homolog_term_with_probability_and_evidence() {
    let project = create_project(FAMILY_COUNT);
    project.assert_success(&format!("predict {INPUT_FLAGS} --targets names.tsv --targets-column hypothetical --taxa cat=9685 --out out"));
    let shortlist =
        project.read_rows("out/shortlist.tsv", &["protein", "term", "score", "evidence"]);
    let [row] = &shortlist[..] else { panic!("{shortlist:?}") };
    assert_eq!(row[..2], ["cat0", "GO:0000011"]);
    assert!(parse_number(&row[2]) > 0.9, "{row:?}");
    let expected_evidence =
        "homologs (2 of 2): dog0 fam0 [dog] 60% identical, emu0 fam0 [emu] 60% identical";
    assert!(row[3].starts_with(expected_evidence), "{row:?}");

    let gaf = "local\tcat0\tfam0\tinvolved_in\tGO:0000011\tcokin:predict\tIEA\tlocal:dog0|local:emu0\tP\t\
               protein 0\t\tprotein\ttaxon:9685\t20200304\tcokin\t\t\n";
    assert!(project.read_file("out/inferred.gaf").ends_with(gaf));
    project.assert_success(
        "annotations --ontology go.obo --files out/inferred.gaf --evidence all --out again",
    );
    assert!(project.read_file("out/cafa.tsv").contains(&format!("cat0\tGO:0000011\t{}\n", row[2])));
}

#[test]
fn flags_known_terms_and_propagates_scores_to_parents() {
    let project = create_project(FAMILY_COUNT);
    // A second term provides training examples for proteins that already have annotations.
    let extra_rows = (1..FAMILY_COUNT)
        .map(|family| format!("dog{family}\t{}\tIMP\tdog\n", get_family_term(family + 3)));
    project
        .write_file("known.tsv", project.read_file("known.tsv") + &extra_rows.collect::<String>());
    project.assert_success(&format!("predict {INPUT_FLAGS} --min-score 0.001 --out out"));
    let rows = project.read_rows("out/predictions.tsv", &["protein", "term", "score", "known"]);
    let scores: BTreeMap<_, _> =
        rows.iter().map(|row| ((&*row[0], &*row[1]), (parse_number(&row[2]), &*row[3]))).collect();
    assert_eq!(scores[&("emu1", "GO:0000012")], (1.0, "yes"));
    assert_eq!(scores[&("emu1", "GO:0000015")].1, "no");
    for (&(protein, term), &(score, _)) in scores.iter().filter(|entry| entry.0.1 > "GO:0000010") {
        let parent = if term < "GO:0000015" { "GO:0000002" } else { "GO:0000003" };
        assert!(scores[&(protein, parent)].0 >= score, "{protein} {term}");
    }
}

#[test]
fn subcommand_matches_workflow_across_thread_counts() {
    let project = create_project(FAMILY_COUNT);
    let step = "[steps.p]\nuse = 'predict'\nontology = 'go.obo'\nannotations = 'known.tsv'\nhits = 'hits'\nnames = 'names.tsv'\n";
    project.write_file("w.toml", format!("{step}[steps.report]\nuse = 'report'\n"));
    project.assert_success("run w.toml --threads 3");
    project.assert_success(&format!("predict {INPUT_FLAGS} --threads 1 --out out"));
    for file in ["predictions.tsv", "shortlist.tsv", "cafa.tsv", "inferred.gaf"] {
        assert!(
            project.read_file(&format!("out/{file}"))
                == project.read_file(&format!("results/w/p/{file}")),
            "{file}"
        );
    }
    assert!(project.read_file("results/w/report/report.html").contains("Predicted GO terms"));
}

#[test]
fn refits_models_only_when_training_inputs_change() {
    let project = create_project(FAMILY_COUNT);
    let step = "[steps.p]\nuse = 'predict'\nontology = 'go.obo'\nannotations = 'known.tsv'\nhits = 'hits'\n";
    let run_and_get_model_status = |keys: &str| {
        project.write_file("w.toml", format!("{step}{keys}")).assert_success("run w.toml");
        let reads = project.read_json("results/w/run.json")["reads"].as_array().unwrap().clone();
        reads.iter().find(|read| read["input"] == "fitted models").unwrap()["status"].clone()
    };
    assert_eq!(run_and_get_model_status("only = ['cat0']"), "ran");
    let changed_keys = "only = ['cat0', 'dog3']\nmin-score = 0.01";
    assert_eq!(run_and_get_model_status(changed_keys), "cached");
    let cached_results = project.read_results("results/w");
    assert!(
        cached_results["p/predictions.tsv"].contains("cat0")
            && cached_results["p/models.tsv"].contains("yes")
    );
    std::fs::remove_dir_all(project.get_path(".cokin")).unwrap();
    assert_eq!(run_and_get_model_status(changed_keys), "ran");
    assert!(project.read_results("results/w") == cached_results);

    assert_eq!(run_and_get_model_status("only = ['cat0']\nseed = 2"), "ran");
    project.write_file(
        "known.tsv",
        project.read_file("known.tsv").replacen(&get_family_term(1), &get_family_term(2), 1),
    );
    assert_eq!(run_and_get_model_status(changed_keys), "ran");
}

#[test]
fn small_training_set_warns_and_omits_probability() {
    let project = create_project(8);
    let output = project.assert_success(&format!("predict {INPUT_FLAGS} --only cat0 --out out"));
    assert!(
        output
            .stderr
            .contains("too few annotated proteins to train the bp model (23, minimum 100)")
    );
    let rows = project.read_rows("out/predictions.tsv", &["term", "score", "raw_score"]);
    assert!(rows.iter().all(|row| row[1].is_empty() && parse_number(&row[2]) > 0.0), "{rows:?}");
    assert_eq!(project.read_rows("out/shortlist.tsv", &["term", "score"]), [["GO:0000011", ""]]);
    assert!(
        project.read_file("out/cafa.tsv").is_empty()
            && !project.read_file("out/inferred.gaf").contains("GO:")
    );
    assert!(project.assert_success("explain cat0 --results out").stdout.contains("no probability"));
}

#[test]
fn predict_warns_without_training_hits() {
    let project = create_project(FAMILY_COUNT);
    project.write_file("mine.tsv", format_hit("cat0", "dog0", 200));
    let output = project.assert_success(
        "predict --ontology go.obo --annotations known.tsv --hits mine.tsv --only cat0 --out out",
    );
    assert!(
        output.stderr.contains("search the annotated proteomes against each other too"),
        "{}",
        output.stderr
    );
    assert_eq!(project.read_rows("out/shortlist.tsv", &["term", "score"]), [["GO:0000011", ""]]);
}

#[test]
fn reports_reason_for_each_unpredicted_target() {
    let project = create_project(FAMILY_COUNT);
    project.write_file(
        "profiles.tsv",
        "protein\ta\tb\tc\td\te\tf\nrare\t1\t0\t0\t0\t0\t0\ncommon\t1\t1\t1\t1\t1\t1\n\
         lone\t1\t1\t1\t0\t0\t0\ndog1\t0\t0\t0\t1\t1\t1\n",
    );
    project.write_file("targets.txt", "rare\ncommon\nlone\ntypo\ndog1\n");
    project.assert_success(&format!(
        "predict {INPUT_FLAGS} --profiles profiles.tsv --targets targets.txt --out out"
    ));
    let rows = project.read_rows("out/shortlist.tsv", &["protein", "reason"]);
    let rows: Vec<_> = rows.iter().map(|row| row.join(": ")).collect();
    let expected = [
        "common: too common, no homolog",
        "dog1: base rate only, no partner",
        "lone: no partner, no homolog",
        "rare: too rare, no homolog",
        "typo: unknown id",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn hold_out_excludes_species_annotations() {
    let project = create_project(FAMILY_COUNT);
    project.assert_success(&format!("predict {INPUT_FLAGS} --hold-out emu --out original"));
    assert_eq!(
        project.read_rows("original/models.tsv", &["situation", "hidden_in_turn"]),
        [["new species", "species"]]
    );
    project.assert_success(
        "cafa --ontology go.obo --predictions original --truth original/held_out.tsv --out scores",
    );
    assert!(parse_number(&project.read_rows("scores/best.tsv", &["fmax"])[0][0]) > 0.99);

    let modified_annotations =
        project.read_file("known.tsv").replace("GO:0000011\tIDA\temu", "GO:0000018\tIDA\temu");
    project
        .write_file("known.tsv", modified_annotations)
        .assert_success(&format!("predict {INPUT_FLAGS} --hold-out emu --out changed"));
    assert!(
        project.read_file("original/predictions.tsv")
            == project.read_file("changed/predictions.tsv")
    );
    let error =
        project.assert_failure(1, &format!("predict {INPUT_FLAGS} --hold-out yak --out out"));
    assert!(error.contains("cat, dog, emu"), "{error}");
}

#[test]
fn hold_out_warns_on_unknown_species() {
    let project = create_project(4);
    let has_warning = || {
        let output =
            project.assert_success(&format!("predict {INPUT_FLAGS} --hold-out emu --out out"));
        output.stderr.contains("no input specifies the species of 1 protein")
    };
    assert!(!has_warning());
    project.write_file("known.tsv", project.read_file("known.tsv") + "stray\tGO:0000011\tIDA\t\n");
    assert!(has_warning());
}

#[test]
fn random_annotations_score_near_base_rate() {
    let project = create_project(FAMILY_COUNT);
    let mut rng = <rand::rngs::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(7);
    let ids = (0..FAMILY_COUNT)
        .flat_map(|family| ["dog", "emu"].map(|species| format!("{species}{family}")));
    let rows = ids.map(|id| {
        format!("{id}\t{}\n", get_family_term(rand::RngExt::random_range(&mut rng, 0..8)))
    });
    project.write_file("known.tsv", rows.collect::<String>());
    project.assert_success(&format!("predict {INPUT_FLAGS} --only cat* --out out"));
    let rows = project.read_rows("out/predictions.tsv", &["term", "score"]);
    let max_score = rows
        .iter()
        .filter(|row| &*row[0] > "GO:0000010")
        .map(|row| parse_number(&row[1]))
        .fold(0.0, f64::max);
    assert!((0.1..0.3).contains(&max_score), "maximum score is {max_score}, expected about 1/8");
}

#[test]
fn weak_evidence_code_is_not_flagged_as_known() {
    let project = create_project(FAMILY_COUNT);
    project
        .write_file("known.tsv", project.read_file("known.tsv") + "cat0\tGO:0000011\tIEA\tcat\n");
    project.assert_success(&format!("predict {INPUT_FLAGS} --only cat0 --out out"));
    assert!(project.read_rows("out/predictions.tsv", &["known"]).iter().all(|row| row[0] == "no"));
    assert!(
        project.read_file("out/shortlist.tsv").contains("annotated with a weaker evidence code")
    );

    project.write_file("known.tsv", project.read_file("known.tsv").replace("IDA", "IEA"));
    assert!(
        project
            .assert_failure(1, &format!("predict {INPUT_FLAGS} --out none"))
            .contains("set `evidence` to `all`")
    );
}

#[test]
fn baselines_return_vote_fractions() {
    let project = create_project(2);
    project.write_file(
        "hits.tsv",
        format_hit("cat0", "dog0", 300)
            + &format_hit("cat0", "dog1", 100)
            + &format_hit("cat0", "new", 900),
    );
    project.write_file("net.tsv", "cat0\tdog0\t0.2\ncat0\tdog1\t0.8\n");
    let compute_scores = |method: &str| {
        let inputs = "--ontology go.obo --annotations known.tsv --hits hits.tsv --networks net.tsv";
        project.assert_success(&format!(
            "predict {inputs} --only cat0 --method {method} --out {method}"
        ));
        let rows = project.read_rows(&format!("{method}/predictions.tsv"), &["term", "score"]);
        rows.iter().map(|row| row.join(" ").replace("GO:00000", "")).collect::<Vec<_>>()
    };
    assert_eq!(compute_scores("naive"), ["02 1.000", "12 0.600", "11 0.400"]);
    assert_eq!(compute_scores("blast-knn"), ["02 1.000", "11 0.750", "12 0.250"]);
    assert_eq!(compute_scores("net-knn"), ["02 1.000", "12 0.800", "11 0.200"]);
}

#[test]
fn resolves_target_symbols_with_optional_species() {
    let project = create_project(4);
    let list_targets = |flags: &str| {
        project.assert_success(&format!("predict {INPUT_FLAGS} {flags} --out out"));
        project.read_rows("out/shortlist.tsv", &["protein"]).concat()
    };
    project.write_file("list.txt", "fam2\n").write_file("table.tsv", "gene\tspecies\nfam2\tdog\n");
    list_targets("--only dog1 --first-terms-only");
    assert_eq!(project.read_rows("out/shortlist.tsv", &["reason"]), [["already annotated"]]);
    assert_eq!(list_targets("--targets list.txt"), ["cat2", "dog2", "emu2"]);
    assert_eq!(list_targets("--targets table.tsv"), ["dog2"]);
    assert_eq!(list_targets("--only dog|fam[13]"), ["dog1", "dog3"]);
    assert!(
        project
            .assert_failure(1, &format!("predict {INPUT_FLAGS} --only y??? --out out"))
            .contains("pattern `y???`")
    );
}

#[test]
fn rejects_mismatched_id_types() {
    let project = create_project(4);
    project.write_file("net.tsv", "P1\tP2\n");
    let error = project
        .assert_failure(1, &format!("predict {INPUT_FLAGS} --networks cat=net.tsv --out out"));
    assert!(
        error.contains("`networks.cat` has ids like `P1`") && error.contains("idmap"),
        "{error}"
    );
}

#[test]
#[ignore = "needs COKIN_DATA"]
fn time_split_model_outperforms_reference_baselines() {
    let (project, workflow) =
        (Project::new(), get_repository_root().join("workflows/time-split.toml"));
    project.assert_success(&format!(
        "run {} scores baseline-scores --set data={} --out out",
        workflow.display(),
        get_data_path("")
    ));
    let read_weighted_fmax = |step: &str, method: &str| -> Vec<_> {
        let rows = project.read_rows(&format!("out/{step}/best.tsv"), &["method", "weighted_fmax"]);
        rows.iter().filter(|row| row[0].contains(method)).map(|row| parse_number(&row[1])).collect()
    };
    let blast_scores = read_weighted_fmax("baseline-scores", "blast-knn");
    for (actual, expected) in [
        (&read_weighted_fmax("baseline-scores", "naive"), [0.206, 0.220, 0.347]),
        (&blast_scores, [0.458, 0.282, 0.455]),
    ] {
        assert!((0..3).all(|index| (actual[index] - expected[index]).abs() < 0.002), "{actual:?}");
    }
    let model_scores = read_weighted_fmax("scores", "");
    assert!((0..3).all(|index| model_scores[index] > blast_scores[index]), "{model_scores:?}");
}
