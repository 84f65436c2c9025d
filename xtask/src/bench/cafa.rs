//! Benchmarks the CAFA measures: agreement with cafaeval, and speed against its faster fork.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::BenchmarkHarness;
use super::harness::THREAD_COUNT;
use super::results::Measurement;

const MILLION: usize = 1_000_000;
/// The number of truth rows for cafaeval, which takes minutes on the full table.
const SMALL_TRUTH_ROW_COUNT: usize = 600;

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    bench.decompress_file("eukaryotes/go/go_2014-10.obo.gz", "go_2014.obo")?;
    bench.decompress_file("eukaryotes/timesplit/ia.tsv.gz", "ia.tsv")?;
    let read_table = |name: &str| {
        bench.decompress_file(&format!("eukaryotes/timesplit/{name}.gz"), name)?;
        anyhow::Ok(fs::read_to_string(bench.get_path(name))?)
    };
    let (train, truth) = (read_table("train.tsv")?, read_table("truth.tsv")?);
    let (train, truth) = (parse_annotations(&train), parse_annotations(&truth));

    write_case(bench, "few", &train, &truth[..SMALL_TRUTH_ROW_COUNT], 40 * SMALL_TRUTH_ROW_COUNT)?;
    for propagation in ["max", "fill"] {
        let cokin_result =
            bench.time_subcommand(&mut build_cafa_command(bench, "few", propagation))?;
        let peer_result = time_cafaeval(bench, ("cafaeval", "1.3.0"), "few", propagation)?;
        let job = format!("`cafa --propagation {propagation}`, 24,000 predictions");
        let job = format!("{job} (within {:.4})", compute_max_difference(bench, "few")?);
        bench.results.add_comparison(&job, cokin_result, "cafaeval", peer_result, "");
    }

    write_case(bench, "usual", &train, &truth, MILLION)?;
    let cokin_result = bench.time_step(
        "`cafa`, a million predictions",
        &mut build_cafa_command(bench, "usual", "max"),
    )?;
    let peer_result = time_cafaeval(bench, ("cafaeval-protea", "0.1.0"), "usual", "max")?;
    let job = format!(
        "`cafa`, a million predictions (within {:.4})",
        compute_max_difference(bench, "usual")?
    );
    bench.results.add_comparison(&job, cokin_result, "cafaeval-protea", peer_result, "10x");

    let copies = (0..10).flat_map(|copy_index| {
        truth.iter().map(move |(id, term)| (format!("{id}x{copy_index}"), *term))
    });
    write_case(bench, "large", &train, &copies.collect::<Vec<_>>(), 10 * MILLION)?;
    bench.time_step(
        "`cafa`, ten million predictions",
        &mut build_cafa_command(bench, "large", "max"),
    )?;
    benchmark_time_split(bench)
}

fn parse_annotations(table: &str) -> Vec<(String, &str)> {
    table
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .map(|(id, term)| (id.to_owned(), term))
        .collect()
}

/// Writes a test case. Each true term is predicted with probability 0.5. The other predictions are
/// terms of `train` with lower scores on average.
fn write_case(
    bench: &BenchmarkHarness,
    case: &str,
    train: &[(String, &str)],
    truth: &[(String, &str)],
    prediction_count: usize,
) -> Result<()> {
    fs::create_dir_all(bench.get_path(case))?;
    let mut writer = BufWriter::new(File::create(bench.get_path(case).join("predictions.tsv"))?);
    let (mut rng, mut previous_index) = (ChaCha8Rng::seed_from_u64(1), None);
    for row_index in 0..prediction_count {
        let truth_index = row_index * truth.len() / prediction_count;
        let ((protein, term), uniform_sample) =
            (&truth[truth_index], rng.random_range(0.01..1.0f64));
        let (term, score) = match previous_index.replace(truth_index) != Some(truth_index)
            && rng.random()
        {
            true => (*term, uniform_sample.sqrt()),
            false => {
                (train[rng.random_range(0..train.len())].1, 0.001 + 0.8 * uniform_sample.powi(6))
            }
        };
        writeln!(writer, "{protein}\t{term}\t{score:.3}")?;
    }
    writer.flush()?;
    let truth: String = truth.iter().map(|(id, term)| format!("{id}\t{term}\n")).collect();
    Ok(fs::write(bench.get_path(&format!("{case}.tsv")), truth)?)
}

