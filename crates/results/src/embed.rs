//! The output table schema of the `embed` step.

use cokin_table::define_table;

define_table! {
    /// The protein of each row of `embeddings.npy`, in the order of the input.
    pub struct EmbeddingIdTable { has_several_genomes: bool }
    "embedding_ids.tsv" for (genome_name, protein_id): (&'r str, &'r str) {
        /// The protein.
        protein: Protein = protein_id,
        /// The genome of the protein, if the input has several genomes.
        genome: Text [if has_several_genomes] = genome_name,
    }
}
