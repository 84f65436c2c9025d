//! The lock file, which pins the content of a workflow's downloads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use cokin_step_api::{DownloadPin, ErrorKind, Result, StepError};
use cokin_store::{Digest, add_path_context};
use cokin_text::redact_urls;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

const LOCK_FILE_VERSION: u32 = 1;
const LOCK_FILE_HEADER: &str =
    "# The BLAKE3 hash of each download, written by cokin. Keep this file with the workflow.\n";

/// Maps the URL of each download to its content hash.
type Pins = BTreeMap<String, Digest>;

#[derive(Serialize, Deserialize)]
struct LockFile {
    version: u32,
    #[serde(default)]
    downloads: Pins,
}

/// The pinned download hashes of one run. Secrets are redacted from URLs before storage and lookup.
pub struct PinStore {
    /// The lock file path, or `None` for a run without a workflow file.
    path: Option<PathBuf>,
    pins: Mutex<Pins>,
}

impl PinStore {
    pub fn from_workflow(workflow_path: Option<&Path>) -> Result<Self> {
        let path = workflow_path.map(|workflow_path| workflow_path.with_extension("lock"));
        let pins = path.as_deref().map(read_pins).transpose()?.unwrap_or_default();
        let pins = pins.into_iter().map(|(url, hash)| (redact_urls(&url).into_owned(), hash));
        Ok(Self { path, pins: Mutex::new(pins.collect()) })
    }

    /// Returns the expected hash of the download `pin`. Ignores the lock file if `is_update`.
    pub fn get_expected_hash(&self, pin: &DownloadPin, is_update: bool) -> Option<Digest> {
        let get_pinned_hash =
            || self.pins.lock().get(&*redact_urls(&pin.url)).copied().filter(|_| !is_update);
        pin.blake3.as_ref().and_then(|hex| hex.parse().ok()).or_else(get_pinned_hash)
    }

    /// Pins each URL in `new_pins` to its hash. Writes the lock file only once, because `new_pins`
    /// may have thousands of entries.
    pub fn update_pins(&self, new_pins: Vec<(String, Digest)>) -> Result<()> {
        let Some(path) = self.path.as_ref().filter(|_| !new_pins.is_empty()) else { return Ok(()) };
        let mut pins = self.pins.lock();
        pins.extend(new_pins.into_iter().map(|(url, hash)| (redact_urls(&url).into_owned(), hash)));
        if read_pins(path)? != *pins {
            let lock_file = LockFile { version: LOCK_FILE_VERSION, downloads: pins.clone() };
            let temporary_path = path.with_extension(format!("lock.{}", std::process::id()));
            fs::write(&temporary_path, LOCK_FILE_HEADER.to_owned() + &toml::to_string(&lock_file)?)
                .and_then(|()| fs::rename(&temporary_path, path))
                .map_err(add_path_context(path))?;
        }
        Ok(())
    }
}

fn read_pins(path: &Path) -> Result<Pins> {
    let create_read_error = |cause: &dyn std::fmt::Display| {
        StepError::new(format!("cannot read the lock file {}: {cause}", path.display()))
            .with_kind(ErrorKind::Usage)
            .with_hint("restore the lock file, or delete it to pin the downloads again")
    };
    let lock_file: LockFile = match fs::read_to_string(path) {
        Ok(text) => toml::from_str(&text).map_err(|error| create_read_error(&error))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Pins::new()),
        Err(error) => return Err(create_read_error(&error)),
    };
    if lock_file.version != LOCK_FILE_VERSION {
        let cause =
            format!("unsupported version {}, expected {LOCK_FILE_VERSION}", lock_file.version);
        return Err(create_read_error(&cause).with_hint("upgrade cokin"));
    }
    Ok(lock_file.downloads)
}
