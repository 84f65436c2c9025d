//! Cancels a run, and terminates its child processes on both normal and abnormal exit.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::{Condvar, Mutex};
use rustix::process::{Pid, Signal, kill_process_group};

/// Time between `SIGTERM` and `SIGKILL`.
const TERMINATION_TIMEOUT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A shell script that reads lists of process group IDs from stdin, and kills the groups in the
/// last list at EOF. The kernel closes the pipe when this process terminates, even by `SIGKILL`.
const WATCHDOG_SCRIPT: &str = "trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- -$group; done";

/// A cancellation flag, shared between a signal handler and a run.
#[derive(Debug, Default)]
pub struct Interrupt {
    is_set: AtomicBool,
    children: Mutex<ChildProcesses>,
    child_exited: Condvar,
}

#[derive(Debug, Default)]
struct ChildProcesses {
    process_groups: Vec<Pid>,
    watchdog: Option<Child>,
}

impl Interrupt {
    /// Sets the flag, and returns after every child process has exited or been killed.
    pub fn request_termination(&self) {
        self.is_set.store(true, Ordering::SeqCst);
        let mut children = self.children.lock();
        children.send_signal(Signal::TERM);
        self.child_exited.wait_while_for(
            &mut children,
            |children| !children.process_groups.is_empty(),
            TERMINATION_TIMEOUT,
        );
        children.send_signal(Signal::KILL);
    }

    /// Returns whether cancellation was requested.
    pub fn is_set(&self) -> bool {
        self.is_set.load(Ordering::SeqCst)
    }

    /// Sleeps for `duration`, or until cancellation is requested.
    pub(crate) fn sleep_unless_set(&self, duration: Duration) {
        let start_time = Instant::now();
        while !self.is_set() && start_time.elapsed() < duration {
            std::thread::sleep(POLL_INTERVAL.min(duration));
        }
    }

    /// Runs `command` in a new process group, so that its descendants can be terminated with it.
    pub(crate) fn run_child(&self, command: &mut Command) -> io::Result<ExitStatus> {
        let mut children = self.children.lock();
        if self.is_set() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if children.watchdog.is_none() {
            children.watchdog = Some(spawn_watchdog()?);
        }
        let mut child = command.process_group(0).spawn()?;
        let process_group = Pid::from_child(&child);
        children.process_groups.push(process_group);
        children.update_watchdog();
        drop(children);

        let status = child.wait();
        // Kill remaining descendants, which could still write to the output files.
        let _ = kill_process_group(process_group, Signal::KILL);
        let mut children = self.children.lock();
        children.process_groups.retain(|&other_group| other_group != process_group);
        children.update_watchdog();
        self.child_exited.notify_all();
        status
    }
}

fn spawn_watchdog() -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCHDOG_SCRIPT]).current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

impl ChildProcesses {
    fn send_signal(&self, signal: Signal) {
        self.process_groups.iter().for_each(|&group| _ = kill_process_group(group, signal));
    }

    fn update_watchdog(&mut self) {
        let line = self.process_groups.iter().map(|group| group.as_raw_nonzero()).join(" ") + "\n";
        if let Some(pipe) = self.watchdog.as_mut().and_then(|watchdog| watchdog.stdin.as_mut()) {
            let _ = pipe.write_all(line.as_bytes());
        }
    }
}

impl Drop for ChildProcesses {
    fn drop(&mut self) {
        // `wait` first closes the stdin pipe, which terminates the watchdog.
        let _ = self.watchdog.as_mut().map(Child::wait);
    }
}
