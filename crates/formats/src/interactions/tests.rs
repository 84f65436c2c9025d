use cokin_table::ReadDiagnostic;

use super::*;

/// Formats a MITAB 2.5 row from `ids`, `taxa`, `interaction_type` and `pubmed_id`.
fn format_mitab_row(
    ids: [&str; 2],
    taxa: [i64; 2],
    interaction_type: &str,
    pubmed_id: u32,
) -> String {
    let ([left, right], [left_taxon, right_taxon]) = (ids, taxa);
    format!(
        "{left}\t{right}\t-\t-\t-\t-\tpsi-mi:\"MI:0018\"(two hybrid)\t-\tpubmed:{pubmed_id}|imex:IM-1\t\
         taxid:{left_taxon}(some)\ttaxid:{right_taxon}\tpsi-mi:\"MI:{interaction_type}\"(type)\tpsi-mi:\"MI:0469\"(IntAct)\t-\t\
         author score:C|intact-miscore:0.{pubmed_id}\n"
    )
}

fn build_intact_sample() -> String {
    [
        format_mitab_row(
            ["uniprotkb:P11111-2", "intact:EBI-1|uniprotkb:P22222"],
            [4932, 559292],
            "0915",
            3,
        ),
        format_mitab_row(["uniprotkb:P22222", "uniprotkb:P11111"], [559292, 559292], "0407", 8),
        format_mitab_row(["uniprotkb:P22222", "uniprotkb:P33333"], [4932, 4932], "0914", 8),
        format_mitab_row(["uniprotkb:P11111", "uniprotkb:P44444"], [4932, 4932], "2370", 1),
        format_mitab_row(["uniprotkb:P11111", "chebi:\"CHEBI:15422\""], [4932, -2], "0407", 1),
        format_mitab_row(["uniprotkb:P11111", "uniprotkb:Q55555"], [4932, 9606], "0407", 1),
        format_mitab_row(["uniprotkb:P11111-1", "uniprotkb:P11111-2"], [4932, 4932], "0407", 1),
    ]
    .concat()
}

const BIOGRID: &str = "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\t\
    Experimental System\tExperimental System Type\tPubmed ID\tOrganism Interactor A\tOrganism Interactor B
1\t11\t22\tAffinity Capture-MS\tphysical\t8\t559292\t559292
2\t11\t33\tSynthetic Lethality\tgenetic\t9\t559292\t559292
3\t11\t44\tAffinity Capture-RNA\tphysical\t9\t559292\t559292
";

#[test]
fn ignores_attribute_cells_after_target() {
    let parse_network = |text| read_network(&Source::from_text("edges", text)).unwrap().network;
    let expected = parse_network("p pp q r\n");
    assert_eq!(expected.get_edges().len(), 2);
    assert_eq!(parse_network("p\tpp\tq\t0.9\np\tpp\tr\t0.8\n"), expected);
    assert_eq!(
        parse_network("source,interaction,target,method\np,pp,q,y2h\np,pp,r,ms\n"),
        expected
    );
}

/// Merges `texts`, and formats each edge as `species a-b sources publications`.
fn merge_files(texts: &[&str], filter: &Filter, taxa: &TaxonMapping) -> Vec<String> {
    let idmap = [("P11111", "GeneID", "11"), ("P22222", "GeneID", "22")].into_iter().collect();
    let mut merger = Merger::new(filter, taxa, &idmap);
    for text in texts {
        let metadata = FileMetadata { name: "mine", species: Some("4932") };
        merger.add_file(&Source::from_text("file", text), &metadata, &|| true).unwrap();
    }
    let mut lines = Vec::new();
    for SpeciesNetwork {
        species,
        network: sourced_network,
        publication_counts: publications,
        ..
    } in merger.build_networks()
    {
        for (edge_index, pair) in format_edges(&sourced_network).into_iter().enumerate() {
            let sources = sourced_network.get_sources(edge_index).join("|");
            lines.push(format!("{species} {pair} {sources} {}", publications[edge_index]));
        }
    }
    lines
}

fn format_edges(sourced_network: &SourcedNetwork) -> Vec<String> {
    let get_label = |protein| sourced_network.network.get_proteins().get_label(protein);
    sourced_network
        .network
        .get_edges()
        .iter()
        .map(|&(left, right)| format!("{}-{}", get_label(left), get_label(right)))
        .collect()
}

fn parse_edges(text: &str) -> Vec<String> {
    format_edges(&read_network(&Source::from_text("file", text)).unwrap())
}

#[test]
fn merges_across_aliases_isoforms_and_strains() {
    assert_eq!(
        merge_files(
            &[&build_intact_sample(), BIOGRID, "22\tP11111\n"],
            &Filter::default(),
            &TaxonMapping::PerTaxon
        ),
        ["4932 P11111-P22222 biogrid|intact|mine 2", "4932 P22222-P33333 intact 1"]
    );
}

