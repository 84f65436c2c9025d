//! The GFF3 format, which stores one row per feature segment and optional sequences after
//! `##FASTA`.

mod read;
mod write;

pub use read::{has_sequences, read_gff3};
pub use write::write_gff3;
