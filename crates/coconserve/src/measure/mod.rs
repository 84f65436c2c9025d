//! The scores, each as an encoding of profiles and a bound for the kernel.

mod counts;
mod events;
mod scorer;
mod transitions;
mod weighted;

use cokin_phylogeny::Phylogeny;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::scorer::{EncodedProfile, Scorer};
use crate::error::ComparisonError;

/// The similarity measure for two profiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// Pearson's r of the presences.
    Pearson,
    /// Genomes with both proteins, as a fraction of those with either.
    Jaccard,
    /// Mutual information in bits, with the sign of Pearson's r.
    MutualInformation,
    /// Shared changes of presence from each leaf of the tree to the next (Dembech 2023).
    CoTransitions,
    /// Shared gains and losses on the branches of the tree, placed by parsimony.
    GainLoss,
    /// Pearson's r, with close relatives in the tree sharing their weight.
    WeightedPearson,
    /// Mutual information in bits between the changes of presence from each leaf of the tree to the next.
    TransitionInformation,
}

impl Measure {
    /// Returns whether the measure corrects for shared ancestry.
    pub fn requires_tree(self) -> bool {
        !matches!(self, Self::Pearson | Self::Jaccard | Self::MutualInformation)
    }

    /// Returns the threshold that yields about as many links for E. coli over 268 bacteria as
    /// Pearson's r at 0.8. The measures have different scales.
    pub fn get_default_threshold(self) -> f64 {
        match self {
            Self::Pearson | Self::WeightedPearson => 0.8,
            Self::Jaccard => 0.89,
            Self::MutualInformation => 0.46,
            Self::CoTransitions => 0.44,
            Self::GainLoss => 0.4,
            Self::TransitionInformation => 0.14,
        }
    }

    /// Returns whether the measure has a significance test.
    pub fn has_p_values(self) -> bool {
        matches!(self, Self::CoTransitions | Self::GainLoss)
    }

    pub(crate) fn create_scorer(
        self,
        genome_count: usize,
        phylogeny: Option<&Phylogeny>,
    ) -> Result<Box<dyn Scorer>, ComparisonError> {
        let tree = phylogeny.ok_or(ComparisonError::MissingTree);
        Ok(match self {
            Self::Pearson => Box::new(counts::PearsonScorer(genome_count)),
            Self::Jaccard => Box::new(counts::JaccardScorer(genome_count)),
            Self::MutualInformation => Box::new(counts::InformationScorer::new(genome_count)),
            Self::CoTransitions => Box::new(events::EventScorer::from_leaves(tree?)),
            Self::GainLoss => Box::new(events::EventScorer::from_branches(tree?)),
            Self::WeightedPearson => {
                Box::new(weighted::WeightedPearsonScorer::new(tree?.compute_weights())?)
            }
            Self::TransitionInformation => Box::new(transitions::TransitionScorer::new(tree?)),
        })
    }
}
