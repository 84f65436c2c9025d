//! Runs the papers' studies, compares published values with cokin's, and checks the snapshot.

mod claims;
mod expected;
mod metric;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use self::claims::{Dataset, Verdict};
use crate::project::{self, build_cokin, get_workspace_root};

#[derive(clap::Args)]
pub struct Args {
    /// Also runs the full-size studies, on this directory (see docs/data.md)
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Records the current metrics as the expected values
    #[arg(long)]
    accept: bool,
}

pub fn reproduce_studies(args: &Args) -> Result<()> {
    let data_directory = args.data.as_deref().map(validate_data_directory).transpose()?;
    let dataset = if data_directory.is_some() { Dataset::Full } else { Dataset::Shipped };
    let (claims_file, cokin) = (claims::load_claims()?, build_cokin()?);
    let mut report_paths = Vec::new();
    for invocation in &claims_file.shipped {
        report_paths.push(run_workflow(&cokin, invocation, None)?);
    }
    for invocation in claims_file.full.iter().filter(|_| dataset == Dataset::Full) {
        report_paths.push(run_workflow(&cokin, invocation, data_directory.as_deref())?);
    }

    let mut metrics = Vec::new();
    for study in &claims_file.study {
        println!("\n## {}\n\n| Claim | Paper | cokin | Verdict |\n|---|---|---|---|", study.title);
        for claim in &study.claim {
            let (display_text, verdict) = claim.evaluate_claim(dataset, &mut metrics)?;
            let verdict = match verdict {
                Verdict::Passed if claim.paper.is_empty() => "holds",
                Verdict::Failed if claim.paper.is_empty() => "**does not hold**",
                Verdict::Passed => "replicates",
                Verdict::Failed => "**does not replicate**",
                Verdict::Informational => "",
                Verdict::NeedsFullData => "*the shipped data cannot test it*",
                Verdict::Untestable => "*no data here can test it*",
            };
            println!("| {} | {} | {display_text} | {verdict} |", claim.description, claim.paper);
        }
    }
    println!("\nReports:\n  {}", report_paths.join("\n  "));
    if args.accept {
        expected::write_snapshot(dataset, &metrics)
    } else {
        expected::check_snapshot(dataset, &metrics)
    }
}

fn validate_data_directory(data_directory: &Path) -> Result<PathBuf> {
    for subdirectory in ["bacteria", "eukaryotes"] {
        let display_path = data_directory.display();
        ensure!(
            data_directory.join(subdirectory).is_dir(),
            "--data {display_path} has no subdirectory {subdirectory}/; see docs/data.md for the layout"
        );
    }
    Ok(std::path::absolute(data_directory)?)
}

/// Runs `invocation` (a workflow name and optional arguments), and returns the report path.
fn run_workflow(cokin: &Path, invocation: &str, data_directory: Option<&Path>) -> Result<String> {
    let mut arguments = invocation.split(' ');
    let name = arguments.next().unwrap_or_default();
    eprintln!("Running workflows/{name}.toml");
    let mut command = Command::new(cokin);
    command.current_dir(get_workspace_root()).args([
        "run",
        "--quiet",
        &format!("workflows/{name}.toml"),
    ]);
    command.args(arguments).args(
        data_directory.map(|data_directory| format!("--set=data={}", data_directory.display())),
    );
    project::run_command(command.stdout(Stdio::null()))?;
    Ok(format!("results/{name}/report/report.html"))
}
