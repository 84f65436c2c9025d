//! Tests for merging the annotation files of one genome.

use cokin_genome::Gene;
use cokin_table::Source;

use crate::genome::cog_table::CogTable;
use crate::genome::read_descriptions;

const NCBI: &str = "##gff-version 3
c\tRefSeq\tgene\t1\t9\t.\t+\t.\tID=gene-b2;Name=thrA;locus_tag=b2;gene_synonym=Hs,thrD
c\tRefSeq\tCDS\t1\t9\t.\t+\t0\tID=cds-NP_414543.1;Parent=gene-b2;product=kinase%2C fused;protein_id=NP_414543.1;go_function=ATP binding|0005524||IEA
c\tRefSeq\tCDS\t20\t29\t.\t+\t0\tID=cds-b3;locus_tag=b3;pseudo=true
##FASTA
>c
ACGT
";

const EMAPPER: &str = "## emapper-2.1.12
#query\tseed_ortholog\tevalue\tscore\teggNOG_OGs\tmax_annot_lvl\tCOG_category\tDescription\tPreferred_name\tGOs\tEC
NP_414543.1\t1.x\t0.0\t99\tCOG0527@1|root,1MW3H@1224|Proteobacteria\t2|Bacteria\tEH\tAmino acid kinase\tlysC\tGO:0004072\t-
## 1 queries scanned
";

/// Merges `files`. Formats each protein as
/// `id/name/product/categories/families/enzymes/terms/aliases`.
fn merge_files(files: &[&str]) -> std::result::Result<Vec<String>, String> {
    let sources: Vec<_> = files.iter().map(|text| Source::from_text("file", text)).collect();
    let genome = read_descriptions(&sources).map_err(|error| error.to_string())?;
    let format_gene = |gene: Gene| {
        let terms = gene.terms.iter().map(|(term, _)| term.to_string()).collect();
        let sets = [gene.categories, gene.families, gene.enzymes, terms, gene.aliases];
        let sets = sets.map(|set| Vec::from_iter(set).join(" ")).join("/");
        format!("{}/{}/{}/{sets}", gene.id, gene.name, gene.product)
    };
    Ok(genome.genes.into_iter().map(format_gene).collect())
}

#[test]
fn cds_inherits_locus_tag_and_name() {
    assert_eq!(merge_files(&[NCBI]).unwrap(), ["b2/thrA/kinase, fused////GO:0005524/NP_414543.1"]);
}

#[test]
fn cds_inherits_synonyms() {
    let genome = read_descriptions(&[Source::from_text("file", NCBI)]).unwrap();
    assert_eq!(Vec::from_iter(&genome.genes[0].synonyms), ["Hs", "thrD"]);
}

#[test]
fn uses_fasta_id_as_primary_id() {
    let proteins = merge_files(&[">NP_414543.1 kinase [E. coli]\nMKV\n", NCBI, EMAPPER]).unwrap();
    assert_eq!(proteins, ["NP_414543.1/thrA/kinase, fused/E H/COG0527//GO:0004072 GO:0005524/b2"]);
}

#[test]
fn rejects_unrelated_file_with_example_ids() {
    let message = merge_files(&[">X_1\nMKV\n", NCBI]).unwrap_err();
    assert!(message.contains("ids like `b2`, and they have ids like `X_1`"), "{message}");
}

#[test]
fn reads_emapper_without_header() {
    assert_eq!(merge_files(&[EMAPPER.lines().nth(2).unwrap()]), merge_files(&[EMAPPER]));
}

#[test]
fn reads_only_cds_rows_of_prokka_and_bakta() {
    let prokka = "locus_tag\tftype\tlength_bp\tgene\tEC_number\tCOG\tproduct
X_1\tCDS\t9\tdusB\t1.3.1.-\tCOG0042\tsynthase B\nX_1\tgene\t9\tdusB\t\t\t\nX_2\ttRNA\t9\t\t\t\ttRNA-Ala\n";
    assert_eq!(merge_files(&[prokka]).unwrap(), ["X_1/dusB/synthase B//COG0042/1.3.1.-//"]);
    let bakta = "# Annotated with Bakta\n#Sequence Id\tType\tStart\tStop\tStrand\tLocus Tag\tGene\tProduct\tDbXrefs
c\tcds\t1\t9\t+\tX_1\tdusB\tsynthase B\tCOG:COG0042, COG:J, GO:0008033, SO:0001217
c\tcds\t1\t9\t+\tX_2\t\t(pseudo) transposase\t\nc\toriC\t1\t9\t?\t\t\torigin\t\n";
    assert_eq!(merge_files(&[bakta]).unwrap(), ["X_1/dusB/synthase B/J/COG0042//GO:0008033/"]);
}

