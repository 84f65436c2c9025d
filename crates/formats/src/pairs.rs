//! Reads lists of pairs to score. Unlike a network, a list may contain self-pairs.

use cokin_ids::{ProteinIndex, Proteins, ProteinsBuilder};
use cokin_table::{Result, Source};

use crate::edge_columns::open_edge_table;
use crate::interactions::{is_edge_list, read_network};

/// Reads the endpoint columns of an edge list, or the links of any other network format.
/// Returns the ids and their sorted, distinct,
/// unordered pairs.
pub fn read_pairs(source: &Source) -> Result<(Proteins, Vec<[ProteinIndex; 2]>)> {
    if !is_edge_list(source)? {
        let network = read_network(source)?.network;
        let pairs = network.get_edges().iter().map(|&(left, right)| [left, right]).collect();
        return Ok((network.get_proteins().clone(), pairs));
    }
    let (mut table, columns) = open_edge_table(source)?;
    let (mut ids, mut pairs) = (ProteinsBuilder::default(), Vec::new());
    while let Some(row) = table.read_row()? {
        match columns.parse_endpoints(row)? {
            Some(endpoints) => pairs.push(endpoints.map(|id| ids.add_protein(id))),
            None => source.add_count("rows with an unknown protein dropped", 1),
        }
    }
    if pairs.is_empty() && !table.has_header() {
        return Err(source.build_error("the list has no pair").with_hint("write two ids per line"));
    }
    let ((ids, index_map), row_count) = (ids.build_table(), pairs.len());
    for pair in &mut pairs {
        *pair = pair.map(|id| index_map.get(id));
        pair.sort_unstable();
    }
    pairs.sort_unstable();
    pairs.dedup();
    source.add_count("duplicate pairs merged", (row_count - pairs.len()) as u64);
    Ok((ids, pairs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deduplicates_unordered_pairs_and_keeps_self_pairs() {
        let (_, pairs) = read_pairs(&Source::from_text("pairs", "q,p\np,q\np,p\n")).unwrap();
        assert_eq!(pairs, [[0, 0], [0, 1]].map(|pair| pair.map(ProteinIndex)));
    }

    #[test]
    fn empty_list_requires_header() {
        assert!(read_pairs(&Source::from_text("pairs", "protein_a\tprotein_b\n")).is_ok());
        assert!(read_pairs(&Source::from_text("pairs", "")).is_err());
    }

    #[test]
    fn mutated_input_does_not_panic() {
        crate::fuzz::fuzz_reader(&["protein_a,protein_b\nthrA,thrB\n\"thrC\",NA\n"], read_pairs);
    }
}
