use cokin_tests::Project;

const KINASE: &str =
    "MFWDKESRSPHESAPQYARKIWEMAAAVAPHQATIRSVINIIRLAQVEGLEMTQTHLLWSTPWCSIPQGNVNDRTEGTPNS";

const ONTOLOGY: &str = "format-version: 1.2
[Term]\nid: GO:0003674\nname: molecular_function\nnamespace: molecular_function
[Term]\nid: GO:0016301\nname: kinase activity\nnamespace: molecular_function\nis_a: GO:0003674
";

fn build_genbank() -> String {
    let (first_line, second_line) = KINASE.split_at(44);
    format!(
        r#"LOCUS       c1                        12 bp    DNA     linear   BCT 01-JAN-2020
FEATURES             Location/Qualifiers
     CDS             complement(1..>12)
                     /locus_tag="X_1"
                     /gene="abcK"
                     /product="kinase"
                     /GO_function="GO:0016301 - kinase activity [Evidence IEA]"
                     /translation="{first_line}
                     {second_line}"
ORIGIN
        1 ttaccatttc at
//
"#
    )
}

#[test]
fn export_round_trip_preserves_tables() {
    let project = Project::new();
    project.write_file("x.gbff", build_genbank());
    project.assert_success("proteins --files x.gbff --export genbank gff3 --out a");
    let columns = ["protein", "contig", "start", "end", "strand", "partial"];
    assert_eq!(project.read_rows("a/genes.tsv", &columns), [["X_1", "c1", "1", "12", "-", "yes"]]);
    assert_eq!(project.read_file("a/genome.gbff"), build_genbank());
    project.assert_success("proteins --files a/genome.gff3 --out b");
    for table in ["proteins.tsv", "genes.tsv", "annotations.tsv"] {
        assert_eq!(
            project.read_file(&format!("b/{table}")),
            project.read_file(&format!("a/{table}"))
        );
    }
}

#[test]
fn gff3_export_fails_without_coordinates() {
    let project = Project::new();
    project.write_file("x.faa", ">a\nMW\n");
    let message = project.assert_failure(1, "proteins --files x.faa --export gff3 --out a");
    assert!(message.contains("the files have no coordinates"), "{message}");
}

#[test]
fn electronic_genome_annotation_is_not_experimental() {
    let project = Project::new();
    project.write_file("x.gbff", build_genbank()).write_file("go.obo", ONTOLOGY);
    project.assert_success("proteins --files x.gbff --out p");
    for file in ["x.gbff", "p/annotations.tsv"] {
        project.assert_success(&format!(
            "annotations --ontology go.obo --files {file} --evidence all --out a"
        ));
        let rows = project.read_rows("a/annotations.tsv", &["protein", "term", "evidence"]);
        assert_eq!(rows, [["X_1", "GO:0016301", "IEA"]]);
    }
}

#[test]
fn missing_evidence_code_matches_default_filter_but_not_experimental() {
    let project = Project::new();
    let gff3 = "c\tBakta\tCDS\t1\t9\t.\t+\t0\tID=X_1;Dbxref=GO:0016301\n";
    project.write_file("x.gff3", gff3).write_file("go.obo", ONTOLOGY);
    project.assert_success("proteins --files x.gff3 --out p");
    for file in ["x.gff3", "p/annotations.tsv"] {
        let command = format!("annotations --ontology go.obo --files {file} --out a");
        assert!(!project.assert_success(&command).stderr.contains("warning"));
        assert_eq!(project.read_rows("a/annotations.tsv", &["protein"]), [["X_1"]]);
        project.assert_failure(1, &format!("{command} --evidence experimental"));
    }
}

#[test]
#[ignore = "needs DIAMOND"]
fn search_accepts_genome_directory() {
    let project = Project::new();
    project
        .write_file("genomes/x.gbff", build_genbank())
        .write_file("genomes/y.faa", format!(">short\nGTGG\n>Y_1\n{KINASE}\n"))
        .write_file("genomes/y.hypotheticals.faa", format!(">Y_1\n{KINASE}\n"))
        .write_file("genomes/y.fna", ">c\nATGAAA\n")
        .assert_success("search --proteomes genomes --out hits");
    for (genome, subject) in [("x", "X_1"), ("y", "Y_1")] {
        let table = project.read_file(&format!("hits/{genome}.tsv"));
        let rows = table.lines().filter(|line| !line.starts_with('#'));
        let pairs: Vec<Vec<_>> = rows.map(|row| row.split('\t').take(2).collect()).collect();
        assert_eq!(pairs, [["X_1", subject], ["Y_1", subject]]);
    }
}
