//! Tests for the evidence sources, the species and ID joins, and the GAF output of the `predict`
//! step.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use cokin_tests::Project;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::predict::format_hit;

const PREDICT: &str = "predict --ontology go.obo --annotations known.tsv --out out";

fn format_term(number: usize) -> String {
    format!("GO:{number:07}")
}

/// Creates a project whose ontology contains the terms 1 to 41, all direct children of the root.
fn create_project() -> Project {
    let mut ontology = "[Term]\nid: GO:0008150\nnamespace: biological_process\n".to_owned();
    for term in (1..42).map(format_term) {
        writeln!(ontology, "\n[Term]\nid: {term}\nname: process\nis_a: GO:0008150").unwrap();
    }
    let project = Project::new();
    project.write_file("go.obo", ontology);
    project
}

fn read_cells(project: &Project, file: &str, columns: &[&str]) -> Vec<String> {
    project.read_rows(&format!("out/{file}"), columns).iter().map(|row| row.join(" ")).collect()
}

fn read_scores(project: &Project) -> BTreeMap<String, f64> {
    let rows = project.read_rows("out/predictions.tsv", &["term", "score"]);
    rows.into_iter().map(|row| (row[0].clone(), row[1].parse().unwrap())).collect()
}

/// Runs `predict` with every evidence source on two randomly generated species, with many tied
/// scores. Protein `n` has the ID `dog_ids[n]` in `dog`, and `cN` in `cat`. Returns the sorted
/// rows, with each ID replaced by `n`.
fn predict_with_ids(seed: u64, dog_ids: &[String]) -> Vec<String> {
    let (project, mut rng, count) =
        (create_project(), ChaCha8Rng::seed_from_u64(seed), dog_ids.len());
    let cat_ids: Vec<_> = (0..count).map(|number| format!("c{number}")).collect();
    let species_ids = [("cat", &cat_ids[..]), ("dog", dog_ids)];
    let format_label = |species: usize, number: usize| {
        let (name, ids) = species_ids[species];
        format!("{name}|{}", ids[number % count])
    };
    let mut known = "protein\tterm\tspecies\n".to_owned();
    let mut profiles =
        format!("protein{}\n", (0..12).map(|genome| format!("\tg{genome}")).collect::<String>());
    let (mut hits, mut links) = (String::new(), String::new());
    for (species, (name, ids)) in species_ids.into_iter().enumerate() {
        let mut network = "protein_a\tprotein_b\n".to_owned();
        for (number, id) in ids.iter().enumerate() {
            let label = format_label(species, number);
            for _ in 0..rng.random_range(0..3) {
                writeln!(
                    known,
                    "{id}\t{}\t{name}",
                    format_term(1 + number % 6 + rng.random_range(0..2))
                )
                .unwrap();
            }
            for offset in 0..rng.random_range(0..12) {
                hits += &format_hit(
                    &label,
                    &format_label(rng.random_range(0..2), number + 6 * offset),
                    100,
                );
            }
            writeln!(network, "{id}\t{}", ids[(number + 6) % count]).unwrap();
            writeln!(network, "{id}\t{}", ids[0]).unwrap();
            writeln!(links, "{label}\t{}\t0.5", format_label(species, number + 12)).unwrap();
            let presences =
                (0..12).map(|genome| ["\t0", "\t1"][usize::from((genome + number % 2) % 3 == 0)]);
            writeln!(profiles, "{label}{}", presences.collect::<String>()).unwrap();
        }
        project.write_file(&format!("{name}.tsv"), network);
    }
    let format_group =
        |number| format!("G{number}: {} {}\n", format_label(0, number), format_label(1, number));
    project
        .write_file("known.tsv", known)
        .write_file("hits.tsv", hits)
        .write_file("links.tsv", links)
        .write_file("profiles.tsv", profiles)
        .write_file("groups.txt", (0..count / 2).map(format_group).collect::<String>())
        .assert_success(&format!(
            "{PREDICT} --hits hits.tsv --groups groups.txt --networks cat=cat.tsv dog=dog.tsv \
            --profiles profiles.tsv --evidence-networks links.tsv --first-terms-only"
        ));
    assert_eq!(read_cells(&project, "models.tsv", &["calibrated"]), ["yes"]);
    let species_by_label: BTreeMap<_, _> =
        (project.read_rows("out/shortlist.tsv", &["protein", "species"]).into_iter())
            .map(|row| (row[0].clone(), row[1].clone()))
            .collect();
    let format_row = |row: Vec<String>| {
        let (name, ids) = species_ids[usize::from(species_by_label[&row[0]] == "dog")];
        let number = ids
            .iter()
            .position(|id| row[0].ends_with(id) && [0, 4].contains(&(row[0].len() - id.len())));
        format!("{name} {} {}", number.unwrap(), row[1..].join(" "))
    };
    let rows = project
        .read_rows("out/predictions.tsv", &["protein", "term", "score", "base_rate", "rank"]);
    rows.into_iter().map(format_row).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn renaming_proteins_changes_no_score() {
    for seed in 0..2 {
        let mut ids: Vec<_> = (0..90).map(|number| format!("d{number}")).collect();
        let expected = predict_with_ids(seed, &ids);
        assert!(expected.len() > 100);
        ids.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let ids_of_other_species: Vec<_> = ids.iter().map(|id| id.replace('d', "c")).collect();
        assert_eq!(predict_with_ids(seed, &ids_of_other_species), expected, "seed {seed}");
    }
}

#[test]
fn hub_neighbor_sampling_is_unbiased() {
    for minority_prefix in ["a", "z"] {
        let majority = (0..800).map(|number| (format!("m{number}"), 1));
        let partners =
            majority.chain((0..200).map(|number| (format!("{minority_prefix}{number}"), 2)));
        let project = create_project();
        project
            .write_file(
                "known.tsv",
                partners
                    .clone()
                    .map(|(id, term)| format!("{id}\t{}\n", format_term(term)))
                    .collect::<String>(),
            )
            .write_file(
                "net.tsv",
                partners.map(|(id, _)| format!("hub\t{id}\n")).collect::<String>(),
            )
            .assert_success(&format!("{PREDICT} --networks net.tsv --only hub --method net-knn"));
        assert_eq!(read_scores(&project).into_values().collect::<Vec<_>>(), [0.8, 0.2]);
    }
}

#[test]
fn evidence_network_votes_by_edge_weight() {
    // High-weight edges connect proteins with the same term, and low-weight edges connect proteins
    // with different terms.
    let project = create_project();
    let known = (0..200).map(|number| format!("p{number}\t{}\n", format_term(1 + number % 8)));
    let edges = (0..200).map(|number| {
        format!(
            "p{number}\tp{}\t0.9\np{number}\tp{}\t0.2\n",
            (number + 8) % 200,
            (number + 1) % 200
        )
    });
    let query_edges = "new\tp0\t0.9\nnew\tp1\t0.2\nnew\tp9\t0.2\nnew\tp2\t-0.9\n";
    project.write_file("known.tsv", known.collect::<String>()).write_file(
        "edges.tsv",
        format!("protein_a\tprotein_b\tscore\n{query_edges}{}", edges.collect::<String>()),
    );
    let command = format!("{PREDICT} --only new --evidence-networks operons=edges.tsv");
    let output = project.assert_success(&command);
    assert!(output.stderr.contains("weight is not positive: 1"), "{}", output.stderr);
    assert_eq!(
        read_cells(&project, "shortlist.tsv", &["term", "sources", "evidence"]),
        ["GO:0000001 evidence-networks.operons linked in operons (1 of 3): p0 weight 0.90"]
    );
    assert!(read_scores(&project)["GO:0000001"] > 0.7);

    for name in ["evidence-networks", "evidence-networks.operons"] {
        project.assert_success(&format!("{command} --without {name}"));
        assert_eq!(read_cells(&project, "shortlist.tsv", &["reason"]), ["base rate only"]);
    }
    assert!(
        project
            .assert_failure(2, &format!("{command} --without operon"))
            .contains("evidence-networks.operons")
    );
}

#[test]
fn evidence_networks_accept_edges_of_other_steps() {
    let project = create_project();
    let step = "[steps.p]\nuse = 'predict'\nontology = 'go.obo'\nannotations = 'known.tsv'\nonly = ['new']\n\
                evidence-networks = ['@fine', '@coarse']\n";
    let format_clustering = |name| format!("[steps.{name}]\nuse = 'mcl'\nnetwork = 'net.tsv'\n");
    project
        .write_file(
            "known.tsv",
            (2..20).map(|term| format!("x{term}\t{}\n", format_term(term))).collect::<String>()
                + "a\tGO:0000001\n",
        )
        .write_file("net.tsv", "protein_a\tprotein_b\nnew\ta\nb\tc\n")
        .write_file("w.toml", format_clustering("fine") + &format_clustering("coarse") + step)
        .assert_success("run w.toml");
    assert_eq!(
        project.read_rows("results/w/p/shortlist.tsv", &["term", "sources"]),
        [["GO:0000001", "evidence-networks.fine|evidence-networks.coarse"]]
    );
}

/// Runs `predict` for 40 proteins with the phylogenetic profile of an annotated module, and for 20
/// proteins that co-occur with some annotated proteins only in `rare_genomes`. If `has_own_genome`
/// is `true`, genome 0 contains every protein.
fn assert_no_chance_partners(rare_genomes: &[usize], has_own_genome: bool) {
    let (project, mut rng) = (create_project(), ChaCha8Rng::seed_from_u64(1));
    let mut known = String::new();
    let mut profiles =
        format!("protein{}\n", (0..22).map(|genome| format!("\tg{genome}")).collect::<String>());
    for module in 1..42 {
        let mut genomes: Vec<_> = (1..22).collect();
        genomes.shuffle(&mut rng);
        let is_present = |genome| match module {
            41 => rare_genomes.contains(&genome),
            _ => genomes[..10].contains(&genome) || has_own_genome && genome == 0,
        };
        let row: String = (0..22)
            .map(is_present)
            .map(|is_present| ["\t0", "\t1"][usize::from(is_present)])
            .collect();
        for number in 0..4 {
            writeln!(known, "ref{module}_{number}\t{}", format_term(module)).unwrap();
            writeln!(profiles, "ref{module}_{number}{row}").unwrap();
        }
        for number in 0..if module == 41 { 20 } else { 1 } {
            writeln!(profiles, "new{module}_{number}{row}").unwrap();
        }
    }
    project
        .write_file("known.tsv", known)
        .write_file("profiles.tsv", profiles)
        .assert_success(&format!("{PREDICT} --profiles profiles.tsv --only new*"));
    let rows = read_cells(&project, "shortlist.tsv", &["protein", "term", "reason"]);
    let (rare_rows, module_rows): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| row.starts_with("new41_"));
    assert!(rare_rows.iter().all(|row| row.ends_with("  too rare")), "{rare_rows:?}");
    assert!(module_rows.iter().all(|row| row.contains("GO:")), "{module_rows:?}");
}

