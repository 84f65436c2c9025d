//! Workspace paths, the cokin build, and subprocess helpers.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Returns the workspace root directory.
pub fn get_workspace_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace").to_owned()
}

/// Returns Cargo's target directory.
pub fn get_target_directory() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR")
        .map_or_else(|| get_workspace_root().join("target"), PathBuf::from)
}

/// Builds a `cargo` command that runs in the workspace root.
pub fn build_cargo_command() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(get_workspace_root());
    // Build scripts track these variables, so inheriting xtask's values would force a rebuild.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
    command
}

/// Builds the release executable, and returns its path.
pub fn build_cokin() -> Result<PathBuf> {
    run_command(build_cargo_command().args(["build", "--release", "--package", "cokin"]))?;
    Ok(get_target_directory().join("release/cokin"))
}

/// Runs `command`. Returns an error on a nonzero exit status.
pub fn run_command(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot spawn {command:?}"))?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}

/// Runs `command` and returns its stdout. Returns an error on a nonzero exit status.
pub fn capture_stdout(command: &mut Command) -> Result<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot spawn {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
