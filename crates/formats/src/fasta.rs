//! Reads FASTA files: protein sequences, and the contig sequences associated with a GFF3 file.
//!
//! Accepts lowercase letters, any line terminator, gaps, numbered lines and a trailing stop symbol
//! (`*` or `.`).

use std::hash::BuildHasher;
use std::io::{self, Write};

use cokin_genome::Contig;
use cokin_table::{Error, Result, Source};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

/// The minimum residue count for DNA detection. A shorter peptide can be all A, C, G and T.
const MIN_DNA_DETECTION_LENGTH: usize = 20;

const LETTERS_HINT: &str =
    "a sequence may contain only letters, and each header must start a new line";
pub(crate) const GENE_CALLING_HINT: &str = "annotate the DNA with Bakta, Prokka or Prodigal, and provide their GenBank, GFF3 or `.faa` file";

/// One FASTA record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    /// The first token of the header.
    pub id: &'a str,
    /// The remainder of the header.
    pub description: &'a str,
    /// Upper-case letters only. An internal stop is replaced by `X`.
    pub residues: &'a [u8],
}

/// The ids and sequence lengths of a FASTA file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proteome {
    /// The verbatim id and the length of each sequence, in file order. Ids may be duplicated.
    pub sequences: Vec<(String, u32)>,
    /// The hash of each sequence's residues.
    pub hashes: Vec<u64>,
}

impl Proteome {
    /// Appends a sequence.
    pub fn add_sequence(&mut self, id: &str, residues: &[u8]) {
        self.sequences.push((id.to_owned(), residues.len() as u32));
        self.hashes.push(FxBuildHasher.hash_one(residues));
    }
}

/// Writes a FASTA record with `header` after the `>`, and `sequence` wrapped at 60 characters per
/// line.
pub fn write_record(output: &mut impl Write, header: &str, sequence: &str) -> io::Result<()> {
    writeln!(output, ">{}", header.replace(char::is_control, " ").trim_end())?;
    let mut lines = sequence.as_bytes().chunks(60);
    lines.try_for_each(|line| output.write_all(line).and_then(|()| output.write_all(b"\n")))
}

/// Calls `visit_record` for each sequence. Fails if `source` contains nucleotides or no sequence.
pub fn read_records(source: &Source, mut visit_record: impl FnMut(Record)) -> Result<()> {
    let (mut residue_count, mut nucleotide_count, mut ids) = (0, 0, IdTracker::default());
    let mut emit_record = |header: &str, residues: &mut Vec<u8>| {
        resolve_stops_and_gaps(residues);
        residue_count += residues.len();
        nucleotide_count += count_nucleotides(residues);
        let (id, description) = header.split_once(char::is_whitespace).unwrap_or((header, ""));
        if residues.is_empty() {
            source.add_count("headers without a sequence, skipped", u64::from(!id.is_empty()));
        } else {
            ids.add_record(id, residues);
            visit_record(Record { id, description: description.trim(), residues });
        }
        residues.clear();
    };

    let (mut header, mut residues) = (String::new(), Vec::new());
    let mut lines = source.open_lines()?;
    while let Some((line_number, line)) = lines.read_line()? {
        let line = line.trim_matches(|character: char| {
            character.is_whitespace() || matches!(character, '\u{feff}' | '\u{1a}')
        });
        let reject_line = |cause: String, hint: &str| {
            Err(source.build_error(cause).with_line_number(line_number).with_hint(hint))
        };
        match line.strip_prefix('>').map(str::trim_start) {
            Some("") => {
                return reject_line(
                    "the header has no id".into(),
                    "write the protein's id after `>`",
                );
            }
            Some(next_header) => {
                emit_record(&header, &mut residues);
                next_header.clone_into(&mut header);
            }
            None if line.is_empty() || line.starts_with([';', '#']) => {}
            None if header.is_empty() => {
                let cause = "the file is not FASTA: it does not start with `>`";
                return reject_line(
                    cause.into(),
                    "provide a genome file: GenBank, GFF3 with sequences, or protein FASTA (`.faa`)",
                );
            }
            None => {
                if let Some(invalid_character) = append_residues(line, &mut residues) {
                    return reject_line(
                        format!("{invalid_character:?} is not an amino acid code"),
                        LETTERS_HINT,
                    );
                }
            }
        }
    }
    emit_record(&header, &mut residues);

    if residue_count == 0 {
        let hint = "check that the file is complete, or remove it from the inputs";
        return Err(source
            .build_error("the FASTA file is empty: it contains no sequence")
            .with_hint(hint));
    }
    if is_mostly_nucleotides(nucleotide_count, residue_count) {
        return Err(build_dna_error(source));
    }
    ids.report_repeats(source)
}

/// Detects duplicate record ids.
#[derive(Default)]
struct IdTracker {
    /// Maps each id to the hash of its first sequence and the number of subsequent sequences that
    /// differ.
    records: FxHashMap<String, (u64, usize)>,
    record_count: usize,
}

