//! Seeded mutation fuzzing of small samples, to test that a reader never panics.

use cokin_table::Source;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const ITERATION_COUNT: usize = 400;
/// Bytes that are syntax in some format, and the lead byte of a two-byte UTF-8 character.
const SPECIAL_BYTES: &[u8] = b"\t\n\r \"'#!|:;,.()<>/=-_09e\xc3";

/// Calls `read_source` on mutated copies of each of `samples`. Asserts that it accepts at least
/// one copy of each.
pub fn fuzz_reader<T, E>(samples: &[&str], read_source: impl Fn(&Source) -> Result<T, E>) {
    fuzz_reader_with_count(samples, ITERATION_COUNT, read_source);
}

/// Like [`fuzz_reader`], with `iteration_count` copies of each sample.
pub fn fuzz_reader_with_count<T, E>(
    samples: &[&str],
    iteration_count: usize,
    read_source: impl Fn(&Source) -> Result<T, E>,
) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for sample in samples {
        let mut accepted_count = 0;
        for _ in 0..iteration_count {
            let mut bytes = sample.as_bytes().to_vec();
            for _ in 0..rng.random_range(1..5) {
                let start = rng.random_range(0..=bytes.len());
                let end = bytes.len().min(start + rng.random_range(0..20));
                match rng.random_range(0..8) {
                    0 => bytes.truncate(start),
                    1 | 2 => drop(bytes.drain(start..end)),
                    3 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
                    4 => drop(bytes.splice(start..start, "é".bytes())),
                    _ => {
                        bytes.insert(start, SPECIAL_BYTES[rng.random_range(0..SPECIAL_BYTES.len())])
                    }
                }
            }
            accepted_count +=
                usize::from(read_source(&Source::from_text("damaged", bytes)).is_ok());
        }
        assert!(accepted_count > 0, "the reader rejected every mutated copy of sample:\n{sample}");
    }
}
