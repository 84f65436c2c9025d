//! Tests for parsing genes, coordinates and sequences from each format.

use cokin_ids::Taxa;
use cokin_table::Source;

use super::{GENBANK, format_genes, read_files};
use crate::annotations::read_annotations;
use crate::genome::read_descriptions;

/// Builds GFF3 text from `rows`, which are space-separated and omit the source column.
fn build_gff3(rows: &[&str]) -> String {
    let format_row = |row: &&str| match row.splitn(7, ' ').collect::<Vec<_>>()[..] {
        [contig, kind, start, end, strand, phase, attributes] => {
            format!("{contig}\ttool\t{kind}\t{start}\t{end}\t.\t{strand}\t{phase}\t{attributes}\n")
        }
        _ => format!("{row}\n"),
    };
    format!("##gff-version 3\n{}", String::from_iter(rows.iter().map(format_row)))
}

fn read_genes(texts: &[&str]) -> Vec<String> {
    format_genes(&read_files(texts).unwrap())
}

#[test]
fn parses_joined_partial_and_recoded_genbank_genes() {
    let genome = read_files(&[GENBANK]).unwrap();
    let expected = [
        "X_1 MKW AB000001.1:join(55..60,1..6)",
        "X_2 MAUF AB000001.1:10..24",
        "X_4 LD AB000001.1:complement(40..>49)",
    ];
    assert_eq!(format_genes(&genome), expected);
    let gene = &genome.genes[0];
    assert_eq!([&gene.name, &gene.product], ["repA", "replication \"initiator\", 5' /3' form"]);
    assert_eq!(
        Vec::from_iter(gene.synonyms.iter().chain(&gene.aliases)),
        ["ori1", "rep", "WP_000001.1"]
    );
    assert_eq!(gene.loci[0].location.get_span(), 54..66);
    assert_eq!((genome.organism, genome.taxon_id), ("Genus species".into(), Some(42)));
    assert_eq!(genome.lineage, ["Bacteria", "Bacillota"]);
}

#[test]
fn genbank_parser_ignores_line_endings_padding_and_title() {
    let expected = read_files(&[GENBANK]).unwrap();
    for text in [
        GENBANK.replace('\n', "  \r\n"),
        GENBANK.replace('\n', "\r"),
        format!("\u{feff}My plasmid\n\n{GENBANK}\n"),
    ] {
        assert_eq!(read_files(&[&text]).unwrap(), expected);
    }
}

#[test]
fn splits_concatenated_prokka_locus_name_and_length() {
    let text = GENBANK
        .replace("pX                        60", "NODE_1_cov_12.560")
        .replace("AB000001.1", "");
    let contig = &read_files(&[&text]).unwrap().contigs[0];
    assert_eq!((&*contig.name, contig.length), ("NODE_1_cov_12.5", Some(60)));
}

