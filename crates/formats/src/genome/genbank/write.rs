//! Writes GenBank records.

use std::io::{self, Write};

use cokin_genome::{Feature, FeatureSyntax, Genome};

use crate::genome::convert::{ContigView, list_contigs};
use crate::genome::insdc_location::format_location;
use crate::genome::predictions::PredictedTerm;

const INDENT: &str = "                     ";
/// The width of a location or qualifier line, after `INDENT`.
const TEXT_WIDTH: usize = 58;

/// The qualifiers whose values INSDC writes without quotes.
const UNQUOTED_KEYS: &[&str] = &[
    "anticodon",
    "citation",
    "codon_start",
    "compare",
    "direction",
    "estimated_length",
    "mod_base",
    "number",
    "rpt_type",
    "rpt_unit_range",
    "tag_peptide",
    "transl_except",
    "transl_table",
];

/// Writes one record per contig, with all its features and qualifiers.
///
/// `predictions` contains the GO terms to add to each gene, in the order of [`Genome::genes`].
/// These terms replace predictions from a previous run. If `predictions` is empty, the features are
/// unchanged. Genes without coordinates are skipped.
pub fn write_genbank(
    output: &mut impl Write,
    genome: &Genome,
    predictions: &[Vec<PredictedTerm>],
) -> io::Result<()> {
    for view in list_contigs(genome, predictions) {
        let (contig, features) = (view.contig, view.list_genbank_features());
        match contig.genbank_header.is_empty() {
            true => write_header(output, genome, &view)?,
            false => output.write_all(contig.genbank_header.as_bytes())?,
        }
        writeln!(output, "FEATURES             Location/Qualifiers")?;
        if contig.genbank_header.is_empty()
            && !features.iter().any(|feature| feature.kind == "source")
        {
            writeln!(output, "     source          1..{}", view.get_length().max(1))?;
            write_qualifier(output, "mol_type", Some("genomic DNA"))?;
        }
        features.iter().try_for_each(|feature| write_feature(output, feature))?;
        output.write_all(contig.genbank_trailer.as_bytes())?;
        if !contig.sequence.is_empty() || contig.genbank_trailer.is_empty() {
            writeln!(output, "ORIGIN")?;
        }
        for (line_index, line) in contig.sequence.as_bytes().chunks(60).enumerate() {
            write!(output, "{:>9}", 60 * line_index + 1)?;
            for block in line.chunks(10) {
                output.write_all(b" ")?;
                output.write_all(block)?;
            }
            output.write_all(b"\n")?;
        }
        writeln!(output, "//")?;
    }
    Ok(())
}

/// Writes the header of a contig that was not read from GenBank. The date is constant, so that the
/// output is deterministic.
fn write_header(output: &mut impl Write, genome: &Genome, view: &ContigView) -> io::Result<()> {
    let contig = view.contig;
    let name = contig.name.replace(char::is_whitespace, "_");
    let topology = if contig.is_circular { "circular" } else { "linear" };
    let length_width = 27usize.saturating_sub(name.len());
    writeln!(
        output,
        "LOCUS       {name} {:>length_width$} bp    DNA     {topology:<8} UNK 01-JAN-1980",
        view.get_length()
    )?;
    let [description, organism] = [&contig.description, &genome.organism]
        .map(|text| if text.is_empty() { "." } else { text });
    writeln!(
        output,
        "DEFINITION  {description}\nACCESSION   {name}\nVERSION     {name}\nKEYWORDS    ."
    )?;
    writeln!(output, "SOURCE      {organism}\n  ORGANISM  {organism}\n            .")
}

fn write_feature(output: &mut impl Write, feature: &Feature) -> io::Result<()> {
    let location = match &feature.syntax {
        FeatureSyntax::GenBank { location_text: Some(text) } => text,
        _ => &format_location(&feature.location),
    };
    write!(output, "     {:<15} ", feature.kind)?;
    let mut line_length = 0;
    for part in location.split_inclusive(',') {
        if line_length > 0 && line_length + part.len() > TEXT_WIDTH {
            write!(output, "\n{INDENT}")?;
            line_length = 0;
        }
        output.write_all(part.as_bytes())?;
        line_length += part.len();
    }
    output.write_all(b"\n")?;
    feature
        .qualifiers
        .iter()
        .try_for_each(|(key, value)| write_qualifier(output, key, value.as_deref()))
}

fn write_qualifier(output: &mut impl Write, key: &str, value: Option<&str>) -> io::Result<()> {
    let key = key.replace(|character: char| character.is_whitespace() || character == '=', "_");
    let text = match value.map(|value| value.replace('\r', " ")) {
        None => format!("/{key}"),
        Some(value) if UNQUOTED_KEYS.contains(&&*key) && !value.contains(['"', '/']) => {
            format!("/{key}={value}")
        }
        Some(value) => format!("/{key}=\"{}\"", value.replace('"', "\"\"")),
    };
    // Preserves the original line breaks of the value.
    for mut remainder in text.split('\n') {
        while !remainder.is_empty() {
            let (line, next_lines) = match key == "translation" {
                true => remainder.split_at(remainder.floor_char_boundary(TEXT_WIDTH)),
                false => split_line(remainder),
            };
            writeln!(output, "{INDENT}{line}")?;
            remainder = next_lines;
        }
    }
    Ok(())
}

/// Splits `text` into the first line and the remainder. A line break is parsed as one space, so
/// `text` is split only at a single space. A word longer than the line width is not split.
fn split_line(text: &str) -> (&str, &str) {
    // Other programs wrap at 80 columns, so lines of that width are preserved.
    if text.len() <= TEXT_WIDTH + 1 {
        return (text, "");
    }
    let is_break = |[before, space, after]: &[u8; 3]| {
        *space == b' ' && !before.is_ascii_whitespace() && !after.is_ascii_whitespace()
    };
    let mut breaks = (1..)
        .zip(text.as_bytes().array_windows())
        .filter(|(_, window)| is_break(window))
        .map(|(index, _)| index);
    let first_break = breaks.next();
    let index = breaks.take_while(|&index| index <= TEXT_WIDTH).last().or(first_break);
    index.map_or((text, ""), |index| (&text[..index], &text[index + 1..]))
}
