//! Tests for `--executor slurm` with stub programs that simulate non-standard cluster
//! configurations.

use cokin_tests::{Project, wait_until};
use rustix::process::{Pid, Signal, kill_process};

const RUN_COMMAND: &str = "run w.toml --executor slurm";
/// Parses the arguments of `sbatch`: saves the job name, and leaves the job command in `$@`.
const SBATCH_PROLOGUE: &str = r#"[ "$1" = --version ] && exit
while [ "$1" != job.sh ]; do case $1 in --job-name=*) echo "${1#*=}" > "$PROJECT/name" ;; esac; shift; done
"#;

/// Creates a project with a single step that runs `script`. Programs that are not defined in
/// `stubs` exit with an error.
fn create_site(script: &str, stubs: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write_file(
        "w.toml",
        format!("steps.s = {{ use = 'command', run = '{script}', outputs.a = 'a.txt' }}"),
    );
    for program in ["sbatch", "squeue", "scontrol", "sacct", "scancel"] {
        let body = stubs.iter().find(|stub| stub.0 == program).map_or("exit 1", |stub| stub.1);
        let prologue = if program == "sbatch" { SBATCH_PROLOGUE } else { "" };
        project.write_program(program, &format!("{prologue}{body}"));
    }
    project
}

#[test]
fn tracks_and_cancels_job_on_submission_cluster() {
    let squeue = r#"case "$*" in *--clusters=far*--all*) echo "CLUSTER: far"; echo "7 $(cat "$PROJECT/name") PENDING JobHeldUser"; touch "$PROJECT/listed" ;; esac"#;
    let stubs = [
        ("sbatch", "echo 'Welcome'; echo '7;far'"),
        ("squeue", squeue),
        ("scancel", r#"echo "$@" > "$PROJECT/cancelled""#),
    ];
    let project = create_site("true", &stubs);
    let mut child = project.spawn_cokin(RUN_COMMAND);
    wait_until(|| project.get_path("listed").exists());
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let expected = format!("--clusters=far --name={} 7\n", project.read_file("name").trim());
    assert_eq!(project.read_file("cancelled"), expected);
}

#[test]
fn reports_step_error_when_squeue_fails() {
    let project =
        create_site("echo the cause; false", &[("sbatch", r#"sh "$@" > job.log 2>&1; echo 7"#)]);
    let stderr = project.assert_failure(1, RUN_COMMAND);
    assert!(stderr.contains("`squeue` failed") && stderr.contains("the cause"), "{stderr}");
    assert_eq!(project.read_json("results/w/run.json")["steps"][0]["error_kind"], "program");
}

#[test]
fn queries_sacct_for_dequeued_job() {
    let project = create_site(
        "true",
        &[("sbatch", "echo 7"), ("squeue", ""), ("sacct", "echo OUT_OF_MEMORY")],
    );
    assert!(project.assert_failure(1, RUN_COMMAND).contains("Slurm job 7 ran out of memory"));
}

#[test]
fn retries_submission_only_on_submit_limit() {
    let sbatch = r#"mkdir "$PROJECT/tried" 2>/dev/null && echo QOSMaxSubmitJobPerUserLimit >&2 && exit 1
sh "$@" > job.log 2>&1; echo 7"#;
    let project = create_site("echo done > {out.a}", &[("sbatch", sbatch), ("squeue", "")]);
    assert!(project.assert_success(RUN_COMMAND).stderr.contains("waiting to submit"));
    let project =
        create_site("true", &[("sbatch", "echo QOSMaxWallDurationPerJobLimit >&2; exit 1")]);
    assert!(project.assert_failure(1, RUN_COMMAND).contains("QOSMaxWall"));
}

#[test]
fn waits_for_delayed_output_after_response() {
    let sbatch = r#"sh "$@" > job.log 2>&1; mv files/a.txt late.txt; echo do > files/a.txt
(sleep 1; mv late.txt files/a.txt) > /dev/null 2>&1 &
echo 7"#;
    let project = create_site("echo done > {out.a}", &[("sbatch", sbatch), ("squeue", "")]);
    project.assert_success(RUN_COMMAND);
    assert_eq!(project.read_file("results/w/s/a.txt"), "done\n");
}

#[test]
fn rejects_slurm_executor_without_slurm() {
    let project = create_site("true", &[]);
    let output =
        project.build_command(RUN_COMMAND).env("PATH", project.get_path("")).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && stderr.contains("omit `--executor slurm`"),
        "{stderr}"
    );
}
