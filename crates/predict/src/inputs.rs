//! Builds the list of evidence sources from parsed inputs.

use std::sync::Arc;

use cokin_coconserve::ComparisonError;
use cokin_homology::{Groups, Hits};
use cokin_ids::{CatalogInput, ProteinCatalog, Proteins, Taxa};
use cokin_network::Network;
use cokin_profile::Profiles;
use cokin_progress::Progress;

use crate::annotation_index::AnnotationIndex;
use crate::evidence::{EvidenceSet, OWN_TERMS};
use crate::source::EvidenceSource;
use crate::sources::coconservation::Coconservation;
use crate::sources::edges::WeightedEdges;
use crate::sources::homologs::Homologs;
use crate::sources::interactions::Interactions;
use crate::sources::is_excluded;
use crate::sources::orthologs::Orthologs;
use crate::sources::subgraphs::Subgraphs;
use crate::species::SpeciesTable;

/// The inputs of the built-in sources, each with its own table of proteins.
#[derive(Default)]
pub struct EvidenceInputs {
    /// Sequence hits.
    pub hits: Option<Arc<Hits>>,
    /// The file name for each genome index in `hits`.
    pub hit_file_names: Vec<String>,
    /// Ortholog groups.
    pub groups: Option<Arc<Groups>>,
    /// Phylogenetic profiles.
    pub profiles: Option<Arc<Profiles>>,
    /// The interaction networks, each with a distinct label.
    pub networks: Vec<(String, Arc<Network>)>,
    /// Whether the labels of `networks` are user-specified species names rather than file names.
    pub has_species_labels: bool,
    /// Additional evidence networks, each with a distinct label.
    pub evidence_networks: Vec<(String, Arc<Network>)>,
}

impl EvidenceInputs {
    /// Returns the catalog inputs: `annotated_proteins` under the name `annotations`, and the
    /// proteins of every other input, each with the names that determine its species.
    pub fn list_catalog_inputs<'a>(
        &'a self,
        annotated_proteins: &'a Proteins,
        taxa: &Taxa,
    ) -> Vec<CatalogInput<'a>> {
        // Hit files are assumed to contain one genome each only if there are multiple files.
        // Otherwise the file name is arbitrary.
        let genomes = if self.hit_file_names.len() > 1 { &self.hit_file_names[..] } else { &[] };
        let tables = [annotated_proteins]
            .into_iter()
            .chain(self.groups.as_deref().map(Groups::get_proteins));
        let mut species: Vec<_> = tables.flat_map(Proteins::iter_species_names).collect();
        species.extend(taxa.iter_entries().map(|(name, _)| name));
        species.extend(genomes.iter().map(String::as_str));
        let select_species_name = |name: &'a str| {
            let mut words =
                name.split(|character: char| !character.is_alphanumeric()).chain([name]);
            words
                .any(|word| taxa.match_species(word, species.iter().copied()).is_ok())
                .then_some(name)
        };

        let mut inputs = vec![CatalogInput::new("annotations", annotated_proteins)];
        if let Some(hits) = &self.hits {
            let only_name = self.hit_file_names.first().and_then(|name| select_species_name(name));
            let get_file_name = |protein| {
                genomes.get(hits.get_genome(protein)? as usize).map(String::as_str).or(only_name)
            };
            inputs.push(
                CatalogInput::new("hits", hits.get_proteins()).with_file_names(get_file_name),
            );
        }
        inputs.extend(
            self.groups.iter().map(|groups| CatalogInput::new("groups", groups.get_proteins())),
        );
        inputs.extend(
            self.profiles
                .iter()
                .map(|profiles| CatalogInput::new("profiles", profiles.get_proteins())),
        );
        for (key, networks, has_species_labels) in [
            (Interactions::NAME, &self.networks, self.has_species_labels),
            (WeightedEdges::NAME, &self.evidence_networks, false),
        ] {
            inputs.extend(networks.iter().map(|(label, network)| {
                let input = CatalogInput::new(format!("{key}.{label}"), network.get_proteins());
                match select_species_name(label) {
                    _ if has_species_labels => input.with_species(label.as_str()),
                    file_name => input.with_file_names(|_| file_name),
                }
            }));
        }
        inputs
    }

    /// Returns the number of edges that are ignored because their weight is not positive.
    pub fn count_ignored_edges(&self) -> usize {
        let networks = self.networks.iter().chain(&self.evidence_networks);
        let weights = networks.flat_map(|(_, network)| network.get_weights().unwrap_or_default());
        weights.filter(|&&weight| weight <= 0.0).count()
    }

    /// Builds the evidence set, omitting the sources in [`excluded_names`](is_excluded). `catalog`
    /// must contain the [listed inputs](Self::list_catalog_inputs). Also returns the genomes in
    /// `profiles` that were ignored because they are the proteins' source genomes.
    pub fn build_evidence<'a>(
        self,
        catalog: &ProteinCatalog,
        annotations: AnnotationIndex<'a>,
        excluded_names: &[String],
        progress: Progress,
    ) -> Result<(EvidenceSet<'a>, Vec<String>), ComparisonError> {
        let hits = self.hits.as_deref().map(|hits| (hits, catalog.get_indices("hits")));
        let species_table = SpeciesTable::new(catalog.get_proteins(), &annotations, hits);
        let mut own_genomes = Vec::new();
        let mut sources = self.build_sources(catalog, progress, &mut own_genomes)?;
        sources.retain(|source| !is_excluded(source.get_name(), excluded_names));
        let evidence = EvidenceSet::new(annotations, species_table, sources);
        Ok((evidence.with_own_terms(!is_excluded(OWN_TERMS, excluded_names)), own_genomes))
    }

    fn build_sources(
        self,
        catalog: &ProteinCatalog,
        progress: Progress,
        own_genomes: &mut Vec<String>,
    ) -> Result<Vec<Box<dyn EvidenceSource>>, ComparisonError> {
        let count = catalog.get_proteins().len();
        let get_indices = |key: &str, label: &str| catalog.get_indices(&format!("{key}.{label}"));
        let networks: Vec<_> = (self.networks.iter())
            .map(|(label, network)| (&**network, get_indices(Interactions::NAME, label)))
            .collect();
        let mut sources: Vec<Box<dyn EvidenceSource>> = Vec::new();
        if let Some(profiles) = &self.profiles {
            let source =
                Coconservation::new(profiles, catalog.get_indices("profiles"), count, progress)?;
            own_genomes.clone_from(&source.own_genomes);
            sources.push(Box::new(source));
        }
        if let Some(hits) = &self.hits {
            sources.push(Box::new(Homologs::new(hits, catalog.get_indices("hits"), count)));
        }
        if let Some(groups) = &self.groups {
            sources.push(Box::new(Orthologs::new(groups, catalog.get_indices("groups"), count)));
        }
        if !networks.is_empty() {
            sources.push(Box::new(Interactions::new(&networks, count)));
        }
        if let Some(groups) = self.groups.as_ref().filter(|_| !networks.is_empty()) {
            sources.push(Box::new(Subgraphs::new(
                (groups, catalog.get_indices("groups")),
                &networks,
                count,
            )));
        }
        for (label, network) in &self.evidence_networks {
            let indices = get_indices(WeightedEdges::NAME, label);
            sources.push(Box::new(WeightedEdges::new(label, network, indices, count)));
        }
        Ok(sources)
    }
}
