//! Benchmarks the network steps against igraph and NetworKit, and on five million edges.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::process::Command;

use anyhow::Result;

use super::BenchmarkHarness;
use crate::project::capture_stdout;

const PEERS: [(&str, &str); 2] =
    [("igraph", "topology_igraph.py"), ("NetworKit", "topology_networkit.py")];

/// Dimensions of the large synthetic network.
const PROTEIN_COUNT: u64 = 100_000;
const MODULE_SIZE: u64 = 500;
const EDGES_PER_PROTEIN: u64 = 56;

/// Times paths and betweenness against each peer. The target speedup applies to the faster peer.
pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    for (species, name, job, flag, target_speedup) in [
        ("hsa", "human", "shape", "", "25x"),
        ("sce", "yeast", "shape", "", "25x"),
        ("dme", "fly", "betweenness", "--betweenness", "5x"),
        ("mmu", "mouse", "betweenness", "--betweenness", "5x"),
    ] {
        let edge_file = write_headerless_network(bench, species)?;
        let title = format!("`{}`, {name} network", format!("topology {flag}").trim());
        let cokin_result = bench.time_subcommand(
            &mut bench.build_cokin_command(&format!("topology --network {edge_file} {flag}")),
        )?;
        for (peer, script) in PEERS {
            let mut command =
                bench.build_python_command("networks", &["igraph", "networkit"], script)?;
            bench.results.add_comparison(
                &title,
                cokin_result,
                peer,
                bench.time_command(command.args([&edge_file, job]))?,
                target_speedup,
            );
        }
    }
    Ok(())
}

/// Times each step on 10% and 100% of the large network.
pub fn run_large_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    let labels = "--labels labels.SIZE.tsv --column role";
    let sizes = [(PROTEIN_COUNT / 10, "0.5"), (PROTEIN_COUNT, "5")];
    sizes.iter().try_for_each(|&(protein_count, size_label)| {
        write_modules(bench, protein_count, size_label)
    })?;
    for (kind, flags) in [
        ("topology", ""),
        ("connectivity", labels),
        ("classify", labels),
        ("cross-validate", labels),
        ("compare-networks", "--reference edges.SIZE.tsv"),
        ("mcl", ""),
        ("graphml", "--attributes labels.SIZE.tsv"),
    ] {
        for (_, size_label) in sizes {
            let arguments =
                format!("{kind} --network edges.SIZE.tsv {flags}").replace("SIZE", size_label);
            bench.time_step(
                &format!("`{kind}`, {size_label} million links"),
                &mut bench.build_cokin_command(&arguments),
            )?;
        }
    }
    Ok(())
}

/// Decompresses the network of `species` without its header row, and returns the file name.
pub fn write_headerless_network(bench: &BenchmarkHarness, species: &str) -> Result<String> {
    let gzip_path = bench.get_data_path(&format!("eukaryotes/networks/{species}.tsv.gz"))?;
    let text = capture_stdout(Command::new("gzip").arg("-dc").arg(gzip_path))?;
    let name = format!("{species}.abc");
    fs::write(bench.get_path(&name), text.split_once('\n').map_or("", |(_, rows)| rows))?;
    Ok(name)
}

/// Returns a deterministic pseudorandom hash of `seed`.
pub fn hash_seed(seed: u64) -> u64 {
    let mix_bits = |x: u64| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mix_bits(mix_bits(mix_bits(seed + 1))) >> 16
}

/// Writes a connected modular network with 2% random edges, and labels correlated with modules.
fn write_modules(bench: &BenchmarkHarness, protein_count: u64, size_label: &str) -> Result<()> {
    let mut edge_writer =
        BufWriter::new(File::create(bench.get_path(&format!("edges.{size_label}.tsv")))?);
    let mut labels = String::from("protein\trole\n");
    for protein in 0..protein_count {
        for edge_hash in (0..EDGES_PER_PROTEIN)
            .map(|edge_index| hash_seed(protein * EDGES_PER_PROTEIN + edge_index))
        {
            let partner = match edge_hash % 50 {
                0 => edge_hash / 50 % protein_count,
                _ => protein - protein % MODULE_SIZE + edge_hash / 50 % MODULE_SIZE,
            };
            writeln!(edge_writer, "p{protein}\tp{partner}\t0.{}", 800 + edge_hash % 199)?;
        }
        let role = [protein / MODULE_SIZE, hash_seed(protein)][usize::from(protein % 5 == 0)] % 20;
        if protein % 4 != 0 {
            labels += &format!("p{protein}\trole {role}\n");
        }
    }
    fs::write(bench.get_path(&format!("labels.{size_label}.tsv")), labels)?;
    Ok(edge_writer.flush()?)
}
