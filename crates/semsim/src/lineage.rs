//! The measures that use every common ancestor of two terms: Wang's, GraSM and DiShIn.

use std::cmp::Ordering;

use cokin_collections::JaggedArray;
use cokin_ontology::{Relation, TermIndex};

use crate::corpus::Corpus;
use crate::method::{Measure, Method, Shared};

/// Returns Wang's edge weight for `relation`.
fn get_wang_weight(relation: Relation) -> f64 {
    if relation == Relation::IsA { 0.8 } else { 0.6 }
}

/// A term's ancestors, with a value for each.
#[derive(Clone, Debug, Default)]
struct Lineage {
    /// The ancestors' ranks, ascending.
    ranks: Vec<u32>,
    /// The maximum weight product over paths to the ancestor (Wang), or else the path count.
    values: Vec<f64>,
    total: f64,
}

/// An ancestor of two terms: its rank, and its value for each.
#[derive(Clone, Copy, Debug, Default)]
struct CommonAncestor {
    rank: u32,
    values: [f64; 2],
}

/// The lineage of every term of a namespace. Terms are ranked by descending information, then id.
#[derive(Debug)]
pub(crate) struct Lineages<'a> {
    corpus: &'a Corpus<'a>,
    method: Method,
    terms_by_rank: Vec<TermIndex>,
    lineages: Vec<Lineage>,
}

impl<'a> Lineages<'a> {
    pub fn new(corpus: &'a Corpus<'a>, method: Method) -> Self {
        let ontology = corpus.ontology;
        let is_in_namespace = |term: &TermIndex| ontology.get_namespace(*term) == corpus.namespace;
        let mut terms_by_rank: Vec<_> = ontology.iter_terms().filter(is_in_namespace).collect();
        terms_by_rank.sort_by_key(|&term| corpus.get_protein_count(term));
        let mut ranks = vec![0; ontology.len()];
        terms_by_rank.iter().zip(0..).for_each(|(term, rank)| ranks[term.to_usize()] = rank);

        let is_wang = method.measure == Measure::Wang;
        let mut lineages = vec![Lineage::default(); ontology.len()];
        for term in ontology.get_topological_order().iter().copied().filter(is_in_namespace) {
            let mut paths = vec![(ranks[term.to_usize()], 1.0)];
            for (relation, parent) in ontology.iter_parent_edges(term) {
                let Lineage { ranks, values, .. } = &lineages[parent.to_usize()];
                let weight = if is_wang { get_wang_weight(relation) } else { 1.0 };
                paths.extend(ranks.iter().zip(values).map(|(&rank, value)| (rank, weight * value)));
            }
            paths.sort_by_key(|path| path.0);
            let merge_paths = |ancestor_paths: &[(u32, f64)]| {
                let values = ancestor_paths.iter().map(|path| path.1);
                (
                    ancestor_paths[0].0,
                    if is_wang { values.fold(0.0, f64::max) } else { values.sum() },
                )
            };
            let (ranks, values): (Vec<_>, Vec<_>) =
                paths.chunk_by(|left, right| left.0 == right.0).map(merge_paths).unzip();
            lineages[term.to_usize()] = Lineage { total: values.iter().sum(), ranks, values };
        }
        Self { corpus, method, terms_by_rank, lineages }
    }

    /// Returns the similarity of `term_a` and `term_b`.
    pub fn score_pair(&self, term_a: TermIndex, term_b: TermIndex) -> f64 {
        let [lineage_a, lineage_b] = [term_a, term_b].map(|term| &self.lineages[term.to_usize()]);
        let (mut common_ancestors, mut i, mut j) =
            (Vec::with_capacity(lineage_a.ranks.len()), 0, 0);
        while let (Some(&rank), Some(other_rank)) = (lineage_a.ranks.get(i), lineage_b.ranks.get(j))
        {
            let ordering = rank.cmp(other_rank);
            if ordering == Ordering::Equal {
                common_ancestors.push(CommonAncestor {
                    rank,
                    values: [lineage_a.values[i], lineage_b.values[j]],
                });
            }
            (i, j) = (i + usize::from(ordering.is_le()), j + usize::from(ordering.is_ge()));
        }
        self.score_ancestors(term_a, term_b, &mut common_ancestors)
    }

    /// Builds the index for scoring many terms against `terms`.
    pub fn index_columns(&self, terms: &[TermIndex]) -> DescendantIndex {
        let mut columns_by_rank = vec![Vec::new(); self.terms_by_rank.len()];
        for (term, column) in terms.iter().zip(0..) {
            let Lineage { ranks, values, .. } = &self.lineages[term.to_usize()];
            ranks
                .iter()
                .zip(values)
                .for_each(|(&rank, &value)| columns_by_rank[rank as usize].push((column, value)));
        }
        let totals = terms.iter().map(|term| self.lineages[term.to_usize()].total).collect();
        DescendantIndex { terms: terms.to_vec(), totals, columns_by_rank }
    }

