//! Reads and writes OrthoMCL's `groups.txt`.

use std::io::{self, BufWriter, Write};

use cokin_homology::{Groups, GroupsBuilder};
use cokin_ids::{format_label, split_label};
use cokin_table::{Result, Source};

/// Iterates over the tokens of `line`, which a spreadsheet may have quoted or split into cells.
fn iter_tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split(|character: char| character.is_whitespace() || matches!(character, ',' | ';' | '"'))
        .filter(|token| !token.is_empty())
}

fn is_data_line(line: &str) -> bool {
    iter_tokens(line).next().is_some_and(|token| !token.starts_with('#'))
}

/// Splits `line` into the group name and the members. OrthoMCL 1 writes
/// `ORTHOMCL0(9 genes,2 taxa):`.
fn split_name(line: &str) -> Option<(&str, &str)> {
    let first_token = iter_tokens(line).next()?;
    let line = &line[line.find(first_token)?..];
    if let Some((name, remainder)) = line.split_once(" taxa):") {
        return Some((name.split_once('(')?.0, remainder));
    }
    let name = first_token.strip_suffix(':').filter(|name| !name.is_empty())?;
    Some((name, &line[first_token.len()..]))
}

/// Returns whether at least half of the first 20 data lines start with `name:`.
pub fn matches_format(head: &str) -> bool {
    let lines: Vec<_> = head.lines().filter(|line| is_data_line(line)).take(20).collect();
    let named_count = lines.iter().filter(|line| split_name(line).is_some()).count();
    named_count > 0 && 2 * named_count >= lines.len()
}

pub fn read_orthomcl(source: &Source, builder: &mut GroupsBuilder) -> Result<()> {
    let mut lines = source.open_lines()?;
    let mut has_started = false;
    while let Some((line_number, line)) = lines.read_line()? {
        if !is_data_line(line) {
            continue;
        }
        let Some((name, members)) = split_name(line) else {
            if !has_started && !line.contains('|') {
                source.add_count("title lines skipped", 1);
                continue;
            }
            let error =
                source.build_error("the line does not start with a group's name and a colon");
            return Err(error
                .with_line_number(line_number)
                .with_hint("write `name: hsa|P40692 sce|P38920`"));
        };
        has_started = true;
        if builder.has_group(name) {
            let error = source.build_error(format!("duplicate group name `{name}`"));
            return Err(error
                .with_line_number(line_number)
                .with_hint("use a unique name for each group"));
        }
        let is_version_1 = line.contains(" taxa):");
        for member in iter_tokens(members) {
            let (species, id) =
                match member.strip_suffix(')').and_then(|member| member.rsplit_once('(')) {
                    Some((id, species)) if is_version_1 => (Some(species), id),
                    _ => split_label(member),
                };
            builder.add_member(name, species, id);
        }
        if !builder.has_group(name) {
            source.add_count("groups without a member skipped", 1);
        }
    }
    Ok(())
}

/// Writes one line per group, `name: species|id species|id`, with the members sorted by species.
/// Replaces separator characters in names and ids with `_`.
pub fn write_groups(groups: &Groups, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    let sanitize_name = |text: &str| iter_tokens(text).collect::<Vec<_>>().join("_");
    let proteins = groups.get_proteins();
    for group in groups.iter_indices() {
        write!(output, "{}:", sanitize_name(groups.get_name(group)))?;
        let members = groups.get_members(group).iter();
        let mut members: Vec<_> = members
            .map(|&protein| (proteins.get_species(protein), proteins.get_id(protein)))
            .collect();
        members.sort_unstable();
        for (species, id) in members {
            match species {
                // A `|` in the species name would be parsed as the label separator.
                Some(species) => write!(
                    output,
                    " {}",
                    format_label(&sanitize_name(species).replace('|', "_"), &sanitize_name(id))
                )?,
                None => write!(output, " {}", sanitize_name(id))?,
            }
        }
        writeln!(output)?;
    }
    output.flush()
}
