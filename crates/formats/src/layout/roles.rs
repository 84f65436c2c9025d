//! The column roles and the header names that third-party tools use for them.

use cokin_table::is_number;

use super::content::{CellPredicate, has_terms, is_any_value, lacks_terms};

/// The semantic role of a column in a reader.
pub struct Role {
    /// The header names, in priority order. Messages and layouts use the first name.
    pub names: &'static [&'static str],
    /// The predicate that most cells must satisfy for a header name match to be accepted.
    pub is_valid: CellPredicate,
}

impl Role {
    pub fn get_name(&self) -> &'static str {
        self.names[0]
    }
}

pub const PROTEIN: Role = Role {
    names: &[
        "protein",
        "protein id",
        "db object id",
        "gene product id",
        "entry",
        "entry id",
        "accession",
        "query",
        "query name",
        "uniprot",
        "uniprot id",
        "locus tag",
        "gene id",
        "gene",
        "target",
        "id",
    ],
    is_valid: lacks_terms,
};
/// Fallback header names for the protein column, used if the first column contains no ids.
pub const OTHER_PROTEIN: Role = Role {
    names: &[
        "protein accession",
        "uniprot accession",
        "uniprotkb",
        "systematic id",
        "gene systematic id",
        "systematic name",
        "protein stable id",
        "gene stable id",
        "ensembl gene id",
        "ensembl",
        "entrez id",
        "entrez gene id",
        "entrez",
        "locus",
        "orf",
        "sequence id",
        "sequence name",
        "seq name",
        "query id",
        "symbol",
        "gene symbol",
        "gene name",
    ],
    is_valid: lacks_terms,
};
pub const SPECIES: Role = Role { names: &["species"], is_valid: is_any_value };
pub const GENOME: Role = Role {
    names: &[
        "genome",
        "genome id",
        "species",
        "strain",
        "organism",
        "taxon",
        "isolate",
        "assembly",
        "genomes",
        "genome name",
        "assembly accession",
        "user genome",
        "sample",
    ],
    is_valid: is_any_value,
};
pub const TAXON: Role =
    Role { names: &["taxon", "taxon id", "tax id", "organism id"], is_valid: is_any_value };

// Roles in annotation and prediction tables.
pub const TERM: Role = Role {
    names: &[
        "term",
        "go id",
        "go ids",
        "gos",
        "go",
        "go term",
        "go terms",
        "gene ontology ids",
        "go term accession",
        "terms",
        "term id",
        "go all",
        "go accession",
    ],
    is_valid: has_terms,
};
pub const EVIDENCE: Role = Role {
    names: &[
        "evidence",
        "evidence code",
        "go evidence code",
        "go term evidence code",
        "evidence all",
        "go evidence",
        "go linkage type",
        "eco id",
    ],
    is_valid: is_any_value,
};
pub const QUALIFIER: Role = Role {
    names: &["qualifier", "qualifiers", "relation", "relationship type", "relationship"],
    is_valid: is_any_value,
};
/// A column that contains `NOT` or a boolean.
pub const NEGATION: Role =
    Role { names: &["negation", "negated", "not", "is not"], is_valid: is_any_value };
pub const MOLECULE_TYPE: Role = Role {
    names: &[
        "type",
        "db object type",
        "object type",
        "gene type",
        "type of gene",
        "biotype",
        "gene biotype",
    ],
    is_valid: is_any_value,
};
pub const KEEP: Role = Role { names: &["keep"], is_valid: is_any_value };
pub const SCORE: Role = Role {
    names: &["score", "probability", "prob", "confidence", "ppv", "combined score", "weight"],
    is_valid: is_any_value,
};
/// A score for which lower values are better.
pub const INVERSE_SCORE: Role = Role {
    names: &[
        "pvalue",
        "p",
        "pval",
        "padj",
        "p adjust",
        "p adjusted",
        "adjusted p value",
        "adj p val",
        "qvalue",
        "qval",
        "fdr",
        "evalue",
        "distance",
        "rank",
    ],
    is_valid: is_number,
};

// Roles in edge lists.
pub const PROTEIN_A: Role = Role { names: &["protein_a", "protein1"], is_valid: is_any_value };
pub const PROTEIN_B: Role = Role { names: &["protein_b", "protein2"], is_valid: is_any_value };
pub const WEIGHT: Role =
    Role { names: &["combined_score", "weight", "score"], is_valid: is_any_value };
