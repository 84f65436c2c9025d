use cokin_tests::{Project, get_data_path};

const PROKKA_TABLE: &str = "locus_tag\tftype\tlength_bp\tgene\tEC_number\tCOG\tproduct
X_1\tCDS\t9\tdusB\t1.3.1.-\tCOG0042\tsynthase B
X_2\tCDS\t9\t\t\t\thypothetical protein
";

const COLUMNS: &[&str] = &["protein", "name", "product", "cog", "hypothetical"];

#[test]
fn maps_prokka_cog_ids_to_categories() {
    let project = Project::new();
    project
        .write_file("x.tsv", PROKKA_TABLE)
        .write_file("cog.tab", b"COG0042\tJK\ttRNA synthase \xe9\tDusA\t\t\t\n");
    let stderr = project.assert_success("proteins --files x.tsv --out p").stderr;
    assert!(stderr.contains("cog-20.def.tab"), "{stderr}");
    project.assert_success("proteins --files x.tsv --files cog.tab --out p");
    assert_eq!(
        project.read_rows("p/proteins.tsv", COLUMNS),
        [
            ["X_1", "dusB", "synthase B", "J|K", "no"],
            ["X_2", "", "hypothetical protein", "", "yes"]
        ]
    );

    project.assert_success("proteins --files p --out again");
    assert_eq!(project.read_file("again/proteins.tsv"), project.read_file("p/proteins.tsv"));
}

#[test]
fn hypothetical_is_empty_without_descriptions() {
    let project = Project::new();
    project.write_file("x.faa", ">a\nMW\n").assert_success("proteins --files x.faa --out p");
    assert_eq!(project.read_rows("p/proteins.tsv", COLUMNS), [["a", "", "", "", ""]]);
}

#[test]
fn fills_missing_fields_from_best_hit() {
    let project = Project::new();
    project.write_file("x.faa", ">a\nMW\n>b my kinase\nMW\n>c\nMW\n");
    project.write_file(
        "known.csv",
        "protein,name,product,cog\nk1,fliC,flagellin,N\nk2,thrA,kinase,E\n",
    );
    let hits = "qseqid,sseqid,evalue,bitscore\na,k2,0,90\na,k1,0,200\nb,k2,0,90\nc,k1,1e-6,40\n";
    project.write_file("hits.csv", hits);
    project.assert_success("proteins --files x.faa --relative known.csv --hits hits.csv --out p");
    assert_eq!(
        project.read_rows("p/proteins.tsv", &["product", "cog", "borrowed_from"]),
        [["flagellin", "N", "k1"], ["my kinase", "E", "k2"], ["", "", ""]]
    );
    let stderr = project
        .assert_failure(1, "proteins --files known.csv --relative x.faa --hits hits.csv --out p");
    assert!(stderr.contains("no hit matches proteins of both genomes"), "{stderr}");
}

#[test]
#[ignore = "needs COKIN_DATA"]
fn merges_k12_fasta_and_gff3_records() {
    let project = Project::new();
    let [fasta, gff] =
        ["faa", "gff3"].map(|extension| get_data_path(&format!("bacteria/ecoli.{extension}.gz")));
    project.assert_success(&format!("proteins --files {fasta} --files {gff} --out p"));
    let rows = project.read_rows("p/proteins.tsv", COLUMNS);
    // The FASTA file has 4,240 proteins, and lacks the second isoform of dnaX.
    assert_eq!(rows.len(), 4241);
    assert_eq!(rows[0][..2], ["YP_009518751.1", "dnaX"]);
    assert_eq!(rows[3], ["b0003", "thrB", "homoserine kinase", "", "no"]);
}
