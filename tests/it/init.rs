use cokin_tests::Project;

#[test]
fn init_writes_referenced_schema() {
    let project = Project::new();
    project.assert_success("init p");
    assert!(project.read_file("p/workflow.toml").starts_with("#:schema ./schema.json\n"));
    assert_eq!(project.read_file("p/schema.json"), project.assert_success("schema").stdout);
    project.assert_success("check p/workflow.toml");
}

#[test]
fn init_does_not_overwrite_modified_files() {
    let project = Project::new();
    project.write_file("p/workflow.toml", "mine");
    let message = project.assert_failure(2, "init p");
    assert!(
        message.contains("cannot create p/workflow.toml: a file with different content"),
        "{message}"
    );
    assert_eq!(project.read_file("p/workflow.toml"), "mine");
    assert!(!project.get_path("p/data").exists());
}

#[test]
fn init_rejects_file_as_directory() {
    let project = Project::new();
    assert!(
        project
            .write_file("p", "mine")
            .assert_failure(2, "init p")
            .contains("cannot create p/workflow.toml")
    );
}

/// Runs the workflow of `template`, and returns the names and terms in its shortlist.
fn compute_shortlist(project: &Project, template: &str) -> Vec<Vec<String>> {
    project.assert_success(&format!("init p --template {template}"));
    project.assert_success("run p/workflow.toml");
    assert!(project.read_file("results/workflow/report/report.html").contains("id=\"clusters\""));
    project.read_rows("results/workflow/terms/shortlist.tsv", &["name", "term_name"])
}

#[test]
#[ignore = "slow without --release"]
fn ecoli_template_shortlists_y_genes() {
    let rows = compute_shortlist(&Project::new(), "ecoli");
    assert!(rows.iter().all(|row| row[0].starts_with('y')));
    // YdjH is a sugar kinase. The seed decides whether its function or its process ranks first.
    let term_name = rows.iter().find(|row| row[0] == "ydjH").unwrap()[1].as_str();
    assert!(
        ["carbohydrate kinase activity", "carbohydrate phosphorylation"].contains(&term_name),
        "{term_name}"
    );
}

#[test]
#[ignore = "slow without --release"]
fn networks_template_predicts_three_human_genes() {
    let names: Vec<_> = compute_shortlist(&Project::new(), "networks")
        .into_iter()
        .map(|row| row[0].clone())
        .collect();
    assert_eq!(names, ["MLH1", "PMS2", "EPHB4"]);
}

#[test]
fn networks_template_passes_check() {
    let project = Project::new();
    project.assert_success("init p --template networks");
    assert!(project.assert_success("check p/workflow.toml").stdout.contains("4 steps"));
}

#[test]
fn fasta_template_lists_required_input_directories() {
    let project = Project::new();
    assert!(project.assert_success("init p --template fasta").stdout.contains("Fill genome/"));
    assert!(
        project.assert_failure(2, "check p/workflow.toml").contains("no file matches `p/genome/*`")
    );
}
