//! Queries job states with one `squeue` call per cluster, falling back to `scontrol` and `sacct`.

use std::collections::HashMap;
use std::sync::Once;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::commands::{build_command, capture_stdout};

/// The bounds of the polling interval for a job's state, which increases with the job's age.
const MIN_QUERY_INTERVAL: Duration = Duration::from_millis(500);
const MAX_QUERY_INTERVAL: Duration = Duration::from_secs(30);
const FINAL_STATES: [&str; 9] = [
    "COMPLETED",
    "FAILED",
    "CANCELLED",
    "TIMEOUT",
    "OUT_OF_MEMORY",
    "NODE_FAIL",
    "BOOT_FAIL",
    "DEADLINE",
    "PREEMPTED",
];

/// A handle to a submitted job. The job has a unique name because Slurm ids are reused and are
/// unique only within a cluster.
#[derive(Clone, Serialize, Deserialize)]
pub struct SlurmJobHandle {
    pub id: String,
    pub name: String,
    /// The cluster that `sbatch` selected if `--clusters` was passed.
    pub cluster: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum JobState {
    /// The job is pending or running. Contains Slurm's pending reason.
    Active(String),
    /// The job has terminated. Contains Slurm's final state, or an empty string if no Slurm command
    /// lists the job.
    Ended(String),
    /// All Slurm queries failed.
    Unknown,
}

impl JobState {
    fn from_slurm_state(state: &str, reason: &str) -> Self {
        match FINAL_STATES.contains(&state) {
            true => Self::Ended(state.to_owned()),
            false => Self::Active(reason.to_owned()),
        }
    }
}

pub struct Queue {
    /// The most recent `squeue` listing, keyed by cluster.
    listings: Mutex<HashMap<Option<String>, QueueListing>>,
    squeue_warning: Once,
}

struct QueueListing {
    query_time: Instant,
    is_valid: bool,
    /// Maps each job name to the job's id and state.
    jobs: HashMap<String, (String, JobState)>,
}

impl Queue {
    pub fn new() -> Self {
        Self { listings: Mutex::default(), squeue_warning: Once::new() }
    }

    /// Returns the state of `job`, which has been polled since `start_time`.
    pub fn get_state(&self, job: &SlurmJobHandle, start_time: Instant) -> JobState {
        let interval = (start_time.elapsed() / 5).clamp(MIN_QUERY_INTERVAL, MAX_QUERY_INTERVAL);
        self.with_listing(&job.cluster, interval, |listing| {
            // A listing cached before the submission cannot contain `job`.
            if listing.query_time < start_time && !listing.jobs.contains_key(&job.name) {
                return JobState::Active(String::new());
            }
            let query_job = || (job.id.clone(), query_unlisted_job(job, listing.is_valid));
            listing.jobs.entry(job.name.clone()).or_insert_with(query_job).1.clone()
        })
    }

    /// Returns the id of the job named `name` on the default cluster.
    pub fn find_job_id(&self, name: &str) -> Option<String> {
        self.with_listing(&None, Duration::ZERO, |listing| Some(listing.jobs.get(name)?.0.clone()))
    }

    /// Returns whether the user has an active job on the default cluster or on any cluster that
    /// cokin uses.
    pub fn has_active_jobs(&self) -> bool {
        let mut clusters: Vec<_> = self.listings.lock().keys().cloned().collect();
        clusters.push(None);
        clusters.iter().any(|cluster| {
            self.with_listing(cluster, MIN_QUERY_INTERVAL, |listing| {
                listing.jobs.values().any(|(_, state)| matches!(state, JobState::Active(_)))
            })
        })
    }

    fn with_listing<T>(
        &self,
        cluster: &Option<String>,
        max_age: Duration,
        read_listing: impl FnOnce(&mut QueueListing) -> T,
    ) -> T {
        let mut listings = self.listings.lock();
        listings.retain(|key, listing| key != cluster || listing.query_time.elapsed() < max_age);
        let list_jobs = || self.list_jobs(cluster.as_deref());
        read_listing(listings.entry(cluster.clone()).or_insert_with(list_jobs))
    }

    fn list_jobs(&self, cluster: Option<&str>) -> QueueListing {
        let query_time = Instant::now();
        // `--all` includes hidden partitions. `--me` is avoided because it requires Slurm 20.02.
        let mut squeue = build_command("squeue", cluster);
        squeue.args(["--all", "--noheader", "--states=all", "--format=%i %j %T %r"]);
        squeue.arg(format!("--user={}", rustix::process::getuid().as_raw()));
        let output = capture_stdout(&mut squeue).inspect_err(|error| {
            self.squeue_warning
                .call_once(|| tracing::warn!("{error}; trying `scontrol` and `sacct`"))
        });
        let parse_line = |line: &str| {
            let mut fields = line.trim().splitn(4, ' ');
            let (id, name, state) = (fields.next()?, fields.next()?, fields.next()?);
            let state = JobState::from_slurm_state(state, fields.next().unwrap_or_default());
            Some((name.to_owned(), (id.to_owned(), state)))
        };
        let jobs = output.iter().flat_map(|output| output.lines()).filter_map(parse_line).collect();
        QueueListing { query_time, is_valid: output.is_ok(), jobs }
    }
}

/// Returns the state of `job` if it is missing from the `squeue` output or `squeue` failed.
fn query_unlisted_job(job: &SlurmJobHandle, is_listing_valid: bool) -> JobState {
    let cluster = job.cluster.as_deref();
    let description =
        capture_stdout(build_command("scontrol", cluster).args(["show", "job", &job.id]));
    let get_field = |name: &str| {
        description.as_ref().ok()?.split_whitespace().find_map(|field| field.strip_prefix(name))
    };
    if get_field("JobName=") == Some(&job.name)
        && let Some(state) = get_field("JobState=")
    {
        return JobState::from_slurm_state(state, get_field("Reason=").unwrap_or_default());
    }
    let is_purged = match &description {
        Ok(_) => get_field("JobName=").is_some(),
        Err(error) => error.message.contains("Invalid job id"),
    };
    let mut sacct = build_command("sacct", cluster);
    sacct.args(["--noheader", "--parsable2", "--allocations", "--format=State"]);
    let accounting = capture_stdout(sacct.args(["--jobs", &job.id, "--name", &job.name]));
    let accounted_state = accounting.as_deref().unwrap_or_default().split_whitespace().next();
    match accounted_state.map(|state| JobState::from_slurm_state(state, "")) {
        // The accounting database may report a stale running state for a job that the controller
        // has purged.
        Some(JobState::Active(_)) if is_purged => JobState::Ended(String::new()),
        Some(state) => state,
        None if is_purged || is_listing_valid => JobState::Ended(String::new()),
        None => JobState::Unknown,
    }
}
