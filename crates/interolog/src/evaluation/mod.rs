//! Leave-one-out evaluation: hides each protein's terms in turn, and recomputes all statistics.

mod baselines;
mod config;
mod fs_weight;
mod method;
mod network;
mod overlaps;
mod prediction_counts;
mod score;
mod summary;
mod trials;

pub use crate::hide_mode::HideMode;
pub use baselines::collect_homologs;
pub use config::EvaluationConfig;
pub use method::Method;
pub use network::SpeciesNetwork;
pub use prediction_counts::PredictionCounts;
pub use score::{MethodScore, ProteinResult};
pub use summary::{Evaluation, ScoreRow};
