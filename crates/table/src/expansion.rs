//! Limits the decompressed size relative to the compressed size.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The decompressed size in bytes up to which the compression ratio is not limited.
const FREE_BYTES: u64 = 16 << 20;
/// The default maximum compression ratio. Tables and sequence files have ratios of 5 to 50.
pub const DEFAULT_MAX_RATIO: u64 = 200;

/// The limit on the decompressed size of one stream. It increases with the number of compressed
/// bytes consumed.
#[derive(Clone)]
pub struct ExpansionLimit {
    max_ratio: u64,
    free_bytes: u64,
    consumed_bytes: Arc<AtomicU64>,
}

impl ExpansionLimit {
    pub fn new(max_ratio: u64) -> Self {
        Self { max_ratio, free_bytes: FREE_BYTES, consumed_bytes: Arc::default() }
    }

    /// Divides `free_bytes` equally among the `member_count` members of an archive.
    pub fn share_among(self, member_count: usize) -> Self {
        Self { free_bytes: self.free_bytes / member_count.max(1) as u64, ..self }
    }

    pub fn add_consumed_bytes(&self, byte_count: usize) {
        self.consumed_bytes.fetch_add(byte_count as u64, Ordering::Relaxed);
    }

    /// Returns an error if `expanded_bytes` exceeds the limit for the current number of consumed
    /// bytes.
    pub fn validate_size(&self, expanded_bytes: u64) -> io::Result<()> {
        let consumed_bytes = self.consumed_bytes.load(Ordering::Relaxed);
        let max_bytes = consumed_bytes.saturating_mul(self.max_ratio);
        if expanded_bytes.saturating_sub(self.free_bytes) <= max_bytes {
            return Ok(());
        }
        let message = format!(
            "the file expands to more than {} times its size, which is the limit",
            self.max_ratio
        );
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }

    /// Wraps the input `reader` of a decoder to count the compressed bytes.
    pub fn count_input<R>(&self, reader: R) -> CountingReader<R> {
        CountingReader { reader, limit: self.clone() }
    }

    /// Wraps the output `reader` of a decoder to enforce the limit on the decompressed size.
    pub fn limit_output<R>(&self, reader: R) -> LimitedReader<R> {
        LimitedReader { reader, limit: self.clone(), expanded_bytes: 0 }
    }
}

pub struct CountingReader<R> {
    reader: R,
    limit: ExpansionLimit,
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|&byte_count| self.limit.add_consumed_bytes(byte_count))
    }
}

impl<R: Seek> Seek for CountingReader<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.reader.seek(position)
    }
}

pub struct LimitedReader<R> {
    reader: R,
    limit: ExpansionLimit,
    expanded_bytes: u64,
}

impl<R: Read> Read for LimitedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.reader.read(buffer)?;
        self.expanded_bytes += byte_count as u64;
        self.limit.validate_size(self.expanded_bytes).map(|()| byte_count)
    }
}
