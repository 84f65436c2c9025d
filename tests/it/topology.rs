//! `topology`, `compare-networks` and `graphml`, and the edge lists that they read.

use cokin_tests::{Project, get_data_path};
use serde_json::{Value, json};

/// A triangle with a pendant node, and a disconnected edge.
const KITE_EDGES: &str = "a\tb\nb\tc\na\tc\nc\td\nx\ty\n";

fn run_topology(edges: impl AsRef<[u8]>) -> (Project, Value) {
    let project = Project::new();
    project.write_file("edges", edges);
    project.assert_success("topology --network edges --betweenness --rewirings 3 --out out");
    let summary = project.read_json("out/summary.json");
    (project, summary)
}

/// Asserts that `summary` has the metrics in `expected`, with numbers within `tolerance`.
#[track_caller]
pub fn assert_metrics(summary: &Value, expected: Value, tolerance: f64) {
    for (name, expected) in expected.as_object().unwrap() {
        let actual = summary.get(name).unwrap_or_else(|| panic!("summary has no metric `{name}`"));
        match actual.as_f64().zip(expected.as_f64()) {
            Some((a, b)) => assert!((a - b).abs() <= tolerance, "{name}: expected {b}, got {a}"),
            None => assert_eq!(actual, expected, "{name}"),
        }
    }
}

#[test]
fn metrics_match_manual_calculation() {
    let (project, summary) = run_topology(KITE_EDGES);
    let expected = json!({
        "nodes": 6, "edges": 5, "components": 2, "diameter": 2, "hubs": 1, "hub_hub_edges": 0,
        "mean_clustering": 7.0 / 9.0, "mean_clustering_with_zeros": 7.0 / 18.0, "mean_path": 9.0 / 7.0,
    });
    assert_metrics(&summary, expected, 1e-12);
    let nodes =
        project.read_rows("out/nodes.tsv", &["protein", "degree", "clustering", "betweenness"]);
    assert_eq!(nodes[2], ["c", "3", "0.333333", "2.000000"]);
    assert_eq!(nodes[3], ["d", "1", "", "0.000000"]);
}

#[test]
fn undefined_metrics_are_null() {
    let (_, empty_summary) = run_topology("protein_a\tprotein_b\n");
    let expected = json!({
        "nodes": 0, "edges": 0, "components": 0, "hubs": 0, "hub_hub_share": null,
        "mean_clustering": null, "mean_path": null, "diameter": null, "gamma": null, "rewired_p": null,
    });
    assert_metrics(&empty_summary, expected, 0.0);

    let (_, single_edge_summary) = run_topology("a\tb\n");
    let expected = json!({
        "nodes": 2, "mean_path": 1, "diameter": 1, "mean_clustering": null, "gamma": null,
        "assortativity": null, "power_law_alpha": null, "rewired_z": null,
    });
    assert_metrics(&single_edge_summary, expected, 0.0);

    let (_, star_summary) = run_topology("hub\ta\nhub\tb\nhub\tc\n");
    let expected = json!({
        "mean_clustering": 0, "mean_path": 1.5, "gamma": 1, "hubs": 1, "power_law_alpha": null,
    });
    assert_metrics(&star_summary, expected, 1e-12);
}

