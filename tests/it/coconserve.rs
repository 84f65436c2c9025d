use cokin_tests::{Project, get_data_path, get_example_path};

/// fliC and fliD have r = 0.8, fliE equals fliD, and thrA is the complement of fliD.
const PROFILES: &str = "protein g1 g2 g3 g4 g5 g6 g7 g8 g9
fliC 1 1 1 1 0 0 0 0 0
fliD 1 1 1 1 1 0 0 0 0
fliE 1 1 1 1 1 0 0 0 0
thrA 0 0 0 0 0 1 1 1 1
rpoB 1 1 1 1 1 1 1 1 1
";

fn create_project() -> Project {
    let project = Project::new();
    project
        .write_file("p.txt", PROFILES)
        .write_file("tree.nwk", "((g1,g2),(g3,g4),(g5,g6),(g7,g8),g9);");
    project
}

/// Runs `coconserve` with `flags`, and returns the rows of `edges.tsv`, space-separated.
fn compute_edges(project: &Project, flags: &str) -> Vec<String> {
    project.assert_success(&format!("coconserve --profiles p.txt --out n {flags}"));
    project.read_file("n/edges.tsv").lines().skip(1).map(|row| row.replace('\t', " ")).collect()
}

fn read_metric(project: &Project, directory: &str, column: &str) -> f64 {
    project.read_rows(&format!("{directory}/summary.tsv"), &[column])[0][0].parse().unwrap()
}

/// Creates a project with the E. coli profiles in the directory `p`.
fn create_ecoli_project() -> Project {
    let (project, matrix) = (Project::new(), get_example_path("ecoli/evalues.tsv.gz"));
    project.assert_success(&format!("profile --matrix {matrix} --values evalue --out p"));
    project
}

#[test]
fn excludes_pair_at_exact_threshold() {
    let project = create_project();
    assert_eq!(compute_edges(&project, ""), ["fliD fliE 1.000000"]);
    assert_eq!(
        compute_edges(&project, "--threshold 0.79"),
        ["fliC fliD 0.800000", "fliC fliE 0.800000", "fliD fliE 1.000000"]
    );
}

#[test]
fn two_genome_profile_produces_no_link() {
    let project = Project::new();
    project.write_file("p.txt", "protein g1 g2 g3 g4 g5\na 1 1 0 0 0\nb 1 1 0 0 0\n");
    for flags in ["", "--min-share 0.01"] {
        assert!(compute_edges(&project, flags).is_empty(), "{flags}");
    }
    for flags in ["--min-share 0", "--min-genomes 2"] {
        assert_eq!(compute_edges(&project, flags), ["a b 1.000000"], "{flags}");
    }
}

#[test]
fn applies_measure_direction_and_top_options() {
    let project = create_project();
    let negative_edges = ["fliD thrA -1.000000", "fliE thrA -1.000000"];
    assert_eq!(compute_edges(&project, "--direction negative"), negative_edges);
    // The two top-scoring partners of fliC have equal scores, so both edges are retained.
    let top_edges = ["fliC fliD 0.800000", "fliC fliE 0.800000", "fliD fliE 1.000000"];
    assert_eq!(compute_edges(&project, "--measure jaccard --threshold 0.1 --top 1"), top_edges);
    // The entropy of 5 in 9.
    let mutual_information_edges =
        compute_edges(&project, "--measure mutual-information --threshold 0.8");
    assert_eq!(mutual_information_edges, ["fliD fliE 0.991076"]);
}

#[test]
fn default_threshold_depends_on_measure() {
    let (project, tree) = (create_ecoli_project(), get_example_path("ecoli/taxonomy.nwk"));
    for (measure, expected_edge_count) in [
        ("pearson", 6_501.0),
        ("jaccard", 6_130.0),
        ("mutual-information", 6_254.0),
        ("co-transitions", 6_664.0),
        ("gain-loss", 6_343.0),
        ("weighted-pearson", 6_617.0),
        ("transition-information", 6_343.0),
    ] {
        project.assert_success(&format!(
            "coconserve --profiles p --tree {tree} --measure {measure} --out n"
        ));
        assert_eq!(read_metric(&project, "n", "edges"), expected_edge_count, "{measure}");
    }
}

