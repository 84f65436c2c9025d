use super::*;

const CANONICAL_MATRIX: &str = "protein\tg1\tg2\tg3\nb\t1\t0\t1\na\t0\t1\t1\n";

fn parse_matrix(values: CellValueType, text: &str) -> Result<Profiles> {
    read_matrix(
        &Source::from_text("m", text),
        PresenceCutoff { values, max_evalue: 1e-5, min_bitscore: 50.0 },
        false,
    )
}

fn build_expected_profiles() -> Profiles {
    Profiles::from_rows([("a", "011"), ("b", "101")])
}

fn get_error_message(values: CellValueType, text: &str) -> String {
    parse_matrix(values, text).unwrap_err().to_string()
}

#[test]
fn reads_same_profiles_from_all_dialects() {
    for text in [
        CANONICAL_MATRIX,
        "My matrix\r\n\r\nGene;g1;g2;g3\r\nb;1,0;0,0;1,00\r\na;0;1;1\r\n",
        "\"g1\" \"g2\" \"g3\"\n\"b\" 1 0 1\n\"a\" 0 1 1\n",
        ",g1,g2,g3\nb,TRUE,FALSE,TRUE\na,NA,yes,1.0\n",
        ",protein,g1,g2,g3\n0,b,1,0,1\n1,a,0,1,1\n",
        "gene,product,g1,g2,g3\nb,\"kinase, putative\",1,0,1\na,,0,1,1\n",
        "Gene,Non-unique Gene name,Annotation,g1,g2,g3\nb,,x,b_1,,b_2;b_3\na,,y,,a_1,a_2\n",
        "Annotation,Non-unique Gene name,Gene,g1,g2,g3\nx,,b,b_1,,b_2\ny,,a,,a_1,a_2\n",
        "```csv\nprotein,g1,g2,g3\nb,1,0,1\na,0,1,1\nTotal,1,1,2\n```\n",
        "g1,g2,g3,protein,Notes\n1,0,1,b,checked\n0,1,1,a,\n",
        "protein\tgenome\nb\tg1\na\tg2\nb\tg3\na\tg3\n",
    ] {
        assert_eq!(
            parse_matrix(CellValueType::Presence, text).unwrap(),
            build_expected_profiles(),
            "{text}"
        );
    }
}

#[test]
fn phyloprofile_long_format_matches_wide_format() {
    let long_table =
        "geneID\tncbiID\torthoID\tFAS\na\tncbi1\ta|1\t1\na\tncbi1\ta|2\t1\na\tncbi2\tNA\tNA\n";
    let wide_table = "geneID\tncbi1\tncbi2\na\ta|1#1\tNA#NA\n";
    let profiles = parse_matrix(CellValueType::Presence, long_table).unwrap();
    assert_eq!(profiles.get_row(ProteinIndex(0)), [0b01]);
    assert_eq!(parse_matrix(CellValueType::Presence, wide_table).unwrap(), profiles);
}

#[test]
fn applies_cutoff_per_value_type() {
    let cases = [
        (CellValueType::Evalue, "b\t0\t1e-5\te-180\na\t\t9.9e-6\t0.0\n"),
        (CellValueType::Bitscore, "b\t50\t49.9\t700\na\t0\t51\t60\n"),
        (CellValueType::Count, "b\t2\t0\t1\na\t0\t1\t1\n"),
    ];
    for (values, rows) in cases {
        assert_eq!(
            parse_matrix(values, &format!("protein\tg1\tg2\tg3\n{rows}")).unwrap(),
            build_expected_profiles()
        );
    }
}

#[test]
fn rejects_evalues_as_presences() {
    for rows in ["a\t0\t1e-30\n", "a\t0\t\nb\t\t0\n", "a\t250\t0\n"] {
        let message =
            get_error_message(CellValueType::Presence, &format!("protein\tg1\tg2\n{rows}"));
        assert!(message.contains("set `values` to"), "{message}");
    }
}

