//! Tests for the engine as an embedded library, with the caller's build ID and thread pool.

use cokin_engine::{BuildId, Interrupt, RunOptions, Status, execute_plan};
use cokin_tests::Project;

#[test]
fn caller_supplies_build_id_pool_and_optional_cache() {
    let project = Project::new();
    let workflow = "steps.modules = { use = 'mcl', network = 'e.tsv' }\nsteps.shape = { use = 'topology', network = '@modules' }";
    project.write_file("e.tsv", "a\tb\nb\tc\n").write_file("w.toml", workflow);
    let kinds = cokin_builtin_steps::get_step_kinds();
    let plan = cokin_workflow::plan_workflow(&project.get_path("w.toml"), &[], &[], kinds).unwrap();
    let (interrupt, pool) =
        (Interrupt::default(), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let run_plan = |build_id: &str, output_directory: &str, cache_directory: Option<&str>| {
        let options = RunOptions {
            cache_directory: cache_directory.map(|directory| project.get_path(directory)),
            thread_pool: Some(&pool),
            ..RunOptions::new(
                project.get_path(output_directory),
                BuildId::Text(build_id.to_owned()),
                &interrupt,
            )
        };
        execute_plan(&plan, &options)
            .unwrap()
            .steps
            .iter()
            .map(|job| job.status)
            .collect::<Vec<_>>()
    };
    assert_eq!(run_plan("1", "cached", Some("cache")), [Status::Ran; 2]);
    assert_eq!(run_plan("1", "cached", Some("cache")), [Status::Cached; 2]);
    assert_eq!(run_plan("2", "cached", Some("cache")), [Status::Ran; 2]);
    assert_eq!(run_plan("2", "uncached", None), [Status::Ran; 2]);
    assert_eq!(project.read_results("uncached"), project.read_results("cached"));

    let input = &project.read_json("cached/run.json")["steps"][1]["inputs"][0];
    assert_eq!((&input["producer"], &input["output"]), (&"modules".into(), &"edges.tsv".into()));
}
