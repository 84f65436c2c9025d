//! Streaming parser for UniProtKB flat files, such as `uniprot_sprot.dat`.
//!
//! An entry is a block of lines with two-letter codes, terminated by `//`. Only the lines `ID`,
//! `AC`, `DE`, `GN`, `OS`, `OC`, `OX`, `DR   GO` and the sequence are parsed. Only one entry is
//! stored in memory at a time.

use cokin_genome::Gene;
use cokin_ontology::{Evidence, GoId};
use cokin_table::{Result, Source};

const TRUNCATION_HINT: &str = "the file is truncated or was edited: download it again";

/// One UniProtKB protein entry. Missing fields are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// The entry name, such as `AK1H_ECOLI`.
    pub entry_name: String,
    /// The primary accession, followed by the secondary accessions, which are not unique across
    /// entries.
    pub accessions: Vec<String>,
    /// Whether the entry is in Swiss-Prot, and not in TrEMBL.
    pub is_reviewed: bool,
    /// Whether the sequence is flagged as a fragment.
    pub is_fragment: bool,
    /// The recommended or submitted name of the full-length protein.
    pub product: String,
    /// The name of the first gene.
    pub gene_name: String,
    /// The other gene names.
    pub synonyms: Vec<String>,
    /// The ordered locus names and ORF names.
    pub locus_tags: Vec<String>,
    /// The EC numbers, including those of the protein's domains and chains.
    pub enzymes: Vec<String>,
    /// The source organism, with any common name and strain in parentheses.
    pub organism: String,
    /// The NCBI taxon id.
    pub taxon_id: Option<u32>,
    /// The taxonomic lineage of the organism in descending rank order, starting at the domain (or
    /// `Viruses`).
    pub lineage: Vec<String>,
    /// The GO terms, with their evidence codes.
    pub terms: Vec<(GoId, Evidence)>,
    /// The amino acids as upper-case letters.
    pub sequence: String,
}

impl Entry {
    /// Returns the primary accession.
    pub fn get_accession(&self) -> &str {
        self.accessions.first().unwrap_or(&self.entry_name)
    }

    /// Converts the entry to a gene, whose id is the primary accession.
    pub fn to_gene(&self) -> Gene {
        Gene {
            aliases: self.locus_tags.iter().chain([&self.entry_name]).cloned().collect(),
            synonyms: self.synonyms.iter().chain(self.accessions.iter().skip(1)).cloned().collect(),
            enzymes: self.enzymes.iter().cloned().collect(),
            terms: self.terms.iter().copied().collect(),
            sequence: self.sequence.clone(),
            ..Gene::new(self.get_accession(), &self.gene_name, &self.product)
        }
    }
}

/// Calls `visit_entry` for each entry. Returns an error if an entry is incomplete or the file
/// contains no entries.
pub fn read_entries(source: &Source, mut visit_entry: impl FnMut(&Entry)) -> Result<()> {
    let (mut parser, mut lines, mut entry_count) =
        (EntryParser::default(), source.open_lines()?, 0u64);
    while let Some((line_number, line)) = lines.read_line()? {
        let is_complete = parser.add_line(line).map_err(|message| {
            source.build_error(message).with_line_number(line_number).with_hint(TRUNCATION_HINT)
        })?;
        if is_complete {
            visit_entry(&parser.entry);
            entry_count += 1;
        }
    }
    source.add_count(
        "GO terms with an unknown evidence code, read as IEA",
        parser.unknown_code_count,
    );
    if parser.is_in_entry {
        let message = format!("the entry `{}` does not end with `//`", parser.entry.entry_name);
        return Err(lines.build_error(message).with_hint(TRUNCATION_HINT));
    } else if entry_count == 0 {
        let hint = "provide UniProt's text format, such as `uniprot_sprot.dat.gz`";
        return Err(source.build_error("the file has no UniProt entry").with_hint(hint));
    }
    Ok(())
}

