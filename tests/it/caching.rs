//! Cache hits, cache invalidation and rerun reasons.

use std::fs;

use cokin_tests::{Project, list_files};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// r is 1 for a and b, and 0.71 for either with c.
const MATRIX: &str = "protein\tg1\tg2\tg3\tg4\tg5\tg6
a\t1\t1\t1\t0\t0\t0
b\t1\t1\t1\t0\t0\t0
c\t1\t1\t1\t1\t0\t0
d\t0\t1\t0\t1\t0\t1
";

const WORKFLOW: &str = r#"
[params]
threshold = 0.8

[steps.profiles]
use = "profile"
matrix = "matrix.tsv"

[steps.network]
use = "coconserve"
profiles = "@profiles"
threshold = "{threshold}"

[steps.shape]
use = "topology"
network = "@network"
"#;

const NO_JOBS: [&str; 0] = [];

fn create_cached_project() -> Project {
    let project = Project::new();
    project.write_file("matrix.tsv", MATRIX).write_file("w.toml", WORKFLOW);
    assert_eq!(
        run_and_list_executed(&project, ""),
        ["profiles: first run", "network: first run", "shape: first run"]
    );
    project
}

fn run_and_list_executed(project: &Project, flags: &str) -> Vec<String> {
    project.assert_success(&format!("run w.toml {flags}"));
    project.list_jobs("results/w", "ran")
}

#[test]
fn cached_run_writes_only_run_json() {
    let project = create_cached_project();
    let read_mtimes = || {
        let files = list_files(&project.get_path(""))
            .into_iter()
            .filter(|file| !file.ends_with("run.json"));
        files
            .map(|file| (fs::metadata(&file).unwrap().modified().unwrap(), file))
            .collect::<Vec<_>>()
    };
    let initial_state = read_mtimes();
    assert_eq!(run_and_list_executed(&project, ""), NO_JOBS);
    assert_eq!(read_mtimes(), initial_state);
    assert_eq!(project.read_json("results/w/run.json")["reads"], serde_json::json!([]));
}

#[test]
fn mtime_comment_rename_and_resources_preserve_cache() {
    let project = create_cached_project();
    assert_eq!(run_and_list_executed(project.write_file("matrix.tsv", MATRIX), ""), NO_JOBS);
    assert_eq!(
        run_and_list_executed(project.write_file("w.toml", format!("# A comment\n{WORKFLOW}")), ""),
        NO_JOBS
    );
    assert_eq!(
        run_and_list_executed(
            project.write_file("w.toml", format!("{WORKFLOW}resources.cpus = 1")),
            ""
        ),
        NO_JOBS
    );
    assert_eq!(
        run_and_list_executed(
            project.write_file("w.toml", format!("{WORKFLOW}hub-share = 0.1")),
            ""
        ),
        NO_JOBS
    );
    assert_eq!(run_and_list_executed(&project, "--threads 3"), NO_JOBS);
    project.write_file("other.tsv", MATRIX);
    let renamed_workflow =
        WORKFLOW.replace("matrix.tsv", "other.tsv").replace("steps.shape", "steps.form");
    assert_eq!(run_and_list_executed(project.write_file("w.toml", renamed_workflow), ""), NO_JOBS);
    assert!(!project.get_path("results/w/shape").exists());
}

#[test]
fn moved_project_hits_cache() {
    let (project, moved_project) = (create_cached_project(), Project::new());
    fs::rename(project.get_path(""), moved_project.get_path("")).unwrap();
    assert_eq!(run_and_list_executed(&moved_project, ""), NO_JOBS);
}

#[test]
fn threshold_change_reruns_downstream_steps() {
    let project = create_cached_project();
    assert_eq!(
        run_and_list_executed(&project, "--set threshold=0.7"),
        ["network: threshold 0.8 -> 0.7", "shape: network changed"]
    );
    assert_eq!(project.read_json("results/w/shape/summary.json")["edges"], 3);
    assert_eq!(run_and_list_executed(&project, ""), NO_JOBS);
    assert_eq!(project.read_json("results/w/shape/summary.json")["edges"], 1);
}

#[test]
fn unchanged_output_skips_downstream_steps() {
    let project = create_cached_project();
    assert_eq!(
        run_and_list_executed(&project, "--set threshold=0.9"),
        ["network: threshold 0.8 -> 0.9"]
    );
    assert_eq!(
        run_and_list_executed(project.write_file("matrix.tsv", MATRIX.replace('\t', ",")), ""),
        ["profiles: matrix changed"]
    );
}

