//! Detects the genome columns of a matrix from its header.

use cokin_table::{
    Result, Row, Table, equals_any_ignore_case, is_missing, is_text, matches_any_name, parse_flag,
};
use cokin_text::is_same_name;
use rustc_hash::FxHashSet;

use crate::layout::gene_lists::{is_metadata_column, retain_gene_columns};
use crate::layout::known::{Dialect, KnownLayout};
use crate::layout::roles::GENOME;
use crate::layout::sample::Sample;

/// The genome columns of a matrix.
pub struct GenomeColumns {
    /// The index of the column of row ids.
    pub id_column: usize,
    pub names: Vec<String>,
    pub column_indices: Vec<usize>,
    /// Whether each cell lists a genome's genes instead of a value.
    pub has_gene_lists: bool,
}

/// Returns the protein, genome and ortholog column indices if `table` has one row per presence.
pub fn find_long_format_columns(table: &Table) -> Option<[usize; 3]> {
    let is_long_format = |&genome: &usize| genome > 0 && table.get_column_count() == 2;
    let find_assigned = |name| table.find_assigned_column(&[name]);
    if let Some((protein, genome)) = find_assigned("protein").zip(find_assigned("genome")) {
        return Some([protein, genome, genome]);
    }
    match table.find_column(&["ncbiID"]) {
        Some(genome @ 1..) => {
            let protein = table.find_column(&["geneID"]).unwrap_or(0);
            Some([protein, genome, table.find_column(&["orthoID"]).unwrap_or(genome)])
        }
        _ => {
            table.find_column(GENOME.names).filter(is_long_format).map(|genome| [0, genome, genome])
        }
    }
}

impl GenomeColumns {
    pub fn from_table(table: &Table, layout: &KnownLayout, is_transposed: bool) -> Result<Self> {
        let (source, header) = (table.get_source(), table.get_column_names().unwrap_or_default());
        let sample = Sample::from_table(table);
        let rows = &sample.rows;
        let id_column = (table.find_assigned_column(&["protein", "genome", "group"]))
            .or(table.find_column(&["protein"]).filter(|_| !sample.has_any(0, is_text)))
            .unwrap_or(0);
        let is_genome = |&column: &usize| {
            column != id_column && (is_transposed || !is_metadata_column(&header[column], layout))
        };
        let mut column_indices: Vec<_> = (0..header.len()).filter(is_genome).collect();
        let skipped_count = header.len().saturating_sub(column_indices.len() + 1);
        source.add_count("metadata columns skipped", skipped_count as u64);

        let is_text_column = |&column: &usize| {
            sample.has_only(column, |cell| {
                is_text(cell) && parse_presence_keyword(cell).is_none() && !cell.starts_with("e-")
            })
        };
        let text_count = column_indices.iter().filter(|column| is_text_column(column)).count();
        let value_count =
            column_indices.iter().filter(|&&column| sample.has_values(column)).count() - text_count;
        let is_phyloprofile = header.first().is_some_and(|name| is_same_name(name, "geneID"))
            && column_indices.iter().all(|&column| header[column].starts_with("ncbi"))
            && column_indices.iter().any(|&column| sample.has_any(column, is_text));
        if layout.dialect == Dialect::GeneLists && text_count >= value_count {
            retain_gene_columns(table, &sample, &mut column_indices);
        } else if value_count > text_count && rows.len() > 1 && !is_phyloprofile {
            for column in column_indices.extract_if(.., |column| is_text_column(column)) {
                let column = table.describe_column(column);
                source.add_warning(format!("the {column} was skipped, as it contains only text"));
            }
        }
        if let Some(position) = find_total_column(&sample, &column_indices) {
            let column = table.describe_column(column_indices.remove(position));
            source
                .add_warning(format!("the {column} was skipped, as it is the total of the others"));
        }
        let names: Vec<_> = column_indices.iter().map(|&column| header[column].clone()).collect();
        validate_genome_names(table, &names)?;

        let ids = rows.iter().filter_map(|row| row.get(id_column));
        let has_genome_id_header = matches_any_name(&header[id_column], GENOME.names);
        let hint =
            "if each row is a genome, read the matrix with the step `profile` and set `transposed`";
        // The first cell may label the header row instead of the id column.
        if !is_transposed
            && !are_genome_names(&names)
            && (has_genome_id_header || are_genome_names(ids) && header[id_column] != "protein")
        {
            let cause =
                "the rows seem to be genomes and the columns proteins: the matrix is transposed";
            let alternative_hint = "if each row is a protein, write `protein` in the first cell";
            return Err(table
                .build_header_error(cause)
                .with_hint(format!("{hint}; {alternative_hint}")));
        }

        let has_gene_lists = is_phyloprofile || layout.dialect == Dialect::GeneLists;
        Ok(Self { id_column, names, column_indices, has_gene_lists })
    }

