//! Tests for how steps disambiguate and join protein and species identifiers.

use cokin_tests::Project;

use crate::annotations::{build_gaf, build_ontology};

/// Creates a project with an ontology and `tables`, in which cells are delimited by spaces and rows
/// by commas.
fn create_project(tables: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write_file("go.obo", build_ontology());
    for (name, text) in tables {
        let text = text.replace(", ", "\n").replace(' ', "\t").replace("GO:", "GO:000000");
        project.write_file(name, text + "\n");
    }
    project
}

#[test]
fn annotations_taxon_includes_strains_and_reports_unused_species() {
    let project = create_project(&[]);
    let gaf = build_gaf("a 3 IDA");
    let taxon = gaf.split(['\t', '\n']).find(|cell| cell.starts_with("taxon:")).unwrap();
    project.write_file("coli.gaf", gaf.replace(taxon, "taxon:511145"));
    let output = project.assert_success(
        "annotations --ontology go.obo --files coli.gaf --taxa eco=562 --taxa xyz=77 --out out",
    );
    assert_eq!(project.read_rows("out/annotations.tsv", &["protein", "species"]), [["a", "eco"]]);
    assert!(output.stderr.contains("`xyz` does not name a species"), "{}", output.stderr);
}

#[test]
fn annotations_rejects_unlabeled_id_of_two_species() {
    let project = create_project(&[
        ("both.tsv", "protein term species, MLH1 GO:2 hsa, MLH1 GO:3 sce"),
        ("extra.tsv", "protein term, MLH1 GO:4"),
    ]);
    let command = "annotations --ontology go.obo --files both.tsv --files extra.tsv --out out";
    let message = project.assert_failure(1, command);
    assert!(message.contains("`MLH1`, which is a protein of `hsa` and of `sce`"), "{message}");
    assert!(message.contains("add a column `species`"), "{message}");
}

#[test]
fn id_map_excludes_homolog_column_from_aliases() {
    let project = create_project(&[
        ("known.tsv", "protein term, R1 GO:2, abcD GO:3"),
        ("genes.tsv", "protein name borrowed_from, N1 abcC R1, N2 abcD R2"),
    ]);
    project.assert_success(
        "annotations --ontology go.obo --files known.tsv --idmap genes.tsv --out out",
    );
    assert_eq!(project.read_rows("out/annotations.tsv", &["protein"]).concat(), ["N2", "R1"]);
}

#[test]
fn cafa_scores_duplicate_ids_per_species() {
    let project = create_project(&[
        ("mine.tsv", "protein term score species, MLH1 GO:3 0.9 hsa, MLH1 GO:5 0.9 sce"),
        ("both.tsv", "protein term species, MLH1 GO:3 hsa, MLH1 GO:5 sce"),
        ("taxon.tsv", "protein term species, MLH1 GO:3 9606"),
        ("prefix.tsv", "protein term, sce|MLH1 GO:5"),
        ("bare.tsv", "protein term, MLH1 GO:3"),
    ]);
    let command = "cafa --ontology go.obo --predictions mine.tsv --out out --truth";
    for truth in ["both.tsv", "taxon.tsv", "prefix.tsv"] {
        project.assert_success(&format!("{command} {truth}"));
        assert_eq!(project.read_rows("out/best.tsv", &["fmax"]), [["1.000000"]], "{truth}");
    }
    let message = project.assert_failure(1, &format!("{command} bare.tsv"));
    assert!(message.contains("`truth` does not specify the species of `MLH1`"), "{message}");
}

#[test]
fn merge_joins_tables_with_and_without_species() {
    let project = create_project(&[
        (
            "a.tsv",
            "protein term species score, P1 GO:2 hsa 0.5, MLH1 GO:3 hsa 0.5, MLH1 GO:3 sce 0.5",
        ),
        ("b.tsv", "protein term score, P1 GO:2 0.9, sce|MLH1 GO:3 0.1"),
        ("c.tsv", "protein term score, MLH1 GO:3 0.9"),
    ]);
    project.assert_success("merge --predictions a.tsv --predictions b.tsv --out out");
    assert_eq!(
        project.read_rows("out/predictions.tsv", &["protein", "species", "score", "sets"]),
        [
            ["P1", "hsa", "0.9", "a|b"],
            ["hsa|MLH1", "hsa", "0.5", "a"],
            ["sce|MLH1", "sce", "0.5", "a|b"]
        ]
    );
    let message =
        project.assert_failure(1, "merge --predictions a.tsv --predictions c.tsv --out out");
    assert!(message.contains("`c.tsv` does not specify the species of `MLH1`"), "{message}");
}

#[test]
fn species_conflict_is_reported_with_both_names() {
    let project = create_project(&[
        ("mine.tsv", "protein term score species, g1 GO:3 0.9 isolate"),
        ("truth.tsv", "protein term species, g1 GO:3 reference"),
    ]);
    let message = project.assert_failure(
        1,
        "cafa --ontology go.obo --predictions mine.tsv --truth truth.tsv --out out",
    );
    assert!(
        message.contains("`g1` has the species `isolate` in `predictions`, and `reference`"),
        "{message}"
    );
}

#[test]
fn locus_tags_map_in_any_case() {
    let project = create_project(&[
        ("ath.tsv", "AT1G01010 AT1G01020"),
        ("ids.tsv", "protein locus, Q00001 At1g01010, Q00002 at1g01020"),
    ]);
    project.assert_success("interactions --files ath=ath.tsv --idmap ids.tsv --out out");
    assert_eq!(
        project.read_rows("out/ath.tsv", &["protein_a", "protein_b"]),
        [["Q00001", "Q00002"]]
    );
}

#[test]
fn interactions_warns_on_unmatched_id_map() {
    let project =
        create_project(&[("hsa.tsv", "MLH1 PMS2"), ("ids.tsv", "protein name, Q00001 Mlh1")]);
    let output =
        project.assert_success("interactions --files hsa=hsa.tsv --idmap ids.tsv --out out");
    assert!(output.stderr.contains("`idmap` maps none of the file's ids"), "{}", output.stderr);
}

#[test]
fn string_ids_do_not_join_across_taxa() {
    let project = create_project(&[
        ("human.tsv", "9606.A1 9606.B1"),
        ("mouse.tsv", "10090.A1 10090.B1"),
        ("bare.tsv", "A1 B1"),
    ]);
    let command = "compare-networks --network human.tsv --out out --reference";
    project.assert_success(&format!("{command} bare.tsv"));
    assert_eq!(project.read_rows("out/summary.tsv", &["shared_edges"]), [["1"]]);
    assert!(project.assert_failure(1, &format!("{command} mouse.tsv")).contains("10090."));
}

#[test]
fn time_split_preserves_target_species() {
    let project = create_project(&[
        ("before.tsv", "protein term evidence species, MLH1 GO:3 IDA hsa, MLH1 GO:5 IDA 4932"),
        ("after.tsv", "protein term evidence species, MLH1 GO:3 IDA 559292, MLH1 GO:5 IDA 559292"),
    ]);
    project.assert_success(
        "time-split --ontology go.obo --before before.tsv --after after.tsv --out out",
    );
    assert_eq!(
        project.read_rows("out/truth_partial.tsv", &["protein", "term", "species"]),
        [["MLH1", "GO:0000003", "559292"]]
    );
}
