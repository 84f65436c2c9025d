//! Detects the header and the column roles of an edge list. Shared by all readers of protein pairs.

use cokin_table::{
    Header, Result, Row, Source, Table, is_column_name, is_missing, is_missing_id, is_number,
    matches_any_name,
};
use cokin_text::normalize_name;

use crate::layout::content::{
    CellPredicate, has_digit, has_same_id_pattern, has_terms, is_integer, is_measurement,
    is_non_protein_type, is_prose,
};
use crate::layout::finder::{ColumnFinder, open_table};
use crate::layout::known::TableKind;
use crate::layout::roles::{
    LINK_TYPE, METHOD, PARALOGS, PROTEIN_A, PROTEIN_B, PUBLICATION, Role, SOURCES, TAXON, TAXON_A,
    TAXON_B, TYPE_A, TYPE_B, WEIGHT,
};
use crate::layout::sample::Sample;
use crate::link_type::{InteractionType, TypeCache, detects_rna};

/// Column names that identify an edge list's header, in addition to the common column names.
const HEADER: Header = Header::Optional(&[
    "protein_a",
    "protein1",
    "node1",
    "gene_a",
    "uniprot_a",
    "id1",
    "orf_a",
    "symbol_a",
    "group_a",
    "method",
]);
/// Names that exclude a numeric third column from being the weight.
const NON_WEIGHT_COLUMNS: &[&str] =
    &["sources", "species", "pmid", "pubmed", "taxon", "taxid", "year", "id"];
/// Prefixes that name the endpoint columns with the suffixes `a` and `b`, or `1` and `2`.
const ENDPOINT_PREFIXES: &[&str] =
    &["protein", "uniprot", "gene", "node", "interactor", "symbol", "orf", "locus", "id"];
/// Other name pairs of the endpoint columns.
const ENDPOINT_COLUMN_PAIRS: &[[&str; 2]] =
    &[["source", "target"], ["from", "to"], ["bait", "prey"]];
/// Substrings of the names of the STRING channels that provide no evidence of physical interaction.
const FUNCTIONAL_CHANNELS: [&str; 4] = ["neighborhood", "fusion", "cooccur", "coexpression"];

/// The column indices of an edge list.
pub struct EdgeColumns {
    pub endpoints: [usize; 2],
    pub weight: Option<usize>,
    pub method: Option<usize>,
    pub publication: Option<usize>,
    link_type: Option<usize>,
    molecule_types: [Option<usize>; 2],
    type_cache: TypeCache,
}

/// Opens `source` as an edge list.
pub fn open_edge_table(source: &Source) -> Result<(Table<'_>, EdgeColumns)> {
    let (mut table, _) = open_table(source, TableKind::Edges, HEADER)?;
    revise_header(&mut table)?;
    let columns = EdgeColumns::from_table(&table)?;
    Ok((table, columns))
}

/// Returns the index of the column whose name matches `role`, without validating the other columns.
pub fn find_named_column(source: &Source, role: &Role) -> Result<Option<usize>> {
    Ok(source.open_table(HEADER)?.find_column(role.names))
}

/// Returns whether the header of `source` identifies column 2 as an endpoint, or identifies a pair
/// of endpoint columns at later positions.
pub fn has_endpoint_header(source: &Source) -> Result<bool> {
    let table = source.open_table(HEADER)?;
    let header = table.get_header().unwrap_or_default();
    Ok(starts_with_pair(header) || find_named_pair(&table).is_some_and(|pair| pair != [0, 2]))
}

impl EdgeColumns {
    fn from_table(table: &Table) -> Result<Self> {
        let mut finder = ColumnFinder::new(table);
        finder.warn_on_unknown_names(&[
            &PROTEIN_A,
            &PROTEIN_B,
            &WEIGHT,
            &LINK_TYPE,
            &METHOD,
            &PUBLICATION,
            &SOURCES,
            &TAXON,
            &TAXON_A,
            &TAXON_B,
            &TYPE_A,
            &TYPE_B,
            &PARALOGS,
        ]);
        let endpoints = find_endpoints(&mut finder)?;
        let [weight, link_type, method, publication, type_a, type_b] =
            [&WEIGHT, &LINK_TYPE, &METHOD, &PUBLICATION, &TYPE_A, &TYPE_B]
                .map(|role| finder.find_named(role));
        let weight = weight.or_else(|| {
            let is_free = finder.list_candidates(is_number).contains(&2);
            let is_excluded = matches_any_name(finder.get_header_cell(2), NON_WEIGHT_COLUMNS);
            (endpoints == [0, 1] && is_free && !is_excluded).then_some(2)
        });
        // A column of recognized detection methods is used to classify rows even if its name is
        // unrecognized or missing.
        let method = method.or_else(|| {
            let is_method =
                |cell: &str| cell.len() < 60 && InteractionType::from_name(cell).is_some();
            let is_description = |&column: &usize| {
                let name = normalize_name(finder.get_header_cell(column));
                ["desc", "product", "name", "function", "annot", "categor", "class", "role"]
                    .iter()
                    .any(|keyword| name.contains(keyword))
            };
            finder.list_candidates(is_method).into_iter().find(|column| !is_description(column))
        });
        let (molecule_types, type_cache) = ([type_a, type_b], TypeCache::default());
        Ok(Self { endpoints, weight, method, publication, link_type, molecule_types, type_cache })
    }

