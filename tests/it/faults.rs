//! Fault injection: SIGKILL, cache corruption, SIGINT and write errors.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Instant;
use std::{fs, thread};

use cokin_tests::{
    CommandOutput, Project, get_example_path, get_executable_path, list_files, wait_until,
};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};

fn create_project() -> Project {
    let (project, mut rng) = (Project::new(), ChaCha8Rng::seed_from_u64(1));
    let mut generate_row = |protein| {
        format!(
            "p{protein}{}\n",
            (0..12).map(|_| format!("\t{}", rng.random_range(0..2))).collect::<String>()
        )
    };
    let header_cells: String = (0..12).map(|genome| format!("\tg{genome}")).collect();
    project.write_file(
        "matrix.tsv",
        format!("protein{header_cells}\n{}", (0..100).map(&mut generate_row).collect::<String>()),
    );
    let workflow = "params.share = 0.1
        sweep.t = [0.5, 0.7]
        steps.profiles = { use = 'profile', matrix = 'matrix.tsv' }
        steps.network = { use = 'coconserve', profiles = '@profiles', threshold = '{t}', min-share = '{share}' }
        steps.shape = { use = 'topology', network = '@network' }
        steps.union = { use = 'command', run = 'cat {in.all} > {out.all}', inputs.all = '@network.edges', outputs.all = 'all.tsv', gather = ['t'] }";
    project.write_file("w.toml", workflow);
    project
}

/// Truncates, overwrites or deletes a few files of the cache.
fn corrupt_cache(project: &Project, rng: &mut ChaCha8Rng) {
    for file in list_files(&project.get_path(".cokin")).sample(rng, 4) {
        // The child of a killed run may still be removing it.
        let Ok(mut bytes) = fs::read(file) else { continue };
        let _ = fs::set_permissions(file, fs::Permissions::from_mode(0o644));
        let offset = rng.random_range(0..=bytes.len());
        let _ = match rng.random_range(0..3) {
            0 => fs::write(file, &bytes[..offset]),
            1 => {
                bytes.iter_mut().skip(offset).take(8).for_each(|byte| *byte ^= 1);
                fs::write(file, bytes)
            }
            _ => fs::remove_file(file),
        };
    }
}

fn assert_recovery_after_kills(kill_count: usize) {
    let (project, mut rng) = (create_project(), ChaCha8Rng::seed_from_u64(2));
    let (min_shares, start_time) = ([0.1, 0.3, 0.4], Instant::now());
    let expected_results = min_shares.map(|min_share| {
        project.assert_success(&format!(
            "run w.toml --set share={min_share} --out clean --cache cache{min_share}"
        ));
        project.read_results("clean")
    });
    let duration = start_time.elapsed() / 3;
    for kill_index in 0..kill_count {
        let format_arguments = |share_index: usize, output_directory: &str| {
            format!("run w.toml --set share={} --out {output_directory}", min_shares[share_index])
        };
        if rng.random_bool(0.5) {
            let _ = fs::remove_dir_all(project.get_path(".cokin"));
        }
        let mut child = project.spawn_cokin(&format_arguments(rng.random_range(0..3), "a"));
        thread::sleep(duration.mul_f64(rng.random()));
        child.kill().and_then(|()| child.wait()).unwrap();
        corrupt_cache(&project, &mut rng);

        let share_indices = [(); 2].map(|()| rng.random_range(0..3));
        thread::scope(|scope| {
            // This command fails while the cache marker file is corrupt, so its status is ignored.
            scope.spawn(|| {
                project.run_cokin(if kill_index % 2 == 0 {
                    "cache gc --max-size 10k"
                } else {
                    "cache verify"
                })
            });
            for (share_index, output_directory) in share_indices.into_iter().zip(["a", "b"]) {
                let (project, expected_results, format_arguments) =
                    (&project, &expected_results, &format_arguments);
                scope.spawn(move || {
                    project.assert_success(&format_arguments(share_index, output_directory));
                    let results = project.read_results(output_directory);
                    assert!(
                        results == expected_results[share_index],
                        "after kill {kill_index}, {output_directory} has {:?}",
                        results.keys()
                    );
                });
            }
        });
    }
}

#[test]
fn concurrent_runs_recover_from_kill_and_corruption() {
    assert_recovery_after_kills(12);
}

#[test]
#[ignore = "slow"]
fn concurrent_runs_recover_from_200_kills() {
    assert_recovery_after_kills(200);
}

#[test]
fn rebuilds_corrupt_objects() {
    let project = create_project();
    project.assert_success("run w.toml --out clean");
    for file in list_files(&project.get_path(".cokin/v1/objects")) {
        let bytes: Vec<_> = fs::read(&file).unwrap().iter().map(|byte| byte ^ 1).collect();
        fs::remove_file(&file).and_then(|()| fs::write(&file, bytes)).unwrap();
    }
    project.assert_success("run w.toml --out again");
    assert!(project.read_results("again") == project.read_results("clean"));
}

