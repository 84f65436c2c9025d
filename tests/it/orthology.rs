//! `mcl` and `orthomcl`.

use std::collections::HashMap;
use std::process::Command;

use cokin_tests::{Project, get_data_path};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const TRIANGLES: &str = "a\tb\nb\tc\nc\ta\nc\tx\nx\ty\ny\tz\nz\tx\n";

#[test]
fn mcl_output_is_valid_network_input() {
    let project = Project::new();
    project.write_file("edges.tsv", TRIANGLES);
    project.assert_success("mcl --network edges.tsv --inflation 2 --out modules");
    let expected = "protein\tcluster\na\t1\nb\t1\nc\t1\nx\t2\ny\t2\nz\t2\n";
    assert_eq!(project.read_file("modules/clusters.tsv"), expected);
    project.assert_success("topology --network modules --out shape");
    assert_eq!(project.read_json("shape/summary.json")["components"], 2);
}

#[test]
fn mcl_preserves_paralog_flags() {
    let project = Project::new();
    project.write_file("edges.tsv", "protein_a\tprotein_b\tparalogs\na\tb\tyes\nx\ty\tno\n");
    project.assert_success("mcl --network edges.tsv --out modules");
    assert_eq!(project.read_file("modules/edges.tsv"), project.read_file("edges.tsv"));
}

#[test]
fn mcl_uses_weights_and_rejects_negative_weight() {
    let project = Project::new();
    project.write_file("chain.tsv", "a\tb\t9\nb\tc\t9\nc\td\t0.1\nd\te\t9\n");
    project.assert_success("mcl --network chain.tsv --out out");
    assert_eq!(
        project.read_rows("out/clusters.tsv", &["cluster"]).concat(),
        ["1", "1", "1", "2", "2"]
    );

    project.write_file("negative.tsv", "a\tb\t-0.9\n");
    let error = project.assert_failure(1, "mcl --network negative.tsv --out negative");
    assert!(error.contains("`a` and `b` has the negative weight -0.9"), "{error}");
}

#[test]
fn empty_network_has_no_clusters() {
    let project = Project::new();
    project.write_file("edges.tsv", "protein_a\tprotein_b\n");
    assert!(
        project.assert_success("mcl --network edges.tsv --out out").stderr.contains("no links")
    );
    assert!(project.read_json("out/summary.json")["largest"].is_null());
}

#[test]
#[ignore = "needs mcl"]
fn clusters_match_reference_mcl() {
    let (project, mut rng) = (Project::new(), ChaCha8Rng::seed_from_u64(1));
    for (node_count, inflation) in [(80, "2"), (400, "1.5"), (600, "1.4"), (300, "5")] {
        let mut generate_edge = |source: u32| {
            let target = (source + rng.random_range(1..node_count / 4)) % node_count;
            format!("p{source}\tp{target}\t{}\n", rng.random_range(1..1000))
        };
        project.write_file(
            "edges.abc",
            (0..3 * node_count).map(|index| generate_edge(index % node_count)).collect::<String>(),
        );
        let output_directory = format!("out{node_count}");
        project.assert_success(&format!(
            "mcl --network edges.abc --inflation {inflation} --out {output_directory}"
        ));
        let rows =
            project.read_rows(&format!("{output_directory}/clusters.tsv"), &["protein", "cluster"]);
        let actual = rows.chunk_by(|a, b| a[1] == b[1]);
        let mut actual: Vec<Vec<_>> =
            actual.map(|cluster_rows| cluster_rows.iter().map(|row| &*row[0]).collect()).collect();

        let mut mcl = Command::new("mcl");
        mcl.arg(project.get_path("edges.abc")).args(["--abc", "-I", inflation, "-o", "-"]);
        let expected = String::from_utf8(mcl.output().unwrap().stdout).unwrap();
        let mut expected: Vec<Vec<_>> =
            expected.lines().map(|line| line.split('\t').collect()).collect();
        expected.iter_mut().for_each(|members| members.sort_unstable());
        [&mut actual, &mut expected].into_iter().for_each(|clusters| clusters.sort_unstable());
        assert_eq!(actual, expected, "{node_count} nodes");
    }
}

