//! Reads a protein FASTA file as a genome, and parses the header formats of databases and gene
//! prediction tools.

use cokin_genome::{Contig, ContigIndex, Gene, Genome, Location, Locus, Segment, Strand};
use cokin_table::{Result, Source, is_digits};
use rustc_hash::FxHashMap;

use super::insdc_location::parse_location;
use crate::fasta;

/// The `key:value` tags written by gene prediction tools. Other tokens that contain a colon can be
/// part of a product name, as in "sugar:proton symporter".
const COLON_TAGS: &[&str] =
    &["AED", "eAED", "QI", "type", "len", "loc", "gene", "transcript", "CDS"];

/// The tags that contain a product name, each paired with the delimiter that terminates its value.
const PRODUCT_TAGS: &[(&str, &str)] =
    &[("gene_product=", " | "), ("product=\"", "\""), ("description=\"", "\""), ("product=", ";")];

pub fn read_protein_fasta(source: &Source) -> Result<Genome> {
    let (mut genome, mut contig_indices) = (Genome::default(), FxHashMap::<String, _>::default());
    let (mut organism_counts, mut gene_indices) =
        (FxHashMap::<String, usize>::default(), FxHashMap::default());
    fasta::read_records(source, |record| {
        let text = record.description.replace('\u{a0}', " ");
        let mut gene = parse_header(record.id, &text);
        gene.sequence = String::from_utf8_lossy(record.residues).into_owned();
        if let Some((name, location)) = parse_coordinates(record.id, &text) {
            let index = *contig_indices.entry(name.to_owned()).or_insert_with(|| {
                genome.contigs.push(Contig { name: name.to_owned(), ..Contig::default() });
                ContigIndex::new(genome.contigs.len() - 1)
            });
            // The circular topology and length of a contig can be inferred only from an
            // origin-spanning gene.
            let max_end = location.segments.iter().map(|segment| segment.end).max();
            if max_end.is_some_and(|end| location.get_span().end > end.into()) {
                let contig = &mut genome.contigs[index.to_usize()];
                (contig.is_circular, contig.length) = (true, max_end);
            }
            let mut locus = Locus::new(index, location);
            locus.frame.phase = match find_tag_value(&text, "[frame=") {
                Some("2") => 1,
                Some("3") => 2,
                _ => 0,
            };
            gene.loci.push(locus);
        }
        if let Some(organism) = parse_organism(&text) {
            *organism_counts.entry(organism.to_owned()).or_default() += 1;
        }
        let index = *gene_indices.entry(gene.id.clone()).or_insert(genome.genes.len());
        match genome.genes.get_mut(index) {
            Some(first_gene) => first_gene.loci.extend(gene.loci),
            None => genome.genes.push(gene),
        }
    })?;
    let is_majority = |(_, count): &(String, usize)| 2 * count > genome.genes.len();
    let organism = organism_counts.into_iter().filter(is_majority).min();
    genome.organism = organism.map(|(name, _)| name).unwrap_or_default();
    Ok(genome)
}

fn find_text_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    text.split_once(marker).map(|(_, remainder)| remainder)
}

/// Returns a tag value from the header of an NCBI translated CDS: `[gene=thrL] [locus_tag=b0001]
/// [protein=...]`.
fn find_tag_value<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let remainder = find_text_after(text, marker)?;
    Some(remainder.split_once("] [").map_or(remainder.trim_end_matches(']'), |(value, _)| value))
}

fn parse_header(id: &str, text: &str) -> Gene {
    let find_token_after = |marker| find_text_after(text, marker)?.split(' ').next();
    let (first_token, remainder) = text.split_once(' ').unwrap_or((text, ""));
    let (accession, free_text) =
        if is_accession(first_token) { (first_token, remainder) } else { ("", text) };
    let (field_name, free_text) = split_name_field(free_text);
    let name = field_name
        .or_else(|| find_tag_value(text, "[gene="))
        .or_else(|| find_token_after(" GN="))
        .or_else(|| find_token_after(" gene_symbol:"))
        .unwrap_or_default();
    let mut gene =
        Gene::new(id, name, parse_product(id, free_text).trim_start_matches("MULTISPECIES: "));
    let tagged_ids = ["[locus_tag=", "[protein_id="].map(|marker| find_tag_value(text, marker));
    let embedded_accessions = cokin_ids::iter_embedded_ids(id).filter(|part| is_accession(part));
    for alias in tagged_ids.into_iter().flatten().chain([accession]).chain(embedded_accessions) {
        gene.add_alias(alias);
    }
    gene
}

/// Splits TAIR's `| Symbols: NAME, OTHER | product | location` and PomBase's `name|product`.
fn split_name_field(text: &str) -> (Option<&str>, &str) {
    let mut fields = text.split('|').map(str::trim);
    match (fields.next(), fields.next(), fields.next()) {
        (Some(""), Some(symbols), Some(product)) if symbols.starts_with("Symbols:") => {
            let name = symbols["Symbols:".len()..].split(',').next().map(str::trim);
            (name.filter(|&name| name != "no symbol available"), product)
        }
        (Some(name), Some(product), None) if !name.contains([' ', '=']) && !text.contains("| ") => {
            (Some(name), product)
        }
        _ => (None, text),
    }
}

