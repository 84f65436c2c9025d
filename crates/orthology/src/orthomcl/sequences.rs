//! The proteins that were searched: their species and lengths.

use cokin_ids::{
    ProteinIndex, Proteins, ProteinsBuilder, extract_accession, format_label, split_label,
    strip_species_prefix,
};
use rustc_hash::FxHashMap;

/// The proteins of several species, indexed so that each species is a contiguous range.
#[derive(Clone, Debug)]
pub struct Sequences {
    proteins: Proteins,
    species: Vec<String>,
    pub(crate) entries: Vec<Sequence>,
    /// Keyed by `id` and by `species|id`. An id that occurs in several species maps to `None`.
    index_by_id: FxHashMap<Box<str>, Option<u32>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sequence {
    pub protein: ProteinIndex,
    pub species: u32,
    pub length: u32,
}

/// The result of a sequence id lookup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IdMatch {
    Unique(u32),
    Ambiguous,
    Unknown,
}

impl Sequences {
    /// Indexes `proteomes`, each a species with `(id, length)` pairs. A duplicate id is ignored.
    pub fn new<'a>(proteomes: impl IntoIterator<Item = (&'a str, &'a [(String, u32)])>) -> Self {
        let mut proteomes: Vec<_> = proteomes.into_iter().collect();
        proteomes.sort_by_key(|(name, _)| *name);
        let (mut builder, mut entries) = (ProteinsBuilder::default(), Vec::new());
        let mut index_by_id = FxHashMap::default();
        for (species, &(name, sequences)) in (0..).zip(&proteomes) {
            for (id, length) in sequences {
                // OrthoMCL's own FASTA files have the species in each id.
                let id = extract_accession(strip_species_prefix(id, name));
                let protein = builder.add_in_species(Some(name), id);
                if protein.to_usize() == entries.len() {
                    entries.push(Sequence { protein, species, length: *length });
                    index_by_id.insert(format_label(name, id).into(), Some(protein.0));
                    index_by_id
                        .entry(id.into())
                        .and_modify(|existing_index| *existing_index = None)
                        .or_insert(Some(protein.0));
                }
            }
        }
        let (proteins, index_map) = builder.build_table();
        entries.iter_mut().for_each(|entry| entry.protein = index_map.get(entry.protein));
        Self {
            proteins,
            species: proteomes.iter().map(|(name, _)| name.to_string()).collect(),
            entries,
            index_by_id,
        }
    }

    /// Returns all proteins, with their species.
    pub fn get_proteins(&self) -> &Proteins {
        &self.proteins
    }

    /// Returns the sorted species names.
    pub fn get_species(&self) -> &[String] {
        &self.species
    }

    /// Looks up `id`. An `id` that occurs in several species is resolved in `species`, if present.
    pub(crate) fn find_sequence(&self, id: &str, species: Option<&str>) -> IdMatch {
        let find_in_species = |species: &str, id| {
            self.index_by_id.get(&*format_label(species, extract_accession(id))).copied().flatten()
        };
        match self.index_by_id.get(extract_accession(id)) {
            Some(&Some(sequence_index)) => IdMatch::Unique(sequence_index),
            Some(None) => species
                .and_then(|species| find_in_species(species, id))
                .map_or(IdMatch::Ambiguous, IdMatch::Unique),
            None => match split_label(id) {
                (Some(species), id) => {
                    find_in_species(species, id).map_or(IdMatch::Unknown, IdMatch::Unique)
                }
                (None, _) => IdMatch::Unknown,
            },
        }
    }
}
