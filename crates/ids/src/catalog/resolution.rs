//! Resolves which mentions in several inputs refer to the same protein.
//!
//! Mentions are first grouped by id, after id mapping and case folding. Each group is then
//! partitioned by species. Each id is resolved independently of all other ids.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::input::CatalogInput;
use super::species::{FileSpecies, SpeciesNames};
use crate::idmap::IdMap;
use crate::label::{fold_locus_case, split_taxon_prefix, strip_species_prefix};
use crate::taxa::{Taxa, get_species_taxon, is_well_known};

/// The error for an id that has no species and matches proteins of multiple species.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{input}` does not specify the species of `{id}`, which is a protein of {}",
    species.join(" and of ")
)]
pub struct AmbiguousIdError {
    /// The name of the input.
    pub input: String,
    /// The ambiguous id, verbatim from `input`.
    pub id: String,
    /// Descriptions of the first few candidate species.
    pub species: Vec<String>,
}

impl AmbiguousIdError {
    /// Returns a hint on how to add a species label to the input.
    pub fn format_hint(&self) -> String {
        format!(
            "label `{}`: add a column `species`, write its ids as `SPECIES|{}`, or give it as \
             SPECIES=FILE where the key takes labels. If those are one species, give it the same \
             name in every input",
            self.input, self.id
        )
    }
}

/// An occurrence of a protein in one input.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub input_index: usize,
    pub id: &'a str,
    pub species: Option<&'a str>,
    pub fallback_species: Option<&'a str>,
    /// The species-level taxon id parsed from a STRING id.
    taxon: Option<u32>,
    /// Whether the input uses the `species|id` format for this protein.
    is_prefixed: bool,
    /// Whether the id is an alias that the id map translated to a primary id.
    is_alias: bool,
}

/// A distinct protein within a group of mentions that have the same id.
struct Candidate<'a> {
    species: Option<&'a str>,
    taxon: Option<u32>,
    mention_indices: Vec<usize>,
}

/// The mentions of all inputs, in input order, and the protein that each mention resolves to.
pub(super) struct Resolution<'a> {
    pub mentions: Vec<Mention<'a>>,
    /// For each mention, the index of the first mention of the same protein.
    pub representatives: Vec<usize>,
    /// For each mention, whether it matches multiple candidates. An ambiguous mention is not merged
    /// with any candidate.
    pub is_ambiguous: Vec<bool>,
    /// The error for the first id that matches multiple species.
    pub error: Option<AmbiguousIdError>,
}