#[test]
fn verify_detects_corruption_and_gc_respects_limits() {
    let project = create_project();
    project.assert_success("run w.toml");
    let size_report = project.assert_success("cache size").stdout;
    project.assert_success("cache verify");
    project.assert_success("cache gc --max-age 1d");
    assert_eq!(project.assert_success("cache size").stdout, size_report);
    fs::remove_file(&list_files(&project.get_path(".cokin/v1/objects"))[0]).unwrap();
    assert!(project.assert_failure(1, "cache verify").contains("were damaged"));
    project.assert_success("cache verify");
    project.assert_success("cache gc --max-size 0");
    assert_eq!(
        project.assert_success("cache size").stdout,
        ".cokin holds 0 B in 0 results (0 B of downloads).\n"
    );
}

#[test]
fn gc_rejects_non_cache_directory() {
    let (project, file) = (Project::new(), format!("mine/v1/objects/{}", "0".repeat(64)));
    assert!(
        project
            .write_file(&file, "mine")
            .assert_failure(1, "cache gc --cache mine")
            .contains("not marked as a cokin cache")
    );
    assert_eq!(project.read_file(&file), "mine");
}

#[test]
fn omits_cachedir_tag_in_user_directory() {
    let project = create_project();
    project.assert_success("run w.toml --cache .");
    project.assert_success("cache gc --max-size 0 --cache .");
    assert!(project.get_path("matrix.tsv").exists() && !project.get_path("CACHEDIR.TAG").exists());
}

#[test]
fn sigint_terminates_children_and_retains_completed_results() {
    let project = Project::new();
    let workflow = format!(
        r#"params = {{ seconds = 600, pid = '{}' }}
        steps.quick = {{ use = 'command', run = 'echo > {{out.a}}', outputs.a = 'a.txt' }}
        steps.slow = {{ use = 'command', run = 'trap "" TERM; sleep {{seconds}} & echo $! > {{pid}}; wait', inputs.a = '@quick' }}"#,
        project.get_path("pid").display()
    );
    let mut child = project.write_file("w.toml", workflow).spawn_cokin("run w.toml");
    wait_until(|| fs::read_to_string(project.get_path("pid")).is_ok_and(|pid| pid.ends_with('\n')));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    // An exited or zombie process has an empty command line.
    wait_until(|| {
        fs::read(format!("/proc/{}/cmdline", project.read_file("pid").trim()))
            .unwrap_or_default()
            .is_empty()
    });
    project.assert_success("run w.toml --set seconds=0");
    assert_eq!(project.list_jobs("results/w", "ran"), ["slow: first run"]);
}

#[test]
fn full_disk_reports_error_without_corruption() {
    let project = Project::new();
    let workflow = format!(
        "steps.s = {{ use = 'profile', matrix = '{}', values = 'evalue' }}",
        get_example_path("ecoli/evalues.tsv.gz")
    );
    project.write_file("w.toml", workflow);
    // A file size limit makes writes fail like a full disk, and does not require root.
    let mut limited_command = Command::new("sh");
    limited_command
        .args(["-c", "ulimit -f 100; exec \"$0\" run w.toml"])
        .arg(get_executable_path())
        .current_dir(project.get_path(""));
    let output = CommandOutput::from(limited_command.output().unwrap());
    assert!(
        output.exit_code == Some(1) && output.stderr.contains("help: free disk space"),
        "{output:?}"
    );
    assert!(project.read_results("results/w").is_empty());
    project.assert_success("run w.toml");
    assert_eq!(project.read_rows("results/w/s/profiles.tsv", &["protein"]).len(), 4240);
}

#[test]
fn directory_creation_failure_reports_path_and_hint() {
    let project = create_project();
    for flag in ["--out", "--cache"] {
        let message = project.assert_failure(1, &format!("run w.toml {flag} matrix.tsv/below"));
        assert!(
            message.contains("matrix.tsv/below")
                && message.contains("help: check that the path is a directory"),
            "{message}"
        );
    }
}

#[test]
fn gc_on_read_only_cache_reports_permission_error() {
    let project = create_project();
    project.assert_success("run w.toml");
    let set_mode = |mode| {
        fs::set_permissions(project.get_path(".cokin/v1/records"), PermissionsExt::from_mode(mode))
            .unwrap();
    };
    set_mode(0o555);
    // The root user bypasses file permission checks unless the corresponding capability is dropped.
    let mut command = std::process::Command::new("env");
    if rustix::process::geteuid().is_root() {
        command.args(["setpriv", "--bounding-set", "-dac_override", "--inh-caps", "-dac_override"]);
    }
    command.arg(cokin_tests::get_executable_path()).args(["cache", "gc", "--max-size", "0"]);
    let output = cokin_tests::CommandOutput::from(
        command.current_dir(project.get_path("")).output().unwrap(),
    );
    set_mode(0o755);
    assert!(
        output.exit_code == Some(1) && output.stderr.contains("Permission denied"),
        "{output:?}"
    );
}
