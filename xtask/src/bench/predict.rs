//! Benchmarks `predict` on the real data, and on ten times as many hits and interactions.

use std::fs;
use std::io::Write;
use std::process::Command;

use anyhow::Result;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::BenchmarkHarness;
use super::step::{OUTPUT_DIRECTORY, convert_to_workflow};
use crate::project::{capture_stdout, get_workspace_root};

const PROTEIN_COUNT: u32 = 100_000;

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    let mut predict_command = build_eukaryote_command(bench, "predict")?;
    bench.time_step("`predict`, every protein of six eukaryotes", &mut predict_command)?;
    let mut explain_command = bench.build_command(predict_command.get_program());
    explain_command.args(["explain", "P40692", "--results", OUTPUT_DIRECTORY]);
    bench.results.add_measurement(
        "`explain`, one of the six eukaryotes' proteins",
        bench.time_command(&mut explain_command)?,
    );
    benchmark_cached_models(bench)?;

    let mut rng = ChaCha8Rng::seed_from_u64(1);
    // Proteins with nearby indices are homologs and have the same terms.
    let mut sample_homolog = |protein: u32| (protein + rng.random_range(1..2000)) % PROTEIN_COUNT;
    bench.write_rows("known.tsv", PROTEIN_COUNT / 2, |writer, row_index| {
        let term =
            ["0005634", "0005737", "0005739", "0005886", "0005576"][row_index as usize / 500 % 5];
        writeln!(writer, "p{}\tGO:{term}", 2 * row_index)
    })?;
    bench.write_rows("targets.txt", PROTEIN_COUNT / 10, |writer, row_index| {
        writeln!(writer, "p{}", 10 * row_index + 1)
    })?;
    bench.write_rows("edges.tsv", 50 * PROTEIN_COUNT, |writer, row_index| {
        writeln!(writer, "p{}\tp{}", row_index / 50, sample_homolog(row_index / 50))
    })?;
    bench.write_rows("hits.tsv", 100 * PROTEIN_COUNT, |writer, row_index| {
        let (query, subject, bit_score) =
            (row_index / 100, sample_homolog(row_index / 100), 50 + row_index % 400);
        writeln!(
            writer,
            "p{query}\tp{subject}\t45.5\t200\t100\t3\t1\t200\t1\t200\t1.5e-30\t{bit_score}"
        )
    })?;
    fs::create_dir(bench.get_path("copies"))?;
    for copy_index in 0..10 {
        fs::hard_link(
            bench.get_path("hits.tsv"),
            bench.get_path(&format!("copies/{copy_index}.tsv")),
        )?;
    }
    for (job, evidence) in [
        ("10 million hits", "--hits hits.tsv"),
        ("those hits ten times over", "--hits copies"),
        ("5 million interactions", "--networks edges.tsv"),
    ] {
        let mut command = bench.build_cokin_command(&format!(
            "predict --annotations known.tsv --targets targets.txt {evidence}"
        ));
        command.arg("--ontology").arg(get_workspace_root().join("workflows/data/go.obo.gz"));
        bench.time_step(
            &format!("`predict`, 10,000 of 100,000 proteins from {job}"),
            &mut command,
        )?;
    }
    Ok(())
}

/// Builds a command with all evidence inputs for six eukaryotes.
fn build_eukaryote_command(bench: &BenchmarkHarness, arguments: &str) -> Result<Command> {
    let mut command = bench.build_cokin_command(arguments);
    for (key, path) in [
        ("--ontology", "go/go_2014-10.obo.gz"),
        ("--annotations", "timesplit/train.tsv.gz"),
        ("--hits", "hits"),
        ("--groups", "groups_homologene.txt.gz"),
        ("--networks", "networks/*.2013.tsv.gz"),
    ] {
        command.arg(key).arg(bench.get_data_path("eukaryotes")?.join(path));
    }
    Ok(command)
}

/// Times a prediction for human MLH1, then one for PMS2 with cached models.
fn benchmark_cached_models(bench: &BenchmarkHarness) -> Result<()> {
    let write_workflow = |protein| {
        let command = build_eukaryote_command(bench, &format!("predict --only {protein}"))?;
        anyhow::Ok(fs::write(bench.get_path("one.toml"), convert_to_workflow(&command)?)?)
    };
    let build_run_command = || bench.build_cokin_command("run one.toml --quiet");
    let reset_workflow =
        || bench.remove_paths(&[".cokin", "results"]).and_then(|()| write_workflow("P40692"));
    let first_run = bench.time_with_setup(reset_workflow, &mut build_run_command())?;
    let warm_cache = || {
        reset_workflow()
            .and_then(|()| capture_stdout(&mut build_run_command()))
            .and_then(|_| write_workflow("P54278"))
    };
    let second_run = bench.time_with_setup(warm_cache, &mut build_run_command())?;
    bench.results.add_measurement("`predict` for one of those proteins, in a workflow", first_run);
    bench.results.add_measurement("The same for another protein, with cached models", second_run);
    Ok(())
}
