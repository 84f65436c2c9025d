//! Reads trees of genomes from Newick, NEXUS or the lineages in a table of genomes.

mod lineages;
mod newick;
mod nexus;
#[cfg(test)]
mod tests;

use std::io::Read;

use cokin_phylogeny::Tree;
use cokin_table::{Result, Source};
use rustc_hash::FxHashSet;

use newick::Parser;
pub use newick::write_newick;

/// The maximum size of a tree file: about two million leaves.
const MAX_TREE_BYTES: u64 = 128 << 20;

/// Reads a tree, and detects its format from the content.
pub fn read_tree(source: &Source) -> Result<Tree> {
    let head = source.read_head()?.trim_start().to_lowercase();
    let parse_format = match head.chars().next() {
        Some('(' | '[') => newick::read_newick,
        _ if head.starts_with("#nexus") => nexus::read_nexus,
        _ => return lineages::read_lineage_tree(source),
    };
    let mut bytes = Vec::new();
    let read_result = source.open_reader()?.take(MAX_TREE_BYTES).read_to_end(&mut bytes);
    if read_result.map_err(|error| source.build_io_error(&error))? as u64 == MAX_TREE_BYTES {
        let error = source
            .build_error(format!("the tree file exceeds the limit of {} MB", MAX_TREE_BYTES >> 20));
        return Err(error.with_hint("prune the tree to the genomes of the profiles"));
    }
    let tree = parse_format(Parser::new(source, &String::from_utf8_lossy(&bytes)))?;
    let mut leaf_names = FxHashSet::default();
    if let Some((_, name)) =
        tree.iter_leaves().find(|(_, name)| !name.is_empty() && !leaf_names.insert(*name))
    {
        let error = source.build_error(format!("duplicate leaf name `{name}`"));
        return Err(error.with_hint("use one leaf per genome"));
    }
    Ok(tree)
}