#[test]
fn rejects_invalid_genbank_with_line_number() {
    let features = &GENBANK[GENBANK.find("     gene ").unwrap()..GENBANK.find("ORIGIN").unwrap()];
    for (text, expected) in [
        (GENBANK.replace("//\n", ""), "does not end with `//`\n  --> file:1"),
        (GENBANK.replace(" ccccatgaaa", ""), "has 50 bases, but declares length 60"),
        (
            GENBANK.replace("10..24", "10..24x"),
            "invalid location `10..24x` of `CDS`\n  --> file:26",
        ),
        (GENBANK.replace("\"X_4\"", "\"X_4"), "`/locus_tag` has no closing quote\n  --> file:34"),
        (GENBANK.replace("table=11", "table=8"), "`X_2` has the unknown `transl_table` 8"),
        (GENBANK.replace(features, ""), "Bakta, Prokka or Prodigal"),
    ] {
        let message = read_files(&[&text]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn preserves_evidence_codes_and_defaults_to_non_experimental() {
    let records = read_annotations(&Source::from_text("file", GENBANK), &Taxa::default()).unwrap();
    let rows = records.rows.iter().map(|row| {
        let is_experimental =
            row.matches_evidence(Some(cokin_ontology::EvidenceCodes::EXPERIMENTAL));
        format!(
            "{} {} {} {is_experimental}",
            row.term,
            row.evidence.as_str(),
            row.matches_evidence(None)
        )
    });
    let expected =
        ["GO:0003677 IEA false false", "GO:0005524 IDA true true", "GO:0006260 OTHER true false"];
    assert_eq!(Vec::from_iter(rows), expected);
}

#[test]
fn gff3_genes_match_for_embedded_and_external_fasta() {
    let gff3 = build_gff3(&[
        "c region 1 21 + . Is_circular=true",
        "c CDS 16 24 + 0 ID=a",
        "c CDS 4 6 - 0 ID=b",
        "c CDS 10 15 - 0 ID=b",
    ]);
    let dna = ">c\nTAATTAGGGCCACATGTGAAA\n";
    let expected = ["a MK c:join(16..21,1..3)", "b MW c:complement(join(4..6,10..15))"];
    assert_eq!(read_genes(&[&format!("{gff3}##FASTA\n{dna}")]), expected);
    assert_eq!(read_genes(&[&gff3, dna]), expected);
    assert_eq!(read_genes(&[&gff3, ">a\nMK\n>b\nMW*\n"]), expected);
    assert!(read_files(&[&gff3]).unwrap_err().to_string().contains("genes, but no sequences"));
}

#[test]
fn isoforms_are_named_by_accession_or_transcript() {
    let gff3 = build_gff3(&[
        "c CDS 1 3 + 0 ID=e1;Parent=t1,t2",
        "c CDS 4 6 + 0 ID=e2;Parent=t1",
        "c CDS 7 9 + 0 ID=e3;Parent=t2",
        "c mRNA 1 9 + . ID=t1;Parent=g;product=kinase, long",
        "c mRNA 1 9 + . ID=t2;Parent=g;Ontology_term=GO:0016301",
        "c gene 1 9 + . ID=g;Name=abc;locus_tag=G_1",
        ">c",
        "ATGAAATGG",
    ]);
    let genome = read_files(&[&gff3]).unwrap();
    assert_eq!(format_genes(&genome), ["t1 MK c:join(1..3,4..6)", "t2 MW c:join(1..3,7..9)"]);
    let descriptions = genome
        .genes
        .iter()
        .map(|gene| (&*gene.name, &*gene.product, gene.terms.len(), gene.synonyms.contains("G_1")));
    assert_eq!(
        Vec::from_iter(descriptions),
        [("abc", "kinase, long", 0, true), ("abc", "", 1, true)]
    );
}

#[test]
fn concatenated_gff3_does_not_merge_duplicate_locus_tags() {
    let parts = [("c", "ATGAAA"), ("d", "ATGTGG")].map(|(contig, bases)| {
        build_gff3(&[
            &format!("{contig} CDS 1 6 + 0 ID=P_1;locus_tag=P_1"),
            "##FASTA",
            &format!(">{contig}"),
            bases,
        ])
    });
    assert_eq!(read_genes(&[&parts.concat()]), ["P_1 MK c:1..6", "P_1_2 MW d:1..6"]);
}

#[test]
fn includes_truncated_bakta_gene_and_excludes_pseudogene() {
    let rows = [
        "c CDS 1 6 + 0 ID=a;pseudo=True",
        "c CDS 7 12 + 0 ID=b;pseudogene=unitary",
        "c CDS 7 12 + 0 ID=c",
        ">c",
        "TTGAAAATGTGGCCCC",
    ];
    let gff3 = build_gff3(&rows);
    assert_eq!(read_genes(&[&gff3]), ["c MW c:7..12"]);
    assert_eq!(
        read_genes(&[&format!("# Annotated with Bakta\n{gff3}")]),
        ["a LK c:<1..6", "c MW c:7..12"]
    );
}

#[test]
fn infers_translation_table_4_if_unspecified() {
    let gff3 =
        build_gff3(&["c CDS 1 9 + 0 ID=a", "c CDS 10 21 + 0 ID=b", ">c", "ATGTGATAAATGTGAAAATAG"]);
    assert_eq!(read_genes(&[&gff3]), ["a MW c:1..9", "b MWK c:10..21"]);
}

#[test]
fn parses_coordinates_from_ncbi_and_prodigal_headers() {
    let ncbi = ">lcl|NC_1.1_prot_1 [locus_tag=b1] [location=complement(<5..13)] [gbkey=CDS]\nMKW\n";
    assert_eq!(read_genes(&[ncbi]), ["lcl|NC_1.1_prot_1 MKW NC_1.1:complement(<5..13)"]);
    let prodigal = ">k_7_2 # 5 # 13 # -1 # ID=1_2;partial=10\nMKW\n";
    assert_eq!(read_genes(&[prodigal]), ["k_7_2 MKW k_7:complement(<5..13)"]);
}

#[test]
fn merges_identical_genes_by_accession_and_retains_loci() {
    let gff3 = build_gff3(&[
        "c CDS 1 9 + 0 ID=x;locus_tag=b1;protein_id=WP_1",
        "c CDS 21 29 + 0 ID=y;locus_tag=b2;protein_id=WP_1",
    ]);
    assert_eq!(read_genes(&[&gff3, ">WP_1\nMKW\n"]), ["WP_1 MKW c:1..9 c:21..29"]);
}

#[test]
fn mutated_input_serializes_or_returns_error() {
    let gff3 = build_gff3(&[
        "##sequence-region c 1 12",
        "c region 1 12 + . Is_circular=true",
        "c mRNA 1 12 - . ID=t;Name=a%3Bb",
        "c CDS 7 15 - 1 Parent=t;transl_except=(pos:7..9%2Caa:Sec);go_process=x|0006260||IEA",
        "c CDS 1 3 - 0 Parent=t;start_range=.,1",
        ">c",
        "ATGAAATGGTAA",
    ]);
    let fasta = ">lcl|c_prot_1 [location=join(7..12,1..3)] [frame=2]\nMKW\n>c_2 # 1 # 9 # 1 # partial=01\nMW\n";
    crate::fuzz::fuzz_reader(&[GENBANK, &gff3, fasta], |source| {
        let genome = read_descriptions(std::slice::from_ref(source))?;
        assert!(genome.genes.iter().all(|gene| !gene.id.is_empty()));
        crate::genome::write_genbank(&mut Vec::new(), &genome, &[]).unwrap();
        crate::genome::write_gff3(&mut Vec::new(), &genome, &[]).unwrap();
        cokin_table::Result::<()>::Ok(())
    });
}
