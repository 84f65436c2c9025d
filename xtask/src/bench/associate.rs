//! Benchmarks `associate` against Scoary and Scoary2, and on an input with ten times as many
//! families.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::BenchmarkHarness;
use crate::project::run_command;

/// The family whose presence defines the trait. It occurs in about 40% of the genomes.
const SEEDED_FAMILY: &str = "COG0121";
/// The probability that a genome's trait differs from the family's presence.
const NOISE_PROBABILITY: f64 = 0.1;

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    write_inputs(bench)?;
    let arguments = "associate --genomes traits.csv --trait seeded";
    let clustering = format!("{arguments} --profiles genes.csv --out clustered");
    run_command(&mut bench.build_cokin_command(&clustering))?;
    let build_command = |profiles: &str| {
        bench.build_cokin_command(&format!(
            "{arguments} --tree clustered/tree.nwk --profiles {profiles}"
        ))
    };
    let job = "`associate`, 47,615 families by 446 genomes";
    let cokin_result = bench.time_step(job, &mut build_command("genes.csv"))?;
    let best_family = bench.read_rows("out/associations.tsv")?.remove(0).remove("protein");
    ensure!(best_family.as_deref() == Some(SEEDED_FAMILY), "{best_family:?} ranks first");
    bench.time_step(
        "`associate`, 476,150 families by 446 genomes",
        &mut build_command("copies.csv"),
    )?;

    // Scoary2 requires Python 3.10, so it is optional. Its minimum permutation count is 100.
    let has_scoary2 = bench.build_command("scoary2").arg("--help").output().is_ok();
    let peers = [
        (
            "Scoary",
            "20x",
            "scoary -g roary.csv -s 4 -t traits.csv -n clustered/tree.nwk -o peer --threads 2",
        ),
        (
            "Scoary2",
            "2x",
            "scoary2 genes.csv traits.csv peer --newicktree clustered/tree.nwk --n-permut 100",
        ),
    ];
    for (peer, target_speedup, line) in &peers[..1 + usize::from(has_scoary2)] {
        let (program, arguments) =
            line.split_once(' ').context("the reference tool's command must not be empty")?;
        let peer_result = bench.time_with_setup(
            || bench.remove_paths(&["peer"]),
            bench.build_command(program).args(arguments.split(' ')),
        )?;
        bench.results.add_comparison(job, cokin_result, peer, peer_result, target_speedup);
    }
    Ok(())
}

/// Writes the trait file and three versions of the matrix: plain, in Roary format, and with each
/// row replicated ten times.
fn write_inputs(bench: &BenchmarkHarness) -> Result<()> {
    bench.decompress_file("bacteria/families_47615x446.tsv.gz", "families.tsv")?;
    let matrix = fs::read_to_string(bench.get_path("families.tsv"))?;
    let mut rows = matrix.lines().filter_map(|line| line.split_once('\t'));
    // Scoary cannot parse quoted names in a tree file.
    let genome_count = rows.next().context("the matrix is empty")?.1.split('\t').count();
    let genomes: Vec<_> = (0..genome_count).map(|index| format!("g{index}")).collect();
    let rows: Vec<_> = rows.map(|(family, cells)| (family, cells.replace('\t', ","))).collect();
    for (name, extra_columns, extra_cells, copy_count) in [
        ("genes.csv", "", "", 1),
        ("roary.csv", "Non-unique Gene name,Annotation,", ",,", 1),
        ("copies.csv", "", "", 10),
    ] {
        bench.write_rows(name, 1 + copy_count * rows.len() as u32, |writer, index| {
            let Some(index) = (index as usize).checked_sub(1) else {
                return writeln!(writer, "Gene,{extra_columns}{}", genomes.join(","));
            };
            let ((family, cells), suffix) =
                (&rows[index % rows.len()], "_".repeat(index / rows.len()));
            writeln!(writer, "{family}{suffix},{extra_cells}{cells}")
        })?;
    }

    let (_, cells) = rows.iter().find(|row| row.0 == SEEDED_FAMILY).context(SEEDED_FAMILY)?;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let format_row = |(genome, cell)| {
        format!("{genome},{}\n", u8::from((cell == "1") != rng.random_bool(NOISE_PROBABILITY)))
    };
    let trait_rows: String = genomes.iter().zip(cells.split(',')).map(format_row).collect();
    Ok(fs::write(bench.get_path("traits.csv"), format!(",seeded\n{trait_rows}"))?)
}
