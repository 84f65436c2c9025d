//! Transfers descriptions to genes from their best hits in a well-annotated genome.

use std::cmp::Reverse;

use cokin_homology::Alignment;
use cokin_ids::{extract_accession, split_label};
use rustc_hash::FxHashMap;

use crate::gene::Gene;

const MAX_EVALUE: f64 = 1e-10;

/// The minimum query coverage. A single shared domain is weak evidence of the same function.
const MIN_COVERAGE: f64 = 0.5;

/// The error returned when no hit matches proteins of both genomes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "no hit matches proteins of both genomes: `hits` has ids like `{}` and `{}`, `files` like `{gene_id}`, and `relative` like `{relative_id}`",
    .hit_ids[0], .hit_ids[1]
)]
pub struct UnrelatedHitsError {
    hit_ids: [String; 2],
    gene_id: String,
    relative_id: String,
}

/// Finds the highest-scoring close homolog of each gene in a related genome. Ties are broken by the
/// lowest gene index in the related genome.
pub struct HomologFinder<'a> {
    genes: &'a [Gene],
    relative: &'a [Gene],
    /// The index of each id and alias in `genes` and in `relative`.
    indices: [FxHashMap<&'a str, usize>; 2],
    best_hits: Vec<Option<(f32, Reverse<usize>)>>,
    first_hit_ids: Option<[String; 2]>,
    has_match: bool,
}

impl<'a> HomologFinder<'a> {
    /// Creates a finder for `genes` and `relative`, which must both be non-empty.
    pub fn new(genes: &'a [Gene], relative: &'a [Gene]) -> Self {
        let index_genes = |genes: &'a [Gene]| {
            let aliases = genes
                .iter()
                .enumerate()
                .flat_map(|(index, gene)| gene.aliases.iter().map(move |id| (id.as_str(), index)));
            aliases
                .chain(genes.iter().enumerate().map(|(index, gene)| (gene.id.as_str(), index)))
                .collect()
        };
        let (indices, best_hits) = ([genes, relative].map(index_genes), vec![None; genes.len()]);
        Self { genes, relative, indices, best_hits, first_hit_ids: None, has_match: false }
    }

    /// Adds one alignment row from a search of `genes` against `relative`.
    pub fn add_alignment(&mut self, row: &Alignment) {
        self.first_hit_ids.get_or_insert_with(|| [row.query, row.subject].map(str::to_owned));
        let find_index = |indices: &FxHashMap<&str, usize>, label| {
            let find_id = |id| indices.get(extract_accession(id)).copied();
            find_id(label).or_else(|| find_id(split_label(label).1))
        };
        if let Some((query, subject)) =
            find_index(&self.indices[0], row.query).zip(find_index(&self.indices[1], row.subject))
        {
            self.has_match = true;
            let rank = is_close_homolog(row).then_some((row.bit_score, Reverse(subject)));
            if rank > self.best_hits[query] {
                self.best_hits[query] = rank;
            }
        }
    }

    /// Returns, for each gene, the index of its homolog in `relative`.
    pub fn into_homolog_indices(self) -> Result<Vec<Option<usize>>, UnrelatedHitsError> {
        if let Some(hit_ids) = self.first_hit_ids.filter(|_| !self.has_match) {
            let [gene_id, relative_id] =
                [self.genes, self.relative].map(|genes| genes[0].id.clone());
            return Err(UnrelatedHitsError { hit_ids, gene_id, relative_id });
        }
        Ok(self.best_hits.into_iter().map(|hit| hit.map(|(_, Reverse(index))| index)).collect())
    }
}

/// Tests `row` against `MAX_EVALUE`, and against `MIN_COVERAGE` if its coverage is available.
fn is_close_homolog(row: &Alignment) -> bool {
    let coverage = row.query_span.as_ref().zip(row.query_length);
    row.evalue < MAX_EVALUE
        && coverage
            .is_none_or(|(span, length)| span.len() as f64 >= MIN_COVERAGE * f64::from(length))
}
