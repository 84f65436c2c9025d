//! Finds the most informative common ancestor of all pairs of two proteins' terms at once.
//!
//! Each protein lists its terms' ancestors by ascending frequency, each with a bit mask of the
//! terms that descend from it. Merging two lists visits the common ancestors in that order, so the
//! first whose masks contain a pair of terms is the most informative for that pair.

use cokin_ontology::{Ontology, TermIndex};

const WORD_BITS: usize = u64::BITS as usize;

#[derive(Clone, Copy, Debug)]
struct AncestorMask {
    /// The ancestor's protein count in the high 32 bits, and its index in the low 32 bits.
    sort_key: u64,
    term_mask: u64,
}

/// The ancestors of one protein's terms: a list for each 64 terms.
#[derive(Clone, Debug)]
pub(crate) struct AncestorMasks {
    term_count: usize,
    lists: Vec<Vec<AncestorMask>>,
}

impl AncestorMasks {
    pub fn new(ontology: &Ontology, protein_counts: &[u32], terms: &[TermIndex]) -> Self {
        let build_list = |terms: &[TermIndex]| {
            let mut list = Vec::new();
            for (bit, &term) in terms.iter().enumerate() {
                list.extend(ontology.get_ancestors(term).iter().map(|ancestor| AncestorMask {
                    sort_key: u64::from(protein_counts[ancestor.to_usize()]) << 32
                        | u64::from(ancestor.0),
                    term_mask: 1 << bit,
                }));
            }
            list.sort_unstable_by_key(|entry| entry.sort_key);
            let merge_masks = |duplicates: &[AncestorMask]| AncestorMask {
                sort_key: duplicates[0].sort_key,
                term_mask: duplicates
                    .iter()
                    .fold(0, |term_mask, entry| term_mask | entry.term_mask),
            };
            list.chunk_by(|left, right| left.sort_key == right.sort_key).map(merge_masks).collect()
        };
        Self { term_count: terms.len(), lists: terms.chunks(WORD_BITS).map(build_list).collect() }
    }

    /// Returns the maximum shared information of each term pair, with the terms of `self` as rows.
    pub fn compute_shared_information(
        &self,
        other: &Self,
        get_information: impl Fn(TermIndex) -> f64,
    ) -> Vec<f64> {
        let mut cells = vec![0.0; self.term_count * other.term_count];
        for (row_ancestors, first_row) in self.lists.iter().zip((0..).step_by(WORD_BITS)) {
            for (column_ancestors, first_column) in other.lists.iter().zip((0..).step_by(WORD_BITS))
            {
                let mut assigned_masks = [0; WORD_BITS];
                for (shared_information, row_mask, column_mask) in
                    find_common_ancestors(row_ancestors, column_ancestors, &get_information)
                {
                    for row in iter_set_bits(row_mask) {
                        let cells =
                            &mut cells[(first_row + row) * other.term_count + first_column..];
                        iter_set_bits(column_mask & !assigned_masks[row])
                            .for_each(|column| cells[column] = shared_information);
                        assigned_masks[row] |= column_mask;
                    }
                }
            }
        }
        cells
    }
}

/// Returns `(information, row_mask, column_mask)` for each common ancestor, most informative first.
fn find_common_ancestors(
    row_ancestors: &[AncestorMask],
    column_ancestors: &[AncestorMask],
    get_information: impl Fn(TermIndex) -> f64,
) -> Vec<(f64, u64, u64)> {
    let (mut common_ancestors, mut i, mut j) =
        (Vec::with_capacity(row_ancestors.len().min(column_ancestors.len())), 0, 0);
    while let (Some(left), Some(right)) = (row_ancestors.get(i), column_ancestors.get(j)) {
        if left.sort_key == right.sort_key {
            common_ancestors.push((
                get_information(TermIndex(left.sort_key as u32)),
                left.term_mask,
                right.term_mask,
            ));
        }
        (i, j) = (
            i + usize::from(left.sort_key <= right.sort_key),
            j + usize::from(right.sort_key <= left.sort_key),
        );
    }
    common_ancestors
}

fn iter_set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
