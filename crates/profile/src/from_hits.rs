//! Determines the presence of each protein in each genome from sequence hits.

use cokin_homology::Alignment;
use cokin_ids::{ProteinIndex, extract_accession};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ProfileError;
use crate::hit_checks::{GenomePrefixDetector, HitLimitDetector, parse_genome_prefix};
use crate::presences::PresenceCollector;
use crate::short_ids::ShortIds;

/// The source of the genome name of a hit's subject.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GenomeFrom {
    /// `proteomes` if given; else the subject in a single file, and the file among several.
    Auto,
    /// The name of its file.
    File,
    /// The prefix of `genome|id`.
    Subject,
}

/// The strategy that resolves a subject to its genome.
enum GenomeResolver<'a> {
    File,
    /// Uses the prefix of `genome|id`, or else the file name.
    Prefix,
    /// Uses the proteomes that contain the id.
    Id(FxHashMap<&'a str, Vec<&'a str>>),
}

/// The thresholds that a hit must pass to count as a presence.
#[derive(Clone, Copy, Debug)]
pub struct PresenceRule {
    /// The exclusive upper bound of the E-value.
    pub max_evalue: f64,
    /// The minimum bit score.
    pub min_bit_score: f64,
    /// The minimum fraction of identical residues.
    pub min_identity: f64,
    /// The minimum fraction of the query that the alignment covers.
    pub min_coverage: f64,
}

/// The state shared by all hit tables of one search.
pub struct HitProfiler<'a> {
    rule: PresenceRule,
    genome_from: GenomeFrom,
    genome_resolver: GenomeResolver<'a>,
    query_lengths: FxHashMap<&'a str, u32>,
    short_query_ids: ShortIds<'a>,
    short_subject_ids: ShortIds<'a>,
}

impl<'a> HitProfiler<'a> {
    /// Creates a profiler for `table_count` tables. `queries` yields `(id, length)` pairs, and
    /// `subjects` yields `(genome name, protein id)` pairs. Both may be empty.
    pub fn new(
        rule: PresenceRule,
        (genome_from, table_count): (GenomeFrom, usize),
        queries: impl Iterator<Item = (&'a str, u32)>,
        subjects: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let query_lengths: FxHashMap<_, _> =
            queries.map(|(id, length)| (extract_accession(id), length)).collect();
        let mut genomes_by_id: FxHashMap<_, Vec<_>> = FxHashMap::default();
        subjects.for_each(|(genome, id)| {
            genomes_by_id.entry(extract_accession(id)).or_default().push(genome)
        });
        let (short_query_ids, short_subject_ids) =
            (ShortIds::new(&query_lengths), ShortIds::new(&genomes_by_id));
        let genome_resolver = match (genome_from, table_count) {
            _ if !genomes_by_id.is_empty() => GenomeResolver::Id(genomes_by_id),
            (GenomeFrom::Subject, _) | (GenomeFrom::Auto, 1) => GenomeResolver::Prefix,
            _ => GenomeResolver::File,
        };
        Self {
            rule,
            genome_from,
            genome_resolver,
            query_lengths,
            short_query_ids,
            short_subject_ids,
        }
    }

    /// Returns whether each table represents one genome, in which case table names must be unique.
    pub fn is_genome_per_table(&self) -> bool {
        matches!(self.genome_resolver, GenomeResolver::File)
    }

    /// Returns a collector with a row for each query, into which the tables are merged.
    pub fn create_collector(&self) -> PresenceCollector {
        let mut presences = PresenceCollector::default();
        self.query_lengths.keys().for_each(|id| _ = presences.intern_protein(id));
        presences
    }

    /// Creates a profiler for the table with the file stem `name`.
    pub fn start_table(&'a self, name: &'a str) -> TableProfiler<'a> {
        TableProfiler {
            profiler: self,
            name,
            presences: PresenceCollector::default(),
            last_query: (String::new(), ProteinIndex(0)),
            unlisted_query: None,
            limit_detector: HitLimitDetector::default(),
            prefix_detector: GenomePrefixDetector::default(),
            first_error: None,
        }
    }

    #[inline]
    fn passes_thresholds(&self, row: &Alignment) -> Result<bool, ProfileError> {
        let PresenceRule { max_evalue, min_bit_score, min_identity, min_coverage } = self.rule;
        let mut is_accepted = row.evalue < max_evalue && row.bit_score >= min_bit_score as f32;
        if min_identity > 0.0 {
            let percent = row.identity.ok_or_else(|| {
                let message =
                    format!("`min-identity` = {min_identity} requires identities in `hits`");
                ProfileError::new("min-identity", message, "add the column `pident`")
            })?;
            is_accepted &= percent >= (100.0 * min_identity) as f32;
        }
        if min_coverage > 0.0 {
            let find_length =
                || self.query_lengths.get(self.short_query_ids.expand_id(row.query)).copied();
            let (span, length) = row.query_span.as_ref().zip(row.query_length.or_else(find_length)).ok_or_else(|| {
                let message = format!("`min-coverage` = {min_coverage} requires the alignment coordinates and length of query `{}`", row.query);
                let hint = "set `queries` to the query FASTA, or name the columns `qstart`, `qend` and `qlen` in a header";
                ProfileError::new("min-coverage", message, hint)
            })?;
            is_accepted &= span.len() as f64 / f64::from(length) >= min_coverage;
        }
        Ok(is_accepted)
    }

