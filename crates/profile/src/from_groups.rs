//! Builds profiles from ortholog groups: a group is present in each genome that has a member.

use cokin_homology::Groups;

use crate::error::ProfileError;
use crate::presences::PresenceCollector;
use crate::profiles::Profiles;

/// Builds one row per group, or per protein of the `focus` genome.
pub fn build_group_profiles(
    groups: &Groups,
    focus: Option<&str>,
) -> Result<Profiles, ProfileError> {
    let proteins = groups.get_proteins();
    let species: Vec<_> = proteins.iter_species_names().collect();
    if species.is_empty() {
        let hint = "write members as `genome|id`, or use OrthoFinder's Orthogroups.tsv, which has one column per genome";
        return Err(ProfileError::new(
            "groups",
            "`groups` does not specify the genome of its proteins",
            hint,
        ));
    }
    if let Some(focus) = focus.filter(|focus| !species.contains(focus)) {
        let hint = format!("its genomes are: {}", species[..species.len().min(20)].join(", "));
        return Err(ProfileError::new("focus", format!("`groups` has no genome `{focus}`"), hint));
    }
    let mut presences = PresenceCollector::default();
    species.iter().for_each(|name| _ = presences.intern_genome(name));
    for group in groups.iter_indices() {
        let members = groups.get_members(group).iter().copied();
        let member_genomes = members.clone().filter_map(|member| proteins.get_species(member));
        let member_genomes: Vec<_> =
            member_genomes.map(|name| presences.intern_genome(name)).collect();
        let row_ids = match focus {
            Some(_) => members
                .filter(|&protein| proteins.get_species(protein) == focus)
                .map(|protein| proteins.get_id(protein))
                .collect(),
            None => vec![groups.get_name(group)],
        };
        for id in row_ids {
            let row = presences.intern_protein(id);
            member_genomes.iter().for_each(|&genome| presences.set_present(row, genome));
        }
    }
    Ok(presences.build_profiles())
}
