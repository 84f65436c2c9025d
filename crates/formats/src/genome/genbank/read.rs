//! Reads GenBank records line by line, so that errors include a line number and the header is
//! preserved verbatim.

use cokin_genome::{Contig, Genome};
use cokin_table::{Result, Source};
use rustc_hash::FxHashSet;

use super::feature_table::FeatureTableParser;
use crate::genome::coding_sequences::extract_genes;
use crate::genome::qualifiers::find_taxon_id;

const TRUNCATION_HINT: &str = "the file is truncated or was edited: download or copy it again";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    /// The text before a `LOCUS` line.
    Preamble,
    Header,
    Features,
    /// The `CONTIG` or `BASE COUNT` section.
    Trailer,
    Sequence,
}

pub fn read_genbank(source: &Source) -> Result<Genome> {
    let (mut genome, mut contig, mut bases) = (Genome::default(), Contig::default(), Vec::new());
    let (mut section, mut table) = (Section::Preamble, FeatureTableParser::new(source));
    let (mut lines, mut record_line_number) = (source.open_lines()?, 0);
    while let Some((line_number, line)) = lines.read_line()? {
        let build_error = |message: &str| {
            source.build_error(message).with_line_number(line_number).with_hint(TRUNCATION_HINT)
        };
        let line = line.trim_start_matches('\u{feff}').trim_ascii_end();
        let is_indented = line.starts_with([' ', '\t']);
        match section {
            _ if line.is_empty() && section != Section::Header => {}
            Section::Sequence if is_indented || line.starts_with(char::is_numeric) => {
                if !append_bases(line, &mut bases) {
                    return Err(build_error("the sequence has a character that is not a base"));
                }
            }
            Section::Features if is_indented => table.add_line(line_number, line)?,
            Section::Preamble if line.starts_with("LOCUS") => {
                (section, record_line_number) = (Section::Header, line_number);
                contig.genbank_header = format!("{line}\n");
            }
            Section::Preamble => {
                let is_after_record = !genome.contigs.is_empty();
                source.add_count("lines outside a GenBank record, skipped", is_after_record.into())
            }
            _ if line.starts_with("LOCUS ") => {
                return Err(build_error("a record starts before the previous one ends with `//`"));
            }
            _ if line.starts_with("//") => {
                contig.features = table.take_features()?;
                finish_contig(&mut contig, std::mem::take(&mut bases)).map_err(|message| {
                    build_error(&message).with_line_number(record_line_number)
                })?;
                genome.contigs.push(std::mem::take(&mut contig));
                section = Section::Preamble;
            }
            Section::Sequence => return Err(build_error("expected bases or `//`")),
            _ if line.starts_with("ORIGIN") => section = Section::Sequence,
            Section::Header if line.starts_with("FEATURES") => section = Section::Features,
            Section::Header => contig.genbank_header.extend([line, "\n"]),
            Section::Features if !line.starts_with(|letter: char| letter.is_ascii_uppercase()) => {
                return Err(build_error("expected an indented line of the feature table"));
            }
            Section::Features | Section::Trailer => {
                section = Section::Trailer;
                contig.genbank_trailer.extend([line, "\n"]);
            }
        }
    }
    if section != Section::Preamble {
        let error = source.build_error("the last GenBank record does not end with `//`");
        return Err(error.with_line_number(record_line_number).with_hint(TRUNCATION_HINT));
    }
    if genome
        .contigs
        .iter()
        .any(|contig| find_unit(&contig.genbank_header).is_some_and(|unit| unit.1 == "aa"))
    {
        let hint = "provide the GenBank file of the genome, or the proteins in FASTA";
        return Err(source
            .build_error("the file is GenPept: its records are proteins")
            .with_hint(hint));
    }
    rename_duplicate_contigs(&mut genome.contigs, source);
    read_taxonomy(&mut genome, source);
    genome.genes = extract_genes(&genome, source)?;
    Ok(genome)
}

/// Appends the bases in `line`, a numbered sequence line, to `bases`. Returns whether `line` is
/// valid.
fn append_bases(line: &str, bases: &mut Vec<u8>) -> bool {
    let start_index = bases.len();
    // A full line consists of a 9-character position field and 6 blocks, each with a space and 10
    // bases.
    if let Some((position, blocks)) = line.as_bytes().split_at_checked(9)
        && let (blocks @ [_, _, _, _, _, _], []) = blocks.as_chunks::<11>()
        && blocks.iter().all(|block| block[0] == b' ')
        && position[8].is_ascii_digit()
    {
        blocks.iter().for_each(|block| bases.extend_from_slice(&block[1..]));
        if bases[start_index..]
            .iter()
            .fold(true, |is_valid, base| is_valid & base.is_ascii_alphabetic())
        {
            return true;
        }
        bases.truncate(start_index);
    }
    let symbols = line.bytes().filter(|byte| !byte.is_ascii_digit() && !byte.is_ascii_whitespace());
    bases.extend(symbols);
    bases[start_index..].iter().all(|&base| base.is_ascii_alphabetic() || base == b'-')
}