#[test]
fn detects_edit_with_same_size_and_mtime() {
    let project = Project::new();
    // Large enough for the file fingerprint to be cached.
    let pad_matrix = |matrix: &str| format!("#{}\n{matrix}", "x".repeat(50_000));
    run_and_list_executed(
        project.write_file("matrix.tsv", pad_matrix(MATRIX)).write_file("w.toml", WORKFLOW),
        "",
    );
    let mtime = fs::metadata(project.get_path("matrix.tsv")).unwrap().modified().unwrap();
    project.write_file("matrix.tsv", pad_matrix(&MATRIX.replace("\nb", "\nz")));
    fs::File::open(project.get_path("matrix.tsv")).unwrap().set_modified(mtime).unwrap();
    assert_eq!(run_and_list_executed(&project, "").len(), 3);
}

#[test]
fn dry_run_prints_plan_without_writing() {
    let project = create_cached_project();
    let initial_state = list_files(&project.get_path(""));
    insta::assert_snapshot!(project.assert_success("run w.toml --dry-run --set threshold=0.7").stdout, @"
    cached     profiles
    will run   network (threshold 0.8 -> 0.7)
    may run    shape (if the result of network is new)
    ");
    assert_eq!(list_files(&project.get_path("")), initial_state);
}

#[test]
fn cache_hit_replays_notes() {
    let project = create_cached_project();
    project.write_file("matrix.tsv", format!("My profiles\n{MATRIX}"));
    for _ in 0..2 {
        assert!(
            project
                .assert_success("run w.toml")
                .stderr
                .contains("matrix.tsv: title lines skipped: 1")
        );
    }
}

#[test]
fn output_path_input_equals_step_reference() {
    let project = create_cached_project();
    for (index, input) in
        ["results/w/network", "results/w/network/edges.tsv"].into_iter().enumerate()
    {
        project.assert_success(&format!("topology --network {input} --out alone{index}"));
        assert_eq!(
            project.read_results(&format!("alone{index}")),
            project.read_results("results/w/shape")
        );
    }
    assert_eq!(
        run_and_list_executed(
            project.write_file("w.toml", WORKFLOW.replace("@network", "@network.edges")),
            ""
        ),
        NO_JOBS
    );
}

#[test]
fn incremental_runs_match_clean_runs_after_random_edits() {
    let (project, mut rng) = (Project::new(), ChaCha8Rng::seed_from_u64(1));
    let mut bits: Vec<[bool; 8]> = (0..12).map(|_| rng.random()).collect();
    let (mut thresholds, mut min_share, mut last_step, mut has_count_step) =
        ("[0.5]", 0.1, "shape", true);
    for edit_index in 0..25 {
        match rng.random_range(0..7) {
            0 => bits[rng.random_range(0..12)][rng.random_range(0..8)] ^= true,
            1 => {
                thresholds =
                    ["[0.5]", "[0.3]", "[0.3, 0.5]", "[0.5, 0.7]"].choose(&mut rng).unwrap()
            }
            2 => min_share = *[0.1, 0.3].choose(&mut rng).unwrap(),
            3 => last_step = ["shape", "form"].choose(&mut rng).unwrap(),
            4 => has_count_step ^= true,
            5 => list_files(&project.get_path("results"))
                .choose(&mut rng)
                .into_iter()
                .filter(|file| !file.ends_with(".cokin-ledger"))
                .for_each(|file| fs::remove_file(file).unwrap()),
            _ => list_files(&project.get_path(".cokin"))
                .choose(&mut rng)
                .into_iter()
                .for_each(|file| fs::remove_file(file).unwrap()),
        }
        let format_row = |(protein, bits): (usize, &[bool; 8])| {
            format!("p{protein}\t{}\n", bits.map(|bit| u8::from(bit).to_string()).join("\t"))
        };
        project.write_file(
            "matrix.tsv",
            format!(
                "protein\ta\tb\tc\td\te\tf\tg\th\n{}",
                bits.iter().enumerate().map(format_row).collect::<String>()
            ),
        );
        let count_step = "[steps.count]\nuse = 'command'\nrun = 'cat {in.all} | wc -l > {out.n}'\ninputs.all = '@network.edges'\noutputs.n = 'n.txt'\ngather = ['t']";
        let workflow = format!(
            "sweep.t = {thresholds}
             steps.profiles = {{ use = 'profile', matrix = 'matrix.tsv' }}
             steps.network = {{ use = 'coconserve', profiles = '@profiles', threshold = '{{t}}', min-share = {min_share} }}
             steps.{last_step} = {{ use = 'topology', network = '@network' }}
             {}",
            if has_count_step { count_step } else { "" }
        );
        project
            .write_file("w.toml", workflow)
            .assert_success(&format!("run w.toml --threads {}", 1 + edit_index % 3));
        project.assert_success(&format!(
            "run w.toml --out clean{edit_index} --cache cache{edit_index}"
        ));
        assert_eq!(
            project.read_results("results/w"),
            project.read_results(&format!("clean{edit_index}")),
            "after edit {edit_index}"
        );
    }
}
