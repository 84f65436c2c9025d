use cokin_ids::{IdMap, IdResolution};

use super::*;

fn parse_id_map(text: &str, columns: &[&str]) -> Result<IdMap> {
    let columns: Vec<_> = columns.iter().map(|&name| name.to_owned()).collect();
    let mut builder = IdMapBuilder::default();
    read_id_map(&Source::from_text("map", text), &columns, &mut builder)?;
    Ok(builder.build_map())
}

fn list_aliases(text: &str, columns: &[&str]) -> Vec<String> {
    let id_map = parse_id_map(text, columns).unwrap();
    id_map.iter_entries().map(|(primary_id, _, alias)| format!("{alias}>{primary_id}")).collect()
}

const UNIPROT: &str = "P31946\tGene_Name\tYWHAB
P31946\tGeneID\t7529
P31946\tGI\t4507949
P31946\tNCBI_TaxID\t9606
P31946-2\tRefSeq\tNP_1.1
";

#[test]
fn skips_non_protein_id_types_unless_selected() {
    assert_eq!(list_aliases(UNIPROT, &[]), ["7529>P31946", "NP_1.1>P31946", "YWHAB>P31946"]);
    assert_eq!(list_aliases(UNIPROT, &["gi"]), ["4507949>P31946"]);
    let message = parse_id_map(UNIPROT, &["SGD"]).unwrap_err().to_string();
    assert!(message.contains("`idmap-columns`: GI, GeneID, Gene_Name"), "{message}");
}

#[test]
fn maps_string_id_to_unique_accession() {
    let text = "#string_protein_id\talias\tsource
4932.A\tP00001\tBLAST_UniProt_AC
4932.A\tCOX1\tSGD_PRIMARY
4932.B\tP00002\tBLAST_UniProt_AC
4932.B\tP00003\tBLAST_UniProt_AC
";
    let id_map = parse_id_map(text, &[]).unwrap();
    assert_eq!(
        ["4932.A", "COX1"].map(|id| id_map.resolve_id(id)),
        [IdResolution::Unique("P00001"); 2]
    );
    assert_eq!(id_map.resolve_id("P00003"), IdResolution::Unique("4932.B"));
}

const GENES: &str = "protein,name,product,length,essential,synonyms
b1,thrL,leader peptide,21,no,ECK1|thrA
b2,thrA,aspartate kinase,820,no,
";

#[test]
fn detects_id_columns_and_prefers_name_to_synonym() {
    assert_eq!(list_aliases(GENES, &[]), ["ECK1>b1", "thrA>b2", "thrA>b1", "thrL>b1"]);
    assert_eq!(parse_id_map(GENES, &[]).unwrap().resolve_id("thrA"), IdResolution::Unique("b2"));
}

#[test]
fn selects_columns_by_name_or_number() {
    assert_eq!(list_aliases(GENES, &["Name", "1"]), ["b1>thrL", "b2>thrA"]);
    assert!(parse_id_map(GENES, &["locus"]).unwrap_err().to_string().contains("its columns are"));
}

#[test]
fn uses_accession_column_as_primary_id() {
    assert_eq!(
        list_aliases("S01\tP40692\nS02\tA0A024R161\n", &[]),
        ["S01>P40692", "S02>A0A024R161"]
    );
}

#[test]
fn reads_symbols_synonyms_and_accessions_from_gaf() {
    let row = "SGD\tS1\tGCN4\t\tGO:0000002\tPMID:1\tIDA\t\tP\tan activator\tYEL009C|a long name\tprotein\ttaxon:1\t2020\tSGD\t\tUniProtKB:P03069\n";
    assert_eq!(list_aliases(&row.repeat(2), &[]), ["GCN4>S1", "P03069>S1", "YEL009C>S1"]);
}

#[test]
fn gff3_maps_names_and_accessions_to_locus_tags() {
    let text = "##gff-version 3\nchr\tx\tCDS\t1\t9\t.\t+\t0\tlocus_tag=b3;gene=thrB;Dbxref=UniProtKB/Swiss-Prot:P00547\n";
    let id_map = parse_id_map(text, &[]).unwrap();
    assert_eq!(["thrB", "P00547"].map(|id| id_map.resolve_id(id)), [IdResolution::Unique("b3"); 2]);
}

#[test]
fn mutated_input_does_not_panic() {
    let string_aliases =
        "#string_protein_id\talias\tsource\n4932.A\tP00001\tBLAST_UniProt_AC\n4932.A\tCOX1\tSGD\n";
    let gaf = "DB\tS1\tGCN4\t\tGO:0000002\tR:1\tIDA\t\tP\tx\ta|b\tprotein\ttaxon:1\t2020\tDB\t\tUniProtKB:P03069\n";
    let samples = [UNIPROT, GENES, string_aliases, &gaf.repeat(2)];
    crate::fuzz::fuzz_reader(&samples, |source| {
        read_id_map(source, &[], &mut IdMapBuilder::default())
    });
}
