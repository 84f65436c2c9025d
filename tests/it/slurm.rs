//! `--executor slurm`, on a real one-node cluster that each test starts in a network namespace.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use cokin_tests::{
    CommandOutput, Project, get_data_path, get_executable_path, get_repository_root, wait_until,
};
use rustix::process::{Pid, Signal, kill_process};

const RUN_COMMAND: &str = "run w.toml --executor slurm";

struct Cluster {
    script_process: Child,
    state_directory: Project,
    project: Project,
}

impl Cluster {
    fn from_workflow(workflow: &str) -> Self {
        let (state_directory, project) = (Project::new(), Project::new());
        let mut unshare = Command::new("unshare");
        unshare
            .arg("--net")
            .arg(get_repository_root().join("tests/slurm.sh"))
            .arg(state_directory.get_path(""));
        let mut script_process =
            unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let is_ready =
            BufReader::new(script_process.stdout.take().unwrap()).lines().next().is_some();
        project.write_file(
            "w.toml",
            workflow.replace("HERE", &project.get_path("").display().to_string()),
        );
        let cluster = Self { script_process, state_directory, project };
        assert!(is_ready, "{}", cluster.state_directory.read_file("log"));
        cluster
    }

    fn build_command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new("nsenter");
        command
            .arg(format!("--net=/proc/{}/ns/net", self.script_process.id()))
            .arg(program)
            .args(arguments.split_whitespace());
        command
            .env("SLURM_CONF", self.state_directory.get_path("slurm.conf"))
            .current_dir(self.project.get_path(""));
        command
    }

    #[track_caller]
    fn run_cokin(&self, expected_exit_code: i32, arguments: &str) -> String {
        let output = CommandOutput::from(
            self.build_command(get_executable_path(), arguments).output().unwrap(),
        );
        assert_eq!(output.exit_code, Some(expected_exit_code), "{}", output.stderr);
        output.stderr
    }

    /// Spawns a run, and waits until its job has created the file `started`.
    fn submit_job(&self) -> Child {
        let child = self
            .build_command(get_executable_path(), RUN_COMMAND)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| self.project.get_path("started").exists());
        child
    }

    /// Returns the `squeue` format `field` of every submitted job.
    fn query_jobs(&self, field: &str) -> Vec<String> {
        let output = CommandOutput::from(
            self.build_command("squeue", &format!("-h -t all -o {field}")).output().unwrap(),
        );
        output.stdout.lines().map(str::to_owned).collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // `wait` first closes the script's stdin, which stops the cluster.
        let _ = self.script_process.wait();
    }
}

const BLOCKING_WORKFLOW: &str = "[steps.s]
use = 'command'
run = 'touch HERE/started; until [ -e HERE/go ]; do sleep 0.1; done; echo done > {out.a}'
outputs.a = 'a.txt'";

#[test]
#[ignore = "needs Slurm and root"]
fn submits_only_heavy_steps_with_resources() {
    let cluster = Cluster::from_workflow(
        "steps.edges = { use = 'command', run = 'echo a b > {out.e}', outputs.e = 'e.txt', resources = { cpus = 2, time = '10:00' } }
         steps.export = { use = 'graphml', network = '@edges' }",
    );
    cluster.run_cokin(0, RUN_COMMAND);
    assert_eq!(cluster.query_jobs("%C,%l"), ["2,10:00"]);
    cluster.project.assert_success("run w.toml");
    assert_eq!(cluster.project.list_jobs("results/w", "cached").len(), 2);
}

#[test]
#[ignore = "needs Slurm and root"]
fn restart_reattaches_to_job() {
    let cluster = Cluster::from_workflow(BLOCKING_WORKFLOW);
    let mut first_run = cluster.submit_job();
    first_run.kill().and_then(|()| first_run.wait()).unwrap();
    let mut second_run = cluster
        .build_command(get_executable_path(), RUN_COMMAND)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log_lines =
        BufReader::new(second_run.stderr.as_mut().unwrap()).lines().map_while(Result::ok);
    assert_eq!(
        log_lines.find(|line| line.starts_with("s: ")).unwrap(),
        "s: reattaching to Slurm job 1"
    );
    cluster.project.write_file("go", "");
    assert!(second_run.wait().unwrap().success());
    assert_eq!(cluster.project.read_file("results/w/s/a.txt"), "done\n");
    assert_eq!(cluster.query_jobs("%i"), ["1"]);
}

#[test]
#[ignore = "needs Slurm and root"]
fn sigint_cancels_job() {
    let cluster = Cluster::from_workflow(BLOCKING_WORKFLOW);
    let mut child = cluster.submit_job();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    wait_until(|| cluster.query_jobs("%T") == ["CANCELLED"]);
}

#[test]
#[ignore = "needs Slurm and root"]
fn distinguishes_failure_timeout_and_rejection() {
    let cluster = Cluster::from_workflow(
        "steps.fails = { use = 'command', run = 'echo no such column; exit 7' }
         steps.slow = { use = 'command', run = 'sleep 600', resources.time = 1 }
         steps.misplaced = { use = 'command', run = 'true', resources.partition = 'gpu' }",
    );
    cluster.run_cokin(1, RUN_COMMAND);
    let causes =
        ["exit status: 7\n   | no such column", "exceeded its time limit", "invalid partition"];
    let failed_jobs = cluster.project.list_jobs("results/w", "failed");
    assert!(
        failed_jobs.len() == 3
            && failed_jobs.iter().zip(causes).all(|(reason, cause)| reason.contains(cause)),
        "{failed_jobs:#?}"
    );
}

#[test]
#[ignore = "needs Slurm, root, DIAMOND and COKIN_DATA"]
fn slurm_output_matches_local_output() {
    let cluster = Cluster::from_workflow(
        &fs::read_to_string(get_repository_root().join("workflows/bacterium.toml")).unwrap(),
    );
    let project = &cluster.project;
    // A tenth of the proteome keeps the two searches short.
    let proteins = Command::new("gzip")
        .arg("-dc")
        .arg(get_data_path("bacteria/ecoli.faa.gz"))
        .output()
        .unwrap()
        .stdout;
    project.write_file(
        "some.faa",
        String::from_utf8(proteins)
            .unwrap()
            .split_inclusive('>')
            .take(400)
            .collect::<String>()
            .trim_end_matches('>'),
    );
    let set_flags = format!(
        "--set proteins=some.faa --set proteomes={} --set annotation={}",
        get_data_path("bacteria/proteomes"),
        get_data_path("bacteria/ecoli_genes.tsv")
    );

    assert!(
        cluster
            .run_cokin(0, &format!("{RUN_COMMAND} {set_flags}"))
            .contains("hits: submitted as Slurm job")
    );
    project.assert_success(&format!("run w.toml {set_flags}"));
    assert_eq!(project.list_jobs("results/w", "ran"), [""; 0]);
    project.assert_success(&format!("run w.toml {set_flags} --out local --cache other"));
    assert!(project.read_results("local") == project.read_results("results/w"));
}
