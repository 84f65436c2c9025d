//! Runs work items as Slurm jobs, using a shared cache.
//!
//! Each job has a directory in the cache that contains its request and response files. Only the
//! submitting process records the result. The directory persists after that process exits, so a
//! restarted run reattaches to the job.

mod cluster;
mod commands;
mod protocol;
mod queue;
mod submit;
mod worker;

pub use cluster::SlurmCluster;
pub use protocol::JobRequest;
pub use submit::Submission;
pub use worker::run_slurm_worker;
