//! Benchmarks `gene-context` on a real panel, and on ten perturbed copies of each of its genomes.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::BenchmarkHarness;
use crate::project::run_command;

const COPY_COUNT: usize = 10;
/// The probability that a gene is deleted from a genome copy.
const DELETION_PROBABILITY: f64 = 0.1;

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    let genome = bench.get_data_path("genomes/genbank/Escherichia_coli_K12.gbff.gz")?;
    let panel = bench.get_data_path("genomes/panel")?;
    let mut search_command = bench.build_cokin_command("search --quiet --out hits");
    run_command(search_command.arg("--queries").arg(&genome).arg("--proteomes").arg(&panel))?;
    let mut command = bench.build_cokin_command("gene-context --hits hits");
    command.arg("--genome").arg(&genome).arg("--panel").arg(&panel);
    bench.time_step("`gene-context`, K-12 against 80 genomes", &mut command)?;

    write_copies(bench)?;
    let mut command = bench.build_cokin_command("gene-context --panel copies --hits copy-hits");
    bench.time_step(
        "`gene-context`, K-12 against 800 genomes",
        command.arg("--genome").arg(&genome),
    )?;
    Ok(())
}

/// Writes copies of each panel genome and its hits, each with a random subset of genes deleted.
fn write_copies(bench: &BenchmarkHarness) -> Result<()> {
    fs::create_dir(bench.get_path("copies"))?;
    fs::create_dir(bench.get_path("copy-hits"))?;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    fs::copy(bench.get_data_path("genomes/panel.tsv")?, bench.get_path("panel.tsv"))?;
    for row in bench.read_rows("panel.tsv")? {
        let name = &row["genome"];
        bench.decompress_file(&format!("genomes/panel/{name}.faa.gz"), "genome.faa")?;
        let fasta = format!("\n{}", fs::read_to_string(bench.get_path("genome.faa"))?);
        let hits = fs::read_to_string(bench.get_path(&format!("hits/{name}.tsv")))?;
        for copy_index in 0..COPY_COUNT {
            let (deleted_records, records): (Vec<_>, Vec<_>) =
                fasta.split("\n>").skip(1).partition(|_| rng.random_bool(DELETION_PROBABILITY));
            let deleted_ids: HashSet<_> =
                deleted_records.iter().map(|record| record.split_whitespace().next()).collect();
            let rows = hits.split_inclusive('\n');
            let rows = rows.filter(|row| !deleted_ids.contains(&row.split('\t').nth(1)));
            let copy_name = format!("{name}_{copy_index}");
            fs::write(
                bench.get_path(&format!("copy-hits/{copy_name}.tsv")),
                String::from_iter(rows),
            )?;
            fs::write(
                bench.get_path(&format!("copies/{copy_name}.faa")),
                format!(">{}\n", records.join("\n>")),
            )?;
        }
    }
    Ok(())
}