#[test]
fn edge_list_format_variants_parse_identically() {
    let encode_utf16 = |text: &str| {
        let code_units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        code_units.flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let expected = run_topology(KITE_EDGES).1;
    for variant in [
        format!("\u{feff}Source,Target\r\n{}", KITE_EDGES.replace('\t', ",").replace('\n', "\r\n"))
            .into(),
        format!("My network\n\nprotein 1;protein 2\n{}", KITE_EDGES.replace('\t', ";")).into(),
        format!("# exported\n{}b a\nd d\n", KITE_EDGES.replace('\t', " ")).into(),
        KITE_EDGES.replace('\t', " pp ").into(),
        encode_utf16(KITE_EDGES),
    ] {
        assert_eq!(run_topology(&variant).1, expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn invalid_edge_list_reports_location() {
    let project = Project::new();
    project.write_file("cut.tsv", "a\tb\nb\tc\nc\n");
    project.write_file("weights.tsv", "a\tb\t0.9\nb\tc\t0.8\nc\td\thigh\n");
    project.write_file("dates.tsv", "SEPT7\t2-Sep\n");
    project.write_file("matrix.tsv", "protein\tx\ty\tz\na\t1\t0\t1\nb\t0\t1\t1\n");
    for (file, cause, line) in [
        ("cut.tsv", "an edge requires two proteins", 3),
        ("weights.tsv", "`high` in column 3 is not a number", 3),
        ("dates.tsv", "converted to a date", 1),
        ("matrix.tsv", "is a matrix", 1),
    ] {
        let error = project.assert_failure(1, &format!("topology --network {file} --out out"));
        for substring in [cause, &format!("{file}:{line}"), "help:"] {
            assert!(error.contains(substring), "{error}");
        }
    }
}

#[test]
fn comparison_resolves_synonyms_and_ranks_by_weight() {
    let project = Project::new();
    project.write_file("edges.tsv", "b1\tb2\t0.9\nb2\tb3\t0.8\nb3\tb4\t0.7\nb4\tb5\t0.6\n");
    project.write_file("known.tsv", "thrA\tthrB\nthrC\toldD\nthrA\tthrC\nthrA\tlacZ\n");
    project.write_file("ids.tsv", "protein\tname\nb1\tthrA\nb2\tthrB\nb3\tthrC\nb4\tthrD|oldD\n");
    project.write_file("labels.tsv", "protein\trole\nb4\tX\nb5\t\n");
    let arguments = "compare-networks --network edges.tsv --reference known.tsv --out out";
    let error = project.assert_failure(1, arguments);
    assert!(error.contains("ids like `lacZ`") && error.contains("`idmap`"), "{error}");

    project.assert_success(&format!("{arguments} --idmap ids.tsv --labels labels.tsv"));
    // Of the three reference edges between its proteins, the network has two, at ranks 1 and 3.
    let expected = json!({
        "shared_nodes": 4, "shared_edges": 2, "findable_edges": 3, "precision_at_100": null,
        "average_precision": (1.0 + 2.0 / 3.0) / 3.0, "only_with_classified_neighbor": 1,
    });
    assert_metrics(&project.read_json("out/summary.json"), expected, 1e-12);
    assert_eq!(project.read_rows("out/only_in_network.tsv", &["protein"]), [["b5"]]);
}

#[test]
fn graphml_includes_table_and_directory_attributes() {
    let project = Project::new();
    project.write_file("edges.tsv", "protein_a\tprotein_b\tscore\tparalogs\na\tb\t0.9\tyes\n");
    project.write_file("genes.tsv", "protein\tname\tproduct\na\tthrA\t<kinase> & more\n");
    project.assert_success("mcl --network edges.tsv --out modules");
    project.assert_success(
        "graphml --network edges.tsv --attributes genes.tsv --attributes modules --out out",
    );
    insta::assert_snapshot!(project.read_file("out/network.graphml"), @r#"
    <?xml version="1.0" encoding="UTF-8"?>
    <graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="node0" for="node" attr.name="protein" attr.type="string"/>
    <key id="node1" for="node" attr.name="name" attr.type="string"/>
    <key id="node2" for="node" attr.name="product" attr.type="string"/>
    <key id="node3" for="node" attr.name="cluster" attr.type="int"/>
    <key id="edge0" for="edge" attr.name="paralogs" attr.type="string"/>
    <key id="weight" for="edge" attr.name="weight" attr.type="double"/>
    <graph edgedefault="undirected">
    <node id="a"><data key="node0">a</data><data key="node1">thrA</data><data key="node2">&lt;kinase&gt; &amp; more</data><data key="node3">1</data></node>
    <node id="b"><data key="node0">b</data><data key="node1">b</data><data key="node3">1</data></node>
    <edge source="a" target="b"><data key="weight">0.9</data><data key="edge0">yes</data></edge>
    </graph>
    </graphml>
    "#);
}

/// The expected values are from igraph 1.0, via xtask/peers/topology_igraph.py.
#[test]
#[ignore = "needs COKIN_DATA"]
fn physical_network_metrics_match_igraph() {
    let project = Project::new();
    let igraph: Value = serde_json::from_str(include_str!("topology_igraph.json")).unwrap();
    for (species, expected) in igraph.as_object().unwrap() {
        let network = get_data_path(&format!("eukaryotes/networks/{species}.tsv.gz"));
        let flag = if expected.get("max_betweenness").is_some() { "--betweenness" } else { "" };
        project.assert_success(&format!("topology --network {network} {flag} --out {species}"));
        let mut summary = project.read_json(&format!("{species}/summary.json"));
        if !flag.is_empty() {
            let scores = project.read_rows(&format!("{species}/nodes.tsv"), &["betweenness"]);
            let scores = scores.iter().map(|row| row[0].parse().unwrap());
            summary["max_betweenness"] = scores.fold(0.0, f64::max).into();
        }
        assert_metrics(&summary, expected.clone(), 1e-4);
    }
}

#[test]
fn warns_on_ids_differing_only_in_case() {
    let project = Project::new();
    let output = project
        .write_file("e", "thrA\tthrB\nTHRA\tthrC\n")
        .assert_success("topology --network e --out o");
    assert!(output.stderr.contains("`THRA` and `thrA` differ only in case"), "{}", output.stderr);
}