    #[inline]
    fn for_each_genome(
        &self,
        subject: &str,
        table_name: &str,
        mut visit_genome: impl FnMut(&str),
    ) -> Result<(), ProfileError> {
        match &self.genome_resolver {
            GenomeResolver::File => visit_genome(table_name),
            GenomeResolver::Prefix if self.genome_from == GenomeFrom::Auto => {
                visit_genome(parse_genome_prefix(subject).unwrap_or(table_name))
            }
            GenomeResolver::Prefix => {
                let genome = cokin_ids::split_label(subject).0.ok_or_else(|| {
                    let message = format!("subject `{subject}` does not have the form `genome|id`");
                    ProfileError::new(
                        "genome-from",
                        message,
                        "set `proteomes` to the searched FASTA files instead",
                    )
                })?;
                visit_genome(genome);
            }
            GenomeResolver::Id(genomes_by_id) => {
                let find_genomes = |id| genomes_by_id.get(self.short_subject_ids.expand_id(id));
                match find_genomes(subject) {
                    // An id that occurs in several genomes may identify different proteins.
                    Some(genomes) if genomes.contains(&table_name) => visit_genome(table_name),
                    Some(genomes) => genomes.iter().for_each(|genome| visit_genome(genome)),
                    None => match cokin_ids::split_label(subject) {
                        (Some(genome), id)
                            if find_genomes(id)
                                .is_some_and(|genomes| genomes.contains(&genome)) =>
                        {
                            visit_genome(genome)
                        }
                        _ => {
                            let message =
                                format!("subject `{subject}` is in none of the `proteomes`");
                            let hint = "list every searched FASTA file in `proteomes`";
                            return Err(ProfileError::new("proteomes", message, hint));
                        }
                    },
                }
            }
        }
        Ok(())
    }
}

/// Collects the protein presence data from one hit table.
pub struct TableProfiler<'a> {
    profiler: &'a HitProfiler<'a>,
    name: &'a str,
    presences: PresenceCollector,
    last_query: (String, ProteinIndex),
    unlisted_query: Option<String>,
    limit_detector: HitLimitDetector,
    prefix_detector: GenomePrefixDetector,
    first_error: Option<ProfileError>,
}

/// The presence data and the validation warnings from one hit table.
pub struct TablePresences {
    /// The genomes in which each protein is present.
    pub presences: PresenceCollector,
    /// The warnings about this table.
    pub table_warnings: Vec<String>,
    /// A warning about the interpretation of all tables of the search.
    pub search_warning: Option<&'static str>,
}

impl TableProfiler<'_> {
    /// Adds a row for the query `id`, which need not have a hit.
    pub fn add_query(&mut self, id: &str) -> ProteinIndex {
        let (id, lengths) =
            (self.profiler.short_query_ids.expand_id(id), &self.profiler.query_lengths);
        if !lengths.is_empty() && !lengths.contains_key(id) {
            self.unlisted_query.get_or_insert_with(|| id.to_owned());
        }
        self.presences.intern_protein(id)
    }

    /// Adds one row of the table.
    #[inline]
    pub fn add_alignment(&mut self, row: &Alignment) {
        if self.last_query.0 != row.query {
            row.query.clone_into(&mut self.last_query.0);
            self.last_query.1 = self.add_query(row.query);
            self.limit_detector.start_query();
        }
        match self.profiler.is_genome_per_table() {
            true => self.prefix_detector.record_subject(row.subject),
            false => self.limit_detector.record_subject(row.subject),
        }
        let result = self.profiler.passes_thresholds(row).and_then(|is_accepted| {
            self.profiler.for_each_genome(row.subject, self.name, |name| {
                let genome = self.presences.intern_genome(name);
                if is_accepted {
                    self.presences.set_present(self.last_query.1, genome);
                }
            })
        });
        if let Err(error) = result {
            self.first_error.get_or_insert(error);
        }
    }

    /// Returns the presence data, or the error for the first invalid row.
    pub fn finish_table(mut self) -> Result<TablePresences, ProfileError> {
        self.first_error.map_or(Ok(()), Err)?;
        if self.profiler.is_genome_per_table() {
            self.presences.intern_genome(self.name);
        }
        let limit_warning =
            self.limit_detector.into_warning().filter(|_| self.presences.count_genomes() > 1);
        let query_warning = self.unlisted_query.map(|id| format!("queries such as `{id}` are not in `queries`; set `queries` to the FASTA files that were searched with"));
        let is_automatic = self.profiler.genome_from == GenomeFrom::Auto;
        Ok(TablePresences {
            presences: self.presences,
            table_warnings: limit_warning.into_iter().chain(query_warning).collect(),
            search_warning: self.prefix_detector.into_warning().filter(|_| is_automatic),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Profiles;

    #[test]
    fn truncated_query_id_resolves_to_fasta_id() {
        let rule = PresenceRule {
            max_evalue: 1e-5,
            min_bit_score: 0.0,
            min_identity: 0.0,
            min_coverage: 0.0,
        };
        let queries = [("gnl|db|a", 100), ("gnl|db|b", 100)].into_iter();
        let profiler = HitProfiler::new(rule, (GenomeFrom::File, 1), queries, std::iter::empty());
        let mut table = profiler.start_table("g1");
        table.add_alignment(&Alignment {
            query: "a",
            subject: "x",
            evalue: 0.0,
            bit_score: 200.0,
            identity: None,
            query_span: None,
            subject_span: None,
            query_length: None,
        });
        let (table, mut presences) = (table.finish_table().unwrap(), profiler.create_collector());
        presences.merge_presences(&table.presences);
        assert!(table.table_warnings.is_empty());
        assert_eq!(
            presences.build_profiles(),
            Profiles::from_rows([("gnl|db|a", "1"), ("gnl|db|b", "0")])
        );
    }
}
