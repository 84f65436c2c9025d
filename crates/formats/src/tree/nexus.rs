//! Reads the `trees` block of NEXUS, as written by FigTree, MrBayes, BEAST and ape.

use cokin_phylogeny::Tree;
use cokin_table::{Result, equals_any_ignore_case};
use rustc_hash::FxHashMap;

use super::newick::Parser;

/// Reads the first tree, and renames its leaves according to the `translate` command.
pub fn read_nexus(mut parser: Parser) -> Result<Tree> {
    let mut translations = FxHashMap::default();
    loop {
        let command = parser.read_token()?;
        if command.is_empty() {
            return Err(parser.build_unexpected_error("a command `tree`"));
        } else if is_tree_command(&command) {
            break;
        }
        let tokens = read_tokens_until(&mut parser, ";")?;
        if command.eq_ignore_ascii_case("translate") {
            let entries = tokens.split(|token| token == ",").filter_map(<[_]>::split_first);
            translations.extend(entries.map(|(key, name)| (key.clone(), name.join(" "))));
        }
    }
    read_tokens_until(&mut parser, "=")?;
    let mut tree = parser.parse_tree()?;
    if parser.read_token()? != ";" {
        return Err(parser.build_unexpected_error("the end of the tree"));
    }
    if is_tree_command(&parser.read_token()?) {
        parser.warn_about_extra_trees();
    }
    let renamed_leaves =
        tree.iter_leaves().filter_map(|(leaf, key)| Some((leaf, translations.get(key)?)));
    for (leaf, name) in renamed_leaves.collect::<Vec<_>>() {
        tree.set_name(leaf, name);
    }
    Ok(tree)
}

fn is_tree_command(command: &str) -> bool {
    equals_any_ignore_case(command, &["tree", "utree"])
}

fn read_tokens_until(parser: &mut Parser, terminator: &str) -> Result<Vec<String>> {
    let mut tokens = Vec::new();
    loop {
        match parser.read_token()? {
            token if token == terminator => return Ok(tokens),
            token if token.is_empty() => {
                return Err(parser.build_unexpected_error(&format!("`{terminator}`")));
            }
            token => tokens.push(token),
        }
    }
}
