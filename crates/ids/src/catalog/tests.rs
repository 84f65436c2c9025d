use super::*;

/// Parses proteins in the format `id`, or `species:id` for a table with a species column.
fn parse_table(text: &str) -> Proteins {
    let mut builder = ProteinsBuilder::default();
    for protein in text.split_whitespace() {
        match protein.split_once(':') {
            Some((species, id)) => builder.add_in_species(Some(species), id),
            None => builder.add_protein(protein),
        };
    }
    builder.build_table().0
}

fn format_catalog(inputs: &[CatalogInput]) -> String {
    let idmap = [("P1", "name", "thrA"), ("P2", "name", "MLH3"), ("P3", "name", "MLH3")];
    match ProteinCatalog::new(inputs, &idmap.into_iter().collect(), &Taxa::default()) {
        Ok(ProteinCatalog { proteins, .. }) => {
            let format_protein = |protein| match proteins.get_species(protein) {
                Some(species) => format!("{species}:{}", proteins.get_id(protein)),
                None => proteins.get_id(protein).to_owned(),
            };
            proteins.iter_indices().map(format_protein).collect::<Vec<_>>().join(" ")
        }
        Err(error) => error.to_string(),
    }
}

fn merge_tables<const N: usize>(tables: [&str; N]) -> String {
    let tables = tables.map(parse_table);
    let inputs = ["a", "b", "c"].into_iter().zip(&tables);
    format_catalog(&inputs.map(|(name, table)| CatalogInput::new(name, table)).collect::<Vec<_>>())
}

#[test]
fn preserves_first_label_and_adds_species() {
    assert_eq!(merge_tables(["P1 At1g01010", "eco:thrA AT1G01010"]), "At1g01010 eco:P1");
}

#[test]
fn id_collision_does_not_rename_species() {
    assert_eq!(merge_tables(["eco:yabA", "bsu:yabA bsu:sigF"]), "bsu:yabA eco:yabA bsu:sigF");
}

#[test]
fn merges_synonyms_unless_both_occur_in_one_input() {
    assert_eq!(merge_tables(["hsa:A", "9606:A 9606:B", "Human:C"]), "hsa:A hsa:B hsa:C");
    assert_eq!(merge_tables(["83333:A 511145:A"]), "511145:A 83333:A");
}

#[test]
fn rejects_ambiguous_unqualified_id_in_any_input_order() {
    let expected =
        "does not specify the species of `MLH1`, which is a protein of `hsa` and of `sce`";
    assert_eq!(merge_tables(["MLH1", "hsa:MLH1", "sce:MLH1"]), format!("`a` {expected}"));
    assert_eq!(merge_tables(["sce:MLH1", "MLH1", "hsa:MLH1"]), format!("`b` {expected}"));
}

#[test]
fn does_not_merge_query_with_prefixed_subject() {
    assert_eq!(merge_tables(["ref:g1", "g1 ref|g1"]), "g1 ref:g1");
    assert_eq!(merge_tables(["ref:g1", "g1 ref|g1", "mine:g1"]), "mine:g1 ref:g1");
    assert!(merge_tables(["g1", "g1 ref|g1"]).ends_with("`ref` and of an unnamed genome"));
    assert!(merge_tables(["g1", "mine|g1 ref|g1"]).ends_with("`mine` and of `ref`"));
}

#[test]
fn does_not_parse_pipe_in_id_as_species_separator() {
    assert_eq!(merge_tables(["c1|g1 c2|g1", "c1|g1 gi|1|gb|A.1|"]), "c1|g1 c2|g1 gi|1|gb|A.1|");
}

#[test]
fn string_ids_join_only_within_taxon() {
    assert_eq!(merge_tables(["9606.A1", "10090.A1"]), "10090.A1 9606.A1");
    assert_eq!(merge_tables(["hsa:A1", "10090.A1"]), "10090.A1 hsa:A1");
    assert_eq!(merge_tables(["hsa:A1 mmu:A1", "10090.A1"]), "hsa:A1 mmu:A1");
    assert_eq!(merge_tables(["eco:b2", "511145.b2"]), "eco:b2");
    assert!(merge_tables(["A1", "9606.A1 10090.A1"]).starts_with("`a` does not specify"));
}

#[test]
fn alias_resolves_within_its_species() {
    assert_eq!(merge_tables(["hsa:P2 sce:P3", "sce:MLH3"]), "hsa:P2 sce:P3");
    assert_eq!(merge_tables(["eco:P1", "bsu:thrA", "P1"]), "eco:P1 bsu:thrA");
}

#[test]
fn file_name_does_not_override_species() {
    let (annotations, hits) = (parse_table("eco:A bsu:B"), parse_table("A C"));
    let merge_as = |name| {
        let hits = CatalogInput::new("hits", &hits).with_file_names(|_| Some(name));
        format_catalog(&[CatalogInput::new("annotations", &annotations), hits])
    };
    assert_eq!(merge_as("reference"), "eco:A bsu:B reference:C");
    assert_eq!(merge_as("to_eco"), "eco:A bsu:B eco:C");
    assert_eq!(merge_as("bsu"), "bsu:B bsu:C bsu:A eco:A");
}

#[test]
fn join_reports_ambiguity_and_species_conflict() {
    let join_tables =
        |left, right| parse_table(left).join_proteins(&parse_table(right), &IdMap::default());
    let join = join_tables("hsa:MLH1 sce:MLH1", "MLH1");
    assert_eq!((join.count_matched(), join.check_ambiguity().is_err()), (0, true));
    let mismatch = join_tables("x:A x:B", "y:B").check_match_rate().unwrap_err();
    assert_eq!(mismatch.get_species_conflict(), Some(("x", "y")));
}
