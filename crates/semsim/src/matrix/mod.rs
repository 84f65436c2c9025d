//! Scores every protein of one list against every protein of another.
//!
//! Eight rows are scored at a time, one per vector lane. For each of their terms, a table stores
//! its score with every column term, and each column reads its terms from that table. The cost is
//! the product of the two lists' annotation counts, divided by eight; memory is that of one batch
//! of rows. If only high scores are selected, a prefilter first excludes most cells.

mod kernel;
mod lanes;
mod prefilter;
mod selection;
mod tables;

use std::cmp::Reverse;
use std::ops::Range;

use cokin_ids::ProteinIndex;
use rayon::prelude::*;

use crate::score::Score;
use crate::scorer::Scorer;
use kernel::KernelBuffers;
use lanes::LANE_COUNT;
use prefilter::Prefilter;
pub use selection::Selection;
use tables::LookupTables;

/// The approximate number of cells in a batch of rows.
const CELLS_PER_BATCH: usize = 16 << 20;

/// One cell of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixCell {
    /// The index into the list of columns.
    pub column: u32,
    /// The similarity.
    pub score: Score,
}

/// The similarities of two lists of proteins, computed in batches of rows.
#[derive(Debug)]
pub struct Matrix<'a> {
    scorer: &'a Scorer<'a>,
    rows: &'a [ProteinIndex],
    columns: &'a [ProteinIndex],
    selection: Selection,
    tables: LookupTables<'a>,
    prefilter: Option<Prefilter>,
}

impl<'a> Matrix<'a> {
    /// Precomputes the tables for `rows` and `columns`. A protein without a term has no cell.
    pub fn new(
        scorer: &'a Scorer<'a>,
        rows: &'a [ProteinIndex],
        columns: &'a [ProteinIndex],
        selection: Selection,
    ) -> Self {
        let tables = LookupTables::new(scorer, rows, columns);
        Self {
            scorer,
            rows,
            columns,
            selection,
            prefilter: Prefilter::new(&tables, selection),
            tables,
        }
    }

    /// Yields row ranges small enough to fit in memory and large enough to use all threads.
    pub fn iter_row_batches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let row_count = self.rows.len();
        let batch_size = (CELLS_PER_BATCH / self.columns.len().max(1))
            .max(16 * LANE_COUNT * rayon::current_num_threads());
        (0..row_count)
            .step_by(batch_size)
            .map(move |first_row| first_row..row_count.min(first_row + batch_size))
    }

    /// Returns the selected cells of each row in `row_range`, sorted by column, or by descending
    /// score if `max_partners` is set.
    pub fn compute_rows(&self, row_range: Range<usize>) -> Vec<Vec<MatrixCell>> {
        let mut rows: Vec<_> = row_range
            .clone()
            .into_par_iter()
            .map(|row| self.compute_prefiltered_row(row))
            .collect();

        // Lanes run in lockstep, so group the rows by term count.
        let count_terms = |row: usize| self.scorer.corpus.get_terms(self.rows[row]).len();
        let mut row_order: Vec<_> =
            row_range.clone().filter(|&row| rows[row - row_range.start].is_none()).collect();
        row_order.sort_by_key(|&row| Reverse(count_terms(row)));

        let score_group = |buffers: &mut KernelBuffers, group: &[usize]| {
            let min_column = group.iter().map(|&row| self.get_first_column(row)).min().unwrap_or(0);
            let proteins = std::array::from_fn(|lane| self.rows[group[lane.min(group.len() - 1)]]);
            let scores = buffers.score_proteins(&self.tables, proteins, min_column);
            let select_lane = |(lane, &row): (usize, &usize)| {
                let first_column = self.get_first_column(row);
                let cells = scores[first_column..]
                    .iter()
                    .map(|lanes| lanes.0[lane])
                    .zip(first_column as u32..);
                (row, self.select_cells(row, cells))
            };
            group.iter().enumerate().map(select_lane).collect::<Vec<_>>()
        };
        // `par_bridge` dispatches the groups in order, so the most expensive start first.
        let groups = row_order.chunks(LANE_COUNT).par_bridge();
        let groups: Vec<_> =
            groups.map_init(|| KernelBuffers::new(&self.tables), score_group).collect();
        for (row, cells) in groups.into_iter().flatten() {
            rows[row - row_range.start] = Some(cells);
        }
        rows.into_iter().flatten().collect()
    }

    fn get_first_column(&self, row: usize) -> usize {
        if self.selection.above_diagonal { self.columns.len().min(row + 1) } else { 0 }
    }

    /// Returns the cells of `row`, or `None` unless the prefilter leaves few enough candidates.
    fn compute_prefiltered_row(&self, row: usize) -> Option<Vec<MatrixCell>> {
        let (protein, terms) = (self.rows[row], self.scorer.corpus.get_terms(self.rows[row]));
        if terms.is_empty() {
            return Some(Vec::new());
        }
        let is_eligible = |column| !self.selection.exclude_self || self.columns[column] != protein;
        let candidates = self.prefilter.as_ref()?.find_candidates(
            &self.tables,
            terms,
            self.get_first_column(row),
            is_eligible,
        )?;
        let score_column = |column: u32| {
            Some((self.scorer.score_proteins(protein, self.columns[column as usize])?, column))
        };
        Some(self.select_cells(row, candidates.into_iter().filter_map(score_column)))
    }

    fn select_cells(&self, row: usize, cells: impl Iterator<Item = (f64, u32)>) -> Vec<MatrixCell> {
        let selection = self.selection;
        let min_score = Score::from_lower_bound(selection.min_score);
        let mut selected_cells: Vec<_> = cells
            .map(|(similarity, column)| MatrixCell { column, score: Score::new(similarity) })
            .filter(|cell| {
                cell.score >= min_score && self.tables.column_sizes[cell.column as usize].is_some()
            })
            .collect();
        if selection.exclude_self {
            selected_cells.retain(|cell| self.columns[cell.column as usize] != self.rows[row]);
        }
        if let Some(max_partners) = selection.max_partners {
            let get_sort_key = |cell: &MatrixCell| (Reverse(cell.score), cell.column);
            if max_partners < selected_cells.len() {
                selected_cells.select_nth_unstable_by_key(max_partners, get_sort_key);
                selected_cells.truncate(max_partners);
            }
            selected_cells.sort_unstable_by_key(get_sort_key);
        }
        selected_cells.shrink_to_fit();
        selected_cells
    }
}
