//! Rows of a sequence search, and each protein's best hits.

use std::ops::Range;

use cokin_ids::{ProteinIndex, Proteins, ProteinsBuilder};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// One row of a BLAST table. Ids are not normalized.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment<'a> {
    /// The id of the query sequence.
    pub query: &'a str,
    /// The id of the subject sequence.
    pub subject: &'a str,
    /// The E-value. 0 is the best possible.
    pub evalue: f64,
    /// The bit score.
    pub bit_score: f32,
    /// Identical residues in percent, if the table has them.
    pub identity: Option<f32>,
    /// The 0-based range of aligned query residues, if the table has it.
    pub query_span: Option<Range<u32>>,
    /// The aligned residues of the subject.
    pub subject_span: Option<Range<u32>>,
    /// The length of the query, if the table names such a column.
    pub query_length: Option<u32>,
}

/// The best alignment of a query with one subject.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// The subject protein.
    pub subject: ProteinIndex,
    /// The bit score.
    pub bit_score: f32,
    /// Identical residues in percent; NaN if unknown.
    pub identity: f32,
}

/// Each protein's strongest hits to other proteins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hits {
    proteins: Proteins,
    hits: Vec<Vec<Hit>>,
    self_scores: Vec<Option<f32>>,
    genomes: Vec<Option<u32>>,
}

impl Hits {
    /// Returns all queries and subjects.
    pub fn get_proteins(&self) -> &Proteins {
        &self.proteins
    }

    /// Returns the hits of `query`, in descending order of bit score.
    pub fn get_hits(&self, query: ProteinIndex) -> &[Hit] {
        &self.hits[query.to_usize()]
    }

    /// Returns the bit score of the self-hit of `protein`, if the tables have one.
    pub fn get_self_score(&self, protein: ProteinIndex) -> Option<f32> {
        self.self_scores[protein.to_usize()]
    }

