//! Small random test cases: three species with in-paralogs, and some unannotated proteins.

use cokin_homology::Groups;
use cokin_ids::{IdMap, ProteinIndex, Proteins};
use cokin_interolog::evaluation::{EvaluationConfig, HideMode, Method, SpeciesNetwork};
use cokin_interolog::{
    AssemblyOptions, ConservedNetwork, GroupSelection, MatchedGroups, RuleOptions, TermFilter,
    TransferAnalysis,
};
use cokin_network::{Network, SourcedNetwork};
use cokin_ontology::{Annotations, EvidenceCodes, Namespace, Ontology, TermIndex};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub const NAMESPACE: Namespace = Namespace::Bp;
const SPECIES: [&str; 3] = ["a", "b", "c"];
const TERM_COUNT: u32 = 25;

pub struct TestCase {
    /// Whether terms are filtered by species. The reference implementation does not filter.
    pub is_filtered: bool,
    pub ontology: Ontology,
    pub networks: Vec<SourcedNetwork>,
    pub conserved: ConservedNetwork,
    pub rules: RuleOptions,
    /// The proteins of all networks and groups.
    pub proteins: Proteins,
    /// The direct terms of each protein.
    pub terms: Vec<Vec<TermIndex>>,
    homologs: Vec<Vec<(ProteinIndex, f64)>>,
}

pub fn generate_terms(rng: &mut ChaCha8Rng, max_count: usize) -> Vec<TermIndex> {
    let count = rng.random_range(0..=max_count);
    (0..count).map(|_| TermIndex(rng.random_range(1..TERM_COUNT))).collect()
}

impl TestCase {
    pub fn new(seed: u64) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let links = (1..TERM_COUNT).flat_map(|term| [term; 2]);
        let links: Vec<_> =
            links.map(|term| (term, rng.random_range(term.saturating_sub(4)..term))).collect();
        let (mut members, mut networks) = (Vec::new(), Vec::new());
        for species in SPECIES {
            // Proteins 0 to 7 seed the groups, 8 to 10 are in-paralogs, and others have no group.
            let format_id = |number: u32| format!("{species}{number}");
            for number in 0..11 {
                let group = if number < 8 { number } else { rng.random_range(0..8) };
                members.push((format!("G{group}"), species.to_owned(), format_id(number)));
            }
            let mut sample_endpoint = || format_id(rng.random_range(0..13));
            let network =
                Network::from_pairs((0..24).map(|_| (sample_endpoint(), sample_endpoint())));
            let source_sets = [&["x"][..], &["y"], &["x", "y"]];
            networks.push(SourcedNetwork {
                source_sets: source_sets
                    .map(|source_set| source_set.iter().map(|&source| source.into()).collect())
                    .into(),
                source_set_indices: network
                    .get_edges()
                    .iter()
                    .map(|_| rng.random_range(0..3))
                    .collect(),
                network,
            });
        }
        let named_networks: Vec<_> = SPECIES
            .into_iter()
            .zip(networks.iter().map(|sourced_network| &sourced_network.network))
            .collect();
        let matched_groups = MatchedGroups::new(
            &Groups::from_members(members),
            &named_networks,
            true,
            &IdMap::default(),
        )
        .unwrap();

        let options =
            AssemblyOptions { split_above: rng.random_range(3..10), ..AssemblyOptions::default() };
        let conserved = ConservedNetwork::from_interactomes(
            &matched_groups.groups,
            &matched_groups.get_interactomes(),
            &options,
        );

        let proteins = Proteins::from_ids(
            SPECIES
                .iter()
                .flat_map(|species| (0..13).map(move |number| format!("{species}{number}"))),
        );
        let mut sample_homolog = || {
            (ProteinIndex::new(rng.random_range(0..proteins.len())), rng.random_range(30.0..300.0))
        };
        Self {
            ontology: Ontology::from_is_a(NAMESPACE, &links).unwrap(),
            homologs: conserved
                .get_proteins()
                .iter_indices()
                .map(|_| (0..5).map(|_| sample_homolog()).collect())
                .collect(),
            terms: proteins.iter_indices().map(|_| generate_terms(rng, 4)).collect(),
            rules: RuleOptions {
                selection: [GroupSelection::ZTest, GroupSelection::All][rng.random_range(0..2)],
                neighbor_similarity: rng.random_range(0.3..0.8),
                neighbor_support: usize::from(rng.random_bool(0.2)),
                skip_unannotated: rng.random_bool(0.3),
            },
            is_filtered: false,
            networks,
            conserved,
            proteins,
        }
    }

    /// Returns the index of `member` in [`proteins`](Self::proteins).
    pub fn get_row(&self, member: ProteinIndex) -> ProteinIndex {
        self.proteins.find_protein(self.conserved.get_proteins().get_id(member)).unwrap()
    }

    /// Builds the annotations, with one member's terms overridden by `replacement`.
    pub fn build_annotations(
        &self,
        replacement: Option<(ProteinIndex, &[TermIndex])>,
    ) -> Annotations {
        let rows = self.proteins.iter_indices().flat_map(|row| {
            let replacement = replacement.filter(|&(member, _)| self.get_row(member) == row);
            let terms =
                replacement.map_or(&self.terms[row.to_usize()][..], |replacement| replacement.1);
            terms.iter().map(move |&term| (row, term, EvidenceCodes::ALL))
        });
        Annotations::new(&self.ontology, self.proteins.clone(), rows)
    }

    /// Calls `callback` with an analysis of `annotations` and a configuration with every method.
    pub fn run_with_analysis<T>(
        &self,
        annotations: &Annotations,
        hide_mode: HideMode,
        callback: impl FnOnce(&TransferAnalysis, &EvaluationConfig) -> T,
    ) -> T {
        let members = self.conserved.get_proteins();
        let rows: Vec<_> =
            members.iter_indices().map(|member| Some(self.get_row(member))).collect();
        let networks = self.networks.iter().map(|sourced_network| {
            let nodes = sourced_network.network.get_proteins();
            let rows = nodes
                .iter_indices()
                .map(|node| self.proteins.find_protein(nodes.get_id(node)))
                .collect();
            let nodes = members
                .iter_indices()
                .map(|member| nodes.find_protein(members.get_id(member)))
                .collect();
            SpeciesNetwork::new(sourced_network, rows, nodes, &Method::ALL)
        });
        let (networks, weights) = (networks.collect::<Vec<_>>(), vec![1.0; self.ontology.len()]);
        let config = EvaluationConfig {
            hide_mode,
            methods: &Method::ALL,
            networks: &networks,
            homologs: &self.homologs,
            weights: &weights,
        };
        let filter = self.is_filtered.then(|| {
            let inputs = (&self.ontology, annotations);
            TermFilter::new(&self.conserved, inputs, &rows, &[], &IdMap::default())
        });
        callback(
            &TransferAnalysis::new(&self.conserved, &self.ontology, annotations, &rows, self.rules)
                .with_filter(filter),
            &config,
        )
    }
}
