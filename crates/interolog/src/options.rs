//! The parameters of the transfer rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which groups of a coherent subgraph share their terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GroupSelection {
    /// Those whose orthologs are less alike than the subgraph's, by 2.33 standard errors.
    ZTest,
    /// The same, by 2.33 standard deviations. No subgraph of under seven groups has one.
    Plain,
    /// Every group.
    All,
}

/// The parameters of the rules. The defaults are the paper's, where it specifies them.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct RuleOptions {
    /// Which groups share their terms.
    pub selection: GroupSelection,
    /// Two proteins are similar if their similarity exceeds this: the paper's `t`.
    pub neighbor_similarity: f64,
    /// An annotated protein needs more similar neighbours with a term than this: the paper's `f`.
    pub neighbor_support: usize,
    /// Whether coherence skips a pair with an unannotated protein, which otherwise counts as 0.
    pub skip_unannotated: bool,
}

impl Default for RuleOptions {
    fn default() -> Self {
        let selection = GroupSelection::ZTest;
        Self { selection, neighbor_similarity: 0.7, neighbor_support: 0, skip_unannotated: false }
    }
}