    /// Parses the ids of the two proteins in `row`. Returns `None` if either is missing.
    #[inline]
    pub fn parse_endpoints<'a>(&self, row: Row<'a>) -> Result<Option<[&'a str; 2]>> {
        if row.count_cells() < 2 {
            let error = row.build_error("the row has one cell, but an edge requires two proteins");
            return Err(error.with_hint("write two ids per row, separated by a tab or a comma"));
        }
        let [left, right] = self.endpoints;
        Ok(Some([row.parse_id(left)?, row.parse_id(right)?])
            .filter(|ids| !ids.iter().any(|id| is_missing_id(id))))
    }

    /// Returns the interaction type of `row`. The type is physical unless the type or method column
    /// specifies a non-physical interaction.
    #[inline]
    pub fn classify_row(&mut self, row: Row) -> InteractionType {
        let columns = [self.link_type, self.method].into_iter().flatten();
        let mut types = columns.map(|column| self.type_cache.classify_cell(row.get(column)));
        types.find(|&link_type| link_type != InteractionType::Physical).unwrap_or_default()
    }

    /// Returns whether the detection method or the molecule types in `row` indicate a non-protein
    /// interactor.
    #[inline]
    pub fn has_non_protein_type(&self, row: Row) -> bool {
        self.method.is_some_and(|column| detects_rna(row.get(column)))
            || self
                .molecule_types
                .iter()
                .flatten()
                .any(|&column| is_non_protein_type(row.get(column)))
    }

    /// Emits a warning if `table` contains STRING functional links. For a file without channel
    /// columns, this can be inferred only from the file name.
    pub fn warn_on_functional_links(&self, table: &Table) {
        let names = table.get_header().unwrap_or_default();
        if table.find_column(&["combined_score"]).is_none() {
            return;
        }
        let sample = Sample::from_table(table);
        let is_channel = |&column: &usize| {
            let name = normalize_name(&names[column]);
            FUNCTIONAL_CHANNELS.iter().any(|channel| name.contains(channel))
        };
        let is_download = table.find_column(&["protein1"]).is_some();
        // The STRING website exports the physical network with all channel columns, but the
        // functional channel scores are 0.
        let has_scores =
            |column| is_download || sample.has_any(column, |cell| cell.parse() != Ok(0.0));
        let has_channels = (0..names.len()).any(|column| is_channel(&column));
        let text_mining = table.find_column(&["automated_textmining"]);
        let experiments = table.find_column(&["experimentally_determined_interaction"]);
        let lacks_experiments =
            text_mining.and(experiments).is_some_and(|column| !has_scores(column));
        let source = table.get_source();
        let file_name = source.get_name().rsplit('/').next().unwrap_or_default();
        if has_channels
            && ((0..names.len()).filter(is_channel).any(has_scores) || lacks_experiments)
        {
            source.add_warning(
                "these STRING links are functional, not all physical; see `physical.links`",
            );
        } else if is_download && names.len() == 3 && !file_name.contains("physical") {
            source.add_warning("these STRING links are functional, not all physical, unless they are from `physical.links`");
        }
    }
}

