//! Cache usage statistics, verification and garbage collection.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use crate::layout::{CacheArea, CacheLayout, remove_path};
use crate::record::read_verified_entry;
use crate::{Digest, Record, RetentionClass};

/// Retention time of pending work, which may belong to a cluster job that no run monitors.
const MAX_PENDING_AGE: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// The record count and disk usage of a cache.
#[derive(Debug, Default)]
pub struct CacheUsage {
    /// The number of recorded results.
    pub record_count: usize,
    /// Total size in bytes.
    pub total_bytes: u64,
    /// The part of `total_bytes` that is used by downloads.
    pub downloaded_bytes: u64,
}

/// The result of verifying all cache files.
#[derive(Debug, Default)]
pub struct VerificationReport {
    /// The number of files checked.
    pub checked_count: usize,
    /// The number of removed files: corrupt entries, and records with missing objects.
    pub corrupt_count: usize,
}

/// The eviction limits of `gc`. Unreferenced files are always removed.
#[derive(Debug, Default)]
pub struct GcLimits {
    /// Results that were not accessed within this duration are evicted.
    pub max_age: Option<Duration>,
    /// The least recently used results are evicted until the remainder is within this size.
    pub max_bytes: Option<u64>,
    /// Whether downloads are evictable.
    pub should_evict_downloads: bool,
}

/// The cache usage before and after `gc`.
#[derive(Debug)]
pub struct GcReport {
    /// Usage before collection.
    pub usage_before: CacheUsage,
    /// Usage after collection.
    pub usage_after: CacheUsage,
}

fn open_existing_layout(directory: &Path) -> io::Result<CacheLayout> {
    let layout = CacheLayout(directory.to_owned());
    let create_marker_error = || {
        io::Error::new(
            io::ErrorKind::InvalidData,
            format!("{} is not marked as a cokin cache", directory.display()),
        )
    };
    if layout.has_marker() || !directory.exists() { Ok(layout) } else { Err(create_marker_error()) }
}

fn compute_size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| compute_size(&entry.path()))
            .sum(),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    }
}

fn get_age(path: &Path) -> Duration {
    let modified_time = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified_time.unwrap_or(SystemTime::UNIX_EPOCH).elapsed().unwrap_or_default()
}

/// Measures the usage of the cache in `directory`.
pub fn measure_usage(directory: &Path) -> io::Result<CacheUsage> {
    let layout = open_existing_layout(directory)?;
    let records: Vec<Record> = layout
        .iter_entries(CacheArea::Records)
        .filter_map(|(key, path)| read_verified_entry(key, &path))
        .collect();
    let downloads = records
        .iter()
        .filter(|record| record.retention_class == RetentionClass::Downloaded)
        .flat_map(|record| &record.files);
    let downloads: HashMap<_, _> = downloads.map(|file| (file.hash, file.size)).collect();
    let areas = [
        CacheArea::Objects,
        CacheArea::Records,
        CacheArea::Hints,
        CacheArea::Pending,
        CacheArea::Temporary,
    ];
    let total_bytes =
        areas.iter().map(|&area| compute_size(&layout.get_area_directory(area))).sum();
    Ok(CacheUsage {
        record_count: records.len(),
        total_bytes,
        downloaded_bytes: downloads.values().sum(),
    })
}

/// Verifies all objects and records, and removes corrupt ones, which the next run recomputes.
pub fn verify_cache(directory: &Path) -> io::Result<VerificationReport> {
    let (layout, mut report) = (open_existing_layout(directory)?, VerificationReport::default());
    let gc_lock = layout.open_lock_directory().ok();
    gc_lock.iter().for_each(|gc_lock| _ = gc_lock.lock_shared());
    let mut record_check = |path: &Path, is_valid: bool| {
        report.checked_count += 1;
        report.corrupt_count += usize::from(!is_valid);
        if is_valid { Ok(()) } else { remove_path(path) }
    };
    for (hash, path) in layout.iter_entries(CacheArea::Objects) {
        record_check(&path, Digest::hash_file(&path).is_ok_and(|actual_hash| actual_hash == hash))?;
    }
    for (key, path) in layout.iter_entries(CacheArea::Records) {
        let has_files = |record: Record| {
            record
                .files
                .iter()
                .all(|file| layout.get_entry_path(CacheArea::Objects, file.hash).exists())
        };
        record_check(&path, read_verified_entry(key, &path).is_some_and(has_files))?;
    }
    Ok(report)
}

