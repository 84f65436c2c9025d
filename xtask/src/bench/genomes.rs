//! Benchmarks the steps upstream of a search: `panel`, `download` and `proteins`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use anyhow::Result;

use super::BenchmarkHarness;

/// The approximate number of bacterial assemblies in RefSeq.
const ASSEMBLY_COUNT: u32 = 400_000;
/// The approximate size of a compressed bacterial proteome.
const PROTEOME_BYTES: usize = 1 << 20;

pub fn run_benchmarks(bench: &BenchmarkHarness) -> Result<()> {
    bench.decompress_file("bacteria/ecoli.gff3.gz", "ecoli.gff3")?;
    let features = fs::read_to_string(bench.get_path("ecoli.gff3"))?;
    let server_url = start_server()?;
    for (scale_factor, size_label) in [(1, "400,000"), (10, "4 million")] {
        write_assemblies(bench, scale_factor * ASSEMBLY_COUNT)?;
        let arguments = "panel --assemblies summary.txt --taxonomy lineages.dmp";
        bench.time_step(
            &format!("`panel`, {size_label} assemblies"),
            &mut bench.build_cokin_command(arguments),
        )?;
    }
    for file_count in [100, 1000] {
        let urls: String =
            (0..file_count).map(|index| format!("{server_url}/{index}.faa.gz\n")).collect();
        fs::write(bench.get_path("urls.tsv"), format!("url\n{urls}"))?;
        let job = format!("`download`, {file_count} files of 1 MB from this machine");
        bench.time_step(&job, &mut bench.build_cokin_command("download --table urls.tsv"))?;
    }
    for scale_factor in [1, 10] {
        let copy_features =
            |copy_index| features.replace("locus_tag=", &format!("locus_tag=c{copy_index}_"));
        fs::write(
            bench.get_path("copies.gff3"),
            (0..scale_factor).map(copy_features).collect::<String>(),
        )?;
        let job = format!("`proteins`, {scale_factor}x the GFF3 of K-12");
        bench.time_step(&job, &mut bench.build_cokin_command("proteins --files copies.gff3"))?;
    }
    Ok(())
}

/// Writes a taxonomy with ten assemblies per species and eight children per higher taxon.
fn write_assemblies(bench: &BenchmarkHarness, assembly_count: u32) -> Result<()> {
    bench.write_rows("summary.txt", assembly_count + 1, |writer, index| match index {
        0 => {
            writeln!(writer, "#assembly_accession\ttaxid\torganism_name\tassembly_level\tftp_path")
        }
        _ => {
            let (species, accession) = (index / 10, format!("GCF_{index:09}.1"));
            let directory_url = format!("https://example.org/genomes/{accession}_ASM");
            writeln!(
                writer,
                "{accession}\t{species}\tG{} s{species}\tComplete Genome\t{directory_url}",
                species / 8
            )
        }
    })?;
    bench.write_rows("lineages.dmp", assembly_count / 10 + 1, |writer, index| {
        let ranks: String =
            (1..=5).map(|rank| format!("t{rank}_{}\t|\t", index >> (3 * rank))).collect();
        writeln!(writer, "{index}\t|\ts{index}\t|\t\t|\t{ranks}\t|\tBacteria\t|")
    })
}

/// Starts a loopback server that returns a distinct body per URL until the process exits.
fn start_server() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let header_lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let request_line = header_lines.first().map_or("", String::as_str);
            let body = request_line.repeat(PROTEOME_BYTES / request_line.len().max(1));
            let content_length = body.len();
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {content_length}\r\nConnection: close\r\n\r\n{body}"
            );
        }
    });
    Ok(url)
}
