use cokin_ontology::{GoId, Namespace, TermIndex, TermResolution};

use super::*;

const OBO: &str = "format-version: 1.2
data-version: releases/2020-01-01

[Term]
id: GO:0000001
name: root
namespace: biological_process

[Term]
id: GO:0000002
name: 5\\,6 repair
namespace: biological_process
alt_id: GO:0000009
def: \"is_a: GO:0000003\" []
is_a: GO:0000001 ! root
relationship: has_part GO:0000003 ! a cycle that is never followed

[Term]
name: its part
id: GO:0000003
is_a: GO:0000001 {source=\"x\"} ! root
relationship: part_of GO:0000002

[Term]
id: GO:0000004
is_obsolete: true
replaced_by: GO:0000003

[Term]
id: CHEBI:1
is_a: CHEBI:2

[Typedef]
id: part_of
is_a: overlaps
";

const JSON: &str = r#"{"graphs": [{"meta": {"version": "releases/2020-01-01"},
  "nodes": [
    {"id": "http://x/GO_0000001", "lbl": "root", "meta": {"basicPropertyValues": [
      {"pred": "http://x#hasOBONamespace", "val": "biological_process"}]}},
    {"id": "http://x/GO_0000002", "lbl": "5,6 repair", "meta": {"basicPropertyValues": [
      {"pred": "http://x#hasAlternativeId", "val": "GO:0000009"}]}},
    {"id": "http://x/GO_0000003", "lbl": "its part"},
    {"id": "http://x/GO_0000004", "meta": {"deprecated": true, "basicPropertyValues": [
      {"pred": "http://x/IAO_0100001", "val": "GO:0000003"}]}}],
  "edges": [
    {"sub": "http://x/GO_0000002", "pred": "is_a", "obj": "http://x/GO_0000001"},
    {"sub": "http://x/GO_0000003", "pred": "is_a", "obj": "http://x/GO_0000001"},
    {"sub": "http://x/GO_0000003", "pred": "http://x/BFO_0000050", "obj": "http://x/GO_0000002"}]}]}"#;

fn parse_ontology(text: impl AsRef<[u8]>) -> Result<Ontology> {
    read_ontology(&Source::from_text("go.obo", text), Relation::DEFAULT_RELATIONS)
}

#[test]
fn parses_graph_tags() {
    let ontology = parse_ontology(OBO).unwrap();
    assert_eq!((ontology.len(), ontology.get_release()), (3, Some("releases/2020-01-01")));
    assert_eq!(ontology.get_name(TermIndex(1)), "5,6 repair");
    assert_eq!(ontology.get_namespace(TermIndex(2)), Namespace::Bp);
    assert_eq!(ontology.get_ancestors(TermIndex(2)), [0, 1, 2].map(TermIndex));
    assert_eq!(ontology.resolve_id(GoId::new(9)), TermResolution::Merged(TermIndex(1)));
    assert_eq!(ontology.resolve_id(GoId::new(4)), TermResolution::Replaced(TermIndex(2)));
}

#[test]
fn follows_only_selected_relations() {
    let ontology = read_ontology(&Source::from_text("go.obo", OBO), &[Relation::IsA]).unwrap();
    assert_eq!(ontology.get_ancestors(TermIndex(2)), [0, 2].map(TermIndex));
}

#[test]
fn json_and_crlf_match_obo() {
    assert_eq!(parse_ontology(JSON).unwrap(), parse_ontology(OBO).unwrap());
    assert_eq!(parse_ontology(OBO.replace('\n', "\r\n")).unwrap(), parse_ontology(OBO).unwrap());
}

#[test]
fn reports_cause_of_invalid_file() {
    let cyclic_obo = OBO.replace("name: root", "is_a: GO:0000002");
    let cases = [
        ("<!DOCTYPE html><html>403 Forbidden", "a web page (HTML), not data"),
        ("<?xml?><rdf:RDF xmlns:owl=\"\"><owl:Class/>", "OWL, not OBO"),
        ("protein\tterm\n", "no non-obsolete GO term"),
        ("[Term]\nid: GO:00", "invalid GO id `GO:00`"),
        (
            "data-version: 1\n[Term]\nid: GO:0000001\nnamespace: biological_process\nis_a: GO:0008150\n",
            "truncated: parent term GO:0008150 is referenced",
        ),
        (&cyclic_obo, "cycle: GO:0000001 is_a GO:0000002 is_a GO:0000001\n  --> go.obo:4"),
    ];
    for (text, expected) in cases {
        let message = parse_ontology(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn mutated_input_does_not_panic() {
    crate::fuzz::fuzz_reader(&[OBO, JSON], |source| {
        read_ontology(source, Relation::DEFAULT_RELATIONS)
    });
}
