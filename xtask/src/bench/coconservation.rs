//! Benchmarks `profile` and `coconserve` against numpy, and at ten times the typical input size.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::BenchmarkHarness;
use crate::project::{capture_stdout, get_workspace_root};

const PROTEIN_COUNT: usize = 100_000;
const GENOME_COUNT: usize = 10_000;
/// The number of proteins per module of similar profiles. Synthetic clades have 16 genomes.
const MODULE_SIZE: usize = 10;

/// The number of rows per table; 1,000 tables total 100 million hits.
const HITS_PER_TABLE: usize = 100_000;
const TABLE_COUNT: usize = 1000;

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    compare_with_numpy(bench)?;
    benchmark_threshold_change(bench)?;
    benchmark_matrices(bench)?;
    benchmark_hit_tables(bench)
}

fn compare_with_numpy(bench: &BenchmarkHarness) -> Result<()> {
    let matrix = bench.get_data_path("bacteria/families_47615x446.tsv.gz")?;
    let mut cokin = bench.build_cokin_command("coconserve --min-share 0 --max-share 1");
    let cokin_result = bench.time_subcommand(cokin.arg("--profiles").arg(&matrix))?;
    let mut numpy =
        bench.build_python_command("numpy", &["numpy", "pyarrow"], "coconserve_numpy.py")?;
    let peer_result = bench.time_with_setup(
        || bench.remove_paths(&["numpy.tsv"]),
        numpy.arg(&matrix).args(["numpy.tsv", "0.8"]),
    )?;

    // Single-precision rounding misclassifies a few pairs near the threshold.
    let count_rows = |name| anyhow::Ok(fs::read_to_string(bench.get_path(name))?.lines().count());
    let (cokin_row_count, numpy_row_count) =
        (count_rows("out/edges.tsv")?, count_rows("numpy.tsv")?);
    ensure!(
        cokin_row_count.abs_diff(numpy_row_count) < cokin_row_count / 1000,
        "row counts differ: cokin {cokin_row_count}, numpy {numpy_row_count}"
    );
    let job = "Pearson links, 47,615 families by 446 genomes";
    bench.results.add_comparison(
        job,
        cokin_result,
        "numpy and pyarrow",
        peer_result,
        "10x, half the memory",
    );
    Ok(())
}

/// Times the E. coli workflow with an empty cache, then with an uncached threshold.
fn benchmark_threshold_change(bench: &BenchmarkHarness) -> Result<()> {
    let build_workflow_command = |threshold| {
        let mut command = bench
            .build_cokin_command(&format!("run --quiet --set set=all --set threshold={threshold}"));
        command.arg(get_workspace_root().join("workflows/ecoli.toml")).arg("predictions");
        command
    };
    let clear_outputs = || bench.remove_paths(&[".cokin", "results"]);
    let first_run = bench.time_with_setup(clear_outputs, &mut build_workflow_command(0.8))?;
    let warm_cache = || {
        clear_outputs().and_then(|()| capture_stdout(&mut build_workflow_command(0.8)).map(drop))
    };
    let second_run = bench.time_with_setup(warm_cache, &mut build_workflow_command(0.75))?;
    bench.results.add_measurement(
        "`profile`, `coconserve` and `classify` of `ecoli.toml`, first run",
        first_run,
    );
    bench.results.add_measurement("The same at a new threshold", second_run);
    clear_outputs()
}

fn benchmark_matrices(bench: &BenchmarkHarness) -> Result<()> {
    for (protein_count, size_label) in [(PROTEIN_COUNT / 10, "10,000"), (PROTEIN_COUNT, "100,000")]
    {
        write_matrix(bench, protein_count)?;
        for (kind, key) in [("profile", "matrix"), ("coconserve", "profiles")] {
            let job = format!("`{kind}`, {size_label} proteins by 10,000 genomes");
            bench.time_step(
                &job,
                &mut bench.build_cokin_command(&format!("{kind} --{key} large.tsv")),
            )?;
        }
    }
    bench.remove_paths(&["large.tsv"])
}

fn write_matrix(bench: &BenchmarkHarness, protein_count: usize) -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let format_cells = |bits: u16| {
        (0..16).flat_map(|bit_index| [b'\t', b'0' + (bits >> bit_index & 1) as u8]).collect()
    };
    let cell_texts: Vec<Vec<u8>> = (0..=u16::MAX).map(format_cells).collect();
    let mut sample_sparse_bits =
        |and_count| (0..and_count).fold(u16::MAX, |bits, _| bits & rng.random::<u16>());
    let (losses, noise): (Vec<_>, Vec<_>) =
        (0..1 << 16).map(|_| (sample_sparse_bits(3), sample_sparse_bits(6))).unzip();

    let mut writer = BufWriter::new(File::create(bench.get_path("large.tsv"))?);
    writeln!(
        writer,
        "protein{}",
        (0..GENOME_COUNT).map(|index| format!("\tg{index}")).collect::<String>()
    )?;
    for module in 0..protein_count / MODULE_SIZE {
        let presence_probability = rng.random_range(0.12..0.98);
        let sample_clade =
            |&loss_mask: &u16| if rng.random_bool(presence_probability) { !loss_mask } else { 0 };
        let module_profile: Vec<_> =
            losses[module..][..GENOME_COUNT / 16].iter().map(sample_clade).collect();
        for member in 0..MODULE_SIZE {
            write!(writer, "p{module}_{member}")?;
            let noise = &noise[rng.random_range(0..noise.len() - module_profile.len())..];
            for (bits, flip_mask) in module_profile.iter().zip(noise) {
                writer.write_all(&cell_texts[usize::from(bits ^ flip_mask)])?;
            }
            writeln!(writer)?;
        }
    }
    Ok(writer.flush()?)
}

/// Times large hit inputs. To save disk space, all tables are hard links to one file, and the
/// single gzip table repeats that file.
fn benchmark_hit_tables(bench: &BenchmarkHarness) -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let format_row = |index: usize| {
        let (query, genome, subject) =
            (index / 5, rng.random_range(0..TABLE_COUNT), rng.random::<u16>());
        let (identity, exponent) = (rng.random_range(20.0..100.0), rng.random_range(3..120));
        format!(
            "protein_{query}\tg{genome}|WP_{subject:09}.1\t{identity:.1}\t312\t150\t4\t2\t310\t7\t318\t2.31e-{exponent}\t{}\n",
            30 + 3 * exponent
        )
    };
    let table: String = (0..HITS_PER_TABLE).map(format_row).collect();
    fs::write(bench.get_path("table.tsv"), &table)?;
    fs::create_dir(bench.get_path("tables"))?;
    for genome in 0..TABLE_COUNT {
        fs::hard_link(
            bench.get_path("table.tsv"),
            bench.get_path(&format!("tables/g{genome}.tsv")),
        )?;
    }
    let mut compressed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    compressed.write_all(table.as_bytes())?;
    // Written incrementally, since a child process inherits this process's peak RSS.
    let (compressed, mut gzip_file) =
        (compressed.finish()?, File::create(bench.get_path("table.tsv.gz"))?);
    (0..TABLE_COUNT).try_for_each(|_| gzip_file.write_all(&compressed))?;

    for (job, hits) in [
        ("10 million hits in 100 tables", "tables/g*0.tsv --genome-from file"),
        ("100 million hits in 1,000 tables", "tables --genome-from file"),
        ("100 million hits in one gzip table", "table.tsv.gz"),
    ] {
        let mut command = bench.build_cokin_command(&format!("profile --hits {hits}"));
        bench.time_step(&format!("`profile`, {job}"), &mut command)?;
    }
    Ok(())
}
