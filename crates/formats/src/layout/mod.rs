//! Determines the role of each column in a third-party table.
//!
//! In order of precedence, a column is identified by its user-specified name, by one of the [known
//! layouts](known), by its header, or by its cell values. An inferred column must contain valid
//! values for its role, and an ambiguous column causes an error that includes its name.

pub mod content;
pub mod finder;
pub mod gene_lists;
pub mod known;
pub mod roles;
pub mod sample;
