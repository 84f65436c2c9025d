//! File metadata fingerprints, which avoid rehashing unchanged files.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use serde::{Deserialize, Serialize};

/// Upper bound on the resolution of the kernel clock for file timestamps.
const FINE_TIMESTAMP_RESOLUTION: Duration = Duration::from_millis(15);
/// Timestamp resolution of file systems without subsecond precision.
const COARSE_TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);

/// Size, mtime, ctime and inode. A write changes it, except within the timestamp resolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileFingerprint(u64, i64, i64, u64);

impl FileFingerprint {
    /// Reads the fingerprint of the file at `path`, following symlinks.
    pub fn from_path(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(|metadata| Self::from(&metadata))
    }

    /// Returns the file size in bytes.
    pub fn get_size(self) -> u64 {
        self.0
    }

    /// Returns the minimum interval between two writes that guarantees different fingerprints.
    pub fn get_timestamp_resolution(self) -> Duration {
        if self.2 % 1_000_000_000 == 0 {
            COARSE_TIMESTAMP_RESOLUTION
        } else {
            FINE_TIMESTAMP_RESOLUTION
        }
    }

    /// Sleeps for at most `FINE_TIMESTAMP_RESOLUTION`, and returns whether any later write will
    /// change the fingerprint.
    pub(crate) fn wait_until_stable(self) -> bool {
        let stable_time = UNIX_EPOCH
            + Duration::from_nanos(self.2.unsigned_abs())
            + self.get_timestamp_resolution();
        let remaining_time = stable_time.duration_since(SystemTime::now()).unwrap_or_default();
        std::thread::sleep(remaining_time.min(FINE_TIMESTAMP_RESOLUTION));
        remaining_time <= FINE_TIMESTAMP_RESOLUTION
    }
}

impl From<&fs::Metadata> for FileFingerprint {
    fn from(metadata: &fs::Metadata) -> Self {
        let to_nanoseconds = |seconds: i64, nanoseconds| {
            seconds.wrapping_mul(1_000_000_000).wrapping_add(nanoseconds)
        };
        Self(
            metadata.size(),
            to_nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            to_nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
            metadata.ino(),
        )
    }
}
