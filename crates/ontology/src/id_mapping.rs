//! Maps the protein ids of annotation records to primary ids using an id map.

use std::collections::BTreeSet;

use cokin_ids::{IdMap, IdResolution, ProteinIndex, Proteins, is_uniprot_accession};
use cokin_text::format_count;

use crate::records::AnnotationRecords;

/// The protein count for each id mapping outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IdMappingCounts {
    unchanged_count: usize,
    renamed_count: usize,
    ambiguous_count: usize,
    unmapped_count: usize,
}

/// The error for an id map that contains almost none of the annotated proteins.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "only {mapped_count} of the {} proteins of `files` are in `idmap`: `files` has ids like `{example_id}`, and `idmap` has ids like `{alias}` for `{primary_id}`",
    format_count(*protein_count)
)]
pub struct IdMapCoverageError {
    mapped_count: usize,
    protein_count: usize,
    example_id: String,
    alias: String,
    primary_id: String,
}

impl IdMapCoverageError {
    /// Returns whether the ids are already UniProt accessions, the primary id type of the id map.
    pub fn has_primary_id_type(&self) -> bool {
        is_uniprot_accession(&self.example_id) && is_uniprot_accession(&self.primary_id)
    }
}

impl IdMappingCounts {
    /// Returns the description and protein count of each mapping outcome, except for unchanged
    /// primary ids.
    pub fn list_outcomes(&self) -> [(&'static str, usize); 3] {
        [
            ("renamed by `idmap`", self.renamed_count),
            ("left as they are, being ambiguous in `idmap`", self.ambiguous_count),
            ("left as they are, being unmapped in `idmap`", self.unmapped_count),
        ]
    }

    /// Returns an error if the mapped protein count is below 1% of both the size of `proteins` and
    /// the primary id count of `idmap`.
    pub fn check_coverage(
        &self,
        proteins: &Proteins,
        idmap: &IdMap,
    ) -> Result<(), IdMapCoverageError> {
        let mapped_count = self.unchanged_count + self.renamed_count + self.ambiguous_count;
        let count_primary_ids =
            || idmap.iter_entries().map(|entry| entry.0).collect::<BTreeSet<_>>().len();
        if 100 * mapped_count >= proteins.len() || 100 * mapped_count >= count_primary_ids() {
            return Ok(());
        }
        let Some((primary_id, _, alias)) = idmap.iter_entries().last() else { return Ok(()) };
        let example_id = proteins.get_id(ProteinIndex::new(proteins.len() / 2));
        let [example_id, alias, primary_id] = [example_id, alias, primary_id].map(str::to_owned);
        Err(IdMapCoverageError {
            mapped_count,
            protein_count: proteins.len(),
            example_id,
            alias,
            primary_id,
        })
    }
}

impl AnnotationRecords {
    /// Replaces each id that `idmap` maps to exactly one primary id, and adds the outcomes to
    /// `counts`. If `species` is set, it is assigned to every protein.
    pub fn map_to_primary_ids(
        &self,
        species: Option<&str>,
        idmap: &IdMap,
        counts: &mut IdMappingCounts,
    ) -> Self {
        self.rename_proteins(|protein| {
            let id = self.proteins.get_id(protein);
            let (count, primary_id) = match idmap.resolve_id(id) {
                IdResolution::Unique(primary_id) if primary_id == id => {
                    (&mut counts.unchanged_count, id)
                }
                IdResolution::Unique(primary_id) => (&mut counts.renamed_count, primary_id),
                IdResolution::Ambiguous => (&mut counts.ambiguous_count, id),
                IdResolution::Unknown => (&mut counts.unmapped_count, id),
            };
            *count += usize::from(!idmap.is_empty());
            (species.or(self.proteins.get_species(protein)), primary_id)
        })
    }
}