#[test]
fn counts_dropped_rows_by_cause() {
    let source = Source::from_text("file", build_intact_sample());
    read_network(&source).unwrap();
    for cause in [
        "genetic interactions dropped",
        "interactions with a non-protein interactor dropped",
        "pairs across two species dropped",
        "links of a protein to itself dropped",
        "duplicate links merged",
    ] {
        assert!(
            source.get_diagnostics().contains(&ReadDiagnostic::Count(cause.into(), 1)),
            "{cause}"
        );
    }
}

#[test]
fn filters_by_method_score_publications_and_taxon() {
    let filter_edges =
        |filter, taxa| merge_files(&[&build_intact_sample(), BIOGRID], &filter, &taxa);
    let build_default_filter = Filter::default;
    let methods = vec!["affinity-capture".to_owned()];
    assert_eq!(
        filter_edges(Filter { methods, ..build_default_filter() }, TaxonMapping::PerTaxon),
        ["4932 P11111-P22222 biogrid 1"]
    );
    let excluded_methods = vec!["MI:0018".to_owned()];
    assert_eq!(
        filter_edges(Filter { excluded_methods, ..build_default_filter() }, TaxonMapping::PerTaxon)
            .len(),
        1
    );
    assert_eq!(
        filter_edges(
            Filter { min_score: Some(0.8), ..build_default_filter() },
            TaxonMapping::PerTaxon
        ),
        ["4932 P11111-P22222 intact 1", "4932 P22222-P33333 intact 1"]
    );
    assert_eq!(
        filter_edges(
            Filter { min_publications: 2, ..build_default_filter() },
            TaxonMapping::PerTaxon
        )
        .len(),
        1
    );
    let strain_mapping = TaxonMapping::Named([("sce", 559292)].into_iter().collect());
    assert_eq!(
        filter_edges(build_default_filter(), strain_mapping),
        ["sce P11111-P22222 biogrid|intact 2", "sce P22222-P33333 intact 1"]
    );
}

#[test]
fn accepts_decimal_suffix_and_rejects_invalid_taxon() {
    assert_eq!(
        parse_edges(&BIOGRID.replace("559292", "559292.0").replace("\t22", "\t22.0")),
        ["11-22"]
    );
    let error = read_network(&Source::from_text("file", BIOGRID.replace("559292", "559,292")));
    assert!(error.unwrap_err().to_string().contains("`559,292` is not a taxon id\n  --> file:2"));
}

#[test]
fn drops_negative_results() {
    let row = format_mitab_row(["uniprotkb:P11111", "uniprotkb:P22222"], [9606, 9606], "0915", 1);
    let build_extended_row =
        |negative| format!("{}{}\t{negative}\n", row.trim_end(), "\t-".repeat(20));
    assert_eq!(parse_edges(&build_extended_row("false")), ["P11111-P22222"]);
    assert!(parse_edges(&build_extended_row("true")).is_empty());
}

#[test]
fn accepts_string_score_on_both_scales() {
    let links = "protein1 protein2 combined_score\n9.a 9.b 700\n9.b 9.a 700\n9.a 9.c 699\n";
    for min_score in [0.7, 700.0] {
        let filter = Filter { min_score: Some(min_score), ..Filter::default() };
        assert_eq!(merge_files(&[links], &filter, &TaxonMapping::PerTaxon), ["9 9.a-9.b string 0"]);
    }
}

#[test]
fn distinguishes_sif_from_three_column_edge_list() {
    assert_eq!(parse_edges("a pp b c\nlone\nc pd d\n"), ["a-b", "a-c"]);
    assert_eq!(parse_edges("a\tcleaves\tb\nb\tcleaves\tc\n"), ["a-b", "b-c"]);
    assert_eq!(parse_edges("1\tGRID:7\t2\n"), ["1-2"]);
    assert_eq!(parse_edges("w\tpr\t0.9\nv\tpr\t0.5\n"), ["pr-v", "pr-w"]);
    assert_eq!(parse_edges("a\tb\tY2H\nc\tb\tTAP\n"), ["a-b", "b-c"]);
}

#[test]
fn labeled_taxon_maps_strain_to_species() {
    let find_taxon =
        |text: &str| find_labeled_taxon(&Source::from_text("file", text), "sce").unwrap();
    assert_eq!(
        (find_taxon(&build_intact_sample()), find_taxon(BIOGRID), find_taxon("a\tb\n")),
        (Some(4932), Some(4932), None)
    );
}

#[test]
fn mutated_input_does_not_panic() {
    let samples = [
        &build_intact_sample(),
        BIOGRID,
        "a pp b c\nlone\nc pd d\n",
        "protein1 protein2 combined_score\n9.a 9.b 700\n",
        "Uniprot_A\tUniprot_B\tpmid:method:quality\nP11111\tP22222\t1:0018:HT|2:0398:LC\n",
        "protein_a\tprotein_b\tsources\na\tb\tx|y\n",
    ];
    crate::fuzz::fuzz_reader(&samples, read_network);
}