/// Corrects the header detection of `table` based on the ids in the first two columns, and reports
/// an ambiguous result.
fn revise_header(table: &mut Table) -> Result<()> {
    let source = table.get_source();
    if source.get_column_names().has_header().is_some() {
        return Ok(());
    }
    let mut sample = Sample::from_table(table);
    let first_row = match table.get_header() {
        Some(header) => header.to_vec(),
        None if sample.rows.is_empty() => return Ok(()),
        None => sample.rows.remove(0),
    };
    let [left, right, other_cells @ ..] = &first_row[..] else { return Ok(()) };
    let has_id =
        |predicate: &dyn Fn(&str) -> bool| (0..2).any(|column| sample.has_any(column, predicate));
    let is_id =
        |cell: &str| is_number(cell) || has_id(&|id| id == cell || has_same_id_pattern(cell, id));
    let has_named_attribute =
        other_cells.iter().any(|cell| is_column_name(cell) || matches_any_name(cell, WEIGHT.names));
    let is_edge = (is_id(left) || is_id(right)) && !has_named_attribute;
    let description = format!("the first row, `{left}` `{right}`,");

    if table.has_header() && is_edge {
        // A data row with an invalid weight must not be misclassified as a header.
        if let Some(weight) = other_cells
            .first()
            .filter(|cell| !is_number(cell) && !is_missing(cell) && sample.has_mostly(2, is_number))
        {
            let error = table.build_header_error(format!("the weight `{weight}` is not a number"));
            return Err(error
                .with_hint("write a number; if this row is a header, name the column `weight`"));
        }
        table.restore_header_as_row();
    } else if table.has_header() {
        let has_other_evidence = has_named_attribute || sample.has_mostly(2, is_number);
        let is_name = |cell| is_column_name(cell) || matches_any_name(cell, ENDPOINT_PREFIXES);
        if is_name(left) != is_name(right)
            && !has_other_evidence
            && !left.is_empty()
            && find_named_pair(table).is_none()
        {
            source.add_warning(format!(
                "{description} is read as a header; if it is a link, add `#header=no` to the path"
            ));
        }
    } else if !is_edge && !sample.rows.is_empty() && !other_cells.iter().any(|cell| is_number(cell))
    {
        let lacks_digits = !has_digit(left) && !has_digit(right);
        let is_header = lacks_digits && !has_id(&|id| !has_digit(id)) && sample.rows.len() > 1
            || differ_by_side(left, right)
                && left.contains(['_', ' ', '.'])
                && !has_id(&|id| id.contains(&left[..left.floor_char_boundary(left.len() - 1)]));
        if is_header && table.take_row_as_header()? {
            source.add_warning(format!(
                "{description} is read as a header; if it is a link, add `#header=no` to the path"
            ));
        } else if lacks_digits {
            source.add_count_once("first row read as a link, as it matches no known header");
        }
    }
    Ok(())
}

/// Assigns the two endpoint columns by header name, falling back to the first two columns.
fn find_endpoints(finder: &mut ColumnFinder) -> Result<[usize; 2]> {
    let table = finder.table;
    let roles = [&PROTEIN_A, &PROTEIN_B];
    let endpoints = match roles.map(|role| table.find_assigned_column(role.names)) {
        [Some(left), Some(right)] => [left, right],
        [Some(left), None] => [left, usize::from(left == 0)],
        [None, Some(right)] => [usize::from(right == 0), right],
        [None, None] => match find_named_pair(table) {
            Some(pair) => pair,
            None => infer_endpoints(finder)?,
        },
    };
    Ok(endpoints.map(|column| finder.claim_column(column)))
}

/// Returns the indices of the first two columns if both can contain ids of the same type.
fn infer_endpoints(finder: &ColumnFinder) -> Result<[usize; 2]> {
    let (table, sample) = (finder.table, &finder.sample);
    if is_matrix(sample) {
        let hint =
            "write two ids per row; to build a network from a profile matrix, use `coconserve`";
        return Err(table
            .build_header_error("the file is a matrix, not an edge list")
            .with_hint(hint));
    }
    let has_row_names =
        table.has_header() && finder.get_header_cell(0).is_empty() && table.get_column_count() > 2;
    if has_row_names && sample.has_only(0, is_integer) && !sample.has_mostly(2, is_measurement) {
        table.get_source().add_count_once("unnamed first column of row numbers skipped");
        return Ok([1, 2]);
    }
    if sample.is_row_counter(0) && sample.has_values(2) && !sample.has_mostly(2, is_measurement) {
        if !sample.has_mostly(1, is_integer)
            || table.has_header() && !starts_with_pair(table.get_header().unwrap_or_default())
        {
            return Err(finder.build_content_error(&PROTEIN_A, 0, "row numbers"));
        }
        table.get_source().add_warning(
            "the first column is read as proteins, but looks like row numbers; if it is, add `#ignore=1` to the path",
        );
    }
    let is_link_type = |cell: &str| !has_digit(cell) && InteractionType::from_name(cell).is_some();
    let contents: [(&str, CellPredicate); 4] = [
        ("measurements", is_measurement),
        ("text", is_prose),
        ("GO terms", has_terms),
        ("methods", is_link_type),
    ];
    for (column, role) in [(0, &PROTEIN_A), (1, &PROTEIN_B)] {
        let is_mismatch = |predicate: CellPredicate| {
            sample.has_mostly(column, predicate) && !sample.has_any(1 - column, predicate)
        };
        if let Some((content, _)) = contents.iter().find(|(_, predicate)| is_mismatch(*predicate)) {
            return Err(finder.build_content_error(role, column, content));
        }
        let name = finder.get_header_cell(column);
        if [&WEIGHT, &LINK_TYPE, &METHOD, &PUBLICATION, &TAXON]
            .iter()
            .any(|role| matches_any_name(name, role.names))
        {
            return Err(finder.build_content_error(role, column, "other values by its name"));
        }
    }
    Ok([0, 1])
}

