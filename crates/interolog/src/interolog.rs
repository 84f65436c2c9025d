//! A conserved interaction between two ortholog groups.

use cokin_homology::GroupIndex;
use cokin_network::Edge;
use serde::{Deserialize, Serialize};

/// Two groups whose members interact in the required number of species.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interolog {
    /// The groups, the smaller first.
    pub groups: (GroupIndex, GroupIndex),
    /// The interactions that support it: a member of the first group, then one of the second.
    pub pairs: Vec<Edge>,
}