#[test]
fn two_genome_profile_produces_no_partner() {
    assert_no_chance_partners(&[1, 2], false);
}

#[test]
fn excludes_query_genome_from_presence_count() {
    assert_no_chance_partners(&[0, 1, 2], true);
}

#[test]
fn network_labels_disambiguate_duplicate_ids() {
    let project = create_project();
    project
        .write_file("known.tsv", "protein\tterm\tspecies\nH1\tGO:0000001\thsa\nY1\tGO:0000002\tsce\nMLH1\tGO:0000003\thsa\nMLH1\tGO:0000003\tsce\n")
        .write_file("a.tsv", "protein_a\tprotein_b\nMLH1\tH1\n")
        .write_file("b.tsv", "protein_a\tprotein_b\nMLH1\tY1\n")
        .assert_success(&format!("{PREDICT} --networks hsa=a.tsv sce=b.tsv --only MLH1 --method net-knn"));
    assert_eq!(
        read_cells(&project, "shortlist.tsv", &["protein", "term"]),
        ["hsa|MLH1 GO:0000001", "sce|MLH1 GO:0000002"]
    );
    let error = project.assert_failure(1, &format!("{PREDICT} --networks a.tsv"));
    assert!(error.contains("`MLH1`"), "{error}");
}

#[test]
fn shared_id_does_not_rename_target_species() {
    let project = create_project();
    project
        .write_file(
            "known.tsv",
            "protein\tterm\tspecies\ndnaA\tGO:0000001\teco\nyabA\tGO:0000002\teco\n",
        )
        .write_file("hits.tsv", format_hit("spo0A", "dnaA", 200))
        .write_file("targets.tsv", "protein\tspecies\nyabA\tbsu\nspo0A\tbsu\n")
        .assert_success(&format!("{PREDICT} --hits hits.tsv --targets targets.tsv"));
    assert_eq!(
        read_cells(&project, "shortlist.tsv", &["protein", "species", "known_terms"]),
        ["spo0A bsu 0", "bsu|yabA bsu 0"]
    );
}

