//! Reads edge lists: two protein columns and an optional weight column.

use cokin_ids::{Proteins, ProteinsBuilder};
use cokin_network::Network;
use cokin_table::{Result, Source, matches_any_name};
use rustc_hash::FxHashMap;

use crate::edge_columns::open_edge_table;
use crate::layout::content::is_non_protein_id;
use crate::layout::roles::INVERSE_SCORE;
use crate::link_type::InteractionType;

/// Reads an edge list with an optional header, such as a STRING links file.
///
/// The protein ids are in the first two columns, unless the header specifies other columns. The
/// weight is the column `combined_score`, `weight` or `score`, otherwise a numeric third column.
/// Rows with a non-physical type or method are dropped, unless the file has no other rows.
pub fn read_edge_list(source: &Source) -> Result<Network> {
    match read_edges(source, true)? {
        Some(network) => Ok(network),
        None => {
            source.add_warning("none of the links is a physical interaction");
            Ok(read_edges(source, false)?.unwrap_or_default())
        }
    }
}

/// Returns `None` if `is_physical_only` drops every row.
fn read_edges(source: &Source, is_physical_only: bool) -> Result<Option<Network>> {
    let (mut table, mut columns) = open_edge_table(source)?;
    let weight_column = columns.weight;
    columns.warn_on_functional_links(&table);
    if let Some(name) = weight_column.and_then(|column| table.get_column_names()?.get(column))
        && matches_any_name(name, INVERSE_SCORE.names)
    {
        source.add_warning(format!(
            "column `{name}` is used as the weight, for which larger means stronger"
        ));
    }
    let mut proteins = ProteinsBuilder::default();
    let (mut edges, mut weights) = (Vec::new(), Vec::new());
    let (mut missing_endpoint_count, mut non_protein_count) = (0, 0);
    let mut type_counts = std::collections::BTreeMap::new();
    while let Some(row) = table.read_row()? {
        let Some([left, right]) = columns.parse_endpoints(row)? else {
            missing_endpoint_count += 1;
            continue;
        };
        let interaction_type = columns.classify_row(row);
        if is_physical_only && interaction_type != InteractionType::Physical {
            *type_counts.entry(interaction_type).or_default() += 1;
            continue;
        }
        if is_non_protein_id(left) || is_non_protein_id(right) || columns.has_non_protein_type(row)
        {
            non_protein_count += 1;
            continue;
        }
        edges.push((proteins.add_protein(left), proteins.add_protein(right)));
        if let Some(column) = weight_column {
            weights.extend(row.parse_number(column)?);
        }
    }
    if edges.is_empty() && !type_counts.is_empty() {
        return Ok(None);
    }
    for (interaction_type, count) in type_counts {
        source.add_count(interaction_type.get_drop_cause(), count);
    }
    source.add_count("interactions with a non-protein interactor dropped", non_protein_count);
    let is_weighted = weight_column.is_some() && weights.len() == edges.len();
    if !is_weighted && !weights.is_empty() {
        let missing_weight_count = edges.len() - weights.len();
        source.add_warning(format!(
            "the weights are ignored: the weight is missing in {missing_weight_count} of the rows"
        ));
    }
    let (network, dropped) = Network::from_builder(proteins, edges, is_weighted.then_some(weights));
    source.add_count("rows with an unknown protein dropped", missing_endpoint_count);
    source.add_count("links of a protein to itself dropped", dropped.self_loop_count as u64);
    source.add_count("duplicate links merged", dropped.duplicate_count as u64);
    if let Some([left, right]) = find_case_collision(network.get_proteins()) {
        source.add_warning(format!(
            "`{left}` and `{right}` differ only in case, and count as two proteins"
        ));
    }
    Ok(Some(network))
}

