//! Parses OBO: a header, then stanzas of `tag: value` lines. Reads only the graph-related tags.

use cokin_ontology::{GoId, Namespace, ParseGoIdError, Relation, Term};
use cokin_table::{Result, Source};

use super::release::Release;

/// The name of the GO subset whose terms must not be used in direct annotations.
pub(super) const TOO_GENERAL_SUBSET: &str = "gocheck_do_not_annotate";

enum Stanza {
    Header,
    /// A `[Term]` stanza: its line number, id and fields. The tags may occur in any order.
    Term(u64, Option<GoId>, Term),
    /// A `[Typedef]`, or a term of another ontology.
    Other,
}

pub(super) fn parse_obo(source: &Source) -> Result<Release> {
    let (mut release, mut stanza) = (Release::default(), Stanza::Header);
    let (mut default_namespace, mut non_go_term_count) = (None, 0);
    let mut lines = source.open_lines()?;
    loop {
        let next_line =
            lines.read_line()?.map(|(line_number, line)| (line_number, line.trim_ascii()));
        let Some((line_number, line)) = next_line.filter(|(_, line)| !line.starts_with('[')) else {
            if let Stanza::Term(stanza_line_number, id, term) = stanza {
                let build_missing_id_error = || {
                    source.build_error("the [Term] has no id").with_line_number(stanza_line_number)
                };
                let id = id.ok_or_else(|| {
                    build_missing_id_error()
                        .with_hint("the file may be truncated; download it again")
                })?;
                let namespace = term.namespace.or(default_namespace);
                release.terms.push(Term { id, namespace, ..term });
                release.line_numbers.push(stanza_line_number);
            }
            stanza = match next_line {
                Some((line_number, "[Term]")) => {
                    Stanza::Term(line_number, None, Term::new(GoId::new(0)))
                }
                Some(_) => Stanza::Other,
                None => break,
            };
            continue;
        };
        // Skip definitions, synonyms, comments and cross-references, which are most of a release.
        if matches!(
            line.as_bytes(),
            [b's', b'y', ..] | [b'x' | b'c', ..] | [b'd', b'e', b'f', b':', ..]
        ) {
            continue;
        }
        let Some((tag, value)) = line.split_once(':') else {
            continue;
        };
        let value = value.trim_ascii_start();
        let build_invalid_id_error = |error| {
            source
                .build_error(error)
                .with_line_number(line_number)
                .with_hint("the file may be truncated; download it again")
        };
        match (&mut stanza, tag) {
            (Stanza::Header, "data-version") => release.version = Some(value.to_owned()),
            (Stanza::Header, "default-namespace") => {
                default_namespace = Namespace::parse_name(value)
            }
            (Stanza::Term(_, id, _), "id") => {
                *id = parse_go_id(value).map_err(build_invalid_id_error)?;
                if id.is_none() {
                    (stanza, non_go_term_count) = (Stanza::Other, non_go_term_count + 1);
                }
            }
            (Stanza::Term(.., term), _) => {
                read_tag(term, tag, value).map_err(build_invalid_id_error)?
            }
            _ => {}
        }
    }
    source.add_count("terms of other ontologies skipped", non_go_term_count);
    Ok(release)
}

fn read_tag(term: &mut Term, tag: &str, value: &str) -> Result<(), ParseGoIdError> {
    match tag {
        "name" => term.name = value.split(" ! ").next().unwrap_or(value).replace('\\', ""),
        "namespace" => term.namespace = Namespace::parse_name(get_first_token(value)),
        "alt_id" => term.alt_ids.extend(parse_go_id(value)?),
        "is_obsolete" => term.is_obsolete = get_first_token(value).eq_ignore_ascii_case("true"),
        "subset" => term.is_too_general |= get_first_token(value) == TOO_GENERAL_SUBSET,
        "replaced_by" => term.replaced_by.extend(parse_go_id(value)?),
        "is_a" => term.parents.extend(parse_go_id(value)?.map(|parent| (Relation::IsA, parent))),
        "relationship" => {
            let name = get_first_token(value);
            if let Some(relation) = parse_relation(name) {
                let parent = parse_go_id(value[name.len()..].trim_ascii_start())?;
                term.parents.extend(parent.map(|parent| (relation, parent)));
            }
        }
        _ => {}
    }
    Ok(())
}

/// Parses `name`, a relation name or a Relation Ontology id.
pub(super) fn parse_relation(name: &str) -> Option<Relation> {
    match name {
        "is_a" => Some(Relation::IsA),
        "part_of" | "BFO:0000050" => Some(Relation::PartOf),
        "regulates"
        | "negatively_regulates"
        | "positively_regulates"
        | "RO:0002211"
        | "RO:0002212"
        | "RO:0002213" => Some(Relation::Regulates),
        _ => None,
    }
}

fn get_first_token(value: &str) -> &str {
    value.split([' ', '\t', '!', '{']).next().unwrap_or(value)
}

/// Parses the id at the start of `value`. Returns `None` if it belongs to another ontology.
fn parse_go_id(value: &str) -> Result<Option<GoId>, ParseGoIdError> {
    let token = get_first_token(value);
    let is_go = token.starts_with("GO:") || "GO".starts_with(token);
    is_go.then(|| token.parse()).transpose()
}
