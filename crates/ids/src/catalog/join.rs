//! Matches the proteins of two sources.

use rustc_hash::FxHashMap;

use super::input::CatalogInput;
use super::resolution::{AmbiguousIdError, Resolution};
use crate::idmap::IdMap;
use crate::proteins::{ProteinIndex, Proteins};
use crate::taxa::Taxa;

/// For each protein of one table, the same protein in another.
#[derive(Clone, Debug)]
pub struct Join {
    matched_indices: Vec<Option<ProteinIndex>>,
    ambiguous_count: usize,
    ambiguity: Option<AmbiguousIdError>,
    mismatch: Option<IdMismatchError>,
}

/// Two sources share almost no protein, which indicates that they use different id types.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "only {matched_count} of {total_count} ids match: the first source has `{left_id}`, the second `{right_id}`"
)]
pub struct IdMismatchError {
    /// The number of matched ids of the first source.
    pub matched_count: usize,
    /// The number of ids in the first source.
    pub total_count: usize,
    /// An unmatched id of the first source.
    pub left_id: String,
    /// An id of the second source.
    pub right_id: String,
    /// The species of `left_id`.
    pub left_species: Option<Box<str>>,
    /// The species of `right_id`.
    pub right_species: Option<Box<str>>,
}

impl IdMismatchError {
    /// Returns the two species if the sources share an id but assign it to different species.
    pub fn get_species_conflict(&self) -> Option<(&str, &str)> {
        let species = self.left_species.as_deref().zip(self.right_species.as_deref());
        species.filter(|(left, right)| left != right && self.left_id == self.right_id)
    }
}

impl Join {
    /// Creates the join of two sources, each specified as a table and the source's proteins in that
    /// table.
    pub(super) fn new(
        matched_indices: Vec<Option<ProteinIndex>>,
        (left_table, left): (&Proteins, &[ProteinIndex]),
        (right_table, right): (&Proteins, &[ProteinIndex]),
    ) -> Self {
        let matched_count = matched_indices.iter().flatten().count();
        let mismatch = (matched_count * 100 < left.len().min(right.len())).then(|| {
            let mut unmatched = (left.iter().zip(&matched_indices))
                .filter_map(|(&protein, matched_index)| matched_index.is_none().then_some(protein));
            let first_unmatched = unmatched.clone().next().unwrap_or(left[0]);
            let find_namesake = |protein| {
                let mut namesakes = right_table.find_all_by_id(left_table.get_id(protein)).iter();
                Some((protein, *namesakes.find(|other| right.binary_search(other).is_ok())?))
            };
            let (left_example, right_example) = (unmatched.find_map(find_namesake))
                .unwrap_or((first_unmatched, right[right.len() / 2]));
            IdMismatchError {
                matched_count,
                total_count: left.len(),
                left_id: left_table.get_id(left_example).to_owned(),
                right_id: right_table.get_id(right_example).to_owned(),
                left_species: left_table.get_species(left_example).map(Box::from),
                right_species: right_table.get_species(right_example).map(Box::from),
            }
        });
        Self { matched_indices, ambiguous_count: 0, ambiguity: None, mismatch }
    }

    /// Returns the index of `protein` in the other table.
    #[inline]
    pub fn get(&self, protein: ProteinIndex) -> Option<ProteinIndex> {
        self.matched_indices[protein.to_usize()]
    }

    /// Returns the number of proteins in the first table.
    pub fn get_total_count(&self) -> usize {
        self.matched_indices.len()
    }

    /// Returns the number of matched proteins.
    pub fn count_matched(&self) -> usize {
        self.matched_indices.iter().flatten().count()
    }

    /// Returns the number of proteins that are unmatched because they have several candidates.
    pub fn get_ambiguous_count(&self) -> usize {
        self.ambiguous_count
    }

    /// Fails if under 1% of the smaller table was matched.
    pub fn check_match_rate(&self) -> Result<(), IdMismatchError> {
        self.mismatch.clone().map_or(Ok(()), Err)
    }