/// Removes unreferenced files and results beyond `limits`. Calls `notify_blocked` if a run holds
/// the cache lock.
pub fn collect_garbage(
    directory: &Path,
    limits: &GcLimits,
    notify_blocked: impl FnOnce(),
) -> io::Result<GcReport> {
    let layout = open_existing_layout(directory)?;
    let Ok(gc_lock) = layout.open_lock_directory() else {
        return Ok(GcReport {
            usage_before: CacheUsage::default(),
            usage_after: CacheUsage::default(),
        });
    };
    match gc_lock.try_lock() {
        Ok(()) => Ok(()),
        Err(fs::TryLockError::Error(error)) => Err(error),
        Err(fs::TryLockError::WouldBlock) => {
            notify_blocked();
            gc_lock.lock()
        }
    }
    .map_err(|error| {
        io::Error::other(format!(
            "cannot lock cache directory {}, which a run may be using: {error}",
            directory.display()
        ))
    })?;

    let usage_before = measure_usage(directory)?;
    let retained_hashes = evict_records(&layout, limits)?;
    let unreferenced_objects =
        layout.iter_entries(CacheArea::Objects).filter(|(hash, _)| !retained_hashes.contains(hash));
    let expired_pending =
        layout.iter_entries(CacheArea::Pending).filter(|(_, path)| get_age(path) > MAX_PENDING_AGE);
    let is_expired = |path: &Path| {
        limits.max_bytes.is_some() || limits.max_age.is_some_and(|limit| get_age(path) > limit)
    };
    let expired_hints = layout.iter_entries(CacheArea::Hints).filter(|(_, path)| is_expired(path));
    for (_, path) in unreferenced_objects
        .chain(expired_pending)
        .chain(expired_hints)
        .chain(layout.iter_entries(CacheArea::Locks))
    {
        remove_path(&path)?;
    }
    // Errors are ignored, because a child process of a killed run may still write here.
    layout.iter_entries(CacheArea::Temporary).for_each(|(_, path)| _ = remove_path(&path));
    Ok(GcReport { usage_before, usage_after: measure_usage(directory)? })
}

/// Removes records that are corrupt or beyond `limits`. Returns the hashes of retained objects.
fn evict_records(layout: &CacheLayout, limits: &GcLimits) -> io::Result<HashSet<Digest>> {
    let mut records = Vec::new();
    for (key, path) in layout.iter_entries(CacheArea::Records) {
        match read_verified_entry::<Record>(key, &path) {
            Some(record) => records.push((
                record.retention_class == RetentionClass::Computed || limits.should_evict_downloads,
                get_age(&path),
                path,
                record.files,
            )),
            None => remove_path(&path)?,
        }
    }
    records.sort_by_key(|&(is_evictable, age, ..)| (is_evictable, age));
    let (mut retained_hashes, mut total_bytes) = (HashSet::new(), 0);
    for (is_evictable, age, path, files) in records {
        total_bytes += compute_size(&path)
            + files
                .iter()
                .filter(|file| !retained_hashes.contains(&file.hash))
                .map(|file| file.size)
                .sum::<u64>();
        if is_evictable
            && (limits.max_age.is_some_and(|limit| age > limit)
                || limits.max_bytes.is_some_and(|limit| total_bytes > limit))
        {
            remove_path(&path)?;
        } else {
            retained_hashes.extend(files.iter().map(|file| file.hash));
        }
    }
    Ok(retained_hashes)
}