#[test]
fn explicit_default_threshold_hits_cache() {
    let project = create_project();
    let workflow = "[steps.network]\nuse = 'coconserve'\nprofiles = 'p.txt'\n";
    project.write_file("w.toml", workflow).assert_success("run w.toml");
    project.write_file("w.toml", format!("{workflow}threshold = 0.8")).assert_success("run w.toml");
    assert_eq!(project.list_jobs("results/w", "ran"), [""; 0]);
}

#[test]
fn tree_measures_count_shared_transition_once() {
    let project = create_project();
    // One shared transition in 9 positions, with a multiple-testing correction for 6 pairs.
    let tested_edges =
        compute_edges(&project, "--measure co-transitions --tree tree.nwk --threshold 0.8");
    assert_eq!(tested_edges, ["fliD fliE 1.000000 1.111e-1 6.667e-1"]);
    assert!(
        compute_edges(&project, "--measure co-transitions --tree tree.nwk --max-p 0.05").is_empty()
    );
    // The entropy of 1 in 8.
    let flags = "--measure transition-information --tree tree.nwk --threshold 0.14";
    assert_eq!(compute_edges(&project, flags), ["fliD fliE 0.543564"]);
}

#[test]
fn flags_or_drops_paralog_edges() {
    let project = create_project();
    project.write_file("self.tsv", "fliE\tfliD\t40\t99\t0\t0\t1\t99\t1\t99\t1e-30\t120\n");
    let flagged_edges = compute_edges(&project, "--threshold 0.79 --hits self.tsv");
    assert_eq!(flagged_edges[1..], ["fliC fliE 0.800000 no", "fliD fliE 1.000000 yes"]);
    assert_eq!(
        compute_edges(&project, "--threshold 0.79 --hits self.tsv --drop-paralogs"),
        flagged_edges[..2]
    );
}

#[test]
fn sorts_named_partners_by_descending_score() {
    let project = create_project();
    project.write_file("names.csv", "protein,product\nfliC,flagellin\nfliD,cap\nfliE,unknown\n");
    compute_edges(&project, "--threshold 0.79 --names names.csv");
    let rows = project.read_rows("n/partners.tsv", &["protein", "partner_product"]);
    assert_eq!(rows[4..], [["fliE", "cap"], ["fliE", "flagellin"]]);
}

#[test]
fn invalid_options_report_cause_and_hint() {
    let project = create_project();
    project
        .write_file("few.nwk", "(g1,g2);")
        .write_file("other.csv", "a,b,40,9,0,0,1,9,1,9,0,99\n");
    for (exit_code, flags, cause) in [
        (2, "--measure gain-loss", "requires `tree`"),
        (2, "--min-share 0.6 --max-share 0.5", "`min-share` = 0.6 is above `max-share` = 0.5"),
        (2, "--precision 0.8", "`precision` requires `labels`"),
        (2, "--precision 0.8 --threshold 0.8", "`threshold` would have no effect"),
        (1, "--measure gain-loss --tree few.nwk", "no leaf for 7 of 9 genomes, such as `g3`"),
        (1, "--hits other.csv", "`hits` has ids like `a` and `b`"),
        (1, "--threshold 0 --max-links 2", "more than 2 pairs score above `threshold`"),
    ] {
        let stderr = project
            .assert_failure(exit_code, &format!("coconserve --profiles p.txt --out n {flags}"));
        assert!(stderr.contains(cause) && stderr.contains("help:"), "{stderr}");
    }
}

#[test]
fn ecoli_edge_counts_match_reference() {
    let project = create_ecoli_project();
    for (threshold, expected_edge_count) in [(0.7, 20_214.0), (0.8, 6_501.0), (0.9, 2_411.0)] {
        project.assert_success(&format!("coconserve --profiles p --threshold {threshold} --out n"));
        let actual = ["compared", "edges"].map(|column| read_metric(&project, "n", column));
        assert_eq!(actual, [2_841.0, expected_edge_count]);
    }
}

