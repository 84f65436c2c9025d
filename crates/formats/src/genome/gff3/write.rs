//! Writes GFF3 according to version 1.26 of the specification.

use std::io::{self, Write};

use cokin_genome::{Feature, FeatureSyntax, Genome, Qualifier};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;

use crate::fasta;
use crate::genome::convert::list_contigs;
use crate::genome::predictions::PredictedTerm;

const COLUMN_ESCAPES: &AsciiSet = &CONTROLS.add(b'%');
const ATTRIBUTE_ESCAPES: &AsciiSet = &COLUMN_ESCAPES.add(b';').add(b'=').add(b'&').add(b',');
const CONTIG_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'.')
    .remove(b':')
    .remove(b'^')
    .remove(b'*')
    .remove(b'$')
    .remove(b'@')
    .remove(b'!')
    .remove(b'+')
    .remove(b'_')
    .remove(b'?')
    .remove(b'-')
    .remove(b'|');

/// Writes all features and qualifiers of `genome`, followed by its DNA sequences. `predictions` has
/// the same meaning as in [`write_genbank`](crate::genome::write_genbank).
pub fn write_gff3(
    output: &mut impl Write,
    genome: &Genome,
    predictions: &[Vec<PredictedTerm>],
) -> io::Result<()> {
    writeln!(output, "##gff-version 3")?;
    genome.gff3_comments.iter().try_for_each(|comment| writeln!(output, "{comment}"))?;
    let mut id_counts = FxHashMap::default();
    for view in list_contigs(genome, predictions) {
        let name = utf8_percent_encode(&view.contig.name, CONTIG_ESCAPES).to_string();
        let mut rows = view.list_gff3_rows(&mut id_counts);
        if let Some(length) = view.contig.length.filter(|&length| length > 0) {
            writeln!(output, "##sequence-region {name} 1 {length}")?;
            if view.contig.is_circular && !rows.iter().any(|row| row.has_qualifier("Is_circular")) {
                let is_whole_contig = |row: &&mut Feature| {
                    row.kind == "region" && row.location.get_span() == (0..length.into())
                };
                match rows.iter_mut().find(is_whole_contig) {
                    Some(region) => {
                        region.qualifiers.push(("Is_circular".into(), Some("true".into())))
                    }
                    None => writeln!(
                        output,
                        "{name}\t.\tregion\t1\t{length}\t.\t+\t.\tIs_circular=true"
                    )?,
                }
            }
        }
        rows.iter().try_for_each(|row| write_row(output, &name, row))?;
    }
    if genome.has_dna() {
        writeln!(output, "##FASTA")?;
    }
    for contig in genome.contigs.iter().filter(|contig| !contig.sequence.is_empty()) {
        fasta::write_record(
            output,
            &format!("{} {}", contig.name, contig.description),
            &contig.sequence,
        )?;
    }
    Ok(())
}

fn write_row(output: &mut impl Write, contig_name: &str, row: &Feature) -> io::Result<()> {
    let (FeatureSyntax::Gff3 { program, score, strand, phase }, [segment]) =
        (&row.syntax, &row.location.segments[..])
    else {
        return Err(io::Error::other("a GFF3 row must have one segment"));
    };
    let [program, kind] =
        [program, &*row.kind].map(|text| utf8_percent_encode(text, COLUMN_ESCAPES));
    let phase = phase.map_or('.', |phase| char::from(b'0' + phase));
    write!(
        output,
        "{contig_name}\t{program}\t{kind}\t{}\t{}\t{score}\t{strand}\t{phase}\t",
        segment.start + 1,
        segment.end
    )?;
    write_attributes(output, &row.qualifiers)?;
    output.write_all(b"\n")
}

/// Writes `qualifiers` with the values grouped by key, in order of each key's first occurrence.
fn write_attributes(output: &mut impl Write, qualifiers: &[Qualifier]) -> io::Result<()> {
    let mut key_ranks = FxHashMap::default();
    let mut ranked_qualifiers: Vec<_> = (qualifiers.iter().enumerate())
        .map(|(index, (key, value))| (*key_ranks.entry(key).or_insert(index), key, value))
        .collect();
    ranked_qualifiers.sort_by_key(|&(rank, _, _)| rank);
    let mut previous_rank = None;
    for (rank, key, value) in ranked_qualifiers {
        match previous_rank.replace(rank) {
            Some(previous_rank) if previous_rank == rank => output.write_all(b",")?,
            Some(_) => write!(output, ";{}=", utf8_percent_encode(key, ATTRIBUTE_ESCAPES))?,
            None => write!(output, "{}=", utf8_percent_encode(key, ATTRIBUTE_ESCAPES))?,
        }
        // GFF3 allows neither a flag nor an empty value.
        let value =
            value.as_deref().map_or("true", |value| if value.is_empty() { "." } else { value });
        write!(output, "{}", utf8_percent_encode(value, ATTRIBUTE_ESCAPES))?;
    }
    if qualifiers.is_empty() { output.write_all(b".") } else { Ok(()) }
}