    /// Returns an error if either source contains an id without a species that matches proteins of
    /// multiple species.
    pub fn check_ambiguity(&self) -> Result<(), AmbiguousIdError> {
        self.ambiguity.clone().map_or(Ok(()), Err)
    }
}

impl Proteins {
    /// Matches the proteins of `self` to those of `other`, using the rules of
    /// [`ProteinCatalog`](crate::ProteinCatalog).
    pub fn join_proteins(&self, other: &Proteins, idmap: &IdMap) -> Join {
        CatalogInput::new("the first input", self).join_proteins(
            &CatalogInput::new("the second input", other),
            idmap,
            &Taxa::default(),
        )
    }
}

impl CatalogInput<'_> {
    /// Matches the proteins of this input to those of `other`, using the rules of
    /// [`ProteinCatalog`](crate::ProteinCatalog). An ambiguous protein has no match.
    pub fn join_proteins(&self, other: &CatalogInput, idmap: &IdMap, taxa: &Taxa) -> Join {
        let Resolution { mentions, representatives, is_ambiguous, error } =
            Resolution::new(&[other.clone(), self.clone()], idmap, taxa);
        let other_count = other.proteins.len();
        let mut duplicates = FxHashMap::<usize, Vec<usize>>::default();
        for (index, &first_index) in representatives[..other_count].iter().enumerate() {
            if index != first_index {
                duplicates.entry(first_index).or_insert_with(|| vec![first_index]).push(index);
            }
        }
        let mut ambiguous_count = 0;
        let find_match = |index: usize| {
            let first_index = representatives[index];
            let Some(candidates) = duplicates.get(&first_index) else {
                ambiguous_count += usize::from(is_ambiguous[index] && first_index >= other_count);
                return (first_index < other_count).then_some(first_index);
            };
            // `other` contains the protein under multiple ids, so an exact id match is required.
            let exact_match = (candidates.iter().copied())
                .filter(|&candidate| mentions[candidate].id == mentions[index].id)
                .max_by_key(|&candidate| mentions[candidate].species == mentions[index].species);
            ambiguous_count += usize::from(exact_match.is_none());
            exact_match
        };
        let matches = (other_count..mentions.len()).map(find_match);
        let matches = matches.map(|index| index.map(ProteinIndex::new)).collect();
        let [left, right] =
            [self, other].map(|input| input.proteins.iter_indices().collect::<Vec<_>>());
        let mut join = Join::new(matches, (self.proteins, &left), (other.proteins, &right));
        if let Some(mismatch) = &mut join.mismatch {
            mismatch.left_species = mismatch.left_species.take().or(self.species.map(Box::from));
            mismatch.right_species = mismatch.right_species.take().or(other.species.map(Box::from));
        }
        Join { ambiguous_count, ambiguity: error, ..join }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_two_aliases_through_id_map() {
        let idmap = [("b2", "name", "thrA"), ("b2", "uniprot", "P00561")].into_iter().collect();
        let join = Proteins::from_ids(["thrA"])
            .join_proteins(&Proteins::from_ids(["A1", "P00561"]), &idmap);
        assert_eq!(join.get(ProteinIndex(0)), Some(ProteinIndex(1)));
    }

    #[test]
    fn matches_string_ids_without_taxon_prefix() {
        let (string_proteins, unprefixed_proteins) =
            (Proteins::from_ids(["511145.b2"]), Proteins::from_ids(["b2"]));
        assert_eq!(
            string_proteins.join_proteins(&unprefixed_proteins, &IdMap::default()).count_matched(),
            1
        );
        assert_eq!(
            unprefixed_proteins.join_proteins(&string_proteins, &IdMap::default()).count_matched(),
            1
        );
    }

    #[test]
    fn mismatch_error_reports_id_from_each_source() {
        let join = Proteins::from_ids(["thrA"])
            .join_proteins(&Proteins::from_ids(["b2"]), &IdMap::default());
        let expected = "only 0 of 1 ids match: the first source has `thrA`, the second `b2`";
        assert_eq!(join.check_match_rate().unwrap_err().to_string(), expected);
    }
}
