//! Tests for column name suffixes on paths, as in `FILE#protein_a=2`, and for layouts that are
//! detected without a suffix.

use cokin_tests::Project;

const SCREEN: &str = "plate\thit\tlure\np1\tfliC\tfliD\np2\tcheA\tfliD\n";

fn list_nodes(project: &Project, directory: &str) -> Vec<String> {
    project.read_rows(&format!("{directory}/nodes.tsv"), &["protein"]).concat()
}

#[test]
fn names_apply_on_command_line() {
    let project = Project::new();
    project.write_file("screen#1.tsv", SCREEN);
    project.assert_success("topology --network screen#1.tsv#protein_a=hit,protein_b=3 --out out");
    assert_eq!(list_nodes(&project, "out"), ["cheA", "fliC", "fliD"]);

    // An `=` in the column name suffix is not parsed as a label delimiter.
    for files in ["eco=screen#1.tsv#ignore=plate", "screen#1.tsv#ignore=plate"] {
        project.assert_success(&format!("interactions --files {files} --out merged"));
    }
    for (names, expected) in
        [("protein_a=orf", "its columns are: plate, hit, lure"), ("protein_a=", "NAME=COLUMN")]
    {
        let arguments = format!("topology --network screen#1.tsv#{names} --out out");
        let error = project.run_cokin(&arguments).stderr;
        assert!(error.starts_with("error") && error.contains(expected), "{error}");
    }
}

#[test]
fn changed_names_invalidate_cached_result() {
    let project = Project::new();
    project.write_file("screen.tsv", SCREEN);
    project.write_file(
        "flow.toml",
        r#"
        [params]
        left = "hit"
        [steps.copy]
        use = "command"
        inputs = { screen = "screen.tsv" }
        run = "cp {in.screen} {out.screen}"
        outputs = { screen = "copy.tsv" }
        [steps.from_path]
        use = "topology"
        network = "screen.tsv#protein_a={left},protein_b=lure"
        [steps.from_step]
        use = "topology"
        network = "@copy.screen#protein_a=plate,protein_b=lure"
        "#,
    );
    project.assert_success("run flow.toml --out out");
    assert_eq!(list_nodes(&project, "out/from_path"), ["cheA", "fliC", "fliD"]);
    assert_eq!(list_nodes(&project, "out/from_step"), ["fliD", "p1", "p2"]);

    project.assert_success("run flow.toml --out out --set left=plate");
    assert_eq!(list_nodes(&project, "out/from_path"), ["fliD", "p1", "p2"]);
}

#[test]
fn proteins_reads_known_layout_and_compound_names() {
    let project = Project::new();
    let names: String = (5..=17).map(|number| format!("\tname{number}")).collect();
    let row = format!("p1\t1.X\t1e-50\t200{}\tCOG1@1\tNA\tL\tRecombinase", "\t".repeat(14));
    project.write_file("emapper.txt", format!("#query_name\tseed\tevalue\tscore{names}\n{row}\n"));
    project.write_file(
        "pombase.tsv",
        "gene_systematic_id\tgene_name\tgene_product\nS1\tabc1\tkinase\n",
    );
    for (file, expected) in
        [("emapper.txt", ["p1", "Recombinase"]), ("pombase.tsv", ["S1", "kinase"])]
    {
        project.assert_success(&format!("proteins --files {file} --out out"));
        assert_eq!(project.read_rows("out/proteins.tsv", &["protein", "product"]), [expected]);
    }
}
