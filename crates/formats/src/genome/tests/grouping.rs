//! Tests for grouping files by genome.

use cokin_table::Source;

use super::GENBANK;
use crate::genome::{group_files, parse_genome_name};

/// Groups test files whose content matches their extension, and formats each group as `name: file
/// file`.
fn format_groups(file_names: &str) -> Result<Vec<String>, String> {
    let names: Vec<_> = file_names.split(' ').collect();
    let build_source = |name: &&str| {
        let content = match name.rsplit('.').next() {
            Some("faa" | "fasta") => ">a\nMKVLW\n",
            Some("fna" | "ffn") => ">c\nATGAAA\n",
            Some("gff") => "##gff-version 3\n",
            Some("gff3") => "##gff-version 3\n##FASTA\n>c\nATGAAA\n",
            Some("gbff") => GENBANK,
            _ => "text\n",
        };
        Source::from_text(*name, content)
    };
    let sources: Vec<_> = names.iter().map(build_source).collect();
    let groups = group_files(&Vec::from_iter(names.iter().copied().zip(&sources)))
        .map_err(|error| error.to_string())?;
    let format_group = |group: crate::genome::FileGroup| {
        format!(
            "{}: {}",
            group.name,
            Vec::from_iter(group.file_indices.iter().map(|&index| names[index])).join(" ")
        )
    };
    Ok(groups.into_iter().map(format_group).collect())
}

#[test]
fn groups_annotator_output_with_protein_fasta_first() {
    let groups =
        format_groups("X.faa X.ffn X.fna X.gbff X.gff3 X.hypotheticals.faa X.log Y.gff3").unwrap();
    assert_eq!(groups, ["X: X.faa X.gbff X.gff3 X.hypotheticals.faa X.ffn X.fna", "Y: Y.gff3"]);
}

#[test]
fn ncbi_files_are_grouped_by_assembly() {
    let groups = format_groups("A_genomic.gff A_protein.faa B_genomic.fna B_genomic.gff").unwrap();
    assert_eq!(
        groups,
        ["A_protein: A_protein.faa A_genomic.gff", "B_genomic: B_genomic.gff B_genomic.fna"]
    );
}

#[test]
fn unmatched_gff3_requires_unique_sequence_file() {
    assert_eq!(format_groups("assembly.fna genes.gff").unwrap(), ["genes: genes.gff assembly.fna"]);
    assert_eq!(format_groups("A.faa B.faa genes.gff").unwrap(), ["A: A.faa", "B: B.faa"]);
    assert_eq!(format_groups("A.faa A.gff B.fna").unwrap(), ["A: A.faa A.gff", "B: B.fna"]);
    assert_eq!(format_groups("A.faa B.gff3").unwrap(), ["A: A.faa", "B: B.gff3"]);
}

#[test]
fn does_not_group_two_protein_files() {
    assert_eq!(
        format_groups("A.faa A_protein.faa").unwrap(),
        ["A: A.faa", "A_protein: A_protein.faa"]
    );
    assert!(format_groups("A.faa A.fasta").unwrap_err().contains("duplicate genome name `A`"));
}

#[test]
fn strips_only_format_and_compression_extensions() {
    let files = ["a.1.faa.gz", "a.1.GBFF", "a.1.gz", "a.1", "a.gz", "a"];
    assert_eq!(files.map(parse_genome_name), ["a.1", "a.1", "a.1", "a.1", "a", "a"]);
}