/// Returns two labels that differ only in case. This is usually a typo, although Drosophila has
/// such gene pairs.
fn find_case_collision(proteins: &Proteins) -> Option<[&str; 2]> {
    let mut labels_by_lowercase = FxHashMap::default();
    let mut labels = proteins.iter_indices().map(|protein| proteins.get_label(protein));
    labels.find_map(|label| Some([labels_by_lowercase.insert(label.to_lowercase(), label)?, label]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_network(text: &str) -> Network {
        read_edge_list(&Source::from_text("edges", text)).unwrap()
    }

    #[test]
    fn keeps_all_rows_with_optional_header() {
        let expected = Network::from_pairs([("fliC", "fliD"), ("cheA", "cheW")]);
        assert_eq!(parse_network("fliC\tfliD\ncheA\tcheW\n"), expected);
        assert_eq!(
            parse_network("\"protein_A\",\"protein_B\"\r\nfliC,fliD\r\ncheW,cheA\r\n"),
            expected
        );
    }

    #[test]
    fn detects_weight_column() {
        let string_network =
            parse_network("protein1 protein2 fusion combined_score\n9.a 9.b 0 490\n");
        assert_eq!(string_network.get_weights(), Some(&[490.0][..]));
        assert_eq!(parse_network("p\tq\t0.9\n").get_weights(), Some(&[0.9][..]));
        assert_eq!(
            parse_network("protein_a\tprotein_b\tsources\np\tq\t2013\n").get_weights(),
            None
        );
    }

    #[test]
    fn finds_endpoint_columns_by_name() {
        let expected = parse_network("p\tq\t0.9\n");
        for text in [
            "score,protein_b,protein_a\n0.9,q,p\n",
            "gene1,name1,gene2,name2,weight\np,x,q,y,0.9\n",
            "Id,Source,Target,Weight\n7,p,q,0.9\n",
            "bait,partner,gene1,gene2,score\np,q,x,y,0.9\n",
            "pmid,method,protein_a,protein_b,score\n123,y2h,p,q,0.9\n",
            "ENSP_x,ENSP_y,gene1,gene2,score\np,q,x,y,0.9\n",
            "group_a,group_b,protein_a,protein_b,score\ng,h,p,q,0.9\n",
            "protein,target,source,score\np,q,intact,0.9\n",
        ] {
            assert_eq!(parse_network(text), expected, "{text}");
        }
    }

    #[test]
    fn accepts_decimal_suffix_and_rejects_rounded_id() {
        assert_eq!(parse_network("2683.0,17\n17.0,5\n"), parse_network("2683,17\n17,5\n"));
        let error = read_edge_list(&Source::from_text("edges", "p,q\nq,2.31E+19\n")).unwrap_err();
        assert!(error.to_string().contains("converted to a number\n  --> edges:2"));
    }

    #[test]
    fn infers_decimal_comma_per_column() {
        assert_eq!(
            parse_network("p\tq\t0,5\nq\tr\t1,125\n").get_weights(),
            Some(&[0.5, 1.125][..])
        );
        assert!(read_edge_list(&Source::from_text("edges", "p\tq\t500\nq\tr\t1,125\n")).is_err());
    }

    #[test]
    fn rejects_matrix_and_accepts_numeric_ids() {
        let matrix = Source::from_text("m", "protein\tx\ty\tz\np\t1\t0\t1\nq\t0\t0\t1\n");
        assert!(read_edge_list(&matrix).unwrap_err().to_string().contains("is a matrix"));
        assert_eq!(parse_network("p\t1\t0.5\t0.1\np\t2\t0.5\t0.1\n").get_edges().len(), 2);
    }

    #[test]
    fn rejects_invalid_weight_in_first_row() {
        for first_edge in ["fliC\tcheA", "b0001\tb0002"] {
            let source =
                Source::from_text("edges", format!("{first_edge}\t#DIV/0!\nfliC\tb0003\t0.9\n"));
            assert!(
                read_edge_list(&source)
                    .unwrap_err()
                    .to_string()
                    .contains("`#DIV/0!` is not a number")
            );
        }
        assert_eq!(parse_network("p1\tp2\tr\np3\tp4\t0.9\n").get_edges().len(), 1);
    }

    #[test]
    fn missing_weight_disables_weights() {
        let source = Source::from_text("edges", "p\tq\t0.9\nq\tr\tNA\n");
        assert_eq!(read_edge_list(&source).unwrap().get_weights(), None);
        assert_eq!(source.get_diagnostics().len(), 1);
    }

    #[test]
    fn header_only_file_returns_empty_network() {
        assert!(parse_network("protein_a\tprotein_b\tscore\n").get_edges().is_empty());
    }

    #[test]
    fn mutated_input_does_not_panic() {
        let samples = [
            "score,protein_a,protein_b,paralogs\n0.9,\"p\",q,yes\n1e-3,q,sp|P1|X,no\n",
            "p q 1 0\nq r 0 1\n",
        ];
        crate::fuzz::fuzz_reader(&samples, read_edge_list);
        crate::fuzz::fuzz_reader(&samples, crate::paralog_links::read_paralog_links);
    }
}
