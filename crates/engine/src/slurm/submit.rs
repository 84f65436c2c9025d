//! Submits a job with `sbatch`, and retries while the queue is full or the controller is
//! unavailable.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use cokin_step_api::{ErrorKind, Result, StepError};
use cokin_store::{Digest, add_path_context};
use cokin_workflow::Resources;

use super::commands::{build_command, capture_stdout};
use super::protocol::{JobRequest, LOG_FILE, REQUEST_FILE, write_json};
use super::queue::{Queue, SlurmJobHandle};
use crate::interrupt::Interrupt;
use crate::provenance::JobReport;

const SCRIPT_FILE: &str = "job.sh";
/// The worker command is passed to the script as arguments, so it requires no shell quoting.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";
/// Error message substrings that identify a transient failure. `sbatch` returns the same exit
/// status for all failures.
const QUEUE_LIMIT_MESSAGES: [&str; 4] = ["submitjob", "maxjobcount", "queue full", "temporarily"];
const CONNECTION_MESSAGES: [&str; 2] = ["unable to contact slurm controller", "socket timed out"];
/// The timeout for retrying a submission while the user has no active job whose termination could
/// free a queue slot.
const RETRY_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_RETRY_INTERVAL: Duration = Duration::from_secs(30);

/// A work item to run on the cluster.
pub struct Submission<'a> {
    pub request: JobRequest,
    pub report: &'a JobReport,
    pub resources: &'a Resources,
    /// The cache directory that stores the job's files until the job's result is recorded.
    pub pending_directory: PathBuf,
    pub interrupt: &'a Interrupt,
}

impl Submission<'_> {
    pub(super) fn submit_job(
        &self,
        worker_command: &[OsString],
        queue: &Queue,
    ) -> Result<SlurmJobHandle> {
        // Each submission uses a unique directory, so that an orphaned job cannot write to the
        // directory of a later submission.
        let nonce =
            Digest::hash_bytes(format!("{:?} {:?}", self.pending_directory, SystemTime::now()));
        let name = format!("cokin-{}-{}", self.report.name, &nonce.to_string()[..8]);
        let directory = self.pending_directory.join(&name);
        fs::create_dir_all(&directory)
            .and_then(|()| fs::write(directory.join(SCRIPT_FILE), SCRIPT))
            .map_err(add_path_context(&directory))?;
        write_json(&directory.join(REQUEST_FILE), &self.request)?;
        let mut sbatch = self.build_sbatch_command(&name);
        sbatch.current_dir(&directory).arg(SCRIPT_FILE).args(worker_command).arg(&directory);

        let (start_time, mut deadline) = (Instant::now(), None);
        while !self.interrupt.is_set() {
            let error = match capture_stdout(&mut sbatch) {
                Ok(output) => return parse_job_handle(&output, name),
                Err(error) => error,
            };
            let message = error.message.to_lowercase();
            let mentions_any = |texts: &[&str]| texts.iter().any(|text| message.contains(text));
            let is_disconnected = mentions_any(&CONNECTION_MESSAGES);
            let is_temporary = is_disconnected || mentions_any(&QUEUE_LIMIT_MESSAGES);
            if is_temporary && deadline.is_none() {
                tracing::info!(
                    "{}: waiting to submit, because {error}",
                    self.report.get_display_name()
                );
            }
            if is_temporary && (deadline.is_none() || queue.has_active_jobs()) {
                deadline = Some(Instant::now() + RETRY_TIMEOUT);
            }
            if !is_temporary || deadline < Some(Instant::now()) {
                return Err(
                    error.with_hint("check the step's `resources` against the cluster's limits")
                );
            }
            let interval =
                (start_time.elapsed() / 4).clamp(Duration::from_secs(1), MAX_RETRY_INTERVAL);
            self.interrupt.sleep_unless_set(interval);
            // The controller may have accepted the job even though `sbatch` received no response.
            if is_disconnected && let Some(id) = queue.find_job_id(&name) {
                return Ok(SlurmJobHandle { id, name, cluster: None });
            }
        }
        Err(StepError::new_interrupted())
    }

    fn build_sbatch_command(&self, job_name: &str) -> Command {
        let resources = self.resources;
        let mut sbatch = build_command("sbatch", None);
        sbatch.args(["--parsable", "--no-requeue", "--ntasks=1"]);
        sbatch.arg(format!("--output={LOG_FILE}"));
        sbatch.arg(format!("--cpus-per-task={}", self.request.thread_count));
        for (flag, value) in [
            ("mem", &resources.memory),
            ("time", &resources.time),
            ("partition", &resources.partition),
            ("account", &resources.account),
        ] {
            sbatch.args(value.as_ref().map(|value| format!("--{flag}={value}")));
        }
        // The job is tracked by name, so `--job-name` must override a user-supplied value.
        sbatch.args(&resources.sbatch).arg(format!("--job-name={job_name}"));
        sbatch
    }
}

/// Parses the line `ID` or `ID;CLUSTER` in `output`. A site-specific `sbatch` wrapper may print
/// additional lines.
fn parse_job_handle(output: &str, name: String) -> Result<SlurmJobHandle> {
    let parse_line = |line: &str| {
        let mut fields = line.trim().split(';').map(str::to_owned);
        Some((fields.next().filter(|id| id.parse::<u64>().is_ok())?, fields.next()))
    };
    let (id, cluster) = output.lines().rev().find_map(parse_line).ok_or_else(|| {
        StepError::new(format!("`sbatch` printed no job id: {:?}", output.trim()))
            .with_kind(ErrorKind::Program)
            .with_hint(
                "remove arguments such as `--test-only` or `--quiet` from `resources.sbatch`",
            )
    })?;
    Ok(SlurmJobHandle { id, name, cluster })
}
