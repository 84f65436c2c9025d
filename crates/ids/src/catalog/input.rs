//! A catalog input and its species information.

use crate::proteins::{ProteinIndex, Proteins};

/// The proteins of one input and their species assignments.
#[derive(Clone, Debug)]
pub struct CatalogInput<'a> {
    pub(super) name: String,
    pub(super) proteins: &'a Proteins,
    pub(super) species: Option<&'a str>,
    /// Empty, or one entry for each protein.
    pub(super) file_names: Vec<Option<&'a str>>,
}

impl<'a> CatalogInput<'a> {
    /// Creates an input identified in messages by `name`, usually its key. The species of a protein
    /// is read from its table or from a `species|id` label. Proteins without a species are joined
    /// by id.
    pub fn new(name: impl Into<String>, proteins: &'a Proteins) -> Self {
        Self { name: name.into(), proteins, species: None, file_names: Vec::new() }
    }

    /// Sets the default species for proteins without one: the user-specified label, as in
    /// `hsa=FILE`, or the name of the genome file. These proteins are then never joined with a
    /// protein of a different species.
    #[must_use]
    pub fn with_species(self, species: impl Into<Option<&'a str>>) -> Self {
        Self { species: species.into(), ..self }
    }

    /// Sets the source file name of each protein, for files that contain one genome but have an
    /// arbitrary name, such as hit tables. If a file name equals a species name from another input,
    /// it denotes that species. Otherwise proteins are joined by id, and a protein with no species
    /// in any input is assigned the file name, or the single species whose name is a token of the
    /// file name (`hsa` for `to_hsa`).
    #[must_use]
    pub fn with_file_names(self, get_name: impl FnMut(ProteinIndex) -> Option<&'a str>) -> Self {
        Self { file_names: self.proteins.iter_indices().map(get_name).collect(), ..self }
    }
}
