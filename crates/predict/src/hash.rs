//! Stable hash functions. A stored model depends on the hash values, so hashers whose output may
//! vary between releases or platforms cannot be used.

/// Combines two hashes using the SplitMix64 finalizer. The operation is not commutative.
#[inline]
pub const fn combine_hashes(left: u64, right: u64) -> u64 {
    let hash = (left ^ 0x9E37_79B9_7F4A_7C15).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    let hash = hash.rotate_left(32).wrapping_add(right);
    let hash = (hash ^ hash >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let hash = (hash ^ hash >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    hash ^ hash >> 31
}

/// Hashes `bytes` in 8-byte chunks.
#[inline]
pub fn hash_bytes(bytes: impl AsRef<[u8]>) -> u64 {
    let to_word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    bytes.as_ref().chunks(8).map(to_word).fold(0, combine_hashes)
}
