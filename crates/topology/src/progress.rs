//! Aggregates the progress of several threads into one counter.

use std::sync::atomic::{AtomicU64, Ordering};

use cokin_progress::Progress;

pub(crate) struct ProgressCounter<'a> {
    progress: Progress<'a>,
    completed_count: AtomicU64,
    total_count: u64,
}

impl<'a> ProgressCounter<'a> {
    pub fn new(progress: Progress<'a>, total_count: usize) -> Self {
        Self { progress, completed_count: AtomicU64::new(0), total_count: total_count as u64 }
    }

    /// Adds `increment` to the counter. Returns `None` if the callback cancels the computation.
    pub fn add_completed(&self, increment: usize) -> Option<()> {
        let completed_count =
            self.completed_count.fetch_add(increment as u64, Ordering::Relaxed) + increment as u64;
        (self.progress)(completed_count, self.total_count).then_some(())
    }
}