#[test]
fn id_collision_does_not_transfer_reference_annotations() {
    let project = create_project();
    let command = format!("{PREDICT} --hits hits.tsv --only mine|* --method blast-knn");
    project
        .write_file(
            "hits.tsv",
            format_hit("mine|g1.t1", "old|g2.t1", 200) + &format_hit("old|g1.t1", "old|g1.t1", 200),
        )
        .write_file("known.tsv", "g1.t1\tGO:0000001\ng2.t1\tGO:0000002\n");
    assert!(project.assert_failure(1, &command).contains("`g1.t1`"));
    project
        .write_file(
            "known.tsv",
            "protein\tterm\tspecies\ng1.t1\tGO:0000001\told\ng2.t1\tGO:0000002\told\n",
        )
        .assert_success(&command);
    assert_eq!(
        read_cells(&project, "shortlist.tsv", &["protein", "term", "known_terms"]),
        ["mine|g1.t1 GO:0000002 0"]
    );
}

#[test]
fn name_transfer_does_not_add_homolog_as_alias() {
    let project = create_project();
    project
        .write_file("new.faa", ">N1 hypothetical protein\nMKVLAAGIVGL\n")
        .write_file("relative.faa", ">R1 DNA polymerase\nMKVLAAGIVGV\n")
        .write_file("hits.tsv", format_hit("N1", "R1", 200))
        .write_file("known.tsv", "R1\tGO:0000001\nR2\tGO:0000002\n")
        .assert_success(
            "proteins --files new.faa --relative relative.faa --hits hits.tsv --out genes",
        );
    project.assert_success(&format!(
        "{PREDICT} --hits hits.tsv --idmap genes --targets genes --method blast-knn"
    ));
    assert_eq!(
        read_cells(&project, "shortlist.tsv", &["protein", "term", "known_terms"]),
        ["N1 GO:0000001 0"]
    );
}

