//! Submits a Slurm job, monitors its state and collects its result.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use cokin_step_api::{ErrorKind, Note, Result, StepError, is_safe_name};
use cokin_store::{Digest, add_path_context};
use cokin_text::format_log_tail;
use parking_lot::Mutex;

use super::commands::{build_command, capture_stdout};
use super::protocol::{
    FILE_SYSTEM_TIMEOUT, JobResponse, LOG_FILE, RESPONSE_FILE, read_json, write_json,
};
use super::queue::{JobState, Queue, SlurmJobHandle};
use super::submit::Submission;
use crate::execution::{StagingDirectory, get_output_directory};

const HANDLE_FILE: &str = "ticket.json";
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(100);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The timeout for a job whose state no Slurm command can report.
const UNKNOWN_STATE_TIMEOUT: Duration = Duration::from_mins(30);
/// Slurm pending reasons that persist until the user or an administrator intervenes.
const BLOCKING_REASONS: [&str; 7] = [
    "Held",
    "NeverSatisfied",
    "PartitionTimeLimit",
    "PartitionNodeLimit",
    "PartitionConfig",
    "BadConstraints",
    "PerJobLimit",
];

pub struct SlurmCluster {
    worker_command: Vec<OsString>,
    queue: Queue,
    /// Held during job submission, so that only one thread retries when the queue is full.
    submission_lock: Mutex<()>,
}

impl SlurmCluster {
    /// Returns an error if `sbatch` cannot be executed.
    pub fn new(worker_command: Vec<OsString>) -> Result<Self> {
        capture_stdout(build_command("sbatch", None).arg("--version")).map_err(|error| {
            let hint = "run on a cluster's login node, or omit `--executor slurm`";
            error.with_kind(ErrorKind::Usage).with_hint(hint)
        })?;
        Ok(Self { worker_command, queue: Queue::new(), submission_lock: Mutex::new(()) })
    }

    /// Runs `submission` as a Slurm job, and moves the job directory to `staging` after the job
    /// terminates.
    pub fn execute_work(
        &self,
        submission: &Submission,
        staging: &StagingDirectory,
    ) -> Result<Vec<Note>> {
        let (pending_directory, job_name) =
            (&submission.pending_directory, submission.report.get_display_name());
        let job = match self.find_earlier_job(pending_directory) {
            Some(job) => {
                tracing::info!("{job_name}: reattaching to Slurm job {}", job.id);
                job
            }
            None => {
                let _lock = self.submission_lock.lock();
                let job = submission.submit_job(&self.worker_command, &self.queue)?;
                write_json(&pending_directory.join(HANDLE_FILE), &job)?;
                tracing::info!("{job_name}: submitted as Slurm job {}", job.id);
                job
            }
        };
        let job_directory = pending_directory.join(&job.name);
        // If the job may still be queued, the job directory is retained for the next run.
        let result = self.wait_for_job(submission, &job, &job_directory)?;
        fs::rename(job_directory, &staging.0).map_err(add_path_context(pending_directory))?;
        let _ = fs::remove_dir_all(pending_directory);
        result
    }

    /// Returns the Slurm job submitted by a previous run, unless that job failed.
    fn find_earlier_job(&self, pending_directory: &Path) -> Option<SlurmJobHandle> {
        let job: SlurmJobHandle = read_json(&pending_directory.join(HANDLE_FILE))?;
        let directory = pending_directory.join(&job.name);
        let is_usable = || match read_json::<JobResponse>(&directory.join(RESPONSE_FILE)) {
            Some(response) => response.result.is_ok(),
            None => !matches!(self.queue.get_state(&job, Instant::now()), JobState::Ended(_)),
        };
        (is_safe_name(&job.name) && directory.is_dir() && is_usable()).then_some(job)
    }

