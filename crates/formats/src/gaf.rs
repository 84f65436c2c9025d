//! Writes electronic annotations as GAF 2.2, in compliance with the Gene Ontology's GAF rules.
//!
//! GAF supports neither quoting nor escaping, so delimiter characters within a value are replaced.

use std::io::{self, Write};

use cokin_ids::is_uniprot_accession;
use cokin_ontology::{GoId, Namespace, Ontology, TermIndex};
use itertools::Itertools;

/// The terms `binding` and `protein binding`, which are uninformative without a binding partner
/// (GORULE:0000005).
const BINDING_TERMS: [GoId; 2] = [GoId::new(5488), GoId::new(5515)];
const PROTEIN_COMPLEX: GoId = GoId::new(32991);
/// NCBI's taxon "unidentified".
const UNIDENTIFIED_TAXON: u32 = 32644;

/// The protein that a row annotates.
#[derive(Clone, Copy)]
pub struct GafProtein<'a> {
    /// The protein id.
    pub id: &'a str,
    /// The gene name, or an empty string.
    pub name: &'a str,
    /// The product description, or an empty string.
    pub product: &'a str,
    /// The NCBI taxon id of the protein's species, if known.
    pub taxon: Option<u32>,
}

/// Returns whether GO permits a direct electronic annotation to `term`. Returns `false` for root
/// terms (GORULE:0000011), generic binding terms, and terms that the ontology release flags as not
/// for annotation (GORULE:0000008).
pub fn allows_annotation(ontology: &Ontology, term: TermIndex) -> bool {
    !ontology.is_root(term)
        && !ontology.is_too_general(term)
        && !BINDING_TERMS.contains(&ontology.get_id(term))
}

/// A GAF writer for annotations with the evidence code IEA. The caller must call
/// [`finish_file`](Self::finish_file).
#[must_use]
pub struct GafWriter<'a, W: Write> {
    output: io::BufWriter<W>,
    ontology: &'a Ontology,
    /// The ontology's release date, so that the output is independent of the current date.
    date: String,
}

impl<'a, W: Write> GafWriter<'a, W> {
    /// Writes the header, with `comment` as its last line.
    pub fn new(output: W, ontology: &'a Ontology, comment: &str) -> io::Result<Self> {
        let release = ontology.get_release().unwrap_or_default();
        let digits: String = release.chars().filter(char::is_ascii_digit).collect();
        let date = if digits.len() == 8 { digits } else { "19700101".to_owned() };
        let (year, month, day) = (&date[..4], &date[4..6], &date[6..]);
        let mut output = io::BufWriter::new(output);
        writeln!(output, "!gaf-version: 2.2\n!generated-by: cokin")?;
        writeln!(output, "!date-generated: {year}-{month}-{day}\n!{}", sanitize_text(comment))?;
        Ok(Self { output, ontology, date })
    }

    /// Annotates `protein` with `term`, which must be [allowed](allows_annotation). `source_ids`
    /// are the proteins that the term was inferred from.
    pub fn write_row<'b>(
        &mut self,
        protein: GafProtein,
        term: TermIndex,
        source_ids: impl IntoIterator<Item = &'b str>,
    ) -> io::Result<()> {
        let (database, id) = (get_database_name(protein.id), sanitize_id(protein.id));
        let symbol = match protein.name {
            "" => id.clone(),
            name => sanitize_text(name).replace('|', "_"),
        };
        let (accession, (relation, aspect)) =
            (self.ontology.get_id(term), self.get_relation_and_aspect(term));
        let format_source = |id| format!("{}:{}", get_database_name(id), sanitize_id(id));
        let sources = source_ids.into_iter().unique().map(format_source).join("|");
        let (product, taxon) =
            (sanitize_text(protein.product), protein.taxon.unwrap_or(UNIDENTIFIED_TAXON));
        writeln!(
            self.output,
            "{database}\t{id}\t{symbol}\t{relation}\t{accession}\tcokin:predict\tIEA\t{sources}\t{aspect}\t\
             {product}\t\tprotein\ttaxon:{taxon}\t{}\tcokin\t\t",
            self.date
        )
    }

    /// Flushes the buffered rows.
    pub fn finish_file(mut self) -> io::Result<()> {
        self.output.flush()
    }

    /// Returns the relation that GORULE:0000061 allows for `term`, and the one-letter aspect code
    /// of its namespace.
    fn get_relation_and_aspect(&self, term: TermIndex) -> (&'static str, char) {
        let complex = self.ontology.find_term(PROTEIN_COMPLEX);
        let is_complex = complex.is_some_and(|complex| self.ontology.implies_term(term, complex));
        match self.ontology.get_namespace(term) {
            Namespace::Mf => ("enables", 'F'),
            Namespace::Bp => ("involved_in", 'P'),
            Namespace::Cc if is_complex => ("part_of", 'C'),
            Namespace::Cc => ("located_in", 'C'),
        }
    }
}

fn get_database_name(id: &str) -> &'static str {
    if is_uniprot_accession(id) { "UniProtKB" } else { "local" }
}

fn sanitize_text(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Replaces the characters in `id` that GAF uses as delimiters within a cell.
fn sanitize_id(id: &str) -> String {
    sanitize_text(id).replace([' ', '|', ','], "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_cells_without_quoting_or_separators() {
        let ontology =
            Ontology::from_is_a(Namespace::Cc, &[(32991, 5575), (40000, 32991)]).unwrap();
        let protein =
            GafProtein { id: "gi|7", name: "", product: "\"Pumilio\"\tfamily", taxon: None };
        let mut bytes = Vec::new();
        let mut writer = GafWriter::new(&mut bytes, &ontology, "A comment").unwrap();
        writer.write_row(protein, TermIndex(2), ["P40692", "a,b", "P40692"]).unwrap();
        writer.finish_file().unwrap();
        let expected_row = "local\tgi_7\tgi_7\tpart_of\tGO:0040000\tcokin:predict\tIEA\tUniProtKB:P40692|local:a_b\tC\t\
                            \"Pumilio\" family\t\tprotein\ttaxon:32644\t19700101\tcokin\t\t";
        assert_eq!(str::from_utf8(&bytes).unwrap().lines().last(), Some(expected_row));
    }
}
