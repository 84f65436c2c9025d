//! Benchmarks semantic similarity: agreement with goatools, and speed against go3.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IteratorRandom;

use super::BenchmarkHarness;

const PEER_PACKAGES: &[&str] = &["go3==2.0.0", "goatools==1.6.9"];
const ONTOLOGY_PATH: &str = "eukaryotes/go/go_2019-01.obo.gz";
const MOUSE_GAF_PATH: &str = "eukaryotes/annotations/mmu.2019.gaf.gz";
const SPECIES: [&str; 6] = ["hsa.2019", "mmu.2019", "rno.2019", "dme.2019", "cel.2019", "sce.2020"];

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    bench.decompress_file(ONTOLOGY_PATH, "go.obo")?;
    bench.decompress_file(MOUSE_GAF_PATH, "mouse.gaf")?;
    compare_with_goatools(bench)?;

    fs::write(bench.get_path("genes.tsv"), sample_genes(bench)?)?;
    let gaf = bench.get_data_path(MOUSE_GAF_PATH)?;
    let mut go3 = bench.build_python_command("similarity", PEER_PACKAGES, "similarity_go3.py")?;
    let peer_result = bench.time_command(go3.arg("go.obo").arg(&gaf).arg("genes.tsv"))?;
    let build_semsim_command = |options: &str| {
        let mut cokin = bench.build_cokin_command(&format!("semsim --ontology go.obo {options}"));
        cokin.arg("--annotations").arg(&gaf);
        cokin
    };
    let job = "`semsim`, all pairs of 1,000 mouse genes (Lin, BMA, BP)";
    bench.results.add_comparison(
        job,
        bench.time_step(job, &mut build_semsim_command("--proteins genes.tsv"))?,
        "go3",
        peer_result,
        "40x",
    );
    let job = "`semsim --min-score 0.8`, all 16,031 mouse proteins";
    let cokin_result = bench.time_step(job, &mut build_semsim_command("--min-score 0.8"))?;
    bench.results.add_comparison(job, cokin_result, "go3 on the 1,000", peer_result, "3x");
    for options in [
        "--measure wang --min-score 0.8",
        "--measure simgic --min-score 0.8",
        "--shared-ancestors grasm --min-score 0.8",
        "--combine rcmax --min-score 0.95",
        "--top 10",
        "--matrix",
    ] {
        bench.time_step(
            &format!("`semsim {options}`, all mouse proteins"),
            &mut build_semsim_command(options),
        )?;
    }
    let mut pairs_command = bench.build_cokin_command("semsim --ontology go.obo");
    pairs_command
        .arg("--annotations")
        .arg(bench.get_data_path("eukaryotes/annotations/hsa.2019.gaf.gz")?);
    pairs_command.arg("--pairs").arg(bench.get_data_path("eukaryotes/networks/hsa.tsv.gz")?);
    bench.time_step("`semsim --pairs`, the edges of the human network", &mut pairs_command)?;
    benchmark_large_inputs(bench)
}

fn read_mouse_lines(
    bench: &BenchmarkHarness,
) -> io::Result<impl Iterator<Item = io::Result<String>>> {
    Ok(BufReader::new(File::open(bench.get_path("mouse.gaf"))?).lines())
}

/// Samples 1,000 genes with a curated BP term and a unique symbol, as `accession<TAB>symbol` rows.
fn sample_genes(bench: &BenchmarkHarness) -> Result<String> {
    let mut genes = BTreeMap::<String, BTreeSet<String>>::new();
    for line in read_mouse_lines(bench)? {
        if let [_, id, symbol, "", _, _, evidence_code, _, "P", ..] =
            line?.split('\t').collect::<Vec<_>>()[..]
            && !["IEA", "ND"].contains(&evidence_code)
        {
            genes.entry(symbol.to_owned()).or_default().insert(id.to_owned());
        }
    }
    genes.retain(|_, ids| ids.len() == 1);
    let rows =
        genes.iter().filter_map(|(symbol, ids)| Some(format!("{}\t{symbol}\n", ids.first()?)));
    Ok(rows.sample(&mut ChaCha8Rng::seed_from_u64(1), 1000).concat())
}

fn compare_with_goatools(bench: &BenchmarkHarness) -> Result<()> {
    let mut goatools =
        bench.build_python_command("similarity", PEER_PACKAGES, "similarity_goatools.py")?;
    let peer_result = bench.time_command(goatools.args(["go.obo", "mouse.gaf"]))?;
    for (measure, relation) in [("lin", "is-a"), ("resnik", "is-a"), ("wang", "part-of")] {
        let cokin_result = bench.time_subcommand(&mut bench.build_cokin_command(&format!(
            "semsim --ontology go.obo --annotations mouse.gaf --pairs terms.tsv \
             --measure {measure} --relations {relation}"
        )))?;
        let actual = bench.read_rows("out/pairs.tsv")?;
        let expected = bench.read_rows(&format!("{measure}.tsv"))?;
        ensure!(
            actual.len() == expected.len(),
            "{measure}: expected {} scored pairs, got {}",
            expected.len(),
            actual.len()
        );
        let mut max_difference = 0.0f64;
        for (actual, expected) in actual.iter().zip(&expected) {
            let difference =
                (actual["score"].parse::<f64>()? - expected["score"].parse::<f64>()?).abs();
            ensure!(
                difference <= 1e-6,
                "{measure}: scores differ: cokin {actual:?}, goatools {expected:?}"
            );
            max_difference = max_difference.max(difference);
        }
        let job = format!(
            "`semsim --measure {measure}`, 10,000 pairs of terms (within {max_difference:.0e} of goatools)"
        );
        bench.results.add_measurement(&job, cokin_result);
    }
    eprintln!("goatools took {peer_result} for the three measures");
    Ok(())
}

/// Times inputs with ten times the rows of one GAF, and over ten times the pairs of one proteome.
fn benchmark_large_inputs(bench: &BenchmarkHarness) -> Result<()> {
    let mut writer = BufWriter::new(File::create(bench.get_path("large.gaf"))?);
    for copy_index in 0..10 {
        for line in read_mouse_lines(bench)? {
            writeln!(writer, "{}", line?.replacen('\t', &format!("\t{copy_index}x"), 1))?;
        }
    }
    writer.flush()?;
    for (file, size_label) in [("mouse.gaf", "400,000"), ("large.gaf", "4 million")] {
        let mut command =
            bench.build_cokin_command(&format!("annotations --ontology go.obo --files {file}"));
        bench.time_step(&format!("`annotations`, a GAF of {size_label} rows"), &mut command)?;
    }
    let mut cokin =
        bench.build_cokin_command("semsim --ontology go.obo --min-score 0.9 --annotations");
    for species in SPECIES {
        cokin.arg(bench.get_data_path(&format!("eukaryotes/annotations/{species}.gaf.gz"))?);
    }
    let job = "`semsim --min-score 0.9`, six proteomes as one";
    bench.time_step(job, &mut cokin).map(drop)
}
