//! Benchmarks `report` on large prediction tables.

use std::fs;
use std::io::Write;

use anyhow::Result;

use super::BenchmarkHarness;
use crate::project::capture_stdout;

/// In a workflow, `report` requires at least one upstream step.
const WORKFLOW: &str = "
steps.many = { use = 'merge', predictions = 'many.tsv' }
steps.page = { use = 'report' }
";

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    fs::write(bench.get_path("report.toml"), WORKFLOW)?;
    for (size_label, row_count) in [("100,000", 100_000), ("a million", 1_000_000)] {
        bench.write_rows("many.tsv", row_count, |writer, row_index| {
            let row_index = u64::from(row_index);
            let (term, score) = (1 + row_index * 7919 % 30_000, 1 + row_index * 104_729 % 997);
            writeln!(writer, "P{:06}\tGO:{term:07}\t0.{score:03}", row_index / 20)
        })?;
        capture_stdout(
            &mut bench.build_cokin_command("merge -q --predictions many.tsv --out many"),
        )?;
        let subcommand_run =
            bench.time_subcommand(&mut bench.build_cokin_command("report --include many"))?;
        let warm_cache = || {
            bench.remove_paths(&[".cokin", "results"])?;
            capture_stdout(&mut bench.build_cokin_command("run -q report.toml many")).map(drop)
        };
        let mut command = bench.build_cokin_command("run report.toml");
        let (first_run, cached_run) =
            (bench.time_with_setup(warm_cache, &mut command)?, bench.time_command(&mut command)?);
        bench.results.add_step(
            &format!("`report`, {size_label} predictions"),
            [subcommand_run, first_run, cached_run],
        );
    }
    Ok(())
}
