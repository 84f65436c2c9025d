use super::*;

const NEWICK: &str = "[&R] (('E. coli''s':0.5, b[&&NHX:S=x]:1e-2)98:2,\r\n Danio rerio,c:)root;\n";

const NEXUS: &str = "#NEXUS\n[ID: 1]\nbegin taxa;\n taxlabels 'E. coli' tree c;\nend;\nBEGIN TREES;
    Translate 1 'E. coli', 2 tree,\n 3 c;
    TREE * con_50 [&lnP=-1] = [&U] ((1[&prob=1]:0.5,2)3:2,3);\nend;\nbegin figtree; set x=1; end;\n";

fn convert_to_newick(text: &str) -> Result<String> {
    let mut output = Vec::new();
    write_newick(&read_tree(&Source::from_text("tree", text))?, &mut output).unwrap();
    Ok(String::from_utf8(output).unwrap())
}

#[test]
fn parses_quotes_comments_supports_and_missing_lengths() {
    assert_eq!(
        convert_to_newick(NEWICK).unwrap(),
        "(('E. coli''s':0.5,b:0.01)98:2,'Danio rerio',c)root;\n"
    );
}

#[test]
fn nexus_translates_only_leaf_names() {
    assert_eq!(convert_to_newick(NEXUS).unwrap(), "(('E. coli':0.5,tree)3:2,c);\n");
}

#[test]
fn reads_rank_columns_or_lineage_column() {
    let rank_table = "genome\tgenus\tphylum\na\tG\tP\nb\t\tP\nc\tG\tP\n";
    let lineage_table = "genome\tlineage\na\tp__P; g__G\nb\tp__P;g__\nc\tp__P;g__G\n";
    assert_eq!(convert_to_newick(rank_table).unwrap(), "(((a,c)G,b)P);\n");
    assert_eq!(convert_to_newick(lineage_table).unwrap(), "(((a,c)g__G,b)p__P);\n");
}

#[test]
fn deep_tree_does_not_overflow_stack() {
    let leaves: String = (1..=200_000).map(|index| format!(",g{index})")).collect();
    let text = format!("{}g0{leaves};\n", "(".repeat(200_000));
    assert!(convert_to_newick(&text).unwrap() == text);
}

#[test]
fn reports_syntax_error_location() {
    for (text, expected) in [
        ("((a,b),\nc", "found the end of the file, at character 2 of the line\n  --> tree:2"),
        ("(a:x,b);", "expected a branch length, but found `x,b);`, at character 4"),
        ("#NEXUS\nbegin data;\nend;\n", "expected a command `tree`, but found the end"),
        ("(a,b));", "expected the end of the tree, but found `);`"),
        ("(a,(b,a));", "duplicate leaf name `a`"),
    ] {
        let message = convert_to_newick(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn mutated_input_round_trips_or_fails() {
    crate::fuzz::fuzz_reader(&[NEWICK, NEXUS, "genome\tlineage\na\tP;G\nb\tP\n"], |source| {
        read_tree(source).inspect(|tree| {
            let mut text = Vec::new();
            write_newick(tree, &mut text).unwrap();
            let text = String::from_utf8(text).unwrap();
            assert!(
                !text.starts_with('(')
                    || convert_to_newick(&text)
                        .is_ok_and(|round_trip_text| round_trip_text == text),
                "{text}"
            );
        })
    });
}