    /// Fails if `row` has an invalid cell count.
    pub fn validate_width(&self, row: Row) -> Result<()> {
        // Roary omits the empty cells after the last gene of a row.
        if self.has_gene_lists { row.validate_cell_count(2) } else { row.validate_width() }
    }
}

/// Returns the index into `columns` of a column whose value, in every sampled row, equals the sum
/// of the other cells or the count of the other cells above 0.
fn find_total_column(sample: &Sample, columns: &[usize]) -> Option<usize> {
    const MIN_SIZE: usize = 4;
    let mut candidates: Vec<_> =
        (0..columns.len()).flat_map(|position| [(position, true), (position, false)]).collect();
    for row in &sample.rows {
        let counts: Vec<u32> =
            columns.iter().map(|&column| row.get(column)?.parse().ok()).collect::<Option<_>>()?;
        let sum: u64 = counts.iter().copied().map(u64::from).sum();
        let presence_count = counts.iter().filter(|&&count| count > 0).count() as u64;
        candidates.retain(|&(position, is_sum)| {
            let count = u64::from(counts[position]);
            if is_sum { 2 * count == sum } else { count + u64::from(count > 0) == presence_count }
        });
        candidates.first()?;
    }
    let position = candidates.first()?.0;
    let is_large = sample.rows.len().min(columns.len()) >= MIN_SIZE;
    (is_large && sample.collect_distinct(columns[position]).len() > 2).then_some(position)
}

fn validate_genome_names(table: &Table, names: &[String]) -> Result<()> {
    let is_value = |name: &String| {
        is_missing(name)
            || matches!(name.as_str(), "0" | "1")
            || name.len() > 1 && parse_flag(name).is_some()
    };
    if names.is_empty() || names.len() > 1 && names.iter().all(is_value) {
        let hint = "add a header row with `protein` followed by the name of each genome";
        return Err(table.build_header_error("the first row names no genomes").with_hint(hint));
    }
    let mut seen_names = FxHashSet::default();
    for name in names {
        if name.is_empty() {
            let error = table.build_header_error("a column has no name");
            return Err(error.with_hint("add the genome name to the header, or delete the column"));
        }
        if !seen_names.insert(name) {
            let error = table.build_header_error(format!("duplicate column name `{name}`"));
            return Err(error.with_hint("the first row must name each genome once"));
        }
    }
    Ok(())
}

/// Returns whether most `names` are like `GCF_000005845.2`, `Escherichia_coli` or `K12.fasta`.
fn are_genome_names<'a>(names: impl IntoIterator<Item = &'a String>) -> bool {
    let is_latin_word = |token: &str| {
        token.len() > 3 && token.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
    };
    let is_genome = |name: &str| {
        let mut tokens = name.split(['_', ' ']);
        let is_binomial = tokens
            .next()
            .is_some_and(|genus| is_latin_word(genus) && genus.starts_with(char::is_uppercase))
            && tokens.next().is_some_and(|species| {
                is_latin_word(species) && species.starts_with(char::is_lowercase)
            });
        is_binomial
            || ["GCF_", "GCA_"].iter().any(|prefix| name.starts_with(prefix))
            || [".fa", ".faa", ".fna", ".fasta", ".gff"]
                .iter()
                .any(|extension| name.ends_with(extension))
    };
    names.into_iter().map(|name| if is_genome(name) { 1 } else { -1 }).sum::<i64>() > 0
}

pub fn parse_presence_keyword(cell: &str) -> Option<bool> {
    if equals_any_ignore_case(cell, &["present", "+", "x"]) {
        Some(true)
    } else {
        equals_any_ignore_case(cell, &["absent", "-"]).then_some(false)
    }
}
