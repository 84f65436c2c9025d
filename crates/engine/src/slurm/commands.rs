//! Calls Slurm's client programs.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use cokin_step_api::{ErrorKind, Result, StepError};

/// Creates the command that runs `program` against `cluster`, or against the default cluster if
/// `cluster` is `None`.
pub fn build_command(program: &str, cluster: Option<&str>) -> Command {
    let mut command = Command::new(program);
    // Filter environment variables, such as `SQUEUE_PARTITION`, would exclude jobs from the output
    // or from `scancel`.
    for (name, _) in std::env::vars_os() {
        if ["SQUEUE_", "SCANCEL_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    // A separate process group prevents Ctrl-C from killing `sbatch` after it submits the job but
    // before it prints the job ID.
    command.process_group(0).stdin(Stdio::null());
    command.args(cluster.map(|cluster| format!("--clusters={cluster}")));
    command
}

/// Runs `command` and returns its standard output.
pub fn capture_stdout(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let message = match command.output() {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Ok(output) => {
            format!("`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim())
        }
        Err(error) => format!("cannot run Slurm's `{program}`: {error}"),
    };
    Err(StepError::new(message).with_kind(ErrorKind::Program))
}