/// Returns the indices of the two columns whose header names form an endpoint pair, as in
/// `protein_a, name_a, protein_b` or `id, source, target`.
fn find_named_pair(table: &Table) -> Option<[usize; 2]> {
    let names = table.get_column_names()?;
    let suffixed_names = ENDPOINT_PREFIXES.iter().flat_map(|prefix| {
        [["a", "b"], ["1", "2"]].map(|suffixes| suffixes.map(|suffix| [prefix, suffix].concat()))
    });
    let pairs = suffixed_names.filter_map(|[left, right]| {
        let (left, right) = table.find_column(&[&left]).zip(table.find_column(&[&right]))?;
        Some([left.min(right), left.max(right)])
    });
    // If `source` follows `target`, it is more likely the database that reports the edge.
    let directed_pairs = ENDPOINT_COLUMN_PAIRS.iter().filter_map(|[left, right]| {
        Some([table.find_column(&[left])?, table.find_column(&[right])?])
    });
    let named_pairs: Vec<_> =
        pairs.chain(directed_pairs.filter(|[left, right]| left < right)).collect();
    match named_pairs.iter().min() {
        Some(&leftmost_pair) if leftmost_pair[0] < 2 => Some(leftmost_pair),
        // If the first two columns are also a pair, a later pair is only their metadata.
        Some(_) if starts_with_pair(names) && !is_context_name(&names[0]) => Some([0, 1]),
        Some(_) => Some(named_pairs[0]),
        None if starts_with_pair(names) || !table.has_header() => None,
        None => find_sided_pair(table, names),
    }
}

/// Returns whether `name` denotes a protein membership column, such as `group_a` or `species1`.
fn is_context_name(name: &str) -> bool {
    let name = normalize_name(name);
    let prefixes = ["group", "cluster", "family", "species", "genome", "organism", "tax"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// Returns the first pair of id columns whose names differ only in the endpoint label, such as
/// `Entrez Gene Interactor A` and `Entrez Gene Interactor B`.
fn find_sided_pair(table: &Table, names: &[String]) -> Option<[usize; 2]> {
    const MAX_SEARCHED_COLUMNS: usize = 60;
    let sample = Sample::from_table(table);
    let has_ids = |column: usize| {
        let name = normalize_name(&names[column]);
        ENDPOINT_PREFIXES
            .iter()
            .chain(&["entrez", "name", "entity"])
            .any(|keyword| name.contains(keyword))
            && !["tax", "organism", "type"].iter().any(|keyword| name.contains(keyword))
            && !sample.has_mostly(column, is_measurement)
    };
    let column_count = names.len().min(MAX_SEARCHED_COLUMNS);
    let mut pairs =
        (0..column_count).flat_map(|left| (left + 1..column_count).map(move |right| [left, right]));
    pairs.find(|&[left, right]| {
        differ_by_side(&names[left], &names[right]) && has_ids(left) && has_ids(right)
    })
}

/// Returns whether `left` and `right` differ only in the endpoint label: `a`, `1` or `x` in `left`,
/// and `b`, `2` or `y` in `right`.
fn differ_by_side(left: &str, right: &str) -> bool {
    let mut differences = left.bytes().zip(right.bytes()).filter(|(left, right)| left != right);
    let is_side = |(left, right): (u8, u8)| b"aA1xX".contains(&left) && right == left + 1;
    left.len() == right.len()
        && differences.next().is_some_and(is_side)
        && differences.next().is_none()
}

/// Returns whether `names` starts with an endpoint pair such as `bait, partner` or
/// `ENSP_x, ENSP_y`, unlike `pmid, method`.
fn starts_with_pair(names: &[String]) -> bool {
    let [left, right, ..] = names else { return false };
    let is_endpoint_name = |name| {
        matches_any_name(name, ENDPOINT_PREFIXES)
            || matches_any_name(name, ENDPOINT_COLUMN_PAIRS.as_flattened())
    };
    let difference_count =
        left.bytes().zip(right.bytes()).filter(|(left, right)| left != right).count();
    left.len() == right.len() && difference_count == 1
        || is_endpoint_name(left)
            && (is_endpoint_name(right) || matches_any_name(right, &["partner"]))
}

/// Returns whether each sampled row is a name and numbers, of which the first is no Entrez id.
fn is_matrix(sample: &Sample) -> bool {
    let is_matrix_value = |cell: &str| !cell.parse::<u64>().is_ok_and(|id| id > 1);
    let is_matrix_row = |row: &Vec<String>| {
        row.len() > 3
            && !is_number(&row[0])
            && is_matrix_value(&row[1])
            && row[1..].iter().all(|cell| is_missing(cell) || is_number(cell))
    };
    sample.rows.len() > 1 && sample.rows.iter().all(is_matrix_row)
}
