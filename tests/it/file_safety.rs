//! Property test over random sequences of runs, edits, failures, interruptions and `gc`: no file
//! that cokin cannot regenerate is lost, and the output of a successful run is byte-identical to
//! that of a clean run.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cokin_tests::server::{MockServer, build_response};
use cokin_tests::{Project, list_files, wait_until};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};

const RESULT_PATHS: [&str; 6] = [
    "get/data.txt",
    "left/text.txt",
    "right/text.txt",
    "join/all.txt",
    "join/notes.txt",
    "data.txt",
];

struct Scenario {
    project: Project,
    rng: ChaCha8Rng,
    server: MockServer,
    /// The release number that the mock server currently serves. It increases monotonically.
    release: Arc<AtomicUsize>,
    /// The contents of the user-created and downloaded files, all of which must be preserved.
    irreplaceable_contents: BTreeSet<String>,
    step_name: &'static str,
    value: u32,
}

impl Scenario {
    fn from_seed(seed: u64) -> Self {
        let release = Arc::new(AtomicUsize::new(0));
        let served_release = release.clone();
        let server = MockServer::from_handler(move |_, _| {
            build_response("200 OK", format!("release {served_release:?}\n"))
        });
        let (project, rng) = (Project::new(), ChaCha8Rng::seed_from_u64(seed));
        let irreplaceable_contents = BTreeSet::new();
        Self { project, rng, server, release, irreplaceable_contents, step_name: "left", value: 0 }
    }

    /// Writes the workflow file. The middle step executes `prefix` after writing the first half of
    /// its output and before writing the second half.
    fn write_workflow(&self, prefix: &str) {
        let Self { step_name, value, server: MockServer { url, .. }, .. } = self;
        self.project.write_file("hook.sh", prefix);
        let hook = self.project.get_path("hook.sh");
        let workflow = format!(
            "steps.get = {{ use = 'download', url = '{url}/data.txt', retries = 0 }}
             steps.{step_name} = {{ use = 'command', run = 'echo {value} > {{out.a}}; . {}; echo end >> {{out.a}}', outputs.a = 'text.txt' }}
             steps.join = {{ use = 'command', run = 'cat {{in.a}} {{in.b}} > {{out.a}}', inputs = {{ a = '@{step_name}', b = '@get' }}, outputs.a = 'all.txt' }}",
            hook.display()
        );
        self.project.write_file("w.toml", workflow);
    }

    fn run_workflow(&mut self, flags: &str) {
        self.write_workflow("");
        if self.project.run_cokin(&format!("run w.toml --out o {flags}")).exit_code != Some(0) {
            return;
        }
        let download = self.project.read_file("o/get/data.txt");
        let text = format!("{}\nend\n", self.value);
        assert_eq!(self.project.read_file(&format!("o/{}/text.txt", self.step_name)), text);
        assert_eq!(self.project.read_file("o/join/all.txt"), text + &download);
        let pinned_hash = blake3::hash(download.as_bytes()).to_string();
        assert!(self.project.read_file("w.lock").contains(&pinned_hash));
        assert!(self.project.read_results("o").keys().all(|path| !path.ends_with("STALE.txt")));
        self.irreplaceable_contents.insert(download);
    }

    fn interrupt_run(&mut self, signal: Signal) {
        let started_path = self.project.get_path("started");
        self.value += 1;
        self.write_workflow(&format!(
            "trap 'exit 0' TERM; touch {}; sleep 60 & wait",
            started_path.display()
        ));
        let mut child = self.project.spawn_cokin("run w.toml --out o");
        wait_until(|| fs::remove_file(&started_path).is_ok());
        kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait().unwrap();
    }

    fn write_user_file(&mut self) {
        let path = format!("o/{}", RESULT_PATHS.choose(&mut self.rng).unwrap());
        let content = format!("the user's file {}\n", self.rng.random::<u64>());
        self.forget_lost_contents(|scenario| _ = scenario.project.write_file(&path, &content));
        self.irreplaceable_contents.insert(content);
    }

    /// Runs the simulated user `action`, and removes the contents that it deleted from
    /// `irreplaceable_contents`.
    fn forget_lost_contents(&mut self, action: impl FnOnce(&Self)) {
        action(self);
        let contents = self.read_contents();
        self.irreplaceable_contents.retain(|content| contents.contains(content));
    }

    fn read_contents(&self) -> BTreeSet<String> {
        let paths = list_files(&self.project.get_path(""));
        paths.iter().filter_map(|path| fs::read_to_string(path).ok()).collect()
    }

    fn perform_random_action(&mut self) -> u32 {
        let action = self.rng.random_range(0..14);
        match action {
            0 | 1 => self.run_workflow(""),
            2 => self.run_workflow("--update-downloads"),
            3 => self.value += 1,
            4 => self.step_name = if self.step_name == "left" { "right" } else { "left" },
            5 => _ = self.release.fetch_add(1, Ordering::Relaxed),
            6 | 7 => self.write_user_file(),
            8 => {
                self.value += 1;
                self.write_workflow("false | cat");
                self.project.assert_failure(1, "run w.toml --out o");
            }
            9 => self.interrupt_run(Signal::TERM),
            10 => self.interrupt_run(Signal::KILL),
            11 => _ = self.project.assert_success("cache gc --max-size 0"),
            12 => self.forget_lost_contents(|scenario| {
                _ = fs::remove_dir_all(scenario.project.get_path(".cokin"));
            }),
            _ => {
                self.project.assert_success(&format!(
                    "download --url {}/data.txt --out o",
                    self.server.url
                ));
                self.irreplaceable_contents.insert(self.project.read_file("o/data.txt"));
            }
        }
        action
    }
}

#[test]
fn random_operations_preserve_non_reproducible_files() {
    for seed in 0..6 {
        let (mut scenario, mut actions) = (Scenario::from_seed(seed), Vec::new());
        for _ in 0..40 {
            actions.push(scenario.perform_random_action());
            let contents = scenario.read_contents();
            let lost: Vec<_> = scenario.irreplaceable_contents.difference(&contents).collect();
            assert!(lost.is_empty(), "seed {seed} lost {lost:?} after the actions {actions:?}");
        }
        scenario.run_workflow("--update-downloads");
        assert_eq!(scenario.project.list_jobs("o", "failed"), [""; 0]);
    }
}