    /// Returns the scores of `term_a` with each of `columns`. Only common ancestors are visited.
    pub fn score_row(&self, term_a: TermIndex, columns: &DescendantIndex) -> Vec<f64> {
        let Lineage { ranks, values, .. } = &self.lineages[term_a.to_usize()];
        let get_columns = |rank: u32| &columns.columns_by_rank[rank as usize];
        if self.method.measure == Measure::Wang {
            let mut row = vec![0.0; columns.terms.len()];
            for (&rank, &row_value) in ranks.iter().zip(values) {
                get_columns(rank).iter().for_each(|&(column, other_value)| {
                    row[column as usize] += row_value + other_value
                });
            }
            let total = self.lineages[term_a.to_usize()].total;
            row.iter_mut()
                .zip(&columns.totals)
                .for_each(|(common_sum, other_value)| *common_sum /= total + other_value);
            return row;
        }
        let pairs = ranks.iter().zip(values).flat_map(|(&rank, &row_value)| {
            get_columns(rank).iter().map(move |&(column, other_value)| {
                (column as usize, CommonAncestor { rank, values: [row_value, other_value] })
            })
        });
        let mut common_ancestors = JaggedArray::from_repeatable_items(columns.terms.len(), pairs);
        let score_column = |(column, &term_b)| {
            self.score_ancestors(term_a, term_b, common_ancestors.get_mut(column))
        };
        columns.terms.iter().enumerate().map(score_column).collect()
    }

    /// `common_ancestors` must be sorted by rank, and is overwritten.
    #[inline]
    fn score_ancestors(
        &self,
        term_a: TermIndex,
        term_b: TermIndex,
        common_ancestors: &mut [CommonAncestor],
    ) -> f64 {
        let Method { measure, shared, .. } = self.method;
        if measure == Measure::Wang {
            let common_sum: f64 = common_ancestors
                .iter()
                .map(|ancestor| ancestor.values[0] + ancestor.values[1])
                .sum();
            return common_sum
                / (self.lineages[term_a.to_usize()].total
                    + self.lineages[term_b.to_usize()].total);
        }
        let get_information = |term| self.corpus.get_information(term);
        if term_a == term_b {
            return measure.compute_self_score(get_information(term_a));
        }
        let get_term = |ancestor: &CommonAncestor| self.terms_by_rank[ancestor.rank as usize];
        let unused_count = common_ancestors
            .iter()
            .take_while(|ancestor| self.corpus.get_protein_count(get_term(ancestor)) == 0)
            .count();
        let common_ancestors = &mut common_ancestors[unused_count..];
        let mut accepted_count = 0;
        for candidate_index in 0..common_ancestors.len() {
            let ancestor = common_ancestors[candidate_index];
            let is_disjunctive = |other_ancestor: &CommonAncestor| match shared {
                Shared::Grasm => self.has_independent_path(&ancestor, other_ancestor),
                _ => {
                    (ancestor.values[0] - ancestor.values[1]).abs()
                        != (other_ancestor.values[0] - other_ancestor.values[1]).abs()
                }
            };
            if common_ancestors[..accepted_count].iter().all(is_disjunctive) {
                common_ancestors[accepted_count] = ancestor;
                accepted_count += 1;
            }
        }
        let sum: f64 = common_ancestors[..accepted_count]
            .iter()
            .map(|ancestor| get_information(get_term(ancestor)))
            .sum();
        measure.compute_score(
            sum / accepted_count.max(1) as f64,
            get_information(term_a),
            get_information(term_b),
        )
    }

    /// Returns whether either term has a path to `ancestor` that avoids `other_ancestor`.
    fn has_independent_path(
        &self,
        ancestor: &CommonAncestor,
        other_ancestor: &CommonAncestor,
    ) -> bool {
        let Lineage { ranks, values, .. } =
            &self.lineages[self.terms_by_rank[other_ancestor.rank as usize].to_usize()];
        let onward_path_count =
            ranks.binary_search(&ancestor.rank).map_or(0.0, |rank_index| values[rank_index]);
        (0..2).any(|side| ancestor.values[side] > other_ancestor.values[side] * onward_path_count)
    }
}

/// For each rank, the columns whose term has that ancestor, and its value there.
#[derive(Debug)]
pub(crate) struct DescendantIndex {
    terms: Vec<TermIndex>,
    totals: Vec<f64>,
    columns_by_rank: Vec<Vec<(u32, f64)>>,
}