#[test]
fn precision_selects_lowest_sufficient_threshold() {
    let (project, genes) = (create_ecoli_project(), get_example_path("ecoli/genes.tsv.gz"));
    project.assert_success(&format!(
        "coconserve --profiles p --labels {genes} --precision 0.75 --out n"
    ));
    let curve = project.read_rows("n/precision.tsv", &["above", "edge_precision"]);
    let mut curve = curve
        .iter()
        .map(|row| [0, 1].map(|column_index| row[column_index].parse::<f64>().unwrap()));
    let chosen_point =
        ["chosen_threshold", "edge_precision"].map(|column| read_metric(&project, "n", column));
    assert_eq!(curve.find(|[_, precision]| *precision >= 0.75), Some(chosen_point));
}

#[test]
fn workflow_and_subcommand_write_identical_edges() {
    let project = create_project();
    let workflow = r#"
        steps.profiles = { use = "profile", matrix = "p.txt" }
        steps.network = { use = "coconserve", profiles = "@profiles", threshold = 0.5 }"#;
    project.write_file("w.toml", workflow).assert_success("run w.toml --threads 3");
    for profiles in ["p.txt", "results/w/profiles", "results/w/profiles/profiles.tsv"] {
        project
            .assert_success(&format!("coconserve --profiles {profiles} --threshold 0.5 --out n"));
        assert_eq!(
            project.read_file("n/edges.tsv"),
            project.read_file("results/w/network/edges.tsv")
        );
    }
}

#[test]
#[ignore = "needs COKIN_DATA"]
fn full_data_edge_counts_match_reference() {
    let project = Project::new();
    let count_edges = |profiles: &str, flags: &str| {
        project.assert_success(&format!("coconserve --profiles {profiles} --out n {flags}"));
        read_metric(&project, "n", "edges") as u64
    };
    let (matrix, genomes) =
        (get_data_path("bacteria/ecoli_evalues.tsv.gz"), get_data_path("bacteria/genomes.tsv"));
    for (set, expected_edge_count) in
        [("motile", 26_977), ("proteobacteria", 20_080), ("aerobic", 13_037)]
    {
        project.assert_success(&format!(
            "profile --matrix {matrix} --values evalue --genomes {genomes} --where {set}=yes --out p"
        ));
        assert_eq!(count_edges("p", ""), expected_edge_count, "{set}");
    }
    assert_eq!(count_edges(&get_data_path("bacteria/ecoli_cog_profiles_2041.tsv.gz"), ""), 10_314);
    let unfiltered_flags = "--min-share 0 --max-share 1";
    assert_eq!(
        count_edges(&get_data_path("bacteria/families_47615x446.tsv.gz"), unfiltered_flags),
        2_156_826
    );
    let strict_flags = "--threshold 0.95 --min-share 0.02 --max-share 0.98";
    assert_eq!(
        count_edges(&get_data_path("eukaryotes/human_profiles_972.tsv.gz"), strict_flags),
        2_409_365
    );
}

#[test]
#[ignore = "needs COKIN_DATA"]
fn transition_information_outperforms_pearson() {
    let (project, tree) = (create_ecoli_project(), get_example_path("ecoli/taxonomy.nwk"));
    let string_db_path = get_data_path("bacteria/511145.protein.physical.links.v12.0.txt.gz");
    let compute_average_precision = |measure| {
        project.assert_success(&format!(
            "coconserve --profiles p --tree {tree} --measure {measure} --threshold 0 --out n"
        ));
        project.assert_success(&format!(
            "compare-networks --network n --reference {string_db_path} --min-reference-score 700 --out c"
        ));
        format!("{:.4}", read_metric(&project, "c", "average_precision"))
    };
    let measures = ["pearson", "co-transitions", "transition-information"];
    assert_eq!(measures.map(compute_average_precision), ["0.0317", "0.0351", "0.0388"]);
}
