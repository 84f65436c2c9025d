//! The pairs defined by reciprocal hits, their weights, and their clustering into groups.

use cokin_homology::{Groups, GroupsBuilder};
use cokin_ids::ProteinIndex;
use cokin_network::{Adjacency, Network};
use cokin_progress::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::sequences::Sequences;
use super::similarities::{Similarities, SimilarityRecord};

/// The number of queries per batch, since parallel collection temporarily duplicates the pairs.
const QUERY_BATCH_SIZE: usize = 4096;

/// How two proteins are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    /// Each is the other's best hit in its species.
    Ortholog,
    /// The proteins are in one species, and more similar to each other than to any in another.
    InParalog,
    /// The proteins are in two species, and are in-paralogs of a pair of orthologs.
    CoOrtholog,
}

impl Relation {
    /// Returns the name used in results.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Ortholog => "ortholog",
            Self::InParalog => "in-paralog",
            Self::CoOrtholog => "co-ortholog",
        }
    }
}

/// Two related proteins of one [`Sequences`] table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HomologPair {
    /// The proteins, smaller index first.
    pub endpoints: (ProteinIndex, ProteinIndex),
    /// The relation between the proteins.
    pub relation: Relation,
    /// The mean -log10 E, normalized by the mean for the relation and species, to three decimals.
    pub weight: f64,
}

/// The graph that OrthoMCL clusters.
#[derive(Clone, Debug)]
pub struct HomologPairs<'a> {
    sequences: &'a Sequences,
    pairs: Vec<HomologPair>,
}

impl<'a> HomologPairs<'a> {
    /// Finds the pairs and computes their weights, in O(records × log records).
    pub fn new(sequences: &'a Sequences, similarities: Similarities) -> Self {
        let (mut records, compute_weight) = similarities.into_sorted_records();
        let hits = HitIndex::new(sequences, &mut records);
        let build_pair = |(relation, forward, reverse): ReciprocalMatch| HomologPair {
            endpoints: (ProteinIndex(forward.query), ProteinIndex(forward.subject)),
            relation,
            weight: compute_weight(forward.get_evalue(), reverse.get_evalue()),
        };
        let mut pairs = Vec::new();
        for batch in hits.records_by_query.chunks(QUERY_BATCH_SIZE) {
            pairs.par_extend(
                batch
                    .par_iter()
                    .flat_map_iter(|query_records| hits.iter_reciprocal_best_hits(query_records))
                    .map(build_pair),
            );
        }
        let build_adjacency = |relation| {
            let edges: Vec<_> = pairs
                .iter()
                .filter(|pair| pair.relation == relation)
                .map(|pair| pair.endpoints)
                .collect();
            Adjacency::new(sequences.entries.len(), &edges)
        };
        let (orthologs, in_paralogs) =
            (build_adjacency(Relation::Ortholog), build_adjacency(Relation::InParalog));
        for batch in hits.records_by_query.chunks(QUERY_BATCH_SIZE) {
            let find_query_co_orthologs = |query_records: &&[SimilarityRecord]| {
                hits.find_co_orthologs(query_records, &orthologs, &in_paralogs)
            };
            pairs.par_extend(
                batch.par_iter().flat_map_iter(find_query_co_orthologs).map(build_pair),
            );
        }
        normalize_weights(&mut pairs, sequences, &orthologs);

        // Convert the endpoints from sequence indices to protein indices.
        for pair in &mut pairs {
            let [protein_a, protein_b] = [pair.endpoints.0, pair.endpoints.1]
                .map(|endpoint| sequences.entries[endpoint.to_usize()].protein);
            pair.endpoints = (protein_a.min(protein_b), protein_a.max(protein_b));
        }
        pairs.par_sort_unstable_by_key(|pair| pair.endpoints);
        Self { sequences, pairs }
    }

    /// Returns the sorted pairs.
    pub fn as_slice(&self) -> &[HomologPair] {
        &self.pairs
    }

    /// Returns the number of pairs that have `relation`.
    pub fn count_pairs(&self, relation: Relation) -> usize {
        self.pairs.iter().filter(|pair| pair.relation == relation).count()
    }

    /// Clusters the pairs into groups `OG_1`, `OG_2`, etc., largest first. Returns `None` if
    /// `progress` returns `false`.
    pub fn cluster_into_groups(&self, inflation: f64, progress: Progress) -> Option<Groups> {
        let (edges, weights) = self.pairs.iter().map(|pair| (pair.endpoints, pair.weight)).unzip();
        let network = Network::new(self.sequences.get_proteins(), edges, Some(weights)).0;
        let mut groups = GroupsBuilder::default();
        for (group_number, members) in (1..).zip(crate::run_mcl(&network, inflation, progress)?) {
            let name = format!("OG_{group_number}");
            for member in members {
                groups.add_member(
                    &name,
                    network.get_proteins().get_species(member),
                    network.get_proteins().get_id(member),
                );
            }
        }
        Some(groups.build_groups())
    }
}

/// A relation, with the records of both directions.
type ReciprocalMatch = (Relation, SimilarityRecord, SimilarityRecord);

/// Each query's records, sorted by subject and so by species.
struct HitIndex<'a> {
    sequences: &'a Sequences,
    records_by_query: Vec<&'a [SimilarityRecord]>,
}

