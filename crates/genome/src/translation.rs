//! Translates the genes that have coordinates but no protein sequence.

use crate::gene::Locus;
use crate::genetic_code::GeneticCode;
use crate::genome::{Contig, Genome};

/// The threshold on the fraction of genes with an internal stop codon, above which the assumed
/// genetic code is considered incorrect.
const WRONG_CODE_FRACTION: f64 = 0.2;

/// The counts returned by [`Genome::translate_genes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TranslationCounts {
    /// The number of translated genes.
    pub translated_count: usize,
    /// The number of translated genes with an internal stop codon.
    pub inner_stop_count: usize,
    /// The number of genes without a `transl_table` that were translated with table 4 instead of
    /// table 11.
    pub mycoplasma_code_count: usize,
}

impl TranslationCounts {
    /// Returns whether the fraction of genes with internal stop codons exceeds
    /// `WRONG_CODE_FRACTION`, which indicates a mismatch between the coordinates and the DNA
    /// sequence.
    pub fn has_many_inner_stops(&self) -> bool {
        self.inner_stop_count as f64 > WRONG_CODE_FRACTION * self.translated_count as f64
    }
}

impl Genome {
    /// Translates each gene that has no protein sequence and whose contig has a DNA sequence.
    ///
    /// A gene without a `transl_table` uses table 11. GFF3 files from Bakta and Prokka never
    /// specify a table, so table 4 is used if table 11 produces many internal stop codons and table
    /// 4 eliminates nearly all of them.
    pub fn translate_genes(&mut self) -> TranslationCounts {
        let (mut sequences, mut counts) = self.translate_with(GeneticCode::BACTERIAL);
        if counts.has_many_inner_stops() && counts.inner_stop_count > 1 {
            let (other_sequences, other_counts) = self.translate_with(GeneticCode::MYCOPLASMA);
            if 10 * other_counts.inner_stop_count < counts.inner_stop_count {
                let has_no_code = |&&(index, _): &&(usize, _)| {
                    self.genes[index].loci[0].frame.genetic_code.is_none()
                };
                let mycoplasma_code_count = other_sequences.iter().filter(has_no_code).count();
                counts = TranslationCounts { mycoplasma_code_count, ..other_counts };
                sequences = other_sequences;
            }
        }
        for (index, residues) in sequences {
            let to_letter = |residue| if residue == b'*' { 'X' } else { char::from(residue) };
            self.genes[index].sequence = residues.into_iter().map(to_letter).collect();
        }
        counts
    }

    /// Returns the index and the translation of each gene without a sequence.
    fn translate_with(
        &self,
        default_code: GeneticCode,
    ) -> (Vec<(usize, Vec<u8>)>, TranslationCounts) {
        let sequences: Vec<_> = (self.genes.iter().enumerate())
            .filter(|(_, gene)| gene.sequence.is_empty())
            .filter_map(|(index, gene)| {
                let locus = gene.loci.first()?;
                Some((index, translate_locus(locus, self.get_contig(locus.contig), default_code)?))
            })
            .collect();
        let counts = TranslationCounts {
            translated_count: sequences.len(),
            inner_stop_count: sequences.iter().filter(|entry| entry.1.contains(&b'*')).count(),
            mycoplasma_code_count: 0,
        };
        (sequences, counts)
    }
}

/// Returns the residues of `locus` excluding the terminal stop codon, or `None` if there are no
/// residues.
fn translate_locus(locus: &Locus, contig: &Contig, default_code: GeneticCode) -> Option<Vec<u8>> {
    let Locus { location, frame, .. } = locus;
    let (bases, phase) = (location.extract_bases(&contig.sequence)?, usize::from(frame.phase));
    let has_start = phase == 0 && !location.is_5_prime_partial;
    let mut residues =
        frame.genetic_code.unwrap_or(default_code).translate_bases(bases.get(phase..)?, has_start);
    for &(position, amino_acid) in &frame.recoded_codons {
        let offset = location.find_offset(position).and_then(|offset| offset.checked_sub(phase));
        if let Some(residue) = offset.and_then(|offset| residues.get_mut(offset / 3)) {
            *residue = amino_acid;
        }
    }
    residues.pop_if(|residue| *residue == b'*');
    (!residues.is_empty()).then_some(residues)
}
