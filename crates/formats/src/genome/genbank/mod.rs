//! The GenBank flat file format, which stores a header, a feature table and the nucleotide sequence
//! for each contig.

mod feature_table;
mod read;
mod write;

pub use read::read_genbank;
pub use write::write_genbank;
