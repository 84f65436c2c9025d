//! Round-trip tests for the genome writers.

use cokin_genome::{Feature, Genome, Location, Segment, Strand};
use cokin_ontology::{GoId, Namespace};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{GENBANK, format_genes, read_files};
use crate::genome::insdc_location::format_location;
use crate::genome::qualifiers::unwrap_text;
use crate::genome::{ExportFormat, PredictedTerm};

const FORMATS: [ExportFormat; 2] = [ExportFormat::Genbank, ExportFormat::Gff3];

fn write_text(format: ExportFormat, genome: &Genome, predictions: &[Vec<PredictedTerm>]) -> String {
    let mut bytes = Vec::new();
    format.write_genome(&mut bytes, genome, predictions).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn copy_through(format: ExportFormat, genome: &Genome) -> Genome {
    let text = write_text(format, genome, &[]);
    read_files(&[&text]).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Returns the lowercase key and the unwrapped value of each qualifier.
fn list_qualifiers(feature: &Feature) -> Vec<(String, Option<String>)> {
    let qualifiers = feature.qualifiers.iter();
    qualifiers
        .map(|(key, value)| {
            (key.to_lowercase(), value.as_deref().map(|text| unwrap_text(text).into()))
        })
        .collect()
}

/// Generates a random GenBank record with joined, partial and origin-spanning features, whose
/// unwrapped qualifier values contain the special characters of GenBank and GFF3.
fn generate_genbank(rng: &mut ChaCha8Rng) -> String {
    let long_word = "w".repeat(70);
    let words = ["kinase", "5\"\"", "/x", "a;b", "c=d,e", "50%25", "f  g", "é", "&", &long_word];
    let mut text = String::new();
    for contig_index in 0..rng.random_range(1..4) {
        let (length, is_circular) = (rng.random_range(200..400), rng.random_bool(0.5));
        let topology = if is_circular { "circular" } else { "linear" };
        text += &format!(
            "LOCUS       c{contig_index} {length} bp DNA {topology}\nFEATURES             Location/Qualifiers\n"
        );
        for feature_index in 0..rng.random_range(1..6) {
            let strand = *[Strand::Forward, Strand::Reverse].choose(rng).unwrap();
            let mut end = rng.random_range(1..if is_circular { length - 20 } else { length - 150 });
            let segments = (0..rng.random_range(1..4)).map(|index| {
                let start = if index == 0 { end } else { end + rng.random_range(1..5) };
                end = start + rng.random_range(21..45);
                Segment::new(start, end, strand)
            });
            // A segment may start after the origin only if another segment spans the origin.
            let mut segments: Vec<_> =
                segments.take_while(|segment| segment.start < length).collect();
            if strand == Strand::Reverse {
                segments.reverse();
            }
            let [is_5_prime_partial, is_3_prime_partial] = [(); 2].map(|()| rng.random_bool(0.2));
            let mut location = Location { segments, is_5_prime_partial, is_3_prime_partial };
            location.wrap_origin(length);
            let kind = if feature_index == 0 {
                "CDS"
            } else {
                ["CDS", "gene", "misc_feature"].choose(rng).unwrap()
            };
            text += &format!("     {kind:<16}{}\n", format_location(&location));
            let mut qualifiers = vec![format!("locus_tag=\"L{contig_index}_{feature_index}\"")];
            qualifiers.push(format!("codon_start={}", rng.random_range(1..4)));
            qualifiers.push(format!("transl_table={}", [4, 11].choose(rng).unwrap()));
            for key in ["product", "note", "note", "function"] {
                let value: Vec<_> =
                    (0..rng.random_range(1..15)).map(|_| *words.choose(rng).unwrap()).collect();
                qualifiers.push(format!("{key}=\"{}\"", value.join(" ")));
            }
            qualifiers.iter().for_each(|qualifier| text += &format!("{:21}/{qualifier}\n", ""));
        }
        let bases: String =
            (0..length).map(|_| *['a', 'c', 'g', 't'].choose(rng).unwrap()).collect();
        text += &format!("ORIGIN\n        1 {bases}\n//\n");
    }
    text
}

#[test]
fn round_trip_preserves_genes_features_and_qualifiers() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..100 {
        let genome = read_files(&[&generate_genbank(&mut rng)]).unwrap();
        let [from_genbank, from_gff3] = FORMATS.map(|format| copy_through(format, &genome));
        let from_both = copy_through(ExportFormat::Genbank, &from_gff3);
        assert_eq!(copy_through(ExportFormat::Gff3, &from_gff3), from_gff3);
        for copy in [&from_genbank, &from_gff3, &from_both] {
            assert_eq!(format_genes(copy), format_genes(&genome));
            assert!(
                copy.genes
                    .iter()
                    .zip(&genome.genes)
                    .all(|(left, right)| left.product == right.product)
            );
            for (contig, original) in copy.contigs.iter().zip(&genome.contigs) {
                assert_eq!(
                    (&contig.sequence, contig.is_circular),
                    (&original.sequence, original.is_circular)
                );
                let qualifier_lists: Vec<_> = contig.features.iter().map(list_qualifiers).collect();
                for expected in original.features.iter().map(list_qualifiers) {
                    let has_all =
                        |list: &Vec<_>| expected.iter().all(|qualifier| list.contains(qualifier));
                    assert!(qualifier_lists.iter().any(has_all), "{expected:?}");
                }
            }
        }
        let list_features = |genome: &Genome| -> Vec<_> {
            let features = genome.contigs.iter().flat_map(|contig| &contig.features);
            features
                .map(|feature| {
                    (feature.kind.clone(), feature.location.clone(), list_qualifiers(feature))
                })
                .collect()
        };
        assert_eq!(list_features(&from_genbank), list_features(&genome));
    }
}

#[test]
fn genbank_round_trips() {
    let text = write_text(ExportFormat::Genbank, &read_files(&[GENBANK]).unwrap(), &[]);
    let indent = format!("\n{:21}", "");
    let expected = GENBANK
        .replace(&format!("60,{indent}1..6"), "60,1..6")
        .replace(&format!("MK{indent}W"), "MKW");
    assert_eq!(text, expected);
}

#[test]
fn fasta_with_coordinates_is_written_as_gff3() {
    let genome = read_files(&[">k_1 # 5 # 13 # -1 # ID=1_1;partial=10\nMKW\n"]).unwrap();
    assert_eq!(ExportFormat::Genbank.find_missing_content(&genome), Some("DNA"));
    assert_eq!(format_genes(&copy_through(ExportFormat::Gff3, &genome)), format_genes(&genome));
}

#[test]
fn writer_tags_and_overwrites_predictions_and_parser_skips_them() {
    let genome = read_files(&[GENBANK]).unwrap();
    let predict_terms = |numbers: &[u32]| {
        let build_term = |&number| PredictedTerm {
            term: GoId::new(number),
            name: "kinase, ATP-dependent",
            namespace: Namespace::Mf,
            score: 0.9,
        };
        vec![numbers.iter().map(build_term).collect::<Vec<_>>(), Vec::new(), Vec::new()]
    };
    let marks = [r#"/db_xref="GO:0016301""#, "Ontology_term=GO:0016301"];
    for (format, mark) in FORMATS.into_iter().zip(marks) {
        // The gene is already annotated with GO:0006260.
        let text = write_text(format, &genome, &predict_terms(&[16301, 6260]));
        assert!(text.contains(mark) && text.contains("ab initio prediction:cokin:"), "{text}");
        assert_eq!(text.matches("predicted by cokin").count(), 1);
        let copy = read_files(&[&text]).unwrap();
        assert_eq!(copy.genes[0].terms, genome.genes[0].terms);
        for other_format in FORMATS {
            assert_eq!(copy_through(other_format, &copy).genes[0].terms, genome.genes[0].terms);
            let text = write_text(other_format, &copy, &predict_terms(&[4072]));
            assert!(text.contains("GO:0004072") && !text.contains("0016301"), "{text}");
        }
    }
    // NCBI's tools join a prediction's note to the other notes of its feature.
    let text = write_text(ExportFormat::Genbank, &genome, &predict_terms(&[16301]));
    for (part, joined_part) in
        [("predicted by", "curated; predicted by"), ("0.900", "0.900; curated")]
    {
        let copy = read_files(&[&text.replace(part, joined_part)]).unwrap();
        let text = write_text(ExportFormat::Genbank, &copy, &predict_terms(&[4072]));
        assert!(text.contains(r#"/note="curated""#) && !text.contains("0016301"), "{text}");
    }
    let text = write_text(ExportFormat::Gff3, &genome, &predict_terms(&[16301]));
    assert!(text.contains("kinase%2C ATP-dependent|0016301||IEA"));
}
