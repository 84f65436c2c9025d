//! Integration tests for the `gene-context` step.

use cokin_tests::{Project, get_data_path};

const ARGUMENTS: &str = "gene-context --genome mine.faa --panel panel --hits hits --out out";

/// Formats genes of 900 bases on the forward strand, with Prodigal's headers.
fn format_genome(starts: &[u32]) -> String {
    let format_gene = |(number, start): (u32, &u32)| {
        format!(">c_{number} # {start} # {} # 1 # ID=1_{number}\nMKVLEAQ\n", start + 899)
    };
    (1..).zip(starts).map(format_gene).collect()
}

/// Creates a project whose query genome has the operon `c_1 c_2` and the distant genes `c_3` and
/// `c_4`. The orthologs of `c_3` and `c_4` are adjacent in all four panel genomes.
fn create_project() -> Project {
    let project = Project::new();
    project.write_file("mine.faa", format_genome(&[1, 901, 5001, 9001]));
    for name in ["p", "q", "r", "s"] {
        project.write_file(&format!("panel/{name}.faa"), format_genome(&[1, 921]));
        let format_hit = |(query, subject)| {
            format!("mine|c_{query}\t{name}|c_{subject}\t50\t7\t0\t0\t1\t7\t1\t7\t1e-30\t99\n")
        };
        project.write_file(&format!("hits/{name}.tsv"), [(3, 1), (4, 2)].map(format_hit).concat());
    }
    project
}

#[test]
fn writes_operon_and_conserved_neighbor_links_as_network() {
    let project = create_project();
    project.assert_success(ARGUMENTS);
    // The four genomes are identical and have a total weight of 1, so the neighbourhood score is 1
    // / (1 + 4).
    let columns = ["protein_a", "protein_b", "operon", "neighbourhood", "near_genomes"];
    let expected =
        [["c_1", "c_2", "0.951229", "0.000000", "0"], ["c_3", "c_4", "0.000000", "0.200000", "4"]];
    assert_eq!(project.read_rows("out/edges.tsv", &columns), expected);
    let partners = project.read_rows("out/partners.tsv", &["protein", "partner"]);
    assert_eq!(partners[..2], [["c_1", "c_2"], ["c_2", "c_1"]]);

    project.assert_success("mcl --network out --out modules");
    let columns = ["protein_a", "protein_b", "score"];
    let get_scores = |file| -> Vec<f64> {
        project.read_rows(file, &columns).iter().map(|row| row[2].parse().unwrap()).collect()
    };
    assert_eq!(get_scores("modules/edges.tsv"), get_scores("out/edges.tsv"));
}

#[test]
fn missing_coordinates_use_panel_evidence_and_emit_note() {
    let project = create_project();
    project
        .write_file("mine.faa", String::from_iter((1..=4).map(|i| format!(">c_{i}\nMKVLEAQ\n"))));
    let output = project.assert_success(ARGUMENTS);
    assert!(output.stderr.contains("`genome` has no coordinates"), "{}", output.stderr);
    let rows = project.read_rows("out/edges.tsv", &["protein_a", "protein_b", "operon"]);
    assert_eq!(rows, [["c_3", "c_4", ""]]);
}

#[test]
fn rejects_missing_or_mismatched_hit_table() {
    let project = create_project();
    project.write_file("panel/t.faa", format_genome(&[1]));
    let stderr = project.assert_failure(1, ARGUMENTS);
    assert!(stderr.contains("`hits` has no table for genome `t`"), "{stderr}");
    project.write_file("hits/t.tsv", "c_1\tWP_1.1\t50\t7\t0\t0\t1\t7\t1\t7\t1e-30\t99\n");
    let stderr = project.assert_failure(1, ARGUMENTS);
    assert!(stderr.contains("`WP_1.1`, but genome `t` has ids such as `c_1`"), "{stderr}");
}

#[test]
#[ignore = "needs DIAMOND and COKIN_DATA"]
fn real_panel_links_meet_precision_threshold() {
    let project = Project::new();
    let genome = get_data_path("genomes/genbank/Escherichia_coli_K12.gbff.gz");
    let names =
        ["Aquifex_aeolicus", "Thermotoga_maritima", "Lactococcus_lactis", "Buchnera_aphidicola"];
    let panel = names.map(|name| get_data_path(&format!("genomes/panel/{name}.faa.gz"))).join(" ");
    project.assert_success(&format!(
        "search --queries {genome} --proteomes {panel} {genome} --sensitivity mid-sensitive --out hits"
    ));
    project.assert_success(&format!(
        "gene-context --genome {genome} --panel {panel} {genome} --hits hits --min-score 0.5 --out out"
    ));
    let mut own_species = project.read_rows("out/panel.tsv", &["own_species", "genome"]);
    own_species.retain(|row| row[0] == "yes");
    assert_eq!(own_species, [["yes", "Escherichia_coli_K12"]]);

    let truth = get_data_path("genomes/truth/Escherichia_coli_groups.tsv.gz");
    let truth = std::process::Command::new("gzip").args(["-dc", &truth]).output().unwrap().stdout;
    let rows =
        project.write_file("truth.tsv", truth).read_rows("truth.tsv", &["protein", "pathway"]);
    let find_pathways = |id: &String| {
        rows.iter().find(|row| row[0] == *id && !row[1].is_empty()).map(|row| &row[1])
    };
    let judge_link = |link: &Vec<String>| {
        let (first, second) = (find_pathways(&link[0])?, find_pathways(&link[1])?);
        Some(first.split('|').any(|pathway| second.contains(pathway)))
    };
    let links = project.read_rows("out/edges.tsv", &["protein_a", "protein_b"]);
    let verdicts: Vec<_> = links.iter().filter_map(judge_link).collect();
    let true_count = verdicts.iter().filter(|&&is_true| is_true).count();
    assert!(
        true_count > 500 && 10 * true_count >= 7 * verdicts.len(),
        "{true_count} of {}",
        verdicts.len()
    );
}
