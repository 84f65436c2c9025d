//! Tests for the resolution of paths, globs, directories and parameters to input files.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use cokin_tests::Project;

fn create_listing_project(input: &str) -> Project {
    let project = Project::new();
    let workflow = format!(
        "params.data = 'd'\n[steps.s]\nuse = 'command'\nrun = 'find ../in -type f -exec cat {{}} + | sort > {{out.a}}'\ninputs.files = '{input}'\noutputs.a = 'a.txt'"
    );
    project.write_file("w.toml", workflow);
    project
}

#[test]
fn directory_yields_all_files_and_reports_skipped_entries() {
    let project = create_listing_project("d");
    for name in [
        "summary.tsv",
        "run.json",
        "x.csv",
        "x.csv~",
        "#x.csv#",
        "x.csv.kept-1",
        "sub/y",
        ".hidden",
    ] {
        project.write_file(&format!("d/{name}"), format!("{name}\n"));
    }
    let stderr = project.assert_success("run w.toml").stderr;
    assert_eq!(project.read_file("results/w/s/a.txt"), "run.json\nsummary.tsv\nx.csv\n");
    assert!(
        stderr.contains("skipped `#x.csv#`, `sub/`, `x.csv.kept-1`, `x.csv~` in `d`"),
        "{stderr}"
    );
}

#[test]
fn detects_result_directory_from_headers() {
    let project = Project::new();
    project.write_file("e.tsv", "a\tb\n").assert_success("mcl --network e.tsv --out result");
    assert!(
        !project.assert_success("topology --network result --out o").stderr.contains("skipped")
    );
    project.write_file("mine/edges.tsv", "a\tb\n").write_file("mine/sizes.tsv", "c\td\n");
    assert!(project.assert_failure(2, "topology --network mine --out o").contains("sizes.tsv"));
}

#[test]
fn brackets_in_param_override_are_literal() {
    let project = create_listing_project("{data}/*.txt");
    project.write_file("batch1/a.txt", "other\n");
    assert!(
        project.assert_failure(2, "run w.toml --set data=batch[1]").contains("no file matches")
    );
    project
        .write_file("batch[1]/a.txt", "expected\n")
        .assert_success("run w.toml --set data=batch[1]");
    assert_eq!(project.read_file("results/w/s/a.txt"), "expected\n");
}

#[test]
fn recursive_glob_skips_hidden_files_and_backups() {
    let project = create_listing_project("d/**/a*");
    for name in ["a1", "x/a2", "x/y/a3", "x/a2~", ".git/a4"] {
        project.write_file(&format!("d/{name}"), format!("{name}\n"));
    }
    assert!(project.assert_success("run w.toml").stderr.contains("skipped `a2~`"));
    assert_eq!(project.read_file("results/w/s/a.txt"), "a1\nx/a2\nx/y/a3\n");
}

#[test]
fn accepts_non_utf8_file_and_directory_names() {
    let project = create_listing_project("*.txt");
    let directory = project.get_path("").join(OsStr::from_bytes(b"donn\xe9es"));
    fs::create_dir(&directory).unwrap();
    fs::rename(project.get_path("w.toml"), directory.join("w.toml")).unwrap();
    fs::write(directory.join(OsStr::from_bytes(b"r\xe9sum\xe9.txt")), "content\n").unwrap();
    let output = project.build_command("run w.toml").current_dir(&directory).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(fs::read_to_string(directory.join("results/w/s/a.txt")).unwrap(), "content\n");
}

#[test]
fn check_warns_on_undeclared_files_in_params() {
    let project = Project::new();
    let data = project.write_file("data/d.txt", "").write_file("data/nr.dmnd", "").get_path("data");
    let workflow = format!(
        "params.data = '{}'\nsteps.s = {{ use = 'command', run = 'cat \"{{data}}\"/d.txt; x --db={{data}}/nr > {{data}}/log.txt' }}",
        data.display()
    );
    let stderr = project.write_file("w.toml", workflow).assert_success("check w.toml").stderr;
    assert!(stderr.contains("data/d.txt`") && stderr.contains("data/nr.dmnd`"), "{stderr}");
    assert_eq!(stderr.matches("warning").count(), 2, "{stderr}");
}

#[test]
fn terminal_output_escapes_control_characters() {
    let project = Project::new();
    let workflow = "title = \"a\\u001b[2Jb\"\nsteps.s = { use = 'command', run = 'printf \"\\033]0;x\\007\"; false' }";
    let output = project.write_file("w.toml", workflow).run_cokin("run w.toml");
    assert!(output.stdout.contains("a\\u{1b}[2Jb"), "{output:?}");
    assert!(!(output.stdout + &output.stderr).contains(['\u{1b}', '\u{7}']));
}
