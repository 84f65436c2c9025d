//! Reads a genome file or streams a UniProt flat file, and prints its protein and residue counts.
//!
//! Usage: `count_proteins genome|uniprot FILE`

use cokin_formats::{genome, uniprot};
use cokin_table::Source;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, format, path] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: count_proteins genome|uniprot FILE".into());
    };
    let (source, mut protein_count, mut residue_count) = (Source::from_file(path, path), 0, 0);
    let mut add_protein = |sequence: &str| {
        protein_count += 1;
        residue_count += sequence.len();
    };
    if format == "uniprot" {
        uniprot::read_entries(&source, |entry| add_protein(&entry.sequence))?;
    } else {
        genome::read_genome(&[source])?.genes.iter().for_each(|gene| add_protein(&gene.sequence));
    }
    println!("{protein_count} {residue_count}");
    Ok(())
}
