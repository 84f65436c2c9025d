//! Reverses the shortening of NCBI-style FASTA ids by MMseqs2, which writes `gnl|db|x` as `x`.

use cokin_ids::extract_accession;
use rustc_hash::FxHashMap;

/// Maps each shortened id to its FASTA id, or to `None` if the shortened id is ambiguous.
pub struct ShortIds<'a>(FxHashMap<&'a str, Option<&'a str>>);

impl<'a> ShortIds<'a> {
    /// Indexes the keys of `ids` by their shortened form. A shortened id that is itself a key is
    /// omitted.
    pub fn new<T>(ids: &FxHashMap<&'a str, T>) -> Self {
        let mut full_ids = FxHashMap::default();
        for &id in ids.keys() {
            if let Some(short_id) = shorten_id(id).filter(|short_id| !ids.contains_key(short_id)) {
                full_ids.entry(short_id).and_modify(|full_id| *full_id = None).or_insert(Some(id));
            }
        }
        Self(full_ids)
    }

    /// Returns the full FASTA id for the hit id `id`. Falls back to the accession in `id`.
    #[inline]
    pub fn expand_id<'b>(&'b self, id: &'b str) -> &'b str {
        self.0.get(id).copied().flatten().unwrap_or_else(|| extract_accession(id))
    }
}

fn shorten_id(id: &str) -> Option<&str> {
    let (database, fields) = id.split_once('|')?;
    let field_index = match database {
        "lcl" | "ref" | "gb" | "emb" | "dbj" | "pdb" | "bbs" => 0,
        "gnl" | "pat" | "pir" | "prf" => 1,
        "gi" => 2,
        _ => return None,
    };
    fields.split('|').nth(field_index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_only_unique_short_forms() {
        let ids = ["ref|a|", "gi|7|gb|b|", "gnl|x|c", "gnl|y|c", "lcl|d", "d"].map(|id| (id, ()));
        let short_ids = ShortIds::new(&ids.into_iter().collect());
        assert_eq!(
            ["a", "b", "c", "d"].map(|id| short_ids.expand_id(id)),
            ["ref|a|", "gi|7|gb|b|", "c", "d"]
        );
    }
}
