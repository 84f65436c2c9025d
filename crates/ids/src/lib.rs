//! Protein identifiers, joins between protein tables, and id maps.
//!
//! A protein is identified by a species (or genome) and an id. Its *label* is the unprefixed id, or
//! `species|id` if the id is not unique. Every data set owns a [`Proteins`] table sorted by label,
//! so the order of [`ProteinIndex`] determines the output order and breaks ties. A
//! [`ProteinCatalog`] merges the tables of several inputs, and a [`Join`] matches two tables by the
//! same rules. Only this crate parses or formats `species|id`.
//!
//! ```
//! use cokin_ids::{IdMap, Proteins};
//!
//! let network = Proteins::from_ids(["thrA", "thrB"]);
//! let genome = Proteins::from_ids(["b0002", "b0003"]);
//! let idmap: IdMap = [("b0002", "name", "thrA")].into_iter().collect();
//!
//! let join = network.join_proteins(&genome, &idmap);
//! assert_eq!(join.get(network.find_protein("thrA").unwrap()), genome.find_protein("b0002"));
//! assert_eq!(join.count_matched(), 1);
//! ```

mod catalog;
mod idmap;
mod label;
mod names;
mod proteins;
mod taxa;
mod uniprot;

pub use catalog::{AmbiguousIdError, CatalogInput, IdMismatchError, Join, ProteinCatalog};
pub use idmap::{IdMap, IdMapBuilder, IdResolution};
pub use label::{
    fold_locus_case, format_label, iter_embedded_ids, split_label, split_taxon_prefix,
    strip_species_prefix,
};
pub use names::match_names;
pub use proteins::{ProteinIndex, Proteins, ProteinsBuilder, Renumbering};
pub use taxa::{Taxa, UnknownSpeciesError, get_species_taxon, normalize_taxon};
pub use uniprot::{extract_accession, is_uniprot_accession, strip_isoform_suffix};

/// Declares a dense index into one table, so that indices of different tables cannot be mixed up.
/// The calling crate must depend on serde.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(::serde::Serialize, ::serde::Deserialize)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// Creates an index from a zero-based `position` in its table.
            #[inline]
            pub const fn new(position: usize) -> Self {
                Self(position as u32)
            }

            /// Returns the index as a `usize`.
            #[inline]
            pub const fn to_usize(self) -> usize {
                self.0 as usize
            }
        }
    };
}