pub const LINK_TYPE: Role = Role {
    names: &[
        "type",
        "experimental system type",
        "interaction type",
        "interaction types",
        "interaction",
        "link type",
        "edge type",
        "evidence type",
        "network group",
    ],
    is_valid: is_any_value,
};
pub const METHOD: Role = Role {
    names: &[
        "method",
        "methods",
        "experimental system",
        "detection method",
        "interaction detection method",
        "assay",
    ],
    is_valid: is_any_value,
};
pub const PUBLICATION: Role =
    Role { names: &["pmid", "pubmed", "pubmed id", "pmids"], is_valid: is_any_value };
pub const SOURCES: Role = Role { names: &["sources"], is_valid: is_any_value };
pub const TAXON_A: Role = Role {
    names: &[
        "taxon_a",
        "taxid a",
        "organism a id",
        "organism id interactor a",
        "organism interactor a",
    ],
    is_valid: is_any_value,
};
pub const TAXON_B: Role = Role {
    names: &[
        "taxon_b",
        "taxid b",
        "organism b id",
        "organism id interactor b",
        "organism interactor b",
    ],
    is_valid: is_any_value,
};
pub const TYPE_A: Role = Role {
    names: &["type_a", "entity type a", "molecule type a", "type interactor a"],
    is_valid: is_any_value,
};
pub const TYPE_B: Role = Role {
    names: &["type_b", "entity type b", "molecule type b", "type interactor b"],
    is_valid: is_any_value,
};
pub const PARALOGS: Role = Role { names: &["paralogs", "paralog"], is_valid: is_any_value };

// Roles in ortholog group tables.
pub const GROUP: Role = Role {
    names: &[
        "group",
        "HOG",
        "orthogroup",
        "OG",
        "cluster",
        "family",
        "group id",
        "cluster id",
        "family id",
        "orthogroup id",
        "gene family",
        "gene cluster",
        "centroid",
        "representative",
    ],
    is_valid: is_any_value,
};
pub const MEMBER: Role = Role {
    names: &["protein", "gene", "member", "protein id", "gene id", "locus tag", "id"],
    is_valid: is_any_value,
};
pub const MEMBER_SPECIES: Role = Role {
    names: &["species", "genome", "organism", "taxon", "genome name", "genome id", "strain"],
    is_valid: is_any_value,
};

// Roles in sequence hit tables, with the column names of BLAST+, DIAMOND and MMseqs2.
pub const QUERY: Role = Role {
    names: &[
        "qseqid",
        "query id",
        "qaccver",
        "query acc.ver",
        "qacc",
        "query acc.",
        "query",
        "qid",
        "query seq id",
    ],
    is_valid: is_any_value,
};
pub const SUBJECT: Role = Role {
    names: &[
        "sseqid",
        "subject id",
        "saccver",
        "subject acc.ver",
        "sacc",
        "subject acc.",
        "subject",
        "target",
        "sid",
        "subject seq id",
        "target id",
    ],
    is_valid: is_any_value,
};
pub const EVALUE: Role =
    Role { names: &["evalue", "expect", "expected value", "expect value"], is_valid: is_any_value };
pub const BIT_SCORE: Role = Role { names: &["bitscore", "bits"], is_valid: is_any_value };
pub const IDENTITY: Role = Role {
    names: &["pident", "identity", "percent identity", "fident", "percentage of identical matches"],
    is_valid: is_any_value,
};
pub const QUERY_START: Role = Role {
    names: &["qstart", "query start", "start of alignment in query"],
    is_valid: is_any_value,
};
pub const QUERY_END: Role =
    Role { names: &["qend", "query end", "end of alignment in query"], is_valid: is_any_value };
pub const SUBJECT_START: Role = Role {
    names: &["sstart", "tstart", "subject start", "start of alignment in subject"],
    is_valid: is_any_value,
};
pub const SUBJECT_END: Role = Role {
    names: &["send", "tend", "subject end", "end of alignment in subject"],
    is_valid: is_any_value,
};
pub const QUERY_LENGTH: Role =
    Role { names: &["qlen", "query length", "query sequence length"], is_valid: is_any_value };
