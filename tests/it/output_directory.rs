//! Output directory handling: stale files are removed, and user files are preserved.

use std::os::unix::fs::symlink;

use cokin_tests::{Project, list_files};

fn format_echo_step(name: &str, text: &str) -> String {
    format!(
        "[steps.{name}]\nuse = 'command'\nrun = 'echo {text} > {{out.a}}'\noutputs.a = 'a.txt'\n"
    )
}

fn read_outputs(project: &Project, directory: &str) -> Vec<String> {
    let files =
        project.read_results(directory).into_iter().filter(|(name, _)| !name.ends_with(".log"));
    files.map(|(name, text)| format!("{name}: {}", text.trim())).collect()
}

#[test]
fn renames_conflicting_user_file() {
    let project = Project::new();
    project
        .write_file("o/s/a.txt", "mine")
        .write_file("o/s/notes.txt", "notes")
        .write_file("o/run.json", "{}");
    let output = project
        .write_file("w.toml", format_echo_step("s", "new"))
        .assert_success("run w.toml --out o");
    assert!(output.stderr.contains("s/a.txt.kept-1"), "{}", output.stderr);
    assert_eq!(
        read_outputs(&project, "o"),
        ["run.json.kept-1: {}", "s/a.txt: new", "s/a.txt.kept-1: mine", "s/notes.txt: notes"]
    );
}

#[test]
fn edited_result_is_backed_up_without_corrupting_cache() {
    let project = Project::new();
    project.write_file("w.toml", format_echo_step("s", "one")).assert_success("run w.toml --out o");
    project.write_file("o/s/a.txt", "two").assert_success("run w.toml --out o");
    assert!(project.list_jobs("o", "ran").is_empty());
    assert_eq!(read_outputs(&project, "o"), ["s/a.txt: one", "s/a.txt.kept-1: two"]);
}

#[test]
fn only_full_run_removes_stale_files() {
    let project = Project::new();
    project
        .write_file("w.toml", format_echo_step("s", "1") + &format_echo_step("t", "1"))
        .assert_success("run w.toml --out o");
    project
        .write_file("w.toml", format_echo_step("s", "2") + &format_echo_step("u", "2"))
        .assert_success("run w.toml s --out o");
    assert_eq!(read_outputs(&project, "o"), ["s/a.txt: 2", "t/a.txt: 1"]);
    project.assert_success("run w.toml --out o");
    assert_eq!(read_outputs(&project, "o"), ["s/a.txt: 2", "u/a.txt: 2"]);
}

#[test]
fn preserves_input_in_output_directory() {
    let project = Project::new();
    project.write_file("edges.tsv", "a\tb\n").assert_success("mcl --network edges.tsv --out .");
    assert_eq!(project.read_file("edges.tsv.kept-1"), "a\tb\n");
}

#[test]
fn rejects_default_directory_of_other_workflow() {
    let project = Project::new();
    project
        .write_file("a/w.toml", format_echo_step("s", "a"))
        .write_file("b/w.toml", format_echo_step("s", "b"))
        .assert_success("run a/w.toml");
    for _ in 0..2 {
        assert!(
            project
                .assert_failure(2, "run b/w.toml")
                .contains("results/w contains the results of workflow a/w.toml")
        );
    }
    assert_eq!(read_outputs(&project, "results/w"), ["s/a.txt: a"]);
}

#[test]
fn does_not_follow_conflicting_symlink() {
    let project = Project::new();
    project.write_file("elsewhere/a.txt", "mine").write_file("o/t/b.txt", "");
    symlink("../elsewhere", project.get_path("o/s")).unwrap();
    symlink("../../elsewhere/a.txt", project.get_path("o/t/a.txt")).unwrap();
    project
        .write_file("w.toml", format_echo_step("s", "1") + &format_echo_step("t", "2"))
        .assert_success("run w.toml --out o");
    assert_eq!(read_outputs(&project, "elsewhere"), ["a.txt: mine"]);
}

