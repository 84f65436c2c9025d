//! Detects the format of a genome file from its first lines.

use cokin_table::{Result, Source, is_digits};

use crate::fasta;

/// The maximum number of leading lines, including any title, that are scanned for the first record.
const MAX_PREAMBLE_LINES: usize = 100;

/// A file format that contains genes or sequences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    ProteinFasta,
    UniProt,
    GenBank,
    Gff3,
    DnaFasta,
    /// EMBL format, which is detected only for error reporting.
    Embl,
}

/// Returns the format of `source`, or `None` if it is not a genome file, such as a table.
pub fn detect_format(source: &Source) -> Result<Option<Format>> {
    let head = source.read_head()?;
    let mut lines = (head.lines().take(MAX_PREAMBLE_LINES))
        .map(|line| line.trim_start_matches('\u{feff}').trim_end())
        .filter(|line| !line.is_empty());
    let first_record =
        lines.clone().map(str::trim_start).find(|line| !line.starts_with([';', '#']));
    if first_record.is_some_and(|line| line.starts_with('>')) && !head.contains("##gff-version") {
        let is_dna = fasta::has_nucleotides(&head);
        return Ok(Some(if is_dna { Format::DnaFasta } else { Format::ProteinFasta }));
    }
    let has_feature_table = || head.contains("\nFEATURES") || head.contains("\nDEFINITION");
    Ok(lines.find_map(|line| match line {
        _ if line.starts_with("LOCUS ") && (line.contains(" bp") || has_feature_table()) => {
            Some(Format::GenBank)
        }
        _ if line.starts_with("ID   ") && line.ends_with(" AA.") => Some(Format::UniProt),
        _ if line.starts_with("ID   ") && line.ends_with(" BP.") => Some(Format::Embl),
        _ if line.trim_start_matches([' ', '"']).starts_with("##gff-version") => Some(Format::Gff3),
        _ => is_gff3_row(line).then_some(Format::Gff3),
    }))
}

fn is_gff3_row(line: &str) -> bool {
    let cells: Vec<_> = line.split('\t').map(str::trim).collect();
    cells.len() >= 9
        && cells[3..5].iter().all(|cell| is_digits(cell))
        && matches!(cells[6], "+" | "-" | "." | "?")
        && (cells[8].contains('=') || cells[8].contains("gene_id "))
}