    /// Returns the genome in which `protein` occurs as a subject, if it is unique.
    pub fn get_genome(&self, protein: ProteinIndex) -> Option<u32> {
        self.genomes[protein.to_usize()]
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum SubjectGenome {
    #[default]
    None,
    Unique(u32),
    Ambiguous,
}

/// Collects alignments in any order. Memory is linear in the protein count, not the row count.
pub struct HitsBuilder {
    max_hits_per_query: usize,
    proteins: ProteinsBuilder,
    hits: Vec<Vec<Hit>>,
    /// For each query, the bit score below which a hit cannot be among its top hits.
    min_scores: Vec<f32>,
    self_scores: Vec<Option<f32>>,
    subject_genomes: Vec<SubjectGenome>,
    last_query: (String, ProteinIndex),
}

impl HitsBuilder {
    /// Creates a builder that retains the top `max_hits_per_query` subjects and all subjects tied
    /// with the last one, so that the result is independent of ids.
    pub fn new(max_hits_per_query: usize) -> Self {
        Self {
            max_hits_per_query: max_hits_per_query.max(1),
            proteins: ProteinsBuilder::default(),
            hits: Vec::new(),
            min_scores: Vec::new(),
            self_scores: Vec::new(),
            subject_genomes: Vec::new(),
            last_query: (String::new(), ProteinIndex(0)),
        }
    }

    /// Adds `row` from the search against `genome`.
    pub fn add_alignment(&mut self, genome: u32, row: &Alignment) {
        if self.last_query.0 != row.query || self.hits.is_empty() {
            self.last_query = (row.query.to_owned(), self.intern_protein(row.query));
        }
        let (query, subject) = (self.last_query.1, self.intern_protein(row.subject));
        let subject_genome = &mut self.subject_genomes[subject.to_usize()];
        *subject_genome = match *subject_genome {
            SubjectGenome::None => SubjectGenome::Unique(genome),
            unchanged if unchanged == SubjectGenome::Unique(genome) => unchanged,
            _ => SubjectGenome::Ambiguous,
        };
        if query == subject {
            let self_score = &mut self.self_scores[query.to_usize()];
            *self_score = Some(row.bit_score.max(self_score.unwrap_or(0.0)));
            return;
        }
        if row.bit_score < self.min_scores[query.to_usize()] {
            return;
        }
        let hits = &mut self.hits[query.to_usize()];
        if hits.len() == hits.capacity() && hits.len() > self.max_hits_per_query {
            rank_hits(hits);
            if let Some(weakest_hit) = hits.get(self.max_hits_per_query - 1).copied() {
                hits.retain(|hit| hit.bit_score >= weakest_hit.bit_score);
                self.min_scores[query.to_usize()] = weakest_hit.bit_score;
            }
            hits.reserve_exact(hits.len() / 2 + 1);
        }
        hits.push(Hit {
            subject,
            bit_score: row.bit_score,
            identity: row.identity.unwrap_or(f32::NAN),
        });
    }

    fn intern_protein(&mut self, id: &str) -> ProteinIndex {
        let protein = self.proteins.add_protein(id);
        if protein.to_usize() == self.hits.len() {
            self.hits.push(Vec::new());
            self.min_scores.push(f32::NEG_INFINITY);
            self.self_scores.push(None);
            self.subject_genomes.push(SubjectGenome::None);
        }
        protein
    }

    /// Ranks each query's hits.
    pub fn build_hits(mut self) -> Hits {
        let (proteins, index_map) = self.proteins.build_table();
        self.hits.par_iter_mut().for_each(|hits| {
            for hit in hits.iter_mut() {
                hit.subject = index_map.get(hit.subject);
            }
            rank_hits(hits);
            if let Some(weakest_hit) = hits.get(self.max_hits_per_query - 1).copied() {
                hits.retain(|hit| hit.bit_score >= weakest_hit.bit_score);
            }
            hits.shrink_to_fit();
        });
        let (mut hits, mut genomes) =
            (vec![Vec::new(); proteins.len()], vec![None; proteins.len()]);
        let mut self_scores = vec![None; proteins.len()];
        for (old_index, (query_hits, subject_genome)) in
            self.hits.into_iter().zip(self.subject_genomes).enumerate()
        {
            let new_index = index_map.get(ProteinIndex::new(old_index)).to_usize();
            (hits[new_index], self_scores[new_index]) = (query_hits, self.self_scores[old_index]);
            if let SubjectGenome::Unique(genome) = subject_genome {
                genomes[new_index] = Some(genome);
            }
        }
        Hits { proteins, hits, self_scores, genomes }
    }
}

/// Retains the best hit of each subject, and sorts `hits` by descending bit score.
fn rank_hits(hits: &mut Vec<Hit>) {
    let compare_strength = |left: &Hit, right: &Hit| {
        right.bit_score.total_cmp(&left.bit_score).then(right.identity.total_cmp(&left.identity))
    };
    hits.sort_unstable_by(|left, right| {
        left.subject.cmp(&right.subject).then_with(|| compare_strength(left, right))
    });
    hits.dedup_by_key(|hit| hit.subject);
    hits.sort_by(|left, right| right.bit_score.total_cmp(&left.bit_score));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_top_hits(max_hits_per_query: usize, rows: &[(String, f32)]) -> Vec<(String, f32)> {
        let mut builder = HitsBuilder::new(max_hits_per_query);
        for (subject, bit_score) in rows {
            let row = Alignment {
                query: "q",
                subject,
                evalue: 0.0,
                bit_score: *bit_score,
                identity: None,
                query_span: None,
                subject_span: None,
                query_length: None,
            };
            builder.add_alignment(0, &row);
        }
        let hits = builder.build_hits();
        let query_hits = hits.get_hits(hits.get_proteins().find_protein("q").unwrap());
        query_hits
            .iter()
            .map(|hit| (hits.get_proteins().get_label(hit.subject).to_owned(), hit.bit_score))
            .collect()
    }

    #[test]
    fn deduplicates_subjects_and_excludes_self_hit() {
        let rows = [("q", 900.0), ("a", 50.0), ("b", 70.0), ("a", 80.0)];
        let actual = collect_top_hits(5, &rows.map(|(id, bit_score)| (id.to_owned(), bit_score)));
        assert_eq!(actual, [("a".to_owned(), 80.0), ("b".to_owned(), 70.0)]);
    }

    #[test]
    fn top_hits_are_independent_of_row_order() {
        let mut rows: Vec<_> = (0..500)
            .map(|row_index| (format!("s{}", row_index * 7 % 211), (row_index * 13 % 40) as f32))
            .collect();
        let all_hits = collect_top_hits(500, &rows);
        let top_hits: Vec<_> =
            all_hits.iter().filter(|hit| hit.1 >= all_hits[8].1).cloned().collect();
        assert!(top_hits.len() > 9);
        assert_eq!(collect_top_hits(9, &rows), top_hits);
        rows.reverse();
        assert_eq!(collect_top_hits(9, &rows), top_hits);
    }
}
