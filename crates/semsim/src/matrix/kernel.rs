//! Scores eight proteins against every column. All code is inlined into [`run_vectorized`].

use cokin_ids::ProteinIndex;
use cokin_ontology::TermIndex;
use cokin_simd::run_vectorized;

use super::lanes::{LANE_COUNT, Lanes};
use super::tables::LookupTables;
use crate::method::{Combine, Measure, compute_jaccard_index, compute_rarity};

/// One thread's working memory.
pub struct KernelBuffers {
    /// By slot: the score with each lane's current term.
    current_scores: Vec<Lanes>,
    /// By slot: the best score with any of each lane's terms so far, or for an average, their sum.
    aggregates: Vec<Lanes>,
    /// By slot: the second factor of Rel.
    rarities: Vec<Lanes>,
    /// By column: the sum of each lane's best matches so far, and in the end the similarity.
    scores: Vec<Lanes>,
}

impl KernelBuffers {
    pub fn new(tables: &LookupTables) -> Self {
        let slot_count = tables.slots.iter().flatten().count();
        let is_rel = tables.scorer.method.measure == Measure::Rel;
        Self {
            current_scores: vec![Lanes::ZERO; slot_count],
            aggregates: vec![Lanes::ZERO; tables.information.len()],
            rarities: vec![Lanes::ZERO; if is_rel { slot_count } else { 0 }],
            scores: vec![Lanes::ZERO; tables.column_slots.len()],
        }
    }

    /// Returns the similarities by column. Entries before `first_column` are unspecified. Each of
    /// `proteins` must have a term.
    pub fn score_proteins(
        &mut self,
        tables: &LookupTables,
        proteins: [ProteinIndex; LANE_COUNT],
        first_column: usize,
    ) -> &[Lanes] {
        run_vectorized(
            #[inline(always)]
            || self.fill_scores(tables, proteins, first_column),
        );
        &self.scores
    }

    /// Returns the scores of `terms` with every column term, by slot, bypassing the row cache.
    pub fn score_terms_uncached(
        &mut self,
        tables: &LookupTables,
        terms: [TermIndex; LANE_COUNT],
    ) -> &[Lanes] {
        match &tables.row_cache {
            Some(row_cache) => self.interleave_rows(terms.map(|term| row_cache.compute_row(term))),
            None => run_vectorized(
                #[inline(always)]
                || self.score_terms(tables, terms),
            ),
        }
        &self.current_scores[..tables.information.len()]
    }

    #[inline(always)]
    fn fill_scores(
        &mut self,
        tables: &LookupTables,
        proteins: [ProteinIndex; LANE_COUNT],
        first_column: usize,
    ) {
        let terms = proteins.map(|protein| tables.scorer.corpus.get_terms(protein));
        self.aggregates.fill(Lanes::ZERO);
        self.scores[first_column..].fill(Lanes::ZERO);
        match tables.scorer.method.measure.compares_sets() {
            true => self.compare_sets(tables, terms, first_column),
            false => self.compare_terms(tables, terms, first_column),
        }
    }

    #[inline(always)]
    fn compare_sets(
        &mut self,
        tables: &LookupTables,
        terms: [&[TermIndex]; LANE_COUNT],
        first_column: usize,
    ) {
        let (scorer, mut row_weights) = (tables.scorer, Lanes::ZERO);
        for (lane, terms) in terms.into_iter().enumerate() {
            for term in scorer.corpus.ontology.compute_closure(terms) {
                row_weights.0[lane] += scorer.get_weight(term);
                if let Some(slot) = tables.slots[term.to_usize()] {
                    self.aggregates[slot as usize].0[lane] = scorer.get_weight(term);
                }
            }
        }
        for column in first_column..self.scores.len() {
            let size = tables.column_sizes[column].unwrap_or(1.0);
            let intersection_weight =
                reduce_slots(&self.aggregates, &tables.column_slots[column], Lanes::add_lanes);
            self.scores[column] =
                intersection_weight.zip_with(row_weights, |intersection_weight, row_weight| {
                    compute_jaccard_index(intersection_weight, row_weight, size)
                });
        }
    }