#[test]
fn prevents_path_traversal_in_names_and_values() {
    let project = Project::new();
    for name in ["'../s'", "'..'", "'/s'"] {
        assert!(
            project
                .write_file("w.toml", format_echo_step(name, "1"))
                .assert_failure(2, "run w.toml")
                .contains("cannot be the name of a step")
        );
    }
    for file in ["../../../x", "/x", "..", ".cokin-ledger"] {
        let workflow = format_echo_step("s", "1").replace("a.txt", file);
        assert!(
            project
                .write_file("w.toml", workflow)
                .assert_failure(2, "run w.toml")
                .contains("invalid entry in `outputs`")
        );
    }
    let workflow = format!(
        "sweep.v = ['../../../x', '..', 'a/b', '']\nsweep.w.'../..' = 1\nsweep.w.b = 2\n{}",
        format_echo_step("s", "{v}{w}")
    );
    project.write_file("w.toml", workflow).assert_success("run w.toml");
    let output_files: Vec<_> = list_files(&project.get_path(""))
        .into_iter()
        .filter(|file| file.ends_with("a.txt"))
        .collect();
    assert_eq!(output_files.len(), 8);
    assert!(
        output_files
            .iter()
            .all(|file| file.ancestors().nth(2) == Some(&project.get_path("results/w/s")))
    );
}

#[test]
fn second_invocation_preserves_previous_outputs() {
    let project = Project::new();
    project.write_file("a.tsv", "a\tb\n").write_file("b.tsv", "c\td\nd\te\n");
    project.assert_success("topology --network a.tsv --out o");
    let first_results = project.read_results("o");
    project.assert_success("mcl --network a.tsv --out o");
    project.assert_success("topology --network b.tsv --out o");
    project.write_file("w.toml", format_echo_step("s", "1")).assert_success("run w.toml --out o");
    let contents: Vec<_> = project.read_results("o").into_values().collect();
    assert!(first_results.values().all(|content| contents.contains(content)));
    assert!(project.get_path("o/clusters.tsv").exists());
}

#[test]
fn repeated_invocation_overwrites_previous_outputs() {
    let project = Project::new();
    project.write_file("a.tsv", "a\tb\nb\tc\nc\td\nd\te\n");
    project.assert_success("mcl --network a.tsv --out o");
    project.assert_success("mcl --network a.tsv --inflation 20 --out o");
    project.assert_success("mcl --network a.tsv --inflation 20 --out clean");
    assert_eq!(project.read_results("o"), project.read_results("clean"));
}

#[test]
fn shared_output_directory_preserves_files_of_both_workflows() {
    let project = Project::new();
    project.write_file("a.toml", format_echo_step("s", "1")).assert_success("run a.toml --out o");
    project.write_file("b.toml", format_echo_step("t", "2")).assert_success("run b.toml --out o");
    project.write_file("a.toml", format_echo_step("u", "3")).assert_success("run a.toml --out o");
    assert_eq!(read_outputs(&project, "o"), ["t/a.txt: 2", "u/a.txt: 3"]);
}

#[test]
fn preserves_user_file_identical_to_result() {
    let project = Project::new();
    project.write_file("o/s/a.txt", "same\n");
    project
        .write_file("w.toml", format_echo_step("s", "same"))
        .assert_success("run w.toml --out o");
    project.write_file("w.toml", format_echo_step("t", "1")).assert_success("run w.toml --out o");
    assert_eq!(read_outputs(&project, "o"), ["s/a.txt: same", "t/a.txt: 1"]);
}

#[test]
fn copied_project_runs_from_subdirectory() {
    let project = Project::new();
    project
        .write_file("original/w.toml", format_echo_step("s", "1"))
        .write_file("original/work/notes", "");
    let run_in = |directory: &str| {
        let mut command = project.build_command("run ../w.toml");
        command.current_dir(project.get_path(directory)).output().unwrap().status.success()
    };
    assert!(run_in("original/work"));
    for path in list_files(&project.get_path("original")) {
        let copy_path = path.to_str().unwrap().replace("original", "copy");
        project.write_file(&copy_path, std::fs::read(&path).unwrap());
    }
    project.write_file("copy/w.toml", format_echo_step("s", "2"));
    assert!(run_in("copy/work"));
    assert_eq!(read_outputs(&project, "copy/work/results/w"), ["s/a.txt: 2"]);
}
