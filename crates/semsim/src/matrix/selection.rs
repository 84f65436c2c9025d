//! The filter criteria for the cells of a score matrix.

/// Selects the cells of a row. The default selects all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection {
    /// The inclusive minimum score.
    pub min_score: f64,
    /// Whether to select only columns with an index above the row's, so each pair occurs once.
    pub above_diagonal: bool,
    /// Whether to exclude the column of the row's protein.
    pub exclude_self: bool,
    /// The maximum number of cells, by descending score. Ties are broken by column index.
    pub max_partners: Option<usize>,
}
