//! The step `command`.

use cokin_tests::{Project, wait_until};
use rustix::process::{Pid, Signal, kill_process};

fn format_step(keys: &str) -> String {
    format!("[steps.s]\nuse = 'command'\n{keys}\n")
}

#[test]
fn script_or_version_change_invalidates_cache() {
    let project = Project::new();
    let workflow = format_step(
        "run = 'sh {in.script} > {out.a}'\ninputs.script = 'do.sh'\noutputs.a = 'a.txt'",
    );
    project
        .write_file("w.toml", &workflow)
        .write_file("do.sh", "echo 1")
        .assert_success("run w.toml");
    project.write_file("do.sh", "echo 2").assert_success("run w.toml");
    assert_eq!(project.list_jobs("results/w", "ran"), ["s: inputs.script changed"]);
    assert_eq!(project.read_file("results/w/s/a.txt"), "2\n");
    project.write_file("w.toml", workflow + "version = 'R 4.4'").assert_success("run w.toml");
    assert_eq!(project.list_jobs("results/w", "ran"), ["s: version none -> R 4.4"]);
}

#[test]
fn check_rejects_undeclared_script() {
    let project = Project::new();
    let message = project
        .write_file("plot.R", "")
        .write_file("w.toml", format_step("run = 'Rscript plot.R'"))
        .assert_failure(2, "check w.toml");
    insta::assert_snapshot!(message, @r#"
    error: `run` references `plot.R`, which is not among the step's inputs
     --> w.toml:3:7
      |
    3 | run = 'Rscript plot.R'
      |       ^^^^^^^^^^^^^^^^
      |
      = help: add `inputs.NAME = "plot.R"` and write `{in.NAME}`, so that a change to it runs the step again
    "#);
}

#[test]
fn quotes_placeholders_and_preserves_awk_braces() {
    let (project, text) = (Project::new(), "it's $(echo x); `echo y` \"{text}\" *");
    let keys = r#"run = '''echo {text} > {out.a}; awk '{ print $2 }' {in.table} >> {out.a}'''
                  inputs.table = "my $table's.tsv"
                  outputs.a = "a; b.txt""#;
    project
        .write_file("my $table's.tsv", "1 2\n")
        .write_file("w.toml", format!("params.text = ''\n{}", format_step(keys)));
    assert!(
        project
            .build_command("run w.toml --set")
            .arg(format!("text={text}"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(project.read_file("results/w/s/a; b.txt"), format!("{text}\n2\n"));
}

#[test]
fn failure_prints_log_skips_dependents_and_is_not_cached() {
    let project = Project::new();
    let workflow = format_step(
        "run = 'echo working; echo no such column >&2; exit 3'\noutputs.a = 'a.txt'",
    ) + "[steps.next]\nuse = 'command'\nrun = 'true'\ninputs.a = '@s'\n[steps.other]\nuse = 'command'\nrun = 'true'";
    project.write_file("w.toml", workflow).assert_failure(1, "run w.toml");
    assert_eq!(project.list_jobs("results/w", "ran"), ["other: first run"]);
    assert_eq!(project.list_jobs("results/w", "skipped"), ["next: s failed"]);
    assert_eq!(project.read_file("results/w/s/command.log"), "working\nno such column\n");
    insta::assert_snapshot!(project.assert_failure(1, "run w.toml --quiet"), @"
    error: s failed: the command failed with exit status: 3
       | working
       | no such column
       = help: the full log is command.log, in the step's output directory
    ");
}

#[test]
fn missing_output_fails_step() {
    let message = Project::new()
        .write_file("w.toml", format_step("run = 'echo oops'\noutputs.a = 'a.txt'"))
        .assert_failure(1, "run w.toml");
    assert!(message.contains("did not write the file a.txt\n   | oops"), "{message}");
}

#[test]
fn command_runs_in_empty_directory_with_isolated_inputs() {
    let project = Project::new();
    let keys = "run = 'found=$(ls -A); echo changed > {in.a}; mkdir sub; cd sub; echo \"[$found]\" > {out.b}'\ninputs.a = 'a.txt'\noutputs.b = 'b.txt'";
    project
        .write_file("a.txt", "mine")
        .write_file("w.toml", format_step(keys))
        .assert_success("run w.toml");
    assert_eq!(
        [project.read_file("a.txt"), project.read_file("results/w/s/b.txt")],
        ["mine", "[]\n"]
    );
}

#[test]
fn command_output_is_valid_step_input() {
    let project = Project::new();
    let workflow = format_step("run = 'echo a b > {out.edges}'\noutputs.edges = 'edges.txt'")
        + "[steps.shape]\nuse = 'topology'\nnetwork = '@s'";
    project.write_file("w.toml", workflow).assert_success("run w.toml");
    assert_eq!(project.read_json("results/w/shape/summary.json")["nodes"], 2);
}

#[test]
fn command_runs_as_subcommand() {
    let project = Project::new();
    let mut command = project
        .write_file("a.txt", "b\na\n")
        .build_command("command --inputs a=a.txt --outputs b=b.txt --out o --run");
    assert!(command.arg("sort {in.a} > {out.b}").output().unwrap().status.success());
    assert_eq!(project.read_file("o/b.txt"), "a\nb\n");
}

#[test]
fn concurrency_respects_thread_limit() {
    let project = Project::new();
    let exclusive_script = "mkdir {flag} && sleep 0.05 && rmdir {flag} && echo {n}";
    project.write_file(
        "w.toml",
        format!(
            "params.flag = '{}'\nsweep.n = [1, 2, 3]\n{}",
            project.get_path("busy").display(),
            format_step(&format!("run = '{exclusive_script}'"))
        ),
    );
    project.assert_success("run w.toml --threads 1");
    assert_eq!(project.list_jobs("results/w", "ran").len(), 3);
}

#[test]
fn multiline_script_accepts_crlf() {
    let project = Project::new();
    let workflow =
        format_step("run = '''\necho a > {out.a}\necho b >> {out.a}\n'''\noutputs.a = 'a.txt'");
    project.write_file("w.toml", workflow.replace('\n', "\r\n")).assert_success("run w.toml");
    assert_eq!(project.read_file("results/w/s/a.txt"), "a\nb\n");
}

#[test]
fn any_failing_line_or_pipeline_stage_fails_step() {
    for (script, expected_exit_code) in [
        ("false\necho", 1),
        ("false | cat", 1),
        ("true | false | cat; true", 1),
        ("text=$(false | cat); true", 1),
        ("run() { false; true; }; run", 1),
        ("(false; true); true", 1),
        ("true && false", 1),
        ("false && true", 1),
        ("yes | head -n 1", 0),
        ("false | cat || true", 0),
        ("if false; then true; fi", 0),
    ] {
        let project = Project::new();
        let output = project
            .write_file("w.toml", format_step(&format!("run = '''{script}'''")))
            .run_cokin("run w.toml");
        assert_eq!(output.exit_code, Some(expected_exit_code), "{script}: {output:?}");
    }
}

#[test]
fn command_accepts_large_input_count() {
    let project = Project::new();
    for index in 0..3000 {
        project.write_file(&format!("d/assembly {index:040}.faa"), "x\n");
    }
    let keys = "run = 'cat {in.files} | wc -l > {out.a}; test -n \"{in.files}\"'\ninputs.files = 'd/*.faa'\noutputs.a = 'a.txt'";
    project.write_file("w.toml", format_step(keys)).assert_success("run w.toml");
    assert_eq!(project.read_file("results/w/s/a.txt").trim(), "3000");
}

#[test]
fn command_terminates_with_parent_process() {
    for signal in [Signal::HUP, Signal::KILL] {
        let project = Project::new();
        let keys = "run = 'sleep 600 & echo $! > $PROJECT/pid; wait'";
        let mut child = project.write_file("w.toml", format_step(keys)).spawn_cokin("run w.toml");
        wait_until(|| {
            std::fs::read_to_string(project.get_path("pid")).is_ok_and(|pid| pid.ends_with('\n'))
        });
        kill_process(Pid::from_child(&child), signal).unwrap();
        // Under `nohup`, `SIGHUP` is ignored and the process continues to run.
        child.kill().and_then(|()| child.wait()).unwrap();
        let command_line_path = format!("/proc/{}/cmdline", project.read_file("pid").trim());
        wait_until(|| std::fs::read(&command_line_path).unwrap_or_default().is_empty());
    }
}