#[test]
fn parses_last_cell_of_short_prokka_row_as_product() {
    let table = "locus_tag\tftype\tgene\tEC_number\tproduct
X_1\tCDS\tabcA\t1.2.3.4\treductase\nX_2\tCDS\thypothetical protein\nX_3\tCDS\t1.2.3.-\toxidase\n";
    let expected = [
        "X_1/abcA/reductase///1.2.3.4//",
        "X_2//hypothetical protein/////",
        "X_3//oxidase///1.2.3.-//",
    ];
    assert_eq!(merge_files(&[table]).unwrap(), expected);
}

#[test]
fn merge_rejects_files_of_different_genomes() {
    let first = ">A_1 kinase [Primus unus]\nMKVW\n";
    let format_genbank = |organism: &str, id: &str| {
        format!(
            "LOCUS       c{id} 12 bp DNA linear\nSOURCE      {organism}\n  ORGANISM  {organism}\n\
             FEATURES             Location/Qualifiers\n     CDS             1..12\n{0:21}/locus_tag=\"{id}\"\n\
             {0:21}/translation=\"MKV\"\nORIGIN\n        1 atgaaagttt aa\n//\n",
            ""
        )
    };
    let files = [format_genbank("Primus unus", "A_1"), format_genbank("Secundus duo", "B_1")];
    let message = merge_files(&[&files[0], &files[1]]).unwrap_err();
    assert!(
        message.contains("genome of Secundus duo, and the other files are of Primus unus"),
        "{message}"
    );
    let message = merge_files(&[first, ">A_1 ligase\nMLLW\n"]).unwrap_err();
    assert!(message.contains("such as `A_1`, but other protein sequences"), "{message}");
    assert_eq!(merge_files(&[first, ">P_1 toxin [Primus unus]\nMKLW\n", first]).unwrap().len(), 2);
}

#[test]
fn parses_product_from_each_header_format() {
    for (header, expected) in [
        ("WP_1 MULTISPECIES: [2Fe-2S] protein [[Clostridium] sp.]", "WP_1//[2Fe-2S] protein/////"),
        ("sp|P1|A_ECOLI Kinase OS=E. coli GN=thrA PE=1", "P1/thrA/Kinase/////"),
        ("b1 NP_414542.1 leader peptide [E. coli]", "b1//leader peptide/////NP_414542.1"),
        ("x [gene=thrL] [locus_tag=b1] [protein=leader] [gbkey=CDS]", "x/thrL/leader/////b1"),
        ("c_3 # 2508 # 4775 # 1 # ID=1_3;partial=00", "c_3///////"),
        ("g1.t1 gene=g1", "g1.t1///////"),
        ("FN_01-T1 FN_01", "FN_01-T1///////"),
        ("m1 protein AED:0.10 eAED:0.10 QI:0|0|1", "m1///////"),
        ("t1.p1 GENE.t1~~t1.p1  ORF type:complete len:100 (+) t1:1-300(+)", "t1.p1///////"),
        ("g2 chr1:100-400(+)", "g2///////"),
        ("u1 sugar:proton symporter n=2 Tax=Bacteria", "u1//sugar:proton symporter/////"),
        ("v1 | transcript=v1 | gene_product=kinase | location=c:1-9", "v1//kinase/////"),
        ("SPAC1.01.1:pep abc1|kinase", "SPAC1.01.1:pep/abc1/kinase/////"),
        ("AT1G1.1 | Symbols: ABC1, X | kinase | chr1:1-9 FORWARD", "AT1G1.1/ABC1/kinase/////"),
    ] {
        assert_eq!(merge_files(&[&format!(">{header}\nMKV\n")]).unwrap(), [expected]);
    }
}

#[test]
fn mutated_input_returns_valid_ids_or_error() {
    crate::fuzz::fuzz_reader(&[NCBI, EMAPPER, ">a b [c] [gene=d] GN=e\nMK\n"], |source| {
        read_descriptions(std::slice::from_ref(source))
            .inspect(|genome| assert!(genome.genes.iter().all(|protein| !protein.id.is_empty())))
    });
    crate::fuzz::fuzz_reader(&["COG0001\tH\taminotransferase\n"], |source| {
        CogTable::default().add_definitions(source)
    });
}