impl<'a> Resolution<'a> {
    pub fn new(inputs: &[CatalogInput<'a>], idmap: &'a IdMap, taxa: &Taxa) -> Self {
        let mentions = collect_mentions(inputs, taxa);
        let mut resolution = Self {
            representatives: (0..mentions.len()).collect(),
            is_ambiguous: vec![false; mentions.len()],
            mentions,
            error: None,
        };
        for group in resolution.group_namesakes(idmap) {
            if group.len() > 1 {
                resolution.split_group(&group, inputs, taxa);
            }
        }
        resolution
    }

    fn group_namesakes(&mut self, idmap: &'a IdMap) -> Vec<Vec<usize>> {
        let build_key = |id| fold_locus_case(split_taxon_prefix(id).1);
        let mut group_indices = FxHashMap::<Cow<str>, usize>::default();
        group_indices.reserve(self.mentions.len() / 2);
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for mention_index in 0..self.mentions.len() {
            let mention = self.mentions[mention_index];
            let mut primary_ids = idmap.find_primary_ids(mention.id);
            if let (true, (Some(_), id)) = (primary_ids.is_empty(), split_taxon_prefix(mention.id))
            {
                primary_ids = idmap.find_primary_ids(id);
            }
            if primary_ids.len() > 1 {
                // An alias with multiple primary ids resolves only if exactly one of these ids
                // occurs in an earlier input.
                let is_in_earlier_input = |id| {
                    let group = group_indices.get(&build_key(id)).map(|&index| &groups[index]);
                    group.into_iter().flatten().map(|&index| &self.mentions[index]).any(|other| {
                        other.input_index < mention.input_index
                            && other.species.zip(mention.species).is_none_or(|(a, b)| a == b)
                    })
                };
                let has_exact_match = is_in_earlier_input(mention.id);
                primary_ids.retain(|&id| !has_exact_match && is_in_earlier_input(id));
                self.is_ambiguous[mention_index] = primary_ids.len() > 1;
            }
            let id = if let [primary_id] = primary_ids[..] { primary_id } else { mention.id };
            let taxon = split_taxon_prefix(mention.id).0.or(split_taxon_prefix(id).0);
            self.mentions[mention_index] = Mention {
                taxon: taxon.map(get_species_taxon),
                is_alias: id != mention.id,
                ..mention
            };
            let group_index = *group_indices.entry(build_key(id)).or_insert(groups.len());
            groups.resize_with(groups.len().max(group_index + 1), Vec::new);
            groups[group_index].push(mention_index);
        }
        groups
    }

    fn split_group(&mut self, group: &[usize], inputs: &[CatalogInput], taxa: &Taxa) {
        let (mut labeled, mut unlabeled): (Vec<_>, Vec<_>) =
            group.iter().partition(|&&index| self.mentions[index].species.is_some());
        labeled.sort_by_key(|&index: &usize| self.mentions[index].species);
        let mut candidates: Vec<_> = labeled
            .chunk_by(|&left, &right| self.mentions[left].species == self.mentions[right].species)
            .map(|indices| Candidate {
                species: self.mentions[indices[0]].species,
                taxon: indices.iter().find_map(|&index| self.mentions[index].taxon),
                mention_indices: indices.to_vec(),
            })
            .collect();

        // Mentions that may create a candidate are sorted first, so that the remaining mentions are
        // compared with all candidates.
        unlabeled.sort_by_key(|&index| {
            let mention = &self.mentions[index];
            let is_distinct = |candidate| self.is_written_apart(mention, candidate);
            mention.taxon.is_none() && !candidates.iter().any(is_distinct)
        });
        for mention_index in unlabeled {
            let mention = self.mentions[mention_index];
            match self.find_candidates(&mention, &candidates, taxa)[..] {
                [] => candidates.push(Candidate {
                    species: None,
                    taxon: mention.taxon,
                    mention_indices: vec![mention_index],
                }),
                [index] => {
                    candidates[index].taxon = candidates[index].taxon.or(mention.taxon);
                    candidates[index].mention_indices.push(mention_index);
                }
                ref indices => {
                    self.is_ambiguous[mention_index] = true;
                    self.error.get_or_insert_with(|| AmbiguousIdError {
                        input: inputs[mention.input_index].name.clone(),
                        id: mention.id.to_owned(),
                        species: (indices.iter().take(3))
                            .map(|&index| candidates[index].describe_species())
                            .collect(),
                    });
                }
            }
        }
        for Candidate { mention_indices, .. } in candidates {
            let first_index = mention_indices.iter().copied().min().unwrap_or_default();
            mention_indices.iter().for_each(|&index| self.representatives[index] = first_index);
        }
    }

    /// Returns whether the input of the unprefixed `mention` refers to `candidate` as `species|id`.
    /// `search` uses this format to distinguish a subject from a query with the same id.
    fn is_written_apart(&self, mention: &Mention, candidate: &Candidate) -> bool {
        (candidate.mention_indices.iter().map(|&index| &self.mentions[index]))
            .any(|other| other.is_prefixed && other.input_index == mention.input_index)
    }

    /// Returns the indices of the `candidates` that match `mention`, which has no species.
    fn find_candidates(
        &self,
        mention: &Mention,
        candidates: &[Candidate],
        taxa: &Taxa,
    ) -> Vec<usize> {
        let find_named_taxon = |candidate: &Candidate| taxa.find_taxon(candidate.species?);
        let is_other_taxon = |candidate: &Candidate| {
            mention.taxon.is_some_and(|taxon| match candidate.taxon {
                Some(other) => other != taxon,
                // A taxon that is not in the built-in table may be an unlisted strain of the named
                // species.
                None => {
                    is_well_known(taxon)
                        && find_named_taxon(candidate).is_some_and(|other| other != taxon)
                }
            })
        };
        let mut indices: Vec<_> = (0..candidates.len())
            .filter(|&index| {
                let candidate = &candidates[index];
                !self.is_written_apart(mention, candidate) && !is_other_taxon(candidate)
            })
            .collect();
        let mut prefer_candidates = |is_preferred: &dyn Fn(&Candidate) -> bool| {
            if indices.len() > 1 && indices.iter().any(|&index| is_preferred(&candidates[index])) {
                indices.retain(|&index| is_preferred(&candidates[index]));
            }
        };
        if mention.taxon.is_some() {
            prefer_candidates(&|candidate| {
                candidate.taxon.or(find_named_taxon(candidate)) == mention.taxon
            });
        }
        if mention.fallback_species.is_some() {
            prefer_candidates(&|candidate| candidate.species == mention.fallback_species);
        }
        // An id map may translate another species' gene symbol to this primary id.
        if !mention.is_alias {
            prefer_candidates(&|candidate| {
                candidate.mention_indices.iter().any(|&index| !self.mentions[index].is_alias)
            });
        }
        indices
    }
}

impl Candidate<'_> {
    fn describe_species(&self) -> String {
        match (self.species, self.taxon) {
            (Some(species), _) => format!("`{species}`"),
            (None, Some(taxon)) => format!("taxon {taxon}"),
            (None, None) => "an unnamed genome".to_owned(),
        }
    }
}

fn collect_mentions<'a>(inputs: &[CatalogInput<'a>], taxa: &Taxa) -> Vec<Mention<'a>> {
    let names = SpeciesNames::new(inputs, taxa);
    let mut mentions = Vec::with_capacity(inputs.iter().map(|input| input.proteins.len()).sum());
    for (input_index, input) in inputs.iter().enumerate() {
        let file_species = names.resolve_file_names(input, taxa);
        for protein in input.proteins.iter_indices() {
            let label = input.proteins.get_id(protein);
            let (species, id, is_prefixed) = match input.proteins.get_species(protein) {
                Some(name) => (Some(name), strip_species_prefix(label, name), false),
                None => match names.split_label(label) {
                    Some((species, id)) => (Some(species), id, true),
                    None => (input.species, label, false),
                },
            };
            let species = species.and_then(|name| names.get_canonical_name(name));
            let file_name = input.file_names.get(protein.to_usize()).copied().flatten();
            let (species, fallback_species) = match file_name.map(|name| file_species[name]) {
                Some(FileSpecies::Exact(name)) => (species.or(Some(name)), None),
                Some(FileSpecies::Fallback(name)) => (species, Some(name)),
                None => (species, None),
            };
            let (taxon, is_alias) = (None, false);
            mentions.push(Mention {
                input_index,
                id,
                species,
                fallback_species,
                taxon,
                is_prefixed,
                is_alias,
            });
        }
    }
    mentions
}
