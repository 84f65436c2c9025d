//! The file-based protocol between the submitting process and a Slurm job.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use cokin_step_api::{Note, Result, Task};
use cokin_store::{Digest, add_path_context};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::execution::WorkItem;

pub const REQUEST_FILE: &str = "request.json";
pub const RESPONSE_FILE: &str = "response.json";
pub const LOG_FILE: &str = "job.log";
/// The timeout for a file to become visible on another host of a network file system.
pub const FILE_SYSTEM_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub struct JobRequest {
    pub build_id: String,
    pub task: Task,
    pub work_item: WorkItem,
    pub is_offline: bool,
    pub thread_count: usize,
}

#[derive(Serialize, Deserialize)]
pub struct JobResponse {
    pub result: Result<Vec<Note>>,
    /// The name and hash of each output file, which may become visible later than the response.
    pub files: Vec<(String, Digest)>,
}

/// Deserializes the JSON file at `path`. Returns `None` if the file is missing or incomplete.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    fs::write(path, serde_json::to_vec(value)?).map_err(add_path_context(path))
}
