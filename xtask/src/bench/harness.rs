//! Installs the comparison tools, and times processes.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::results::{Measurement, ResultTables};
use crate::project::{self, build_cokin, get_target_directory, get_workspace_root};

/// The thread count of every benchmarked program.
pub const THREAD_COUNT: &str = "2";
/// A command is repeated, at most five times, until its total run time reaches this value.
const MIN_TOTAL_SECONDS: f64 = 3.0;

pub struct BenchmarkHarness {
    cokin_path: PathBuf,
    data_directory: Option<PathBuf>,
    working_directory: tempfile::TempDir,
    pub results: ResultTables,
}

impl BenchmarkHarness {
    pub fn new(data_directory: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            cokin_path: build_cokin()?,
            data_directory: data_directory.map(std::path::absolute).transpose()?,
            working_directory: tempfile::tempdir()?,
            results: ResultTables::default(),
        })
    }

    /// Resolves `path` in the full-size data directory.
    pub fn get_data_path(&self, path: &str) -> Result<PathBuf> {
        Ok(self
            .data_directory
            .as_ref()
            .with_context(|| format!("{path} requires the full-size data: pass --data DIR"))?
            .join(path))
    }

    /// Resolves `name` in the temporary working directory of all programs.
    pub fn get_path(&self, name: &str) -> PathBuf {
        self.working_directory.path().join(name)
    }

    /// Builds a command that runs `program` in the working directory.
    pub fn build_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.working_directory.path());
        command.envs(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"]
                .map(|name| (name, THREAD_COUNT)),
        );
        command
    }

    /// Builds `cokin ARGUMENTS` with [`THREAD_COUNT`] threads. `arguments` is split at whitespace.
    pub fn build_cokin_command(&self, arguments: &str) -> Command {
        let mut command = self.build_command(&self.cokin_path);
        let mut arguments = arguments.split_whitespace();
        command.args(arguments.next()).args(["--threads", THREAD_COUNT]).args(arguments);
        command
    }

    /// Returns the `bin` directory of a Python venv with `packages`, creating it on first use.
    pub fn ensure_venv(&self, name: &str, packages: &[&str]) -> Result<PathBuf> {
        let venv_directory = std::env::var_os("COKIN_PEERS")
            .map_or_else(|| get_target_directory().join("peers"), PathBuf::from)
            .join(name);
        if fs::read_to_string(venv_directory.join("packages")).ok() != Some(packages.join(" ")) {
            project::run_command(
                Command::new("python3").args(["-m", "venv"]).arg(&venv_directory),
            )?;
            project::run_command(
                Command::new(venv_directory.join("bin/pip"))
                    .args(["install", "--quiet"])
                    .args(packages)
                    .stdout(Stdio::null()),
            )?;
            fs::write(venv_directory.join("packages"), packages.join(" "))?;
        }
        Ok(venv_directory.join("bin"))
    }

    /// Builds a command that runs `script` from `xtask/peers` in a venv with `packages`.
    pub fn build_python_command(
        &self,
        venv_name: &str,
        packages: &[&str],
        script: &str,
    ) -> Result<Command> {
        let mut command = self.build_command(self.ensure_venv(venv_name, packages)?.join("python"));
        command.arg(get_workspace_root().join("xtask/peers").join(script));
        Ok(command)
    }

    /// Times an idempotent `command`.
    pub fn time_command(&self, command: &mut Command) -> Result<Measurement> {
        self.time_with_setup(|| Ok(()), command)
    }

    /// Times `command`, calling `run_setup` before each run.
    pub fn time_with_setup(
        &self,
        mut run_setup: impl FnMut() -> Result<()>,
        command: &mut Command,
    ) -> Result<Measurement> {
        let (mut measurements, log_path) = (Vec::<Measurement>::new(), self.get_path("log"));
        while measurements.len() < 5
            && measurements.iter().map(|measurement| measurement.seconds).sum::<f64>()
                < MIN_TOTAL_SECONDS
        {
            run_setup()?;
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log_path)?);
            // On Linux a child inherits this process's peak RSS, so reset it.
            let _ = fs::write("/proc/self/clear_refs", "5");
            let start_time = Instant::now();
            let exit_info = command
                .spawn()
                .with_context(|| format!("cannot spawn {command:?}; check that it is installed"))?
                .wait4()?;
            measurements.push(Measurement {
                seconds: start_time.elapsed().as_secs_f64(),
                peak_rss_bytes: exit_info.rusage.maxrss,
            });
            ensure!(
                exit_info.status.success(),
                "{command:?} failed:\n{}",
                fs::read_to_string(&log_path)?
            );
        }
        measurements
            .into_iter()
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .context("no measurement was recorded")
    }

    /// Removes the files or directories `names` from the working directory, if they exist.
    pub fn remove_paths(&self, names: &[&str]) -> Result<()> {
        for path in names.iter().map(|name| self.get_path(name)).filter(|path| path.exists()) {
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        Ok(())
    }

    /// Empties the working directory, to limit disk usage to the inputs of one suite.
    pub fn clear_working_directory(&self) -> Result<()> {
        fs::remove_dir_all(self.working_directory.path())?;
        Ok(fs::create_dir(self.working_directory.path())?)
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = (2.0 - self.seconds.log10().floor()).clamp(0.0, 3.0) as usize;
        write!(f, "{:.decimals$} s, {} MB", self.seconds, self.peak_rss_bytes / 1_000_000)
    }
}
