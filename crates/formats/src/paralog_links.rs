//! Reads the rows of an edge list that are flagged as links between paralogs.

use cokin_ids::ProteinsBuilder;
use cokin_network::Network;
use cokin_table::{Result, Source, parse_flag};

use crate::edge_columns::{find_named_column, open_edge_table};
use crate::layout::roles::PARALOGS;

/// Returns the edges that are true in the column `paralogs`, or `None` if it is absent or empty.
pub fn read_paralog_links(source: &Source) -> Result<Option<Network>> {
    let Some(flag_column) = find_named_column(source, &PARALOGS)? else { return Ok(None) };
    let (mut table, columns) = open_edge_table(source)?;
    let (mut proteins, mut edges) = (ProteinsBuilder::default(), Vec::new());
    let (mut row_count, mut missing_flag_count) = (0, 0);
    while let Some(row) = table.read_row()? {
        let flag = parse_flag(row.get(flag_column));
        (row_count, missing_flag_count) =
            (row_count + 1, missing_flag_count + u64::from(flag.is_none()));
        if flag == Some(true) {
            edges.extend(
                columns
                    .parse_endpoints(row)?
                    .map(|[left, right]| (proteins.add_protein(left), proteins.add_protein(right))),
            );
        }
    }
    source.add_count("links with a non-boolean value in column `paralogs`", missing_flag_count);
    if row_count > 0 && missing_flag_count == row_count {
        return Ok(None);
    }
    Ok(Some(Network::from_builder(proteins, edges, None).0))
}