#[derive(Default)]
struct EntryParser {
    entry: Entry,
    is_in_entry: bool,
    /// The sequence length declared in the `ID` line.
    expected_length: Option<usize>,
    /// The concatenated `DE`, `GN` and `OC` lines, one string per line code, because values can
    /// span multiple lines.
    description: String,
    gene_names: String,
    lineage: String,
    /// The `OC` lines of the previous entry. Most entries have an identical or similar lineage.
    previous_lineage: String,
    unknown_code_count: u64,
}

impl EntryParser {
    /// Returns whether `line` completes an entry.
    #[inline]
    fn add_line(&mut self, line: &str) -> Result<bool, String> {
        let Some(code) = line.as_bytes().first_chunk::<2>() else { return Ok(false) };
        let get_text = || line.get(2..).unwrap_or_default().trim_ascii();
        let append_text = |field: &mut String| {
            field.extend([if field.is_empty() { "" } else { " " }, get_text()]);
        };
        match code {
            b"ID" if line.starts_with("ID ") => self.start_entry(get_text())?,
            [0xef, 0xbb] => {
                return self
                    .add_line(line.trim_start_matches(|character: char| !character.is_ascii()));
            }
            b"AC" | b"SQ" | b"//" if !self.is_in_entry && self.expected_length.is_some() => {
                return Err("the entry has no `ID` line".into());
            }
            _ if !self.is_in_entry => {}
            b"DR" => {
                if let Some(reference) = line.strip_prefix("DR   GO;") {
                    self.add_term(reference)?;
                }
            }
            b"  " => self.add_residues(line)?,
            b"AC" => self.entry.accessions.extend(iter_items(get_text(), ';')),
            b"DE" => append_text(&mut self.description),
            b"GN" => append_text(&mut self.gene_names),
            b"OS" => append_text(&mut self.entry.organism),
            b"OC" => append_text(&mut self.lineage),
            b"OX" => {
                let number = get_text()
                    .strip_prefix("NCBI_TaxID=")
                    .and_then(|text| text.split([' ', ';', ',']).next());
                self.entry.taxon_id =
                    self.entry.taxon_id.or(number.and_then(|number| number.parse().ok()));
            }
            b"//" => return self.finish_entry().map(|()| true),
            _ => {}
        }
        Ok(false)
    }

    fn start_entry(&mut self, text: &str) -> Result<(), String> {
        let entry = &mut self.entry;
        if std::mem::replace(&mut self.is_in_entry, true) {
            return Err(format!("the entry `{}` does not end with `//`", entry.entry_name));
        }
        let mut tokens = text.split_ascii_whitespace();
        tokens.next().unwrap_or_default().clone_into(&mut entry.entry_name);
        entry.is_reviewed = matches!(tokens.next(), Some("Reviewed;" | "STANDARD;"));
        self.expected_length = tokens.rev().nth(1).and_then(|length| length.parse().ok());
        let texts =
            [&mut entry.product, &mut entry.gene_name, &mut entry.organism, &mut entry.sequence];
        texts
            .into_iter()
            .chain([&mut self.description, &mut self.gene_names])
            .for_each(String::clear);
        let lists =
            [&mut entry.accessions, &mut entry.synonyms, &mut entry.locus_tags, &mut entry.enzymes];
        lists.into_iter().for_each(Vec::clear);
        entry.terms.clear();
        entry.taxon_id = None;
        std::mem::swap(&mut self.lineage, &mut self.previous_lineage);
        self.lineage.clear();
        Ok(())
    }

    /// Parses a GO cross-reference such as ` GO:0005737; C:cytoplasm; IDA:UniProtKB.` and adds its
    /// term.
    fn add_term(&mut self, reference: &str) -> Result<(), String> {
        let term = GoId::parse_prefix(reference.trim_ascii_start().as_bytes())
            .ok_or("the `DR   GO` line has no valid GO id")?;
        let last_field = reference.rsplit(';').next().unwrap_or_default().trim_ascii_start();
        let code = last_field.split([':', '.']).next().and_then(Evidence::parse_code);
        let code = code.filter(|&code| code != Evidence::NONE);
        self.unknown_code_count += u64::from(code.is_none());
        self.entry.terms.push((term, code.unwrap_or(Evidence::IEA)));
        Ok(())
    }