/// Creates two proteomes, one with a duplicated gene, and their reciprocal hits.
fn create_two_species_project() -> Project {
    let project = Project::new();
    let format_fasta =
        |ids: [&str; 3]| ids.map(|id| format!(">{id}\n{}\n", "MKLEFQ".repeat(10))).concat();
    project.write_file("proteomes/hsa.faa", format_fasta(["HBA1", "HBA2", "sp|P04637|P53_HUMAN"]));
    project.write_file("proteomes/mmu.faa", format_fasta(["Hba", "Trp53", "Alone"]));
    let hits = [
        ("HBA1", "Hba", "1e-50"),
        ("HBA2", "Hba", "1e-40"),
        ("HBA1", "HBA2", "1e-80"),
        ("sp|P04637|P53_HUMAN", "Trp53", "0.0"),
    ];
    let format_hit =
        |a, b, evalue| format!("{a}\t{b}\t90\t60\t6\t0\t1\t60\t1\t60\t{evalue}\t100\n");
    project.write_file(
        "hits.tsv",
        hits.map(|(a, b, evalue)| format_hit(a, b, evalue) + &format_hit(b, a, evalue)).concat(),
    );
    project
}

#[test]
fn groups_use_orthomcl_format_and_load_as_profiles() {
    let project = create_two_species_project();
    project.assert_success("orthomcl --hits hits.tsv --proteomes proteomes --out groups");
    let expected = "OG_1: hsa|HBA1 hsa|HBA2 mmu|Hba\nOG_2: hsa|P04637 mmu|Trp53\n";
    assert_eq!(project.read_file("groups/groups.txt"), expected);
    let relations = project.read_rows("groups/pairs.tsv", &["relation"]).concat();
    assert_eq!(relations, ["in-paralog", "ortholog", "co-ortholog", "ortholog"]);

    project.assert_success("profile --groups groups --out profiles");
    assert_eq!(
        project.read_rows("profiles/profiles.tsv", &["hsa", "mmu"]),
        [["1", "1"], ["1", "1"]]
    );
}

#[test]
fn invalid_hits_report_cause() {
    let project = create_two_species_project();
    let hits = project.read_file("hits.tsv");
    let unidirectional_hits: String = hits.split_inclusive('\n').step_by(2).collect();
    for (hits, cause) in [
        (unidirectional_hits, "in both directions"),
        (hits.replace("H", "X").replace("Trp", "X"), "the FASTA files that were searched"),
        ("qseqid\tsseqid\tevalue\tbitscore\nHBA1\tHba\t0\t99\n".to_owned(), "`min-coverage`"),
    ] {
        project.write_file("bad.tsv", hits);
        let error =
            project.assert_failure(1, "orthomcl --hits bad.tsv --proteomes proteomes --out out");
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs COKIN_DATA and gzip"]
fn groups_recover_homologene_human_mouse_pairs() {
    let project = Project::new();
    let (hits, proteomes) =
        (get_data_path("eukaryotes/hits"), get_data_path("eukaryotes/sequences"));
    project.assert_success(&format!("orthomcl --hits {hits} --proteomes {proteomes} --out out"));
    let groups = project.read_file("out/groups.txt");
    assert!((14_500..16_000).contains(&groups.lines().count()));
    let members = groups
        .lines()
        .enumerate()
        .flat_map(|(index, line)| line.split(' ').map(move |id| (id, index)));
    let group_by_protein: HashMap<_, _> = members.collect();

    let decompress_file = |path: &str| {
        let output = Command::new("gzip").args(["-dc", &get_data_path(path)]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let searched_ids = ["hsa", "mmu"].map(|species| {
        let fasta = decompress_file(&format!("eukaryotes/sequences/{species}.fasta.gz"));
        let ids = fasta.lines().filter_map(|line| line.strip_prefix('>')?.split(' ').next());
        ids.map(|id| format!("{species}|{id}")).collect::<std::collections::HashSet<_>>()
    });
    let (mut pair_count, mut same_group_count) = (0, 0);
    for line in decompress_file("eukaryotes/groups_homologene.txt.gz").lines() {
        let filter_ids =
            |species| line.split(' ').filter(|id| id.starts_with(species)).collect::<Vec<_>>();
        if let (&[human], &[mouse]) = (&filter_ids("hsa|")[..], &filter_ids("mmu|")[..])
            && searched_ids[0].contains(human)
            && searched_ids[1].contains(mouse)
        {
            pair_count += 1;
            same_group_count += usize::from(
                group_by_protein
                    .get(human)
                    .is_some_and(|group| group_by_protein.get(mouse) == Some(group)),
            );
        }
    }
    assert!(
        pair_count > 10_000 && 100 * same_group_count >= 95 * pair_count,
        "{same_group_count} of {pair_count} pairs are in the same group"
    );
}