impl IdTracker {
    fn add_record(&mut self, id: &str, residues: &[u8]) {
        let hash = FxBuildHasher.hash_one(residues);
        let (first_hash, conflict_count) = self.records.entry(id.to_owned()).or_insert((hash, 0));
        *conflict_count += usize::from(*first_hash != hash);
        self.record_count += 1;
    }

    fn report_repeats(&self, source: &Source) -> Result<()> {
        let repeat_count = (self.record_count - self.records.len()) as u64;
        source
            .add_count("sequences that repeat an id, and count as the same protein", repeat_count);
        let conflicts = self.records.iter().map(|(id, &(_, conflict_count))| (conflict_count, id));
        let Some((conflict_count @ 1.., id)) = conflicts.max() else { return Ok(()) };
        let message = format!("{} different sequences have the same id `{id}`", conflict_count + 1);
        if 2 * conflict_count > self.record_count {
            let hint = "the id is the first word after `>`: give each protein its own";
            return Err(source.build_error(message).with_hint(hint));
        }
        source.add_warning(format!("{message}, and count as one protein; give each its own id"));
        Ok(())
    }
}

/// Appends the residues, stop symbols and gaps in `line` to `residues`. Returns the first invalid
/// character, if any.
fn append_residues(line: &str, residues: &mut Vec<u8>) -> Option<char> {
    if line.bytes().fold(true, |is_uppercase, byte| is_uppercase & byte.is_ascii_uppercase()) {
        residues.extend_from_slice(line.as_bytes());
        return None;
    }
    for character in line.chars() {
        match character {
            'a'..='z' | 'A'..='Z' | '*' | '-' | '.' => {
                residues.push(character.to_ascii_uppercase() as u8)
            }
            '?' => residues.push(b'X'),
            '0'..='9' => {}
            _ if character.is_whitespace() => {}
            _ => return Some(character),
        }
    }
    None
}

/// Removes gaps and trailing stop symbols from `residues`, and replaces internal stop symbols with
/// `X`. A `.` is a stop symbol, as in gffread output, except in an aligned sequence, which is
/// detected by `-` or consecutive `.` characters.
fn resolve_stops_and_gaps(residues: &mut Vec<u8>) {
    while residues.pop_if(|residue| !residue.is_ascii_uppercase()).is_some() {}
    if residues.iter().fold(true, |is_uppercase, byte| is_uppercase & byte.is_ascii_uppercase()) {
        return;
    }
    if residues.contains(&b'-') || residues.array_windows().any(|symbols| symbols == b"...") {
        residues.retain(|symbol| !b"-.".contains(symbol));
    }
    residues.iter_mut().filter(|symbol| !symbol.is_ascii_uppercase()).for_each(|stop| *stop = b'X');
}

/// Normalizes `text` to the residue format of a [`Record`]. Returns `None` if `text` contains an
/// invalid character.
pub(crate) fn normalize_protein(text: &str) -> Option<String> {
    let mut residues = Vec::with_capacity(text.len());
    append_residues(text, &mut residues).is_none().then_some(())?;
    resolve_stops_and_gaps(&mut residues);
    String::from_utf8(residues).ok()
}

fn count_nucleotides(letters: &[u8]) -> usize {
    let is_nucleotide =
        |letter: &&u8| matches!(*letter | 0x20, b'a' | b'c' | b'g' | b't' | b'u' | b'n');
    letters.iter().filter(is_nucleotide).count()
}

fn is_mostly_nucleotides(nucleotide_count: usize, letter_count: usize) -> bool {
    letter_count >= MIN_DNA_DETECTION_LENGTH && 100 * nucleotide_count >= 95 * letter_count
}

/// Returns whether `letters` is a plausible DNA sequence, with no minimum length.
pub(crate) fn is_dna(letters: &[u8]) -> bool {
    100 * count_nucleotides(letters) >= 95 * letters.len()
}

/// Returns whether the sequences in `head`, a prefix of a FASTA file, are plausible DNA sequences.
pub(crate) fn has_nucleotides(head: &str) -> bool {
    let lines = head.lines().filter(|line| !line.contains('>') && !line.starts_with([';', '#']));
    let letters: Vec<_> =
        lines.flat_map(str::bytes).filter(u8::is_ascii_alphabetic).take(10_000).collect();
    !letters.is_empty() && is_dna(&letters)
}

pub(crate) fn build_dna_error(source: &Source) -> Error {
    let message = "the file contains nucleotide (DNA) sequences, not proteins, and no genes";
    source.build_error(message).with_hint(GENE_CALLING_HINT)
}