    /// Blocks until `job` terminates, and returns its result. An outer `Err` means that the job may
    /// not have terminated.
    fn wait_for_job(
        &self,
        submission: &Submission,
        job: &SlurmJobHandle,
        directory: &Path,
    ) -> Result<Result<Vec<Note>>> {
        let start_time = Instant::now();
        let (mut last_state, mut state_time) = (JobState::Active(String::new()), start_time);
        loop {
            let step_error = match read_complete_response(directory).map(|response| response.result)
            {
                Some(Ok(notes)) => return Ok(Ok(notes)),
                result => result.and_then(Result::err),
            };
            if submission.interrupt.is_set() {
                cancel_job(job)?;
                return Ok(Err(StepError::new_interrupted()));
            }
            let state = self.queue.get_state(job, start_time);
            if state != last_state {
                warn_if_blocked(submission, job, &state);
                (last_state, state_time) = (state, Instant::now());
            }
            // A step error is reported only after the job terminates, because a time or memory
            // limit may have caused it.
            match (&last_state, step_error) {
                (JobState::Ended(state), step_error) => {
                    let may_respond = ["COMPLETED", "FAILED", ""].contains(&state.as_str());
                    if step_error.is_some()
                        || !may_respond
                        || state_time.elapsed() > FILE_SYSTEM_TIMEOUT
                    {
                        return Ok(Err(create_job_error(job, state, step_error, directory)));
                    }
                }
                (JobState::Unknown, Some(step_error)) => return Ok(Err(step_error)),
                (JobState::Unknown, None) if state_time.elapsed() > UNKNOWN_STATE_TIMEOUT => {
                    let message = format!(
                        "`squeue`, `scontrol` and `sacct` have not given the state of Slurm job {} for {} minutes",
                        job.id,
                        UNKNOWN_STATE_TIMEOUT.as_secs() / 60
                    );
                    let hint = "the job is not cancelled: run again to reattach to it";
                    return Err(StepError::new(message)
                        .with_kind(ErrorKind::Program)
                        .with_hint(hint));
                }
                (JobState::Active(_) | JobState::Unknown, _) => {}
            }
            let interval = (start_time.elapsed() / 50).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL);
            submission.interrupt.sleep_unless_set(interval);
        }
    }
}

/// Returns the response in `directory` if all files that it lists are present and complete.
fn read_complete_response(directory: &Path) -> Option<JobResponse> {
    let response: JobResponse = read_json(&directory.join(RESPONSE_FILE))?;
    let has_arrived = |(name, hash): &(String, Digest)| {
        Digest::hash_file(&get_output_directory(directory).join(name)).ok() == Some(*hash)
    };
    response.files.iter().all(has_arrived).then_some(response)
}

fn cancel_job(job: &SlurmJobHandle) -> Result<()> {
    // Filtering by job name prevents cancelling an unrelated job with a reused job ID.
    let mut scancel = build_command("scancel", job.cluster.as_deref());
    capture_stdout(scancel.arg(format!("--name={}", job.name)).arg(&job.id))
        .inspect_err(|error| tracing::warn!("Slurm job {} may still be queued: {error}", job.id))
        .map(drop)
}

fn warn_if_blocked(submission: &Submission, job: &SlurmJobHandle, state: &JobState) {
    if let JobState::Active(reason) = state
        && BLOCKING_REASONS.iter().any(|blocking_reason| reason.contains(blocking_reason))
    {
        tracing::warn!(
            "{}: Slurm job {} cannot start ({reason}); release it, or press Ctrl-C and change `resources`",
            submission.report.get_display_name(),
            job.id
        );
    }
}

fn create_job_error(
    job: &SlurmJobHandle,
    state: &str,
    step_error: Option<StepError>,
    directory: &Path,
) -> StepError {
    let log = fs::read_to_string(directory.join(LOG_FILE)).unwrap_or_default();
    // Without cgroups, an out-of-memory kill is reported only in the job log.
    let is_out_of_memory = state == "OUT_OF_MEMORY" || log.contains("Exceeded job memory limit");
    let (description, hint) = match (state, step_error) {
        ("TIMEOUT" | "DEADLINE", _) => {
            ("exceeded its time limit", "raise the limit, as with `resources.time = \"8:00:00\"`")
        }
        _ if is_out_of_memory => {
            ("ran out of memory", "raise the limit, as with `resources.memory = \"32G\"`")
        }
        ("CANCELLED" | "PREEMPTED", _) => ("was cancelled", "run again to resubmit it"),
        ("NODE_FAIL" | "BOOT_FAIL", _) => ("lost its node", "run again to resubmit it"),
        (_, Some(step_error)) => return step_error,
        _ => (
            "ended without a result",
            "the nodes must see cokin, the inputs and the cache at the same paths as this machine",
        ),
    };
    let state = if state.is_empty() { "no longer listed" } else { state };
    StepError::new(format!("Slurm job {} {description} ({state}){}", job.id, format_log_tail(&log)))
        .with_kind(ErrorKind::Program)
        .with_hint(hint)
}