    #[inline(always)]
    fn compare_terms(
        &mut self,
        tables: &LookupTables,
        terms: [&[TermIndex]; LANE_COUNT],
        first_column: usize,
    ) {
        let combine = tables.scorer.method.combine;
        for term_index in 0..terms.iter().map(|terms| terms.len()).max().unwrap_or(0) {
            // An exhausted lane repeats its first term: maxima are unchanged, and sums are masked.
            self.score_terms(
                tables,
                terms.map(|terms| *terms.get(term_index).unwrap_or(&terms[0])),
            );
            let active_mask = Lanes(terms.map(|terms| f64::from(term_index < terms.len())));
            for (aggregates, &current_scores) in
                self.aggregates.iter_mut().zip(&self.current_scores)
            {
                *aggregates = match combine {
                    Combine::Avg => {
                        aggregates.add_lanes(current_scores.multiply_lanes(active_mask))
                    }
                    _ => aggregates.max_lanes(current_scores),
                };
            }
            if !matches!(combine, Combine::Avg | Combine::Max) {
                for column in first_column..self.scores.len() {
                    let best_matches = reduce_slots(
                        &self.current_scores,
                        &tables.column_slots[column],
                        Lanes::max_lanes,
                    );
                    self.scores[column] =
                        self.scores[column].add_lanes(best_matches.multiply_lanes(active_mask));
                }
            }
        }
        let term_counts = Lanes(terms.map(|terms| terms.len() as f64));
        for column in first_column..self.scores.len() {
            let (column_slots, n) =
                (&tables.column_slots[column], tables.column_sizes[column].unwrap_or(1.0));
            let scores = &mut self.scores[column];
            if combine == Combine::Max {
                *scores = reduce_slots(&self.aggregates, column_slots, Lanes::max_lanes);
                continue;
            }
            let sums = reduce_slots(&self.aggregates, column_slots, Lanes::add_lanes);
            if combine == Combine::Avg {
                *scores = sums.zip_with(term_counts, |sum, m| sum / (m * n));
                continue;
            }
            for lane in 0..LANE_COUNT {
                scores.0[lane] = combine
                    .combine_best_matches((scores.0[lane], term_counts.0[lane]), (sums.0[lane], n));
            }
        }
    }

    /// Writes the score of each lane's term with every column term to `current_scores`.
    #[inline(always)]
    fn score_terms(&mut self, tables: &LookupTables, terms: [TermIndex; LANE_COUNT]) {
        let slot_count = tables.information.len();
        if let Some(row_cache) = &tables.row_cache {
            return self.interleave_rows(terms.map(|term| row_cache.get_row(term)));
        }
        let (corpus, measure) = (tables.scorer.corpus, tables.scorer.method.measure);
        let row_information = Lanes(terms.map(|term| corpus.get_information(term)));
        propagate_maximum(&mut self.current_scores, tables, terms, |term| {
            corpus.get_information(term)
        });
        match measure {
            Measure::Lin | Measure::Rel => {
                self.apply_measure(Measure::Lin, row_information, tables)
            }
            Measure::JiangConrath => {
                self.apply_measure(Measure::JiangConrath, row_information, tables)
            }
            _ => {}
        }
        if measure == Measure::Rel {
            // Rarity is monotonic in information, so propagating it avoids an `exp` per cell.
            propagate_maximum(&mut self.rarities, tables, terms, |term| {
                compute_rarity(corpus.get_information(term))
            });
            for (current_scores, &rarity) in
                self.current_scores[..slot_count].iter_mut().zip(&self.rarities)
            {
                *current_scores = current_scores.multiply_lanes(rarity);
            }
        }
        for (lane, term) in terms.into_iter().enumerate() {
            if let Some(slot) = tables.slots[term.to_usize()] {
                self.current_scores[slot as usize].0[lane] =
                    measure.compute_self_score(row_information.0[lane]);
            }
        }
    }

    /// Writes one of `rows` to each lane of `current_scores`.
    #[inline(always)]
    fn interleave_rows(&mut self, rows: [impl AsRef<[f64]>; LANE_COUNT]) {
        let slot_count = rows[0].as_ref().len();
        let rows = rows.each_ref().map(|row| &row.as_ref()[..slot_count]);
        for (slot, current_scores) in self.current_scores[..slot_count].iter_mut().enumerate() {
            *current_scores = Lanes(std::array::from_fn(|lane| rows[lane][slot]));
        }
    }

    /// Converts the shared information in `current_scores` to scores of `measure`.
    #[inline(always)]
    fn apply_measure(&mut self, measure: Measure, row_information: Lanes, tables: &LookupTables) {
        for (current_scores, &column_information) in
            self.current_scores.iter_mut().zip(&tables.information)
        {
            *current_scores =
                current_scores.zip_with(row_information, |shared_information, row_information| {
                    measure.compute_score(shared_information, row_information, column_information)
                });
        }
    }
}

/// Sets each slot of `table` to the maximum value over its common ancestors with the lane's term.
#[inline(always)]
fn propagate_maximum(
    table: &mut [Lanes],
    tables: &LookupTables,
    terms: [TermIndex; LANE_COUNT],
    get_value: impl Fn(TermIndex) -> f64,
) {
    table.fill(Lanes::ZERO);
    for (lane, term) in terms.into_iter().enumerate() {
        for &ancestor in tables.scorer.corpus.ontology.get_ancestors(term) {
            if let Some(slot) = tables.slots[ancestor.to_usize()] {
                table[slot as usize].0[lane] = get_value(ancestor);
            }
        }
    }
    for &[child, first_parent, second_parent] in &tables.edges {
        let parent_max = table[first_parent as usize].max_lanes(table[second_parent as usize]);
        table[child as usize] = table[child as usize].max_lanes(parent_max);
    }
}

#[inline(always)]
fn reduce_slots(
    table: &[Lanes],
    slots: &[u32],
    combine_lanes: impl Fn(Lanes, Lanes) -> Lanes,
) -> Lanes {
    let mut aggregates = Lanes::ZERO;
    for &slot in slots {
        aggregates = combine_lanes(aggregates, table[slot as usize]);
    }
    aggregates
}
