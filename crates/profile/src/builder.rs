//! Collects profiles in the order of a file.

use cokin_ids::{ProteinIndex, ProteinsBuilder};

use crate::bits;
use crate::profiles::{GenomeIndex, Profiles};

/// A builder of [`Profiles`]. [`build_profiles`](Self::build_profiles) invalidates its indices.
#[derive(Clone, Debug)]
pub struct ProfilesBuilder {
    proteins: ProteinsBuilder,
    genomes: Vec<String>,
    words_per_row: usize,
    bits: Vec<u64>,
}

impl ProfilesBuilder {
    /// Creates a matrix with `genomes` as columns and no rows.
    pub fn new(genomes: Vec<String>) -> Self {
        let words_per_row = bits::count_words(genomes.len());
        Self { proteins: ProteinsBuilder::default(), genomes, words_per_row, bits: Vec::new() }
    }

    /// Returns the index of the protein, and adds an all-zero row if it is new.
    #[inline]
    pub fn add_protein(&mut self, species: Option<&str>, id: &str) -> ProteinIndex {
        let protein = self.proteins.add_in_species(species, id);
        self.bits.resize(self.proteins.get_protein_count() * self.words_per_row, 0);
        protein
    }

    /// Marks a protein as present in a genome.
    #[inline]
    pub fn set_present(&mut self, protein: ProteinIndex, genome: GenomeIndex) {
        bits::set_bit(self.get_row_mut(protein), genome.to_usize(), true);
    }

    /// Returns the [bits] of `protein`. The bits after the last genome must remain zero.
    #[inline]
    pub fn get_row_mut(&mut self, protein: ProteinIndex) -> &mut [u64] {
        &mut self.bits[protein.to_usize() * self.words_per_row..][..self.words_per_row]
    }

    /// Sorts the rows by label.
    pub fn build_profiles(self) -> Profiles {
        let (proteins, index_map) = self.proteins.build_table();
        let mut bits = vec![0; self.bits.len()];
        for (old_index, row) in self.bits.chunks(self.words_per_row.max(1)).enumerate() {
            let new_index = index_map.get(ProteinIndex::new(old_index)).to_usize();
            bits[new_index * self.words_per_row..][..self.words_per_row].copy_from_slice(row);
        }
        Profiles { proteins, genomes: self.genomes, bits }
    }
}

impl Profiles {
    /// Builds profiles from ids and bit strings such as `"1100"`, over genomes `g1`, `g2`, etc.
    pub fn from_rows<I: AsRef<str>, R: AsRef<str>>(rows: impl IntoIterator<Item = (I, R)>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let genome_count = rows.iter().map(|(_, row)| row.as_ref().len()).max().unwrap_or(0);
        let mut builder =
            ProfilesBuilder::new((1..=genome_count).map(|number| format!("g{number}")).collect());
        for (id, row) in &rows {
            let protein = builder.add_protein(None, id.as_ref());
            for (genome, _) in row.as_ref().match_indices('1') {
                builder.set_present(protein, GenomeIndex::new(genome));
            }
        }
        builder.build_profiles()
    }

    /// Returns the transposed matrix, with genomes as rows and `proteins` as columns.
    pub fn transpose_proteins(&self, proteins: &[ProteinIndex]) -> Self {
        let names = proteins.iter().map(|&protein| self.proteins.get_label(protein).to_owned());
        let mut builder = ProfilesBuilder::new(names.collect());
        let rows: Vec<_> =
            self.genomes.iter().map(|genome| builder.add_protein(None, genome)).collect();
        for (column, &protein) in proteins.iter().enumerate() {
            for genome in self.iter_present_genomes(protein) {
                builder.set_present(rows[genome.to_usize()], GenomeIndex::new(column));
            }
        }
        builder.build_profiles()
    }
}
