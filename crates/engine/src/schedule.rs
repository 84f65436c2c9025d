//! Schedules the jobs of a plan.
//!
//! Cache hits are resolved in batches, without dedicated threads. Every other job gets a thread
//! within the CPU budget, in LIFO order, so that a value is consumed soon after it is produced.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use cokin_step_api::StepError;
use cokin_workflow::JobIndex;
use itertools::Itertools;
use rayon::prelude::*;

use crate::attempt::JobAttempt;
use crate::output::OutputDirectory;
use crate::provenance::{JobReport, Status};
use crate::state::{JobError, JobOutcome, RunState};

/// Maximum number of concurrent jobs. Cluster jobs do not count against the CPU budget.
const MAX_CONCURRENT_JOBS: usize = 200;
/// Below this number of ready jobs, sequential lookup is faster than waking the thread pool.
const MIN_PARALLEL_BATCH_SIZE: usize = 32;
const STACK_BYTES: usize = 16 << 20;
/// Number of passes beyond the step count after which a corrupt object fails the job.
const MAX_EXTRA_PASSES: usize = 5;

/// Fills `outcomes` for every job. The producer of a corrupt object is rerun in a further pass.
pub fn schedule_jobs(
    run: &RunState,
    output_directory: &OutputDirectory,
    outcomes: &mut [JobOutcome],
) {
    let mut is_reported = vec![false; outcomes.len()];
    for pass_index in 0..=get_last_pass_index(run) {
        let mut pass = SchedulerPass::new(run, outcomes, &mut is_reported, pass_index);
        pass.execute_jobs(output_directory);
        if !pass.has_corrupt_object || run.options.interrupt.is_set() {
            break;
        }
        tracing::warn!("a cached file is damaged; recomputing it after pass {}", pass_index + 1);
    }
}

fn get_last_pass_index(run: &RunState) -> usize {
    run.plan.steps.len() + MAX_EXTRA_PASSES
}

/// The result of the cache lookup for a ready job.
enum LookupResult<'a> {
    Hit(Box<JobOutcome>),
    Miss(Box<JobAttempt<'a>>),
    Error(StepError),
    /// The job failed in an earlier pass.
    PreviouslyFailed,
    /// A dependency has no result. Contains the reason.
    Blocked(String),
}

struct SchedulerPass<'a> {
    run: &'a RunState<'a>,
    outcomes: &'a mut [JobOutcome],
    is_reported: &'a mut [bool],
    pass_index: usize,
    has_corrupt_object: bool,
    dependants: Vec<Vec<JobIndex>>,
    /// The number of unfinished dependencies of each job.
    pending_dependency_counts: Vec<usize>,
    ready_jobs: Vec<JobIndex>,
    /// The number of unfinished jobs that may read each job's outputs, and each user file.
    job_reader_counts: Vec<usize>,
    file_reader_counts: HashMap<&'a Path, usize>,
}

impl<'a> SchedulerPass<'a> {
    fn new(
        run: &'a RunState<'a>,
        outcomes: &'a mut [JobOutcome],
        is_reported: &'a mut [bool],
        pass_index: usize,
    ) -> Self {
        let jobs = &run.plan.jobs;
        let mut dependants = vec![Vec::new(); jobs.len()];
        for (job_index, planned_job) in jobs.iter().enumerate() {
            planned_job
                .dependencies
                .iter()
                .for_each(|dependency| dependants[dependency.0].push(JobIndex(job_index)));
        }
        let pending_dependency_counts: Vec<_> =
            jobs.iter().map(|job| job.dependencies.len()).collect();
        let ready_jobs = pending_dependency_counts
            .iter()
            .positions(|&dependency_count| dependency_count == 0)
            .map(JobIndex)
            .collect();
        let job_reader_counts = dependants.iter().map(Vec::len).collect();
        let file_reader_counts = jobs
            .iter()
            .flat_map(|job| job.iter_user_files())
            .map(|file| file.path.as_path())
            .counts();
        Self {
            run,
            outcomes,
            is_reported,
            pass_index,
            has_corrupt_object: false,
            dependants,
            pending_dependency_counts,
            ready_jobs,
            job_reader_counts,
            file_reader_counts,
        }
    }