/// Returns the product name in `text`: the value of a product tag, falling back to the text before
/// the first tag.
fn parse_product<'a>(id: &str, text: &'a str) -> &'a str {
    let find_product_tag = |&(marker, terminator): &(&str, &str)| {
        find_text_after(text, marker)?.split(terminator).next()
    };
    if let Some(product) = find_tag_value(text, "[protein=") {
        return product;
    } else if let Some(ensembl_description) = find_text_after(text, "description:") {
        return strip_trailing_brackets(ensembl_description);
    } else if let Some(product) = PRODUCT_TAGS.iter().find_map(find_product_tag) {
        return product.trim_end_matches(']');
    } else if text.starts_with(['#', '>']) || text.contains(" transcript:") || text.contains("~~") {
        // Prodigal, GeneMark, Ensembl and TransDecoder headers contain no product name.
        return "";
    }
    let words = text.split_inclusive([' ', '\t']).take_while(|word| !is_tag(word.trim_end()));
    let length = words.map(str::len).sum();
    let product = strip_trailing_brackets(text[..length].trim_end_matches([' ', '\t', '|', ';']));
    // funannotate repeats the gene's id, and MAKER writes "protein" before its tags.
    let is_gene_id =
        !product.contains(' ') && product.contains(char::is_numeric) && id.contains(product);
    if is_gene_id || length < text.len() && matches!(product, "protein" | "ORF") {
        ""
    } else {
        product
    }
}

/// Returns whether `word` is a tag such as `gene=g1`, `[gbkey=CDS]`, `AED:0.1` or `chr1:10-90(+)`.
fn is_tag(word: &str) -> bool {
    let is_key = |key: &str| {
        !key.is_empty()
            && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte))
    };
    let is_range = |value: &str| {
        let (start, end) = value.split_once('-').or(value.split_once("..")).unwrap_or_default();
        is_digits(start)
            && end.starts_with(|digit: char| digit.is_ascii_digit())
            && !end.contains(char::is_alphabetic)
    };
    word.trim_start_matches('[').split_once('=').is_some_and(|(key, _)| is_key(key))
        || word.split_once(':').is_some_and(|(key, value)| {
            !value.is_empty() && COLON_TAGS.contains(&key) || is_range(value)
        })
}

/// Returns the organism name from UniProt's `OS=` tag or NCBI's trailing square brackets.
fn parse_organism(text: &str) -> Option<&str> {
    if let Some(remainder) = find_text_after(text, " OS=") {
        let end = remainder.find('=').map_or(remainder.len(), |index| index.saturating_sub(3));
        return remainder.get(..end);
    }
    let suffix = text[strip_trailing_brackets(text).len()..].trim();
    let organism = suffix.strip_prefix('[')?.strip_suffix(']')?;
    (organism.contains(' ') && !organism.contains(['=', ':'])).then_some(organism)
}

/// Returns the contig name and location in NCBI's `lcl|CONTIG_prot_1 [location=1..90]`, or in
/// Prodigal's `CONTIG_1 # 1 # 90 # -1 # ID=1_1;partial=00`.
fn parse_coordinates<'a>(id: &'a str, text: &str) -> Option<(&'a str, Location)> {
    if let Some(location_text) = find_tag_value(text, "[location=") {
        let location =
            parse_location(location_text).filter(|parsed| !parsed.has_remote_parts)?.location;
        let id = id.trim_start_matches("lcl|");
        let contig_name =
            id.split_once("_prot_").or(id.split_once("_cds_")).map_or("contig", |(name, _)| name);
        return Some((contig_name, location));
    }
    let mut fields = text.strip_prefix('#')?.split('#').map(str::trim);
    let (start, end): (u32, u32) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let strand = if fields.next()? == "-1" { Strand::Reverse } else { Strand::Forward };
    let segment = Segment::new(start.checked_sub(1).filter(|&start| start < end)?, end, strand);
    let mut location = Location::new(vec![segment]);
    if let Some([lower, upper, ..]) = find_text_after(text, "partial=").map(str::as_bytes) {
        location.set_partial_ends([*lower == b'1', *upper == b'1']);
    }
    Some((id.rsplit_once('_')?.0, location))
}

/// Returns whether `token` is a versioned accession such as `NP_414542.1` or `AAC73112.1`.
fn is_accession(token: &str) -> bool {
    let digits = token
        .trim_start_matches(|character: char| character.is_ascii_uppercase() || character == '_');
    digits.len() < token.len()
        && digits.split_once('.').is_some_and(|(number, version)| {
            number.len() >= 5 && is_digits(number) && is_digits(version)
        })
}

/// Strips a suffix such as `[Escherichia coli]`, which may contain nested brackets.
fn strip_trailing_brackets(text: &str) -> &str {
    let mut depth = 0;
    let opening_bracket = text.char_indices().rev().find(|&(_, character)| {
        depth += i32::from(character == ']') - i32::from(character == '[');
        depth == 0
    });
    opening_bracket
        .filter(|&(_, character)| character == '[')
        .map_or(text, |(index, _)| text[..index].trim_end())
}