    fn add_residues(&mut self, line: &str) -> Result<(), String> {
        let is_valid = |is_valid, byte: u8| {
            is_valid & (byte.is_ascii_alphabetic() | byte.is_ascii_whitespace())
        };
        if !line.bytes().fold(true, is_valid) {
            return Err("the sequence has a character that is not an amino acid code".into());
        }
        self.entry.sequence.extend(line.split_ascii_whitespace());
        Ok(())
    }

    fn finish_entry(&mut self) -> Result<(), String> {
        let entry = &mut self.entry;
        self.is_in_entry = false;
        let (name, length) = (&entry.entry_name, entry.sequence.len());
        if entry.accessions.is_empty() {
            return Err(format!("the entry `{name}` has no accession"));
        } else if length == 0 || self.expected_length.is_some_and(|expected| expected != length) {
            let expected_length = self.expected_length.unwrap_or_default();
            return Err(format!(
                "the entry `{name}` has {length} residues, but declares length {expected_length}"
            ));
        }
        entry.sequence.make_ascii_uppercase();
        entry.organism.truncate(entry.organism.trim_end_matches('.').len());
        if self.lineage != self.previous_lineage {
            entry.lineage = iter_items(self.lineage.trim_end_matches('.'), ';').collect();
        }
        strip_evidence_tags(&mut self.description);
        strip_evidence_tags(&mut self.gene_names);
        parse_description(&self.description, entry);
        for (key, names) in iter_fields(&self.gene_names) {
            match key {
                "Name" if entry.gene_name.is_empty() => entry.gene_name.push_str(names),
                "Name" | "Synonyms" => entry.synonyms.extend(iter_items(names, ',')),
                _ => entry.locus_tags.extend(iter_items(names, ',')),
            }
        }
        Ok(())
    }
}

fn parse_description(description: &str, entry: &mut Entry) {
    // The `Contains:` and `Includes:` sections are last, and list the names of chains and domains.
    for (key, value) in iter_fields(description) {
        match key {
            "Full" if entry.product.is_empty() => entry.product.push_str(value),
            "EC" if !entry.enzymes.iter().any(|known| known == value) => {
                entry.enzymes.push(value.to_owned())
            }
            _ => {}
        }
    }
    // Before 2008, the description was free text.
    if !description.contains('=') {
        entry.product.push_str(description.trim_end_matches('.'));
    }
    entry.is_fragment =
        description.rsplit_once("Flags:").is_some_and(|(_, flags)| flags.contains("Fragment"));
}

/// Iterates over the `Key=value;` fields of `text`. A semicolon within a name, as in `PIP2;1`, is
/// not followed by a space.
fn iter_fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let fields = text
        .strip_suffix(';')
        .unwrap_or(text)
        .split("; ")
        .filter_map(|field| field.split_once('='));
    fields.map(|(key, value)| (key.rsplit(' ').next().unwrap_or(key), value.trim_ascii()))
}

fn iter_items(text: &str, separator: char) -> impl Iterator<Item = String> {
    text.split(separator).map(str::trim_ascii).filter(|item| !item.is_empty()).map(str::to_owned)
}

