//! Merges the protein tables of several inputs into one table.

mod input;
mod join;
mod resolution;
mod species;
#[cfg(test)]
mod tests;

pub use input::CatalogInput;
pub use join::{IdMismatchError, Join};
pub use resolution::AmbiguousIdError;

use crate::idmap::IdMap;
use crate::proteins::{ProteinIndex, Proteins, ProteinsBuilder};
use crate::taxa::Taxa;
use resolution::Resolution;

/// The distinct proteins of several inputs. A protein is identified by a species (or genome) and an
/// id.
///
/// - Proteins of different species are never joined, and no species is inferred from shared ids.
///   Two names are one species only if [`Taxa::match_species`] matches them, and no input has both.
/// - A protein without a species joins the only one with its id. If there are several, that is an
///   error.
/// - Ids match through the id map, without STRING's taxon prefix, and in any case if they are
///   locus tags.
///
/// Each protein and species is spelled as in the first input that has it.
///
/// ```
/// use cokin_ids::{CatalogInput, IdMap, ProteinCatalog, Proteins, Taxa};
///
/// let (symbols, list) = (Proteins::from_ids(["MLH1"]), Proteins::from_ids(["sce|MLH1"]));
/// let inputs = [
///     CatalogInput::new("networks.hsa", &symbols).with_species("hsa"),
///     CatalogInput::new("networks.sce", &symbols).with_species("sce"),
///     CatalogInput::new("targets", &list),
/// ];
/// let catalog = ProteinCatalog::new(&inputs, &IdMap::default(), &Taxa::default())?;
/// assert_eq!(catalog.get_proteins().len(), 2);
/// assert_eq!(catalog.get_indices("targets"), catalog.get_indices("networks.sce"));
/// # Ok::<(), cokin_ids::AmbiguousIdError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ProteinCatalog {
    proteins: Proteins,
    inputs: Vec<(String, Vec<ProteinIndex>)>,
}

impl ProteinCatalog {
    /// Creates a catalog by joining `inputs`, which must have distinct names.
    pub fn new(
        inputs: &[CatalogInput],
        idmap: &IdMap,
        taxa: &Taxa,
    ) -> Result<Self, AmbiguousIdError> {
        let Resolution { mut mentions, representatives, error, .. } =
            Resolution::new(inputs, idmap, taxa);
        error.map_or(Ok(()), Err)?;
        for (index, &first_index) in representatives.iter().enumerate() {
            let (mention, first) = (mentions[index], &mut mentions[first_index]);
            first.species = first.species.or(mention.species);
            first.fallback_species = first.fallback_species.or(mention.fallback_species);
        }
        let mut builder = ProteinsBuilder::default();
        let mut indices: Vec<ProteinIndex> = Vec::with_capacity(mentions.len());
        for (mention, first_index) in mentions.iter().zip(representatives) {
            indices.push(indices.get(first_index).copied().unwrap_or_else(|| {
                builder.add_in_species(mention.species.or(mention.fallback_species), mention.id)
            }));
        }
        let (proteins, renumbering) = builder.build_table();
        let mut indices = indices.into_iter().map(|protein| renumbering.get(protein));
        let inputs = inputs.iter().map(|input| {
            (input.name.clone(), indices.by_ref().take(input.proteins.len()).collect())
        });
        Ok(Self { proteins, inputs: inputs.collect() })
    }

    /// Returns the distinct proteins.
    pub fn get_proteins(&self) -> &Proteins {
        &self.proteins
    }

    /// Consumes the catalog and returns the table of distinct proteins.
    pub fn into_proteins(self) -> Proteins {
        self.proteins
    }

    /// Returns the catalog index of each protein of the input `name`. Two aliases of a protein in
    /// one input have the same index.
    ///
    /// # Panics
    /// If no input has that name.
    pub fn get_indices(&self, name: &str) -> &[ProteinIndex] {
        let input = self.inputs.iter().find(|input| input.0 == name);
        &input.unwrap_or_else(|| panic!("the catalog has no input `{name}`")).1
    }

    /// Iterates over each input's name and [indices](Self::get_indices), in input order.
    pub fn iter_inputs(&self) -> impl ExactSizeIterator<Item = (&str, &[ProteinIndex])> {
        self.inputs.iter().map(|(name, indices)| (name.as_str(), indices.as_slice()))
    }

    /// Joins the proteins of the input `name` to the proteins of the inputs `other_names`. The
    /// returned join contains catalog indices and indicates whether the inputs overlap.
    pub fn join_input(&self, name: &str, other_names: &[&str]) -> Join {
        let mut is_in_other = vec![false; self.proteins.len()];
        for protein in other_names.iter().flat_map(|name| self.get_indices(name)) {
            is_in_other[protein.to_usize()] = true;
        }
        let indices = self.get_indices(name);
        let matches =
            indices.iter().map(|&protein| is_in_other[protein.to_usize()].then_some(protein));
        let other: Vec<_> = self
            .proteins
            .iter_indices()
            .filter(|protein| is_in_other[protein.to_usize()])
            .collect();
        Join::new(matches.collect(), (&self.proteins, indices), (&self.proteins, &other))
    }
}
