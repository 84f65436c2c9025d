//! Polls DIAMOND's log for progress. BLAST+ logs no progress.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The approximate fraction of a block's time spent on seeding. The remainder is extension.
const SEEDING_TIME_FRACTION: f64 = 0.6;

/// Runs `task`, while polling `log_path` and passing the completed fraction to `report_progress`.
pub fn run_with_progress<T>(
    log_path: &Path,
    report_progress: &(dyn Fn(f64) + Sync),
    task: impl FnOnce() -> T,
) -> T {
    let (sender, receiver) = mpsc::channel::<()>();
    thread::scope(|scope| {
        // Dropped when `task` returns, which stops the polling thread.
        let _sender = sender;
        scope.spawn(move || {
            while receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let log_text = fs::read_to_string(log_path).unwrap_or_default();
                log_text.lines().rev().find_map(parse_progress_fraction).map(report_progress);
            }
        });
        task()
    })
}

/// Parses a line such as `Processing query block 1, reference block 1/2, shape 3/14.`
fn parse_progress_fraction(line: &str) -> Option<f64> {
    let parse_counter = |label: &str| {
        let mut numbers = line.split_once(label)?.1.split(['/', ',', '.']).map(str::parse::<f64>);
        numbers.next()?.ok().zip(numbers.next()?.ok())
    };
    let ((block, block_count), (shape, shape_count)) =
        (parse_counter("reference block ")?, parse_counter("shape ")?);
    Some((block - 1.0 + SEEDING_TIME_FRACTION * shape / shape_count) / block_count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_progress_from_block_and_shape() {
        let line = "Processing query block 1, reference block 2/2, shape 7/14, index chunk 1/4.";
        assert_eq!([line, "Masking queries..."].map(parse_progress_fraction), [Some(0.65), None]);
    }
}
