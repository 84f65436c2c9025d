//! The cache: two maps on disk, from a content hash to bytes and from a step's cache key to its
//! output files.
//!
//! Every file is published by an atomic rename and verified on read, so a crash or a corrupt file
//! causes recomputation and never an incorrect result. Files are therefore not fsynced. Operating
//! system locks prevent duplicate computation, and block `gc` while a workflow runs.
//!
//! ```
//! use cokin_store::{Digest, Store};
//!
//! let directory = tempfile::tempdir()?;
//! let store = Store::open_cache(directory.path())?;
//! let object = store.put_bytes("greeting.txt", b"hello")?;
//! assert_eq!(object.hash, Digest::hash_bytes(b"hello"));
//! assert_eq!(store.read_object(object.hash).unwrap(), b"hello");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! This crate is independent of workflows and of the biological domain.

mod digest;
mod fingerprint;
mod layout;
mod maintenance;
mod record;
mod store;

pub use digest::Digest;
pub use fingerprint::FileFingerprint;
pub use maintenance::{
    CacheUsage, GcLimits, GcReport, VerificationReport, collect_garbage, measure_usage,
    verify_cache,
};
pub use record::{CacheObject, Record, RetentionClass};
pub use store::Store;

/// Returns a closure that prefixes the message of an I/O error with `path`.
pub fn add_path_context(path: &std::path::Path) -> impl Fn(std::io::Error) -> std::io::Error {
    move |error| std::io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