#[test]
fn reports_error_cause_and_line() {
    for (text, expected) in [
        (
            format!("{CANONICAL_MATRIX}c\t1\t0\n"),
            "has 3 cells, but the table has 4 columns\n  --> m:4",
        ),
        (
            format!("{CANONICAL_MATRIX}c\t1\t0\t1\t1\n"),
            "has 5 cells, but the table has 4 columns\n  --> m:4",
        ),
        (
            format!("{CANONICAL_MATRIX}b\t1\t0\t1\n"),
            "duplicate row id `b`, first used on line 2\n  --> m:4",
        ),
        (format!("{CANONICAL_MATRIX}1-Mar\t1\t0\t1\n"), "converted to a date\n  --> m:4"),
        (CANONICAL_MATRIX.replace("g3", "g1"), "duplicate column name `g1`\n  --> m:1"),
        (CANONICAL_MATRIX.replace("protein\tg1\tg2\tg3\n", ""), "names no genomes\n  --> m:1"),
    ] {
        let message = get_error_message(CellValueType::Presence, &text);
        assert!(message.contains(expected) && message.contains("help:"), "{message}");
    }
}

#[test]
fn transposed_matrix_requires_flag() {
    let text = "genome\tb\ta\ng1\t1\t0\ng2\t0\t1\ng3\t1\t1\n";
    assert!(get_error_message(CellValueType::Presence, text).contains("transposed"));
    let species_table = "\tthrA\tthrB\nEscherichia_coli\t1\t0\nBacillus_subtilis\t0\t1\n";
    assert!(get_error_message(CellValueType::Presence, species_table).contains("transposed"));
    assert_eq!(
        read_matrix(&Source::from_text("m", text), PresenceCutoff::PRESENCE, true).unwrap(),
        build_expected_profiles()
    );
}

#[test]
fn matrix_round_trips_at_any_width() {
    for width in [2, 3, 4, 63, 64, 65, 131] {
        let build_row = |step: usize| {
            (0..width).map(|index| ["1", "0", "0"][index * index / step % 3]).collect::<String>()
        };
        let profiles = Profiles::from_rows([("a", build_row(1)), ("b", build_row(5))]);
        let mut text = Vec::new();
        write_matrix(&profiles, &mut text).unwrap();
        let text = String::from_utf8(text).unwrap();
        assert!(text.replace('\t', "").ends_with(&format!("\nb{}\n", build_row(5))));
        assert_eq!(parse_matrix(CellValueType::Presence, &text).unwrap(), profiles);
    }
}

#[test]
fn fast_path_matches_general_parser() {
    for byte_index in 0..CANONICAL_MATRIX.len() {
        for replacement in ["", "\t", "\n", "\"", "2", "0", "1", "é", ",", " "] {
            let mutated_text = format!(
                "{}{replacement}{}",
                &CANONICAL_MATRIX[..byte_index],
                &CANONICAL_MATRIX[byte_index + 1..]
            );
            let parse_presences = |text: &str| parse_matrix(CellValueType::Presence, text).ok();
            assert_eq!(
                parse_presences(&mutated_text),
                parse_presences(&mutated_text.replace('\n', " \n")),
                "{mutated_text:?}"
            );
        }
    }
}

#[test]
fn mutated_input_does_not_panic() {
    let roary = "Gene,Non-unique Gene name,Annotation,g1,g2\nb,,\"x, y\",b_1,\na,,y,,a_1\n";
    let long_table = "geneID\tncbiID\torthoID\na\tncbi1\ta|1\nb\tncbi2\tNA\n";
    for (values, is_transposed) in [(CellValueType::Presence, false), (CellValueType::Evalue, true)]
    {
        let cutoff = PresenceCutoff { values, ..PresenceCutoff::PRESENCE };
        crate::fuzz::fuzz_reader(&[CANONICAL_MATRIX, roary, long_table], |source| {
            read_matrix(source, cutoff, is_transposed)
        });
    }
}