/// Marks the `query_records` with the minimum E-value in the subject's species. A hit within the
/// query's species is marked if no interspecies hit has a lower E-value.
fn mark_best_hits(query_records: &mut [SimilarityRecord], sequences: &Sequences) {
    let get_species = |sequence: u32| sequences.entries[sequence as usize].species;
    let is_interspecies =
        |hit: &&SimilarityRecord| get_species(hit.subject) != get_species(hit.query);
    let find_min_interspecies_evalue = |hits: &[SimilarityRecord]| {
        hits.iter().filter(is_interspecies).map(|hit| hit.get_evalue()).min()
    };
    let overall_min_evalue = find_min_interspecies_evalue(query_records);
    for species_records in query_records
        .chunk_by_mut(|left, right| get_species(left.subject) == get_species(right.subject))
    {
        let max_evalue = find_min_interspecies_evalue(species_records).or(overall_min_evalue);
        let best_hits = species_records
            .iter_mut()
            .filter(|hit| max_evalue.is_none_or(|max_evalue| hit.get_evalue() <= max_evalue));
        best_hits.for_each(SimilarityRecord::set_best_flag);
    }
}

impl<'a> HitIndex<'a> {
    fn new(sequences: &'a Sequences, records: &'a mut [SimilarityRecord]) -> Self {
        let has_same_query =
            |left: &SimilarityRecord, right: &SimilarityRecord| left.query == right.query;
        records
            .par_chunk_by_mut(has_same_query)
            .for_each(|query_records| mark_best_hits(query_records, sequences));
        let mut records_by_query = vec![&records[..0]; sequences.entries.len()];
        records.chunk_by(has_same_query).for_each(|query_records| {
            records_by_query[query_records[0].query as usize] = query_records
        });
        Self { sequences, records_by_query }
    }

    fn get_species(&self, sequence: u32) -> u32 {
        self.sequences.entries[sequence as usize].species
    }

    /// Returns the reverse of `forward` if both have sufficient coverage. Requires
    /// `query <= subject`, so that each pair is reported once.
    fn find_reverse_record(&self, forward: SimilarityRecord) -> Option<SimilarityRecord> {
        if forward.query > forward.subject || !forward.has_min_coverage() {
            return None;
        }
        let records = self.records_by_query[forward.subject as usize];
        let record_index =
            records.binary_search_by_key(&forward.query, |record| record.subject).ok()?;
        Some(records[record_index]).filter(|reverse| reverse.has_min_coverage())
    }

    /// Yields the orthologs and in-paralogs in `query_records`.
    fn iter_reciprocal_best_hits(
        &self,
        query_records: &[SimilarityRecord],
    ) -> impl Iterator<Item = ReciprocalMatch> {
        query_records.iter().filter(|forward| forward.is_best()).filter_map(|&forward| {
            let reverse = self.find_reverse_record(forward).filter(|reverse| reverse.is_best())?;
            let is_same_species =
                self.get_species(forward.query) == self.get_species(forward.subject);
            Some((
                if is_same_species { Relation::InParalog } else { Relation::Ortholog },
                forward,
                reverse,
            ))
        })
    }

    /// Returns the `query_records` whose query and subject are connected by an ortholog pair with
    /// an in-paralog pair at one or both endpoints.
    fn find_co_orthologs(
        &self,
        query_records: &[SimilarityRecord],
        orthologs: &Adjacency,
        in_paralogs: &Adjacency,
    ) -> Vec<ReciprocalMatch> {
        let Some(query) = query_records.first().map(|hit| ProteinIndex(hit.query)) else {
            return Vec::new();
        };
        let iter_paralog_group =
            |protein| in_paralogs.get_neighbors(protein).iter().copied().chain([protein]);
        let mut group_orthologs: Vec<_> = iter_paralog_group(query)
            .flat_map(|paralog| orthologs.get_neighbors(paralog))
            .collect();
        group_orthologs.sort_unstable();
        group_orthologs.dedup();
        let is_co_ortholog = |subject| {
            orthologs.get_neighbors(query).binary_search(&subject).is_err()
                && iter_paralog_group(subject)
                    .any(|paralog| group_orthologs.binary_search(&&paralog).is_ok())
        };
        let co_ortholog_records = query_records.iter().filter(|forward| {
            forward.query < forward.subject && is_co_ortholog(ProteinIndex(forward.subject))
        });
        co_ortholog_records
            .filter_map(|&forward| {
                Some((Relation::CoOrtholog, forward, self.find_reverse_record(forward)?))
            })
            .collect()
    }
}

/// Divides each weight by the mean of its relation between the same species. The mean of in-paralogs is
/// over the pairs in which an end has an ortholog, where the species has such pairs.
fn normalize_weights(pairs: &mut [HomologPair], sequences: &Sequences, orthologs: &Adjacency) {
    let get_species = |endpoint: ProteinIndex| sequences.entries[endpoint.to_usize()].species;
    let get_class_key = |pair: &HomologPair| {
        (pair.relation, get_species(pair.endpoints.0), get_species(pair.endpoints.1))
    };
    let mut sums: FxHashMap<_, [(f64, f64); 2]> = FxHashMap::default();
    for pair in &*pairs {
        let lacks_ortholog = pair.relation == Relation::InParalog
            && orthologs.get_degree(pair.endpoints.0) + orthologs.get_degree(pair.endpoints.1) == 0;
        let (sum, count) =
            &mut sums.entry(get_class_key(pair)).or_default()[usize::from(lacks_ortholog)];
        (*sum, *count) = (*sum + pair.weight, *count + 1.0);
    }
    for pair in pairs {
        let [primary_totals, fallback_totals] = sums[&get_class_key(pair)];
        let (sum, count) = if primary_totals.1 > 0.0 { primary_totals } else { fallback_totals };
        pair.weight = (pair.weight / (sum / count) * 1000.0 + 0.5).floor() / 1000.0;
    }
}
