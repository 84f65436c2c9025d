//! Tests that an incomplete run preserves the last successful results and marks them as stale.

use cokin_tests::{Project, wait_until};

const WORKFLOW: &str = r#"
params = { text = "good", pause = "0" }
steps.first = { use = "command", run = "sleep {pause}; [ {text} != bad ]; echo {text} b > {out.a}", outputs.a = "a.txt" }
steps.second = { use = "command", run = "cat {in.a} > {out.b}", inputs.a = "@first", outputs.b = "b.txt" }
steps.report = { use = "report" }
"#;

fn create_project() -> Project {
    let project = Project::new();
    project.write_file("w.toml", WORKFLOW).assert_success("run w.toml --out o");
    project
}

fn list_markers(project: &Project) -> Vec<String> {
    project.read_results("o").into_keys().filter(|path| path.ends_with("STALE.txt")).collect()
}

#[test]
fn failed_run_marks_results_stale_until_next_success() {
    let project = create_project();
    let good_results = project.read_results("o");
    for _ in 0..2 {
        let stderr = project.assert_failure(1, "run w.toml --out o --set text=bad");
        assert!(stderr.contains("marked as stale"), "{stderr}");
        assert_eq!(
            list_markers(&project),
            ["first/STALE.txt", "report/STALE.txt", "second/STALE.txt"]
        );
        assert_eq!(project.read_file("o/second/b.txt"), "good b\n");
        assert_eq!(
            project.read_file("o/report/report.html").matches("This report is stale").count(),
            1
        );
    }
    let run_record = project.read_json("o/run.json");
    assert_eq!(run_record["steps"][0]["error_kind"], "program");
    assert_eq!(run_record["retained"][1]["stale"], true);

    project.assert_success("report --include o --out page");
    assert!(project.read_file("page/report.html").contains("these results are stale"));
    let stderr = project.assert_success("topology --network o/second/b.txt --out shape").stderr;
    assert!(stderr.contains("may be stale"), "{stderr}");

    project.assert_success("run w.toml --out o");
    assert_eq!(project.read_results("o"), good_results);
}

#[test]
fn partial_run_marks_downstream_results_stale() {
    let project = create_project();
    project.assert_success("run w.toml first --out o");
    assert_eq!(list_markers(&project), [""; 0]);
    project.assert_success("run w.toml first --out o --set text=other");
    assert_eq!(list_markers(&project), ["report/STALE.txt", "second/STALE.txt"]);
}

#[test]
fn killed_run_retains_stale_marker_in_output_root() {
    let project = create_project();
    let mut child = project.spawn_cokin("run w.toml --out o --set pause=600");
    wait_until(|| project.get_path("o/STALE.txt").exists());
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(project.read_file("o/first/a.txt"), "good b\n");
    project.assert_success("run w.toml --out o");
    assert_eq!(list_markers(&project), [""; 0]);
}

#[test]
fn failed_subcommand_marks_previous_results_stale() {
    let project = Project::new();
    project.write_file("e.tsv", "a\tb\n").assert_success("topology --network e.tsv --out o");
    project.write_file("e.tsv", "a\tb\nc\n").assert_failure(1, "topology --network e.tsv --out o");
    assert_eq!(list_markers(&project), ["STALE.txt"]);
    assert_eq!(project.read_rows("o/nodes.tsv", &["protein"]), [["a"], ["b"]]);
    project.write_file("e.tsv", "a\tc\n").assert_success("topology --network e.tsv --out o");
    assert!(
        project
            .read_results("o")
            .keys()
            .all(|path| !path.contains("STALE") && !path.contains("kept"))
    );
}

#[test]
fn failed_sweep_preserves_complete_summary() {
    let project = Project::new();
    let workflow =
        "sweep.name = ['a', 'b']\nsteps.shape = { use = 'topology', network = '{name}.tsv' }";
    project.write_file("a.tsv", "a\tb\n").write_file("b.tsv", "c\td\n");
    project.write_file("w.toml", workflow).assert_success("run w.toml --out o");
    project.write_file("b.tsv", "c\td\ne\n").assert_failure(1, "run w.toml --out o");
    assert_eq!(project.read_rows("o/shape/summary.tsv", &["name"]), [["a"], ["b"]]);
    assert_eq!(list_markers(&project), ["shape/STALE.txt", "shape/name=b/STALE.txt"]);
}
