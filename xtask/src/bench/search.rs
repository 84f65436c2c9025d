//! Benchmarks a batched search against a loop that runs DIAMOND on each genome.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};

use super::BenchmarkHarness;
use super::harness::THREAD_COUNT;
use super::step::OUTPUT_DIRECTORY;
use crate::project::capture_stdout;

/// The minimum genome count for which batching should give a 2x speedup.
const MIN_GENOME_COUNT: usize = 12;

const LOOP_SCRIPT: &str = r#"
for proteome in proteomes/*; do
  diamond makedb --in "$proteome" --db one --threads "$1" --quiet
  diamond blastp --query queries.faa --db one --out "loop/$(basename "$proteome" .faa).tsv" \
    --evalue 1e-5 --very-sensitive --max-target-seqs 0 --threads "$1" --quiet
done
"#;

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    bench.decompress_file("bacteria/ecoli.faa.gz", "queries.faa")?;
    let mut file_names = BTreeSet::new();
    for entry in fs::read_dir(bench.get_data_path("bacteria/proteomes")?)? {
        file_names.insert(entry?.file_name().to_string_lossy().into_owned());
    }
    let file_names = Vec::from_iter(file_names);
    [&file_names[..MIN_GENOME_COUNT.min(file_names.len())], &file_names]
        .into_iter()
        .try_for_each(|subset| compare_with_loop(bench, subset))
}

fn compare_with_loop(bench: &BenchmarkHarness, file_names: &[String]) -> Result<()> {
    fs::create_dir(bench.get_path("proteomes"))?;
    fs::create_dir(bench.get_path("loop"))?;
    for name in file_names {
        let decompressed_path = format!("proteomes/{}", name.trim_end_matches(".gz"));
        bench.decompress_file(&format!("bacteria/proteomes/{name}"), &decompressed_path)?;
    }

    let job = format!("`search`, K-12 against {} proteomes", file_names.len());
    let cokin_result = bench.time_step(
        &job,
        &mut bench.build_cokin_command("search --queries queries.faa --proteomes proteomes"),
    )?;
    let peer_result = bench.time_command(bench.build_command("sh").args([
        "-ec",
        LOOP_SCRIPT,
        "loop",
        THREAD_COUNT,
    ]))?;
    let (batch_presences, loop_presences) =
        (compute_presences(bench, OUTPUT_DIRECTORY)?, compute_presences(bench, "loop")?);
    let overlap = batch_presences.intersection(&loop_presences).count() as f64
        / batch_presences.union(&loop_presences).count() as f64;
    ensure!(overlap >= 0.97, "Jaccard index of the presences is {overlap}, expected at least 0.97");
    let job = format!("{job} (presences overlap {:.1}%)", 100.0 * overlap);
    bench.results.add_comparison(&job, cokin_result, "DIAMOND on each genome", peer_result, "2x");
    bench.remove_paths(&["proteomes", "loop", "presences"])
}

/// Returns the (protein, genome) pairs that are present in the profiles from `hits_directory`.
fn compute_presences(
    bench: &BenchmarkHarness,
    hits_directory: &str,
) -> Result<BTreeSet<(String, String)>> {
    capture_stdout(
        &mut bench.build_cokin_command(&format!(
            "profile --hits {hits_directory} --out presences --quiet"
        )),
    )?;
    let mut pairs = BTreeSet::new();
    for row in bench.read_rows("presences/profiles.tsv")? {
        let present_cells = row.iter().filter(|(_, cell)| *cell == "1");
        pairs.extend(present_cells.map(|(genome, _)| (row["protein"].clone(), genome.clone())));
    }
    Ok(pairs)
}