/// Reads a nucleotide FASTA file and returns the contigs for whose name `is_selected` returns
/// `true`.
pub(crate) fn read_contigs(
    source: &Source,
    mut is_selected: impl FnMut(&str) -> bool,
) -> Result<Vec<Contig>> {
    let (mut contigs, mut is_in_selected, mut lines) = (Vec::new(), false, source.open_lines()?);
    while let Some((line_number, line)) = lines.read_line()? {
        if let Some(header) = line.trim_start_matches(['\u{feff}', ' ']).strip_prefix('>') {
            let contig = parse_contig_header(header);
            is_in_selected = is_selected(&contig.name);
            contigs.extend(is_in_selected.then_some(contig));
        } else if let Some(contig) =
            contigs.last_mut().filter(|_| is_in_selected && !line.starts_with([';', '#']))
        {
            append_letters(line, &mut contig.sequence).map_err(|(message, hint)| {
                source.build_error(message).with_line_number(line_number).with_hint(hint)
            })?;
            contig.length = contig.sequence.len().try_into().ok();
        }
    }
    Ok(contigs)
}

/// Returns an empty contig with the name and description in `header`, the text after `>`.
pub(crate) fn parse_contig_header(header: &str) -> Contig {
    let header = header.trim();
    let (name, description) = header.split_once(char::is_whitespace).unwrap_or((header, ""));
    // Detects the circular topology tags written by Bakta and Unicycler.
    let is_circular =
        description.contains("topology=circular") || description.contains("circular=true");
    Contig {
        name: name.into(),
        description: description.trim().into(),
        is_circular,
        ..Contig::default()
    }
}

/// Appends the symbols in `line` to `sequence`, preserving case. The error value contains a message
/// and a hint.
pub(crate) fn append_letters(
    line: &str,
    sequence: &mut String,
) -> Result<(), (String, &'static str)> {
    if line.bytes().fold(true, |is_valid, byte| is_valid & byte.is_ascii_alphabetic()) {
        sequence.push_str(line);
        return Ok(());
    }
    for character in
        line.chars().filter(|&character| !character.is_whitespace() && character != '\u{1a}')
    {
        match character {
            'a'..='z' | 'A'..='Z' | '*' | '-' | '.' => sequence.push(character),
            '0'..='9' => {}
            _ => return Err((format!("{character:?} is not a base"), LETTERS_HINT)),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CANONICAL_FASTA: &str = ">a first one\nMKVXL\n>b\nMW\n";

    fn parse_records(text: &str) -> Result<Vec<String>> {
        let mut records = Vec::new();
        read_records(&Source::from_text("p.faa", text), |record| {
            let residues = String::from_utf8_lossy(record.residues);
            records.push(format!("{}/{}/{residues}", record.id, record.description));
        })?;
        Ok(records)
    }

    #[test]
    fn normalizes_stops_case_gaps_and_line_endings() {
        let irregular_fasta =
            "\u{feff}; note\r\n> a  first one \r\n1 mk-v\r\n*l*\r\n\r\n>empty\r\n>b\r\nMW*";
        assert_eq!(parse_records(CANONICAL_FASTA).unwrap(), ["a/first one/MKVXL", "b//MW"]);
        assert_eq!(
            parse_records(irregular_fasta).unwrap(),
            parse_records(CANONICAL_FASTA).unwrap()
        );
    }

    #[test]
    fn parses_dot_as_stop_symbol_except_in_alignment() {
        let records = parse_records(">a\nMK.VL.\n>b\nM-K.VL\n>c\nMK...VL\n").unwrap();
        assert_eq!(records, ["a//MKXVL", "b//MKVL", "c//MKVL"]);
    }

    #[test]
    fn warns_on_duplicate_id_with_different_sequences() {
        let source = Source::from_text("p.faa", ">a\nMKV\n>b\nMW\n>b\nMW\n>a\nMLL\n");
        read_records(&source, |_| ()).unwrap();
        let diagnostics = format!("{:?}", source.get_diagnostics());
        assert!(
            diagnostics.contains("2 different sequences have the same id `a`"),
            "{diagnostics}"
        );
    }

    #[test]
    fn rejects_invalid_proteome() {
        for (text, expected) in [
            (">gene\nATGAAACGCATTAGCACCACCnnATTACC\n", "nucleotide"),
            (">gene\nATGAAACGCATTAGCACCACCATTACC\n", "Bakta, Prokka or Prodigal"),
            (">E. coli 1\nMKV\n>E. coli 2\nMW\n>E. coli 3\nML\n", "the same id `E.`"),
            ("", "is empty"),
            (">a\n>b\n", "is empty"),
            ("LOCUS NC_000913\n", "not FASTA"),
            (">a\nMKV>b\nMW\n", "'>' is not an amino acid code\n  --> p.faa:2"),
        ] {
            let message = parse_records(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn mutated_input_returns_valid_records_or_error() {
        crate::fuzz::fuzz_reader(&[CANONICAL_FASTA], |source| {
            read_records(source, |record| {
                assert!(
                    !record.id.is_empty() && record.residues.iter().all(u8::is_ascii_uppercase)
                );
            })
        });
    }
}
