//! Reads the tables of Prokka, Bakta and eggNOG-mapper, and others with the same column names.

use cokin_genome::{FileKind, Gene, Genome};
use cokin_table::{Header, Result, Row, Source, Table, equals_any_ignore_case, find_column};

use crate::layout::finder::open_table;
use crate::layout::known::TableKind;
use crate::layout::roles::OTHER_PROTEIN;

pub const FORMAT_HINT: &str = "provide GenBank, tab-separated GFF3 with CDS rows, Prokka's or Bakta's TSV, protein FASTA, or eggNOG-mapper's annotations";

/// The header of Prokka 1.12's TSV, whose rows omit their empty cells.
const SHORT_ROW_COLUMNS: [&str; 5] = ["locus_tag", "ftype", "gene", "EC_number", "product"];

struct ColumnLayout {
    id: usize,
    feature_type: Option<usize>,
    name: Option<usize>,
    product: Option<usize>,
    cogs: Vec<usize>,
    enzymes: Option<usize>,
    references: Option<usize>,
    aliases: Vec<usize>,
}

pub fn read_annotation_table(source: &Source) -> Result<(FileKind, Genome)> {
    let (mut table, _) = open_table(source, TableKind::Attributes, Header::Required)?;
    let names = table.get_column_names().unwrap_or_default().to_vec();
    let columns = ColumnLayout::from_header(&names, &table)?;

    let (mut proteins, has_short_rows) = (Vec::new(), names == SHORT_ROW_COLUMNS);
    while let Some(row) = table.read_row()? {
        let is_coding = |column| equals_any_ignore_case(row.get(column), &["CDS", "sORF"]);
        if !columns.feature_type.is_none_or(is_coding) {
            source.add_count("rows of other features than coding sequences, skipped", 1);
        } else if columns.product.is_some_and(|product| row.get(product).starts_with("(pseudo)")) {
            source.add_count("pseudogenes, skipped", 1);
        } else if has_short_rows {
            proteins.push(parse_short_row(row)?);
        } else {
            proteins.push(columns.parse_description(row)?);
        }
    }
    let is_emapper = names.iter().any(|name| name.to_lowercase().starts_with("seed_"));
    let kind = if is_emapper { FileKind::Orthologs } else { FileKind::Table };
    Ok((kind, Genome { genes: proteins, ..Genome::default() }))
}

/// Parses a row of a table with the `SHORT_ROW_COLUMNS` header. The last cell is always the product
/// name.
fn parse_short_row(row: Row) -> Result<Gene> {
    let mut cells: Vec<_> = row.iter_cells().skip(2).filter(|cell| !cell.is_empty()).collect();
    let product = cells.pop().unwrap_or_default();
    let is_enzyme =
        |cell: &&str| cell.starts_with(char::is_numeric) && cell.matches('.').count() == 3;
    let (enzymes, names): (Vec<&str>, Vec<_>) = cells.into_iter().partition(is_enzyme);
    let mut gene = Gene::new(row.parse_id(0)?, names.first().unwrap_or(&""), product);
    enzymes.into_iter().for_each(|ec_number| gene.add_enzyme(ec_number));
    Ok(gene)
}

impl ColumnLayout {
    fn from_header(names: &[String], table: &Table) -> Result<Self> {
        let find_all_columns = |candidate_names: &[&str]| -> Vec<usize> {
            candidate_names
                .iter()
                .filter_map(|candidate| find_column(names, &[candidate]))
                .collect()
        };
        let find_first_column = |candidate_names: &[&str]| find_column(names, candidate_names);
        let id_columns =
            find_all_columns(&["protein", "query", "query name", "locus tag", "protein id", "id"]);
        let id_column =
            id_columns.first().copied().or_else(|| find_first_column(OTHER_PROTEIN.names));
        let columns = id_column.map(|id| Self {
            id,
            feature_type: find_first_column(&["ftype"])
                .or(find_first_column(&["type"])
                    .filter(|_| find_first_column(&["DbXrefs"]).is_some())),
            name: find_first_column(&[
                "gene",
                "preferred name",
                "predicted gene name",
                "name",
                "gene name",
            ]),
            product: find_first_column(&[
                "product",
                "description",
                "eggNOG free text desc.",
                "eggNOG annot",
                "gene product",
            ]),
            cogs: find_all_columns(&[
                "COG category",
                "COG",
                "COG functional cat.",
                "COG cat",
                "cog family",
                "eggNOG OGs",
            ]),
            enzymes: find_first_column(&["EC", "EC number"]),
            references: find_first_column(&["DbXrefs", "GOs", "GO terms", "GO"]),
            aliases: [id_columns.clone(), find_all_columns(&["synonyms", "uniprot", "refseq"])]
                .concat(),
        });
        columns.filter(|columns| columns.product.or(columns.name).is_some()).ok_or_else(|| {
            table
                .build_header_error("cannot identify the protein id and product columns")
                .with_hint(FORMAT_HINT)
        })
    }

    fn parse_description(&self, row: Row) -> Result<Gene> {
        let get_cell = |column: Option<usize>| column.map_or("", |column| row.get(column));
        let iter_items = |column| get_cell(column).split([',', '|', ';']).map(str::trim);
        let mut protein = Gene::new(
            row.parse_id(self.id)?,
            get_cell(self.name),
            // Bakta's TSV flags genes that are truncated at a contig boundary.
            get_cell(self.product)
                .trim_start_matches("(5' truncated) ")
                .trim_start_matches("(3' truncated) ")
                .trim_start_matches("(partial) "),
        );
        for &column in &self.cogs {
            // eggNOG writes its groups as `COG0012@1|root`. Only the COG id is used.
            let has_levels = row.get(column).contains('@');
            let cogs = iter_items(Some(column))
                .filter(|cog| !has_levels || cog.starts_with("COG") && cog.contains('@'));
            cogs.for_each(|cog| protein.add_cog(cog.split('@').next().unwrap_or(cog)));
        }
        iter_items(self.enzymes)
            .for_each(|ec_number| protein.add_enzyme(ec_number.trim_start_matches("ec:")));
        iter_items(self.references).for_each(|reference| protein.add_reference(reference));
        let aliases = self.aliases.iter().filter(|&&column| column != self.id);
        aliases
            .flat_map(|&column| iter_items(Some(column)))
            .for_each(|alias| protein.add_alias(alias));
        Ok(protein)
    }
}