/// Returns the index and text of the unit token (`bp` or `aa`) in the `LOCUS` line of `header`.
fn find_unit(header: &str) -> Option<(usize, &str)> {
    let tokens = header.lines().next()?.split_whitespace();
    tokens.enumerate().skip(2).find(|(_, token)| matches!(*token, "bp" | "aa"))
}

/// Populates the fields of `contig` from its header and `bases`.
fn finish_contig(contig: &mut Contig, bases: Vec<u8>) -> Result<(), String> {
    let header = &contig.genbank_header;
    let tokens: Vec<_> = header.lines().next().unwrap_or_default().split_whitespace().collect();
    let mut name = tokens.get(1).copied().unwrap_or_default();
    let unit_index = find_unit(header).map(|(index, _)| index);
    let stated_length = unit_index.and_then(|index| tokens[index - 1].parse::<u32>().ok());
    let base_count = u32::try_from(bases.len())
        .map_err(|_| "contig length exceeds the limit of 4 billion bases")?;
    let source_feature = contig.features.iter().find(|feature| feature.kind == "source");
    let source_length =
        source_feature.and_then(|feature| Some(feature.location.segments.last()?.end));
    // Prokka omits the space between a long locus name and the sequence length.
    let is_fused = unit_index == Some(2);
    let expected_length = if is_fused { source_length } else { stated_length };
    if let Some(length) = expected_length.filter(|&length| base_count > 0 && length != base_count) {
        return Err(format!(
            "the record `{name}` has {base_count} bases, but declares length {length}"
        ));
    }
    contig.length = expected_length.or(Some(base_count)).filter(|&length| length > 0);
    if is_fused && let Some(length) = contig.length {
        name = name.strip_suffix(&length.to_string()).unwrap_or(name);
    }
    let version =
        iter_field_lines(header, "VERSION").next().and_then(|line| line.split(' ').next());
    let is_accession =
        |version: &&str| version.contains(char::is_alphabetic) && version.contains('.');
    contig.name = version.filter(is_accession).unwrap_or(name).to_owned();
    contig.is_circular = tokens.iter().skip(2).any(|token| token.eq_ignore_ascii_case("circular"));
    contig.description = Vec::from_iter(iter_field_lines(header, "DEFINITION")).join(" ");
    contig.sequence = String::from_utf8(bases).map_err(|error| error.to_string())?;
    Ok(())
}

/// Iterates over the lines of the header field `keyword`, without the keyword.
fn iter_field_lines<'a>(header: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    let mut lines = header.lines();
    let first_line = lines.find_map(|line| line.strip_prefix(keyword));
    let continuation = lines.take_while(|line| line.starts_with("          "));
    first_line.into_iter().chain(continuation).map(str::trim)
}

fn rename_duplicate_contigs(contigs: &mut [Contig], source: &Source) {
    let mut names = FxHashSet::default();
    for (index, contig) in contigs.iter_mut().enumerate() {
        while contig.name.is_empty() || !names.insert(contig.name.clone()) {
            source.add_count("records without a unique name, numbered", 1);
            contig.name = format!("{}_{}", contig.name, index + 1);
        }
    }
}

fn read_taxonomy(genome: &mut Genome, source: &Source) {
    let mut organisms = genome.contigs.iter().filter_map(|contig| {
        let mut lines = iter_field_lines(&contig.genbank_header, "  ORGANISM");
        Some((lines.next().filter(|name| !matches!(*name, "" | "."))?, lines))
    });
    if let Some((organism, lines)) = organisms.next() {
        // A long organism name can span multiple lines, so the lineage starts at the first line
        // that contains `;`.
        let lineage: Vec<_> = lines.skip_while(|line| !line.contains(';')).collect();
        let lineage = lineage.join(" ");
        let taxa = lineage.trim_end_matches('.').split(';').map(str::trim);
        genome.lineage = taxa.filter(|taxon| !taxon.is_empty()).map(str::to_owned).collect();
        genome.organism = organism.to_owned();
        if let Some((other, _)) = organisms.find(|(other, _)| *other != organism) {
            source.add_warning(format!(
                "the records of {organism} and {other} are read as one genome; write each genome to its own file"
            ));
        }
    }
    genome.taxon_id = find_taxon_id(&genome.contigs);
}
