//! Tests the filters that exclude false-positive partners.

use cokin_coconserve::{FrequencyRange, IndependentProfiles};
use cokin_profile::{GenomeIndex, Profiles};

const ANY_FREQUENCY: FrequencyRange = FrequencyRange { min: 0.0, max: 1.0 };

/// Returns 64 distinct profiles over six unrelated genomes, each prefixed with the result of
/// `prefix`, followed by `extra_rows`.
fn build_profiles(prefix: impl Fn(u32) -> &'static str, extra_rows: &[(&str, &str)]) -> Profiles {
    let rows = (0..64).map(|bits| (format!("p{bits}"), format!("{}{bits:06b}", prefix(bits))));
    Profiles::from_rows(rows.chain(extra_rows.iter().map(|&(id, row)| (id.into(), row.into()))))
}

fn is_compared(evidence: &IndependentProfiles, id: &str) -> bool {
    evidence.proteins.contains(&evidence.profiles.get_proteins().find_protein(id).unwrap())
}

#[test]
fn excludes_query_genome_and_conspecific_strains() {
    let extra_rows = [("orphan", "111000000"), ("rare", "111110000"), ("shared", "111111000")];
    let evidence = IndependentProfiles::new(&build_profiles(|_| "111", &extra_rows), ANY_FREQUENCY);
    assert_eq!(evidence.own_genomes, [0, 1, 2].map(GenomeIndex));
    assert_eq!(extra_rows.map(|(id, _)| is_compared(&evidence, id)), [false, false, true]);
}

#[test]
fn deduplicates_conspecific_strains() {
    let extra_rows = [("private", "111000000"), ("rare", "111100000"), ("shared", "111110000")];
    let prefix = |bits: u32| if bits.count_ones().is_multiple_of(2) { "111" } else { "000" };
    let evidence = IndependentProfiles::new(&build_profiles(prefix, &extra_rows), ANY_FREQUENCY);
    assert_eq!(evidence.own_genomes, []);
    assert_eq!(extra_rows.map(|(id, _)| is_compared(&evidence, id)), [false, false, true]);
}

#[test]
fn retains_all_tied_partners() {
    let rows = [("a", "111000"), ("b", "111000"), ("c", "111000"), ("d", "111100")];
    let evidence = IndependentProfiles::new(&Profiles::from_rows(rows), ANY_FREQUENCY);
    let partners = evidence.find_partners(1, 0.3, &|_, _| true).unwrap();
    assert_eq!(partners.iter().map(Vec::len).collect::<Vec<_>>(), [2, 2, 2, 3]);
}