    fn execute_jobs(&mut self, output_directory: &'a OutputDirectory) {
        let (run, (sender, receiver)) = (self.run, mpsc::channel());
        let (mut queue, mut cpu_load, mut running_count) = (Vec::<JobAttempt>::new(), 0, 0);
        thread::scope(|scope| {
            loop {
                let previous_queue_length = queue.len();
                while !self.ready_jobs.is_empty() {
                    let ready_batch = std::mem::take(&mut self.ready_jobs);
                    let look_up_job =
                        |&job_index: &JobIndex| self.look_up_job(job_index, output_directory);
                    // Use the pool only while it is idle, so that no step blocks this thread.
                    let lookup_results: Vec<_> =
                        match running_count == 0 && ready_batch.len() >= MIN_PARALLEL_BATCH_SIZE {
                            true => run
                                .options
                                .run_in_pool(|| ready_batch.par_iter().map(look_up_job).collect()),
                            false => ready_batch.iter().map(look_up_job).collect(),
                        };
                    queue.extend(ready_batch.into_iter().zip(lookup_results).filter_map(
                        |(job_index, lookup_result)| {
                            self.handle_lookup_result(job_index, lookup_result)
                        },
                    ));
                }
                queue[previous_queue_length..].reverse();
                let fits_cpu_budget = |attempt: &JobAttempt, cpu_load| {
                    cpu_load + attempt.get_cpu_weight() <= run.options.get_thread_count()
                };
                while let Some(attempt) = queue.pop_if(|next_attempt| {
                    fits_cpu_budget(next_attempt, cpu_load)
                        && running_count < MAX_CONCURRENT_JOBS
                        && !run.options.interrupt.is_set()
                }) {
                    let (job_index, cpu_weight, sender) =
                        (attempt.job_index, attempt.get_cpu_weight(), sender.clone());
                    let run_job =
                        move || _ = sender.send((job_index, cpu_weight, attempt.execute_job()));
                    match thread::Builder::new()
                        .stack_size(STACK_BYTES)
                        .spawn_scoped(scope, run_job)
                    {
                        Ok(_) => {
                            (cpu_load, running_count) = (cpu_load + cpu_weight, running_count + 1)
                        }
                        Err(error) => self.fail_job(job_index, &error.into()),
                    }
                }
                if running_count == 0 && self.ready_jobs.is_empty() {
                    break;
                }
                if let Some((job_index, cpu_weight, (outcome, job_result))) =
                    (running_count > 0).then(|| receiver.recv().ok()).flatten()
                {
                    (cpu_load, running_count) = (cpu_load - cpu_weight, running_count - 1);
                    self.record_outcome(job_index, outcome, job_result);
                }
            }
        });
    }