/// Removes all evidence tags, such as ` {ECO:0000255|HAMAP-Rule:MF_00001}`, from `text`.
fn strip_evidence_tags(text: &mut String) {
    if !text.contains('{') {
        return;
    }
    let mut pieces = text.split("{ECO:");
    let mut stripped_text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        stripped_text.truncate(stripped_text.trim_ascii_end().len());
        stripped_text.push_str(piece.split_once('}').map_or("", |(_, remainder)| remainder));
    }
    *text = stripped_text;
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLAT_FILE: &str = "\
ID   AK1H_ECOLI              Reviewed;          14 AA.
AC   P00561; Q47659;
AC   Q6LEL0;
DE   RecName: Full=Bifunctional kinase {ECO:0000255|HAMAP-Rule:MF_1,
DE   ECO:0000305};
DE   AltName: Full=Other name;
DE   Includes:
DE     RecName: Full=Aspartokinase;
DE              EC=2.7.2.4 {ECO:0000269|PubMed:1};
DE   Flags: Precursor; Fragment;
GN   Name=PIP2;1 {ECO:0000303|PubMed:2}; Synonyms=thrA1,
GN   thrA2; OrderedLocusNames=b0002, JW0001;
GN   and
GN   Name=thrX;
OS   Escherichia coli (strain
OS   K12).
OC   Bacteria; Pseudomonadati;
OC   Escherichia.
OX   NCBI_TaxID=83333 {ECO:0000313|EMBL:A1};
CC   -!- FUNCTION: See GO:0000001.
DR   GO; GO:0004072; F:aspartate kinase activity; IDA:EcoCyc.
DR   GO; GO:0005524; F:ATP binding; IEA:UniProtKB-KW.
DR   PAN-GO; P00561; 2 GO annotations based on evolutionary models.
FT   CHAIN           1..14
SQ   SEQUENCE   14 AA;  1 MW;  0 CRC64;
     MRVLKFGGTS VANA
//
ID   X_9VIRU                 Unreviewed;         2 AA.
AC   A0A000;
DE   SubName: Full=Capsid;
SQ   SEQUENCE   2 AA;  1 MW;  0 CRC64;
     MK
//
";

    fn parse_entries(text: &str) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        read_entries(&Source::from_text("x.dat", text), |entry| entries.push(entry.clone()))?;
        Ok(entries)
    }

    #[test]
    fn reads_wrapped_fields_without_evidence_tags() {
        let split_words = |text: &str| text.split(' ').map(str::to_owned).collect();
        let first_entry = Entry {
            entry_name: "AK1H_ECOLI".into(),
            accessions: split_words("P00561 Q47659 Q6LEL0"),
            is_reviewed: true,
            is_fragment: true,
            product: "Bifunctional kinase".into(),
            gene_name: "PIP2;1".into(),
            synonyms: split_words("thrA1 thrA2 thrX"),
            locus_tags: split_words("b0002 JW0001"),
            enzymes: split_words("2.7.2.4"),
            organism: "Escherichia coli (strain K12)".into(),
            taxon_id: Some(83333),
            lineage: split_words("Bacteria Pseudomonadati Escherichia"),
            terms: vec![
                (GoId::new(4072), Evidence::parse_code("IDA").unwrap()),
                (GoId::new(5524), Evidence::IEA),
            ],
            sequence: "MRVLKFGGTSVANA".into(),
        };
        let second_entry = Entry {
            entry_name: "X_9VIRU".into(),
            accessions: split_words("A0A000"),
            product: "Capsid".into(),
            sequence: "MK".into(),
            ..Entry::default()
        };
        let expected = [first_entry, second_entry];
        assert_eq!(parse_entries(FLAT_FILE).unwrap(), expected);
        assert_eq!(parse_entries(&FLAT_FILE.replace('\n', " \r\n\r\n")).unwrap(), expected);
    }

    #[test]
    fn rejects_incomplete_entries() {
        for (text, expected) in [
            (
                FLAT_FILE.strip_suffix("//\n").unwrap().to_owned(),
                "`X_9VIRU` does not end with `//`",
            ),
            (
                FLAT_FILE.replacen("//\n", "", 1),
                "`AK1H_ECOLI` does not end with `//`\n  --> x.dat:27",
            ),
            (FLAT_FILE.replace(" VANA", ""), "has 10 residues, but declares length 14"),
            (FLAT_FILE.replace("ID   X_", "X_"), "has no `ID` line"),
            ("protein\tterm\n".to_owned(), "no UniProt entry"),
        ] {
            let message = parse_entries(&text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn mutated_input_returns_valid_entries_or_error() {
        crate::fuzz::fuzz_reader(&[FLAT_FILE], |source| {
            read_entries(source, |entry| {
                assert!(!entry.get_accession().is_empty());
                assert!(entry.sequence.bytes().all(|residue| residue.is_ascii_uppercase()));
            })
        });
    }
}