fn build_cafa_command(bench: &BenchmarkHarness, case: &str, propagation: &str) -> Command {
    bench.build_cokin_command(&format!(
        "cafa --ontology go_2014.obo --predictions {case}/predictions.tsv --truth {case}.tsv \
         --ia ia.tsv --propagation {propagation}"
    ))
}

fn time_cafaeval(
    bench: &BenchmarkHarness,
    (name, version): (&str, &str),
    case: &str,
    propagation: &str,
) -> Result<Measurement> {
    let program = bench.ensure_venv(name, &[&format!("{name}=={version}")])?.join("cafaeval");
    let arguments = format!(
        "go_2014.obo {case} {case}.tsv -ia ia.tsv -no_orphans -prop {propagation} \
         -threads {THREAD_COUNT} -out_dir {case}.theirs"
    );
    bench.time_command(bench.build_command(program).args(arguments.split(' ')))
}

/// Returns the maximum absolute difference over all thresholds and measures. cafaeval prints three
/// decimals, so its rounding error is up to 0.0005.
fn compute_max_difference(bench: &BenchmarkHarness, case: &str) -> Result<f64> {
    const COLUMNS: [(&str, &str); 8] = [
        ("precision", "pr"),
        ("recall", "rc"),
        ("f", "f"),
        ("coverage", "cov"),
        ("weighted_f", "f_w"),
        ("remaining_uncertainty", "ru_w"),
        ("misinformation", "mi_w"),
        ("s", "s_w"),
    ];
    let cokin_result = bench.read_rows("out/curves.tsv")?;
    let peer_result = bench.read_rows(&format!("{case}.theirs/evaluation_all.tsv"))?;
    ensure!(
        cokin_result.len() == peer_result.len(),
        "expected {} thresholds, got {}",
        peer_result.len(),
        cokin_result.len()
    );
    let mut max_difference = 0.0f64;
    for expected in &peer_result {
        let namespace: String = expected["ns"].split('_').map(|word| &word[..1]).collect();
        let threshold = format!("{:.6}", expected["tau"].parse::<f64>()?);
        let actual = (cokin_result.iter())
            .find(|row| row["namespace"] == namespace && row["threshold"] == threshold)
            .with_context(|| {
                format!("curves.tsv has no row for threshold {threshold} in namespace {namespace}")
            })?;
        for (cokin_column, peer_column) in COLUMNS {
            let difference = (actual[cokin_column].parse::<f64>()?
                - expected[peer_column].parse::<f64>()?)
            .abs();
            ensure!(
                difference <= 0.001,
                "column `{cokin_column}` differs: cokin {actual:?}, cafaeval {expected:?}"
            );
            max_difference = max_difference.max(difference);
        }
    }
    Ok(max_difference)
}

fn benchmark_time_split(bench: &BenchmarkHarness) -> Result<()> {
    let get_gaf_path =
        |name: String| bench.get_data_path(&format!("eukaryotes/annotations/{name}.gaf.gz"));
    for (job, species) in
        [("worm", &["cel"][..]), ("five animals", &["hsa", "mmu", "rno", "dme", "cel"])]
    {
        let mut cokin = bench.build_cokin_command("time-split --ontology go_2014.obo");
        for (flag, year) in [("--before", 2014), ("--after", 2019)] {
            cokin.arg(flag);
            for name in species {
                cokin.arg(get_gaf_path(format!("{name}.{year}"))?);
            }
        }
        bench.time_step(&format!("`time-split`, {job}"), &mut cokin)?;
    }
    Ok(())
}