    fn look_up_job(
        &self,
        job_index: JobIndex,
        output_directory: &'a OutputDirectory,
    ) -> LookupResult<'a> {
        let mut dependencies = self.run.plan.jobs[job_index.0]
            .dependencies
            .iter()
            .map(|dependency| &self.outcomes[dependency.0]);
        match dependencies
            .find(|dependency| !dependency.report.is_success())
            .map(|dependency| &dependency.report)
        {
            Some(dependency) if dependency.status == Status::Failed => {
                LookupResult::Blocked(format!("{} failed", dependency.directory))
            }
            Some(dependency) => LookupResult::Blocked(dependency.reason.clone()),
            None if self.outcomes[job_index.0].report.status == Status::Failed => {
                LookupResult::PreviouslyFailed
            }
            None => match JobAttempt::new(self.run, output_directory, job_index, self.outcomes)
                .map(|attempt| attempt.find_cached_outcome(self.pass_index > 0))
            {
                Ok(Ok(outcome)) => LookupResult::Hit(Box::new(outcome)),
                Ok(Err(attempt)) => LookupResult::Miss(attempt),
                Err(error) => LookupResult::Error(error),
            },
        }
    }

    /// Completes a job that needs no execution, or returns the attempt for a cache miss.
    fn handle_lookup_result(
        &mut self,
        job_index: JobIndex,
        lookup_result: LookupResult<'a>,
    ) -> Option<JobAttempt<'a>> {
        match lookup_result {
            LookupResult::Miss(attempt) => return Some(*attempt),
            LookupResult::Hit(outcome) => self.record_outcome(job_index, *outcome, Ok(())),
            LookupResult::Error(error) => self.fail_job(job_index, &error),
            LookupResult::PreviouslyFailed => self.finish_job(job_index),
            LookupResult::Blocked(reason) => {
                let report = &mut self.outcomes[job_index.0].report;
                (report.status, report.reason) = (Status::Skipped, reason);
                self.finish_job(job_index);
            }
        }
        None
    }

    fn record_outcome(
        &mut self,
        job_index: JobIndex,
        mut outcome: JobOutcome,
        job_result: Result<(), JobError>,
    ) {
        let previous_report = &self.outcomes[job_index.0].report;
        if previous_report.status == Status::Ran && outcome.report.status == Status::Cached {
            outcome.report = previous_report.clone();
        }
        self.is_reported[job_index.0] &= outcome.report.status == previous_report.status;
        self.outcomes[job_index.0] = outcome;
        match job_result {
            Ok(()) => self.finish_job(job_index),
            Err(_) if self.run.options.interrupt.is_set() => {
                self.outcomes[job_index.0].report = JobReport::new(self.run.plan, job_index)
            }
            Err(JobError::Failed(error)) => self.fail_job(job_index, &error),
            Err(JobError::CorruptObject) if self.pass_index < get_last_pass_index(self.run) => {
                self.has_corrupt_object = true
            }
            Err(JobError::CorruptObject) => self.fail_job(
                job_index,
                &StepError::new(format!(
                    "cached files still fail verification after {} passes",
                    self.pass_index + 1
                ))
                .with_hint("check the disk, or set a different `--cache`"),
            ),
        }
    }

    fn fail_job(&mut self, job_index: JobIndex, error: &StepError) {
        self.outcomes[job_index.0].report.set_error(self.run.plan, job_index, error);
        self.is_reported[job_index.0] = false;
        self.finish_job(job_index);
    }

    fn finish_job(&mut self, job_index: JobIndex) {
        if !std::mem::replace(&mut self.is_reported[job_index.0], true) {
            self.run.options.observer.notify_job_finished(&self.outcomes[job_index.0].report);
        }
        for &dependant in &self.dependants[job_index.0] {
            self.pending_dependency_counts[dependant.0] -= 1;
            self.ready_jobs
                .extend((self.pending_dependency_counts[dependant.0] == 0).then_some(dependant));
        }
        self.release_inputs(job_index);
    }

    fn release_inputs(&mut self, job_index: JobIndex) {
        let (planned_job, mut unused_hashes) = (&self.run.plan.jobs[job_index.0], HashSet::new());
        let release_reader = |reader_count: &mut usize| {
            *reader_count -= 1;
            *reader_count == 0
        };
        for dependency in planned_job
            .dependencies
            .iter()
            .filter(|dependency| release_reader(&mut self.job_reader_counts[dependency.0]))
        {
            unused_hashes
                .extend(self.outcomes[dependency.0].files.iter().map(|file| file.hash.clone()));
        }
        for path in planned_job
            .iter_user_files()
            .map(|file| file.path.as_path())
            .filter(|path| self.file_reader_counts.get_mut(path).is_some_and(release_reader))
        {
            unused_hashes
                .extend(self.run.user_files[path].iter().map(|(hash, _)| hash.to_string()));
        }
        self.run.input_cache.release_values(&unused_hashes);
    }
}
