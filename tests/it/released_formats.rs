//! Compatibility tests on a project written by release 0.1.0, including its workflow file, lock
//! file, cache and results.

use std::fs;

use cokin_tests::{CommandOutput, Project, get_repository_root, list_files};

/// A DIAMOND stub that prints the version used to create the fixture, and fails on any search.
const DIAMOND_STUB: &str = "[ \"$1\" = version ] && echo 'diamond version 2.1.3'";

#[test]
fn released_project_reuses_download_and_search_cache() {
    let (project, sample) = (Project::new(), get_repository_root().join("tests/data/release-0.1"));
    for path in list_files(&sample) {
        let relative_path = path.strip_prefix(&sample).unwrap().to_str().unwrap();
        project.write_file(relative_path, fs::read(&path).unwrap());
    }
    let released_hits = project.read_file("results/workflow/hits/b.tsv");
    fs::remove_dir_all(project.get_path("results/workflow/hits")).unwrap();
    fs::remove_dir_all(project.get_path("results/workflow/links")).unwrap();

    project.write_program("diamond", DIAMOND_STUB);
    let mut command = project.build_command("run workflow.toml --cache cache --offline");
    let output = CommandOutput::from(command.output().unwrap());
    assert_eq!(output.exit_code, Some(0), "{}", output.stderr);
    assert_eq!(project.read_file("results/workflow/hits/b.tsv"), released_hits);
    assert_eq!(
        project.read_file("results/workflow/links/links.tsv"),
        "protein_a\tprotein_b\np1\tp2\n"
    );
    assert!(!output.stderr.contains("kept-"), "{}", output.stderr);

    let lock_file = project.read_file("workflow.lock");
    assert!(lock_file.contains("reader:***@") && !lock_file.contains("s3cret"), "{lock_file}");
}
