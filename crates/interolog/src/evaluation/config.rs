//! The parameters of a leave-one-out evaluation.

use cokin_ids::ProteinIndex;

use super::method::Method;
use super::network::SpeciesNetwork;
use crate::hide_mode::HideMode;

/// The methods and parameters of a leave-one-out evaluation.
pub struct EvaluationConfig<'a> {
    /// The terms that each trial hides.
    pub hide_mode: HideMode,
    /// The methods.
    pub methods: &'a [Method],
    /// The full networks, for the methods that [use them](Method::uses_networks).
    pub networks: &'a [SpeciesNetwork<'a>],
    /// The homologs of each conserved protein, as `(protein index in the annotations, bit score)`
    /// pairs. Used by [`Method::BlastKnn`].
    pub homologs: &'a [Vec<(ProteinIndex, f64)>],
    /// The weight of each term in the weighted measures: its information accretion.
    pub weights: &'a [f64],
}
