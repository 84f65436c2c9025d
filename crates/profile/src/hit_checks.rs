//! Detects properties of a user-supplied BLAST table that would produce incorrect profiles.

use cokin_text::format_quantity;

/// The default limits on subjects per query in DIAMOND, MMseqs2 and BLAST+.
const DEFAULT_HIT_LIMITS: [usize; 3] = [25, 300, 500];

/// The minimum number of queries at a limit for a warning. Fewer can occur by chance.
const MIN_CAPPED_QUERIES: usize = 3;

/// Detects a limit on hits per query in a multi-genome table.
#[derive(Default)]
pub struct HitLimitDetector {
    last_subject: String,
    subject_count: usize,
    /// The maximum subject count of a query, and the number of queries with that count.
    maximum: (usize, usize),
}

impl HitLimitDetector {
    pub fn start_query(&mut self) {
        self.maximum = match self.subject_count.cmp(&self.maximum.0) {
            std::cmp::Ordering::Less => self.maximum,
            std::cmp::Ordering::Equal => (self.maximum.0, self.maximum.1 + 1),
            std::cmp::Ordering::Greater => (self.subject_count, 1),
        };
        self.subject_count = 0;
    }

    #[inline]
    pub fn record_subject(&mut self, subject: &str) {
        if self.subject_count == 0 || self.last_subject != subject {
            subject.clone_into(&mut self.last_subject);
            self.subject_count += 1;
        }
    }

    pub fn into_warning(mut self) -> Option<String> {
        self.start_query();
        let (max_subject_count, query_count) = self.maximum;
        let is_capped =
            DEFAULT_HIT_LIMITS.contains(&max_subject_count) && query_count >= MIN_CAPPED_QUERIES;
        is_capped.then(|| format!(
                "{query_count} queries have exactly {} and none has more, so the aligner's hit limit omitted some \
                genomes; search again without the limit, as the step `search` does",
                format_quantity(max_subject_count, "subject")
            ))
    }
}

/// Detects multiple genome prefixes among the subjects of a table that is treated as one genome.
#[derive(Default)]
pub struct GenomePrefixDetector {
    first_prefix: Option<String>,
    has_multiple_prefixes: bool,
    has_unprefixed_subject: bool,
}

impl GenomePrefixDetector {
    #[inline]
    pub fn record_subject(&mut self, subject: &str) {
        if !self.has_unprefixed_subject {
            match parse_genome_prefix(subject) {
                Some(genome) => {
                    self.has_multiple_prefixes |=
                        self.first_prefix.get_or_insert_with(|| genome.into()) != genome
                }
                None => self.has_unprefixed_subject = true,
            }
        }
    }

    pub fn into_warning(self) -> Option<&'static str> {
        (self.has_multiple_prefixes && !self.has_unprefixed_subject).then_some(
                "each file of `hits` was treated as one genome, but the subjects have the form \
                `genome|id`; set `genome-from` to `subject` if the prefixes are genomes, otherwise to `file`",
)
    }
}

/// Returns the `genome` prefix of `genome|id`, or `None` if the prefix is a database tag or
/// `subject` has more fields.
#[inline]
pub fn parse_genome_prefix(subject: &str) -> Option<&str> {
    let (genome, id) = cokin_ids::split_label(subject);
    genome.filter(|_| cokin_ids::split_label(id).0.is_none())
}
