//! The precomputed data of a matrix: an index of the column terms, and tables for scoring them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::OnceLock;

use cokin_collections::JaggedArray;
use cokin_ids::ProteinIndex;
use cokin_ontology::TermIndex;

use crate::lineage::{DescendantIndex, Lineages};
use crate::scorer::Scorer;

/// The memory limit for cached rows of term scores.
const MAX_CACHE_BYTES: usize = 768 << 20;

/// The columns of a matrix, expressed as *slots*: indices into a table of term scores.
#[derive(Debug)]
pub struct LookupTables<'a> {
    pub scorer: &'a Scorer<'a>,
    /// The slot of each column term and of each of their ancestors.
    pub slots: Vec<Option<u32>>,
    /// The information of the terms that the columns use, which have the first slots.
    pub information: Vec<f64>,
    /// The slots of each column: of its terms, or where sets are compared, of its closure.
    pub column_slots: JaggedArray<u32>,
    /// The number of each column's terms, or the weight of its closure. `None` if it has no term.
    pub column_sizes: Vec<Option<f64>>,
    /// A slot and two of its parents, in topological order. More parents take more entries.
    pub edges: Vec<[u32; 3]>,
    /// The row terms by descending frequency, each with the number of rows that have it.
    pub row_terms: Vec<(TermIndex, u32)>,
    pub row_cache: Option<RowCache<'a>>,
}

impl<'a> LookupTables<'a> {
    pub fn new(scorer: &'a Scorer<'a>, rows: &[ProteinIndex], columns: &[ProteinIndex]) -> Self {
        let (corpus, ontology) = (scorer.corpus, scorer.corpus.ontology);
        let compares_sets = scorer.method.measure.compares_sets();
        let terms: JaggedArray<_> = (columns.iter().map(|&protein| corpus.get_terms(protein)))
            .map(
                |terms| {
                    if compares_sets { ontology.compute_closure(terms) } else { terms.to_vec() }
                },
            )
            .collect();
        let compute_size = |terms: &[TermIndex]| match compares_sets {
            true => terms.iter().map(|&term| scorer.get_weight(term)).sum(),
            false => terms.len() as f64,
        };

        // The most frequent terms are first, for CPU cache locality.
        let column_terms: Vec<_> = count_term_usage(ontology.len(), terms.get_items())
            .into_iter()
            .map(|column_terms| column_terms.0)
            .collect();
        let (mut slots, mut slot_count) = (vec![None; ontology.len()], 0);
        for term in column_terms
            .iter()
            .chain(column_terms.iter().flat_map(|&term| ontology.get_ancestors(term)))
        {
            if slots[term.to_usize()].is_none() {
                (slots[term.to_usize()], slot_count) = (Some(slot_count), slot_count + 1);
            }
        }
        let get_slot = |term: &TermIndex| slots[term.to_usize()];
        let mut edges = Vec::new();
        for term in ontology.get_topological_order() {
            let build_edge = |parents: &[TermIndex]| {
                Some([get_slot(term)?, get_slot(&parents[0])?, get_slot(parents.last()?)?])
            };
            edges.extend(ontology.get_parents(*term).chunks(2).filter_map(build_edge));
        }
        let row_terms: Vec<_> =
            rows.iter().flat_map(|&row| corpus.get_terms(row)).copied().collect();
        let row_terms = count_term_usage(ontology.len(), &row_terms);
        Self {
            scorer,
            information: column_terms.iter().map(|&term| corpus.get_information(term)).collect(),
            column_slots: terms.iter().map(|terms| terms.iter().filter_map(get_slot)).collect(),
            column_sizes: terms
                .iter()
                .map(|terms| (!terms.is_empty()).then(|| compute_size(terms)))
                .collect(),
            edges,
            row_cache: (scorer.lineages.as_ref())
                .map(|lineages| RowCache::new(lineages, &column_terms, &row_terms, ontology.len())),
            row_terms,
            slots,
        }
    }
}

/// Returns the distinct terms in `occurrences` with their counts, by descending count.
fn count_term_usage(term_count: usize, occurrences: &[TermIndex]) -> Vec<(TermIndex, u32)> {
    let mut usage_counts: Vec<_> = (0..term_count).map(|term| (TermIndex::new(term), 0)).collect();
    occurrences.iter().for_each(|term| usage_counts[term.to_usize()].1 += 1);
    usage_counts.retain(|&(_, usage_count)| usage_count > 0);
    usage_counts.sort_by_key(|&(_, usage_count)| Reverse(usage_count));
    usage_counts
}

/// The scores of a term with all column terms, cached for the most frequent row terms.
#[derive(Debug)]
pub struct RowCache<'a> {
    lineages: &'a Lineages<'a>,
    columns: DescendantIndex,
    rows: Vec<Option<OnceLock<Vec<f64>>>>,
}

impl<'a> RowCache<'a> {
    fn new(
        lineages: &'a Lineages<'a>,
        columns: &[TermIndex],
        row_terms: &[(TermIndex, u32)],
        term_count: usize,
    ) -> Self {
        let capacity = MAX_CACHE_BYTES / (size_of::<f64>() * columns.len().max(1));
        let mut rows = vec![None; term_count];
        for (term, _) in row_terms.iter().take(capacity).filter(|(_, usage_count)| *usage_count > 1)
        {
            rows[term.to_usize()] = Some(OnceLock::new());
        }
        Self { lineages, columns: lineages.index_columns(columns), rows }
    }

    pub fn compute_row(&self, term: TermIndex) -> Vec<f64> {
        self.lineages.score_row(term, &self.columns)
    }

    pub fn get_row(&self, term: TermIndex) -> Cow<'_, [f64]> {
        match &self.rows[term.to_usize()] {
            Some(cached_row) => Cow::Borrowed(cached_row.get_or_init(|| self.compute_row(term))),
            None => Cow::Owned(self.compute_row(term)),
        }
    }
}
