//! Parsed inputs: parsed once per run, stored in the cache, and dropped after their last use.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use cokin_step_api::{LoadedValue, ReadRequest, Result};
use cokin_store::{Digest, Record, RetentionClass, Store};
use itertools::Itertools;
use parking_lot::Mutex;
use serde_json::json;

use crate::provenance::{ReadReport, Status};

/// Maximum input size for caching a parsed value. Above it, the disk cost exceeds the time saved.
const MAX_STORED_BYTES: u64 = 256 << 20;

type ValueSlot = Arc<OnceLock<Result<LoadedValue>>>;

#[derive(Default)]
pub struct InputCache {
    /// The input file hashes and the lazily initialized value, by cache key.
    values: Mutex<HashMap<Digest, (Vec<String>, ValueSlot)>>,
    pub reports: Mutex<Vec<ReadReport>>,
}

impl InputCache {
    /// Drops values that depend on `unused_hashes`, and initialized values without input files.
    pub fn release_values(&self, unused_hashes: &HashSet<String>) {
        self.values.lock().retain(|_, (file_hashes, slot)| match file_hashes.is_empty() {
            true => slot.get().is_none(),
            false => !file_hashes.iter().any(|hash| unused_hashes.contains(hash)),
        });
    }

    /// Returns the parsed value for `request`. `is_unchanged` returns whether the input files still
    /// match their hashes.
    pub fn read_value(
        &self,
        store: &Store,
        build_id: &str,
        request: &ReadRequest,
        is_unchanged: &dyn Fn() -> bool,
    ) -> Result<LoadedValue> {
        let hashes: Vec<_> = request.files.iter().map(|file| file.hash.clone()).collect();
        let key =
            Digest::hash_bytes(json!(["read", build_id, request.key_material, hashes]).to_string());
        let slot = self
            .values
            .lock()
            .entry(key)
            .or_insert_with(|| (hashes, ValueSlot::default()))
            .1
            .clone();
        let mut is_initializer = false;
        let loaded_value = slot.get_or_init(|| {
            is_initializer = true;
            self.load_value(store, key, request, is_unchanged)
        });
        match loaded_value {
            // The error may name another file with identical content, so parse this one.
            Err(_) if !is_initializer => (request.parse_files)(),
            loaded_value => loaded_value.clone(),
        }
    }

    fn load_value(
        &self,
        store: &Store,
        key: Digest,
        request: &ReadRequest,
        is_unchanged: &dyn Fn() -> bool,
    ) -> Result<LoadedValue> {
        let start_time = Instant::now();
        let cached_bytes = store
            .find_complete_record(key)
            .and_then(|record| store.read_object(record.files.first()?.hash));
        let (loaded_value, status) =
            match cached_bytes.and_then(|bytes| (request.decode_value)(&bytes)) {
                Some(loaded_value) => (loaded_value, Status::Cached),
                None => {
                    let loaded_value = (request.parse_files)()?;
                    if is_unchanged() {
                        store_value(store, key, request, &loaded_value)?;
                    } else {
                        // The input files changed, which also fails the job. Evict the value so
                        // that a retry does not reuse it.
                        self.values.lock().remove(&key);
                    }
                    (loaded_value, Status::Ran)
                }
            };
        let name = request.files.iter().map(|file| &file.display_path).join(", ");
        let report = ReadReport {
            name,
            input: request.input_type.to_owned(),
            status,
            seconds: start_time.elapsed().as_secs_f64(),
        };
        tracing::debug!(
            "read {} as {} ({status}, {:.3} s)",
            report.name,
            report.input,
            report.seconds
        );
        self.reports.lock().push(report);
        Ok(loaded_value)
    }
}

fn store_value(
    store: &Store,
    key: Digest,
    request: &ReadRequest,
    loaded_value: &LoadedValue,
) -> Result<()> {
    let total_bytes: u64 = request
        .files
        .iter()
        .filter_map(|file| file.path.metadata().ok())
        .map(|metadata| metadata.len())
        .sum();
    if let Some(bytes) =
        (total_bytes <= MAX_STORED_BYTES).then(|| (request.encode_value)(loaded_value)).flatten()
    {
        let files = vec![store.put_bytes("value", &bytes)?];
        store.put_record(
            key,
            &Record {
                files,
                retention_class: RetentionClass::Computed,
                notes: json!([]),
                manifest: json!(request.key_material),
            },
        )?;
    }
    Ok(())
}
