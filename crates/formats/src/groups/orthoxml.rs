//! Reads OrthoXML: genes listed by species, then nested groups that refer to them.

use cokin_homology::GroupsBuilder;
use cokin_table::{Error, Result, Source};
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

/// The maximum element nesting depth. The tree of life requires a few hundred levels.
const MAX_DEPTH: usize = 10_000;

pub fn matches_format(head: &str) -> bool {
    head.trim_start().starts_with('<') && head.contains("orthoXML")
}

struct Gene {
    species_index: usize,
    id: String,
    gene_id: Option<String>,
}

#[derive(Default)]
struct ParserState {
    species: Vec<String>,
    genes: FxHashMap<String, Gene>,
    /// The name of the outermost open ortholog group. `depth` is the number of open groups.
    group_name: String,
    depth: usize,
    group_count: usize,
    ungrouped_count: u64,
}

pub fn read_orthoxml(source: &Source, builder: &mut GroupsBuilder) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(source.open_reader()?);
    reader.config_mut().expand_empty_elements = true;
    let (mut state, mut buffer, mut open_element_count) =
        (ParserState::default(), Vec::new(), 0_usize);
    loop {
        buffer.clear();
        let event_result = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(_)) if open_element_count >= MAX_DEPTH => {
                Err(format!("elements are nested more than {MAX_DEPTH} deep"))
            }
            Ok(Event::Start(element)) => {
                open_element_count += 1;
                state.handle_start_element(&element, builder)
            }
            Ok(Event::End(element)) => {
                open_element_count = open_element_count.saturating_sub(1);
                let is_group = element.local_name().as_ref() == "orthologGroup";
                state.depth = state.depth.saturating_sub(is_group.into());
                Ok(())
            }
            Ok(Event::Eof) if open_element_count > 0 => {
                Err("the file ends before its root element is closed".to_owned())
            }
            Ok(Event::Eof) => break,
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(error)) => return Err(source.build_io_error(&error)),
            Err(error) => Err(error.to_string()),
        };
        event_result
            .map_err(|message| build_error_at_offset(source, reader.buffer_position(), &message))?;
    }
    source.add_count("genes outside every ortholog group skipped", state.ungrouped_count);
    Ok(())
}

impl ParserState {
    fn handle_start_element(
        &mut self,
        element: &BytesStart,
        builder: &mut GroupsBuilder,
    ) -> Result<(), String> {
        let get_attribute = |name| read_attribute(element, name);
        match element.local_name().as_ref() {
            "species" => {
                let name = get_attribute("name")?.or(get_attribute("NCBITaxId")?);
                self.species.push(name.ok_or("a species has no name")?);
            }
            "gene" => {
                let species_index =
                    self.species.len().checked_sub(1).ok_or("a gene has no species")?;
                let (key, gene_id) =
                    (get_attribute("id")?.ok_or("a gene has no id")?, get_attribute("geneId")?);
                let id =
                    get_attribute("protId")?.or(gene_id.clone()).or(get_attribute("transcriptId")?);
                let id = id.unwrap_or_else(|| key.clone());
                self.genes.insert(key, Gene { species_index, id, gene_id });
            }
            "orthologGroup" => {
                if self.depth == 0 {
                    self.group_count += 1;
                    let name = get_attribute("id")?.filter(|name| !builder.has_group(name));
                    self.group_name = name.unwrap_or_else(|| format!("group{}", self.group_count));
                }
                self.depth += 1;
            }
            "geneRef" if self.depth == 0 => self.ungrouped_count += 1,
            "geneRef" => {
                let key = get_attribute("id")?.unwrap_or_default();
                let gene = self.genes.get(&key);
                let gene = gene.ok_or_else(|| format!("no species lists the gene `{key}`"))?;
                let protein = builder.add_member(
                    &self.group_name,
                    Some(&self.species[gene.species_index]),
                    &gene.id,
                );
                if let Some(gene_id) = &gene.gene_id {
                    builder.add_alternative_id(protein, "gene ids", gene_id);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn read_attribute(element: &BytesStart, name: &str) -> Result<Option<String>, String> {
    let Some(attribute) = element.try_get_attribute(name).map_err(|error| error.to_string())?
    else {
        return Ok(None);
    };
    let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0);
    let value = value.map_err(|error| error.to_string())?;
    Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty()))
}

/// Builds an error at `byte_offset`. Computes the line number by rereading `source` up to there.
fn build_error_at_offset(source: &Source, byte_offset: u64, message: &str) -> Error {
    use std::io::{BufRead, Read};
    let line_count =
        source.open_reader().map_or(1, |bytes| bytes.take(byte_offset).split(b'\n').count());
    (source
        .build_error(format!("invalid OrthoXML: {message}"))
        .with_line_number(line_count.max(1) as u64))
    .with_hint("export or download the file again")
}
