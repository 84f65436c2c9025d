//! The output table schemas of the `profile` step.

use cokin_ids::ProteinIndex;
use cokin_profile::{GenomeIndex, Profiles};
use cokin_table::define_table;

define_table! {
    /// Which genomes contain each protein.
    pub struct ProfileTable<'a> { profiles: &'a Profiles }
    "profiles.tsv" for row: ProteinIndex {
        let columns = (0..profiles.get_genomes().len()).map(GenomeIndex::new);
        /// The protein, or the ortholog group.
        protein: Protein = profiles.get_proteins().get_label(row),
        /// 1 if the genome of the column contains the protein, and otherwise 0.
        genome: Integer [for profiles.get_genomes()] = columns.map(|genome| u8::from(profiles.is_present(row, genome))),
    }
}

define_table! {
    /// The number of profiled proteins in each genome.
    pub struct GenomeContentTable {}
    "per_genome.tsv" for (name, protein_count): (&'r String, usize) {
        /// The genome.
        genome: Text = name,
        /// The number of profiled proteins in the genome.
        proteins: Integer = protein_count,
    }
}