#[test]
fn warns_on_taxa_entry_without_proteins() {
    let project = create_project();
    project.write_file("known.tsv", "protein\tterm\tspecies\nR1\tGO:0000001\teco\n");
    let stderr = project.assert_success(&format!("{PREDICT} --taxa eco=83333 xyz=83332")).stderr;
    assert!(stderr.contains("`xyz` of `taxa`") && !stderr.contains("`eco` of `taxa`"), "{stderr}");
}

#[test]
fn unlabeled_proteins_default_to_single_annotated_species() {
    let project = create_project();
    let known = (0..120).map(|number| format!("p{number}\t{}\teco\n", format_term(1 + number % 8)));
    let hits = (0..160)
        .map(|number| format_hit(&format!("p{number}"), &format!("p{}", (number + 8) % 160), 200));
    project
        .write_file("known.tsv", format!("protein\tterm\tspecies\n{}", known.collect::<String>()))
        .write_file("hits.tsv", hits.collect::<String>())
        .assert_success(&format!("{PREDICT} --hits hits.tsv --first-terms-only"));
    assert_eq!(read_cells(&project, "models.tsv", &["situation", "targets"]), ["unannotated 40"]);
}

#[test]
fn gaf_omits_terms_disallowed_for_annotation() {
    // The homologs in each family share one of four parent terms, and are annotated with different
    // child terms.
    let (project, parents) = (Project::new(), [5515, 5488, 7000, 8000]);
    let mut ontology = "[Term]\nid: GO:0003674\nnamespace: molecular_function\n".to_owned();
    for parent in parents {
        let subset = if parent == 7000 { "subset: gocheck_do_not_annotate\n" } else { "" };
        writeln!(ontology, "\n[Term]\nid: {}\n{subset}is_a: GO:0003674", format_term(parent))
            .unwrap();
        for child in (0..20).map(|number| format_term(100 * parent + number)) {
            writeln!(ontology, "\n[Term]\nid: {child}\nis_a: {}", format_term(parent)).unwrap();
        }
    }
    let (mut known, mut hits) = (String::new(), String::new());
    for (family, member) in (0..40).flat_map(|family| (0..5).map(move |member| (family, member))) {
        let (id, child_number) = (format!("p{family}_{member}"), (family / 4 + 4 * member) % 20);
        writeln!(known, "{id}\t{}", format_term(100 * parents[family % 4] + child_number)).unwrap();
        let queries =
            (0..member).map(|other| format!("p{family}_{other}")).chain([format!("new{family}")]);
        hits.extend(
            queries.map(|query| format_hit(&query, &id, 200) + &format_hit(&id, &query, 200)),
        );
    }
    project
        .write_file("go.obo", ontology)
        .write_file("known.tsv", known)
        .write_file("hits.tsv", hits)
        .assert_success(&format!("{PREDICT} --hits hits.tsv --only new* --gaf-score 0.7"));
    let gaf = project.read_file("out/inferred.gaf");
    let terms: BTreeSet<_> = gaf.lines().filter_map(|line| line.split('\t').nth(4)).collect();
    assert_eq!(terms, ["GO:0008000"].into());
    let scores = read_scores(&project);
    assert!(parents.iter().all(|&parent| scores.contains_key(&format_term(parent))));
}
