//! Diagnostics for invalid workflows and arguments, reported before execution.

use cokin_tests::Project;
use insta::assert_snapshot;

const PROFILES_STEP: &str = "[steps.profiles]\nuse = \"profile\"\nmatrix = \"matrix.tsv\"\n";

fn create_project(workflow: &str) -> Project {
    let project = Project::new();
    project
        .write_file("matrix.tsv", "protein\tg1\tg2\na\t1\t0\nb\t0\t1\n")
        .write_file("w.toml", workflow);
    project
}

/// Asserts that `check` and `run` fail with the same message and write nothing. Returns it.
fn assert_rejected(workflow: &str) -> String {
    let project = create_project(workflow);
    let message = project.assert_failure(2, "check w.toml");
    assert_eq!(project.assert_failure(2, "run w.toml"), message);
    assert!(!project.get_path("results").exists() && !project.get_path(".cokin").exists());
    message
}

fn assert_network_rejected(keys: &str) -> String {
    assert_rejected(&format!("{PROFILES_STEP}[steps.network]\nuse = \"coconserve\"\n{keys}\n"))
}

#[test]
fn reports_misspelled_key() {
    assert_snapshot!(assert_network_rejected("profiles = \"@profiles\"\ntreshold = 0.7"), @"
    error: `coconserve` has no key `treshold`
     --> w.toml:7:1
      |
    7 | treshold = 0.7
      | ^^^^^^^^
      |
      = help: did you mean `threshold`?
    ");
}

#[test]
fn reports_out_of_range_value() {
    assert_snapshot!(assert_network_rejected("profiles = \"@profiles\"\nthreshold = 80"), @"
    error: `threshold` is 80, expected a number from -1 to 1
     --> w.toml:7:13
      |
    7 | threshold = 80
      |             ^^
      |
      = help: for 80%, write `threshold = 0.8`
    ");
}

#[test]
fn reports_missing_file() {
    assert_snapshot!(assert_rejected(&PROFILES_STEP.replace("matrix.tsv", "matirx.tsv")), @r#"
    error: file `matirx.tsv` does not exist
     --> w.toml:3:10
      |
    3 | matrix = "matirx.tsv"
      |          ^^^^^^^^^^^^
      |
      = help: did you mean `matrix.tsv`?
    "#);
}

#[test]
fn reports_input_type_mismatch() {
    assert_snapshot!(assert_rejected(&format!("{PROFILES_STEP}[steps.network]\nuse = \"coconserve\"\nprofiles = \"@shape\"\n[steps.shape]\nuse = \"topology\"\nnetwork = \"matrix.tsv\"")), @r#"
    error: this key expects profiles, which `shape`, a `topology` step, does not write
     --> w.toml:6:12
      |
    6 | profiles = "@shape"
      |            ^^^^^^^^
      |
      = help: specify a path, or a step that uses `profile`
    "#);
}

#[test]
fn reports_dependency_cycle() {
    let format_step =
        |name, dependency| format!("[steps.{name}]\nuse = \"mcl\"\nnetwork = \"@{dependency}\"\n");
    assert_snapshot!(assert_rejected(&(format_step("a", "b") + &format_step("b", "a"))), @r#"
    error: the steps form a cycle: a -> b -> a
     --> w.toml:3:11
      |
    3 | network = "@b"
      |           ^^^^
      |
      = help: a step cannot depend on its own result; replace one of the references with a file path
    "#);
}

#[test]
fn diagnostics_include_location_and_hint() {
    for (keys, cause) in [
        ("", "requires the key `profiles`"),
        ("profiles = '@profile'", "did you mean `profiles`?"),
        ("profiles = '@profiles.edges'", "writes no file `edges`"),
        ("profiles = '*.csv'", "no file matches"),
        ("profiles = '{data}/x'", "undefined param `data`"),
        ("profiles = 'https://example.org/x'", "a `download` step"),
        ("profiles = @profiles", "not valid TOML"),
        ("profiles = “@profiles”", "straight quotes"),
        ("profiles = '@profiles'\nmeasure = 'pearsons'", "did you mean `pearson`?"),
        ("profiles = '@profiles'\nthreshold = [0.7, 0.8]", "under [sweep]"),
        ("profiles = '@profiles'\ngather = ['set']", "not under [sweep]"),
        ("profiles = '@profiles'\nresources.gpus = 1", "`resources`"),
    ] {
        let message = assert_network_rejected(keys);
        assert!(
            [cause, "--> w.toml:", "help:"].iter().all(|substring| message.contains(substring)),
            "{message}"
        );
    }
}

#[test]
fn reports_all_diagnostics_in_one_pass() {
    assert_eq!(
        assert_network_rejected("profiles = 'gone.tsv'\nthreshold = 2\ncolour = 1")
            .matches("error:")
            .count(),
        3
    );
}

#[test]
fn rejects_newer_workflow_version() {
    create_project(&format!("version = 1\n{PROFILES_STEP}")).assert_success("check w.toml");
    assert!(assert_rejected(&format!("version = 2\n{PROFILES_STEP}")).contains("upgrade cokin"));
}

#[test]
fn invalid_arguments_return_exit_code_2() {
    let project = create_project(&format!("params.threshold = 0.8\n{PROFILES_STEP}"));
    assert!(
        project
            .assert_failure(2, "run w.toml --set treshold=0.7")
            .contains("did you mean `threshold`?")
    );
    assert!(project.assert_failure(2, "run w.toml profile").contains("did you mean `profiles`?"));
    assert!(
        project.assert_failure(2, "run gone.toml").contains("cannot read the workflow gone.toml")
    );
    assert!(
        project.assert_failure(2, "profile --matrix gone.tsv --out o").contains("does not exist")
    );
    assert!(project.assert_failure(2, "run w.toml --threads 0").contains("--threads"));
}

#[test]
fn enforces_limits_before_expansion() {
    let numbers = format!("{:?}", Vec::from_iter(0..1000));
    let expanding_params: String = (1..15)
        .map(|index| format!("params.p{index} = '{}'\n", format!("{{p{}}}", index - 1).repeat(10)))
        .collect();
    let format_echo_step =
        |arguments| format!("steps.s = {{ use = 'command', run = 'echo {arguments}' }}");
    for (workflow, cause) in [
        (
            format!(
                "sweep = {{ a = {numbers}, b = {numbers}, c = {numbers} }}\n{}",
                format_echo_step("{a} {b} {c}")
            ),
            "limit of 100,000 jobs",
        ),
        (
            format!(
                "sweep.a = {{ subsets-of = {numbers}, sizes = [500] }}\n{}",
                format_echo_step("{a}")
            ),
            "limit of 100,000 jobs",
        ),
        (
            format!("params.a = '{{a}}'\n{}", format_echo_step("{a}")),
            "placeholder expansion exceeds",
        ),
        (
            format!("params.p0 = 'x'\n{expanding_params}{}", format_echo_step("{p14}")),
            "placeholder expansion exceeds",
        ),
        (format!("params.a = {}", "[".repeat(100_000)), "not valid TOML"),
    ] {
        let message = assert_rejected(&workflow);
        assert!(message.contains(cause) && message.len() < 2000, "{message}");
    }
}

#[test]
fn workflow_accepts_bom_crlf_and_utf16() {
    let crlf_text = format!("\u{feff}{}", PROFILES_STEP.replace('\n', "\r\n"));
    let utf16: Vec<_> = crlf_text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [crlf_text.as_bytes(), &utf16] {
        assert_eq!(
            create_project("").write_file("w.toml", bytes).assert_success("check w.toml").stdout,
            "w.toml is sound: 1 step, 1 job.\n"
        );
    }
}
