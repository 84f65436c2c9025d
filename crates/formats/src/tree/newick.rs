//! Parses and writes Newick, with quoted labels, comments, polytomies, support values and missing
//! branch lengths. The parser is iterative, so any nesting depth is accepted.

use std::io::{self, Write};

use cokin_phylogeny::{NodeIndex, Tree};
use cokin_table::{Error, Result, Source};

/// The maximum node count, equal to the size of a binary tree with four million leaves.
const MAX_NODE_COUNT: usize = 8_000_000;

/// Reads the first tree of a Newick file.
pub fn read_newick(mut parser: Parser) -> Result<Tree> {
    let tree = parser.parse_tree()?;
    let is_terminated = parser.consume_char(';')?;
    match parser.consume_char('(')? {
        true if is_terminated => parser.warn_about_extra_trees(),
        false if parser.remaining_text.is_empty() => {}
        _ => return Err(parser.build_unexpected_error("the end of the tree")),
    }
    Ok(tree)
}

/// A cursor into the text of a tree file.
pub struct Parser<'a> {
    source: &'a Source,
    text: &'a str,
    remaining_text: &'a str,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source, text: &'a str) -> Self {
        Self { source, text, remaining_text: text }
    }

    /// Parses a tree, excluding the terminating `;`.
    pub fn parse_tree(&mut self) -> Result<Tree> {
        let (mut tree, mut node) = (Tree::default(), Tree::ROOT);
        loop {
            while self.consume_char('(')? {
                node = self.add_child(&mut tree, node)?;
            }
            self.parse_node_fields(&mut tree, node)?;
            while node != Tree::ROOT && self.consume_char(')')? {
                node = tree.get_parent(node);
                self.parse_node_fields(&mut tree, node)?;
            }
            if node == Tree::ROOT {
                break;
            }
            if !self.consume_char(',')? {
                return Err(self.build_unexpected_error("`,` or `)`"));
            }
            let parent = tree.get_parent(node);
            node = self.add_child(&mut tree, parent)?;
        }
        Ok(tree)
    }

    fn add_child(&self, tree: &mut Tree, parent: NodeIndex) -> Result<NodeIndex> {
        let node = tree.add_child(parent);
        if node.to_usize() < MAX_NODE_COUNT {
            return Ok(node);
        }
        let message = format!("the tree exceeds the limit of {MAX_NODE_COUNT} nodes");
        Err(self
            .source
            .build_error(message)
            .with_hint("prune the tree to the genomes of the profiles"))
    }

    pub fn warn_about_extra_trees(&self) {
        self.source.add_warning("the file contains several trees; only the first was read");
    }

    /// Reads the next NEXUS token: a label or a punctuation character. Returns `""` at EOF.
    pub fn read_token(&mut self) -> Result<String> {
        if let Some(label) = self.read_quoted_label()? {
            return Ok(label);
        }
        let is_delimiter =
            |character: char| character.is_whitespace() || ",;=[".contains(character);
        let end = self
            .remaining_text
            .find(is_delimiter)
            .map_or(self.remaining_text.len(), |end| end.max(1));
        let token;
        (token, self.remaining_text) = self.remaining_text.split_at(end);
        Ok(token.to_owned())
    }

    /// Parses the optional name and the optional branch length of `node`.
    fn parse_node_fields(&mut self, tree: &mut Tree, node: NodeIndex) -> Result<()> {
        let name = self
            .read_quoted_label()?
            .unwrap_or_else(|| self.read_unquoted_token().replace(['\r', '\n'], ""));
        tree.set_name(node, &name);
        if self.consume_char(':')? {
            self.skip_whitespace_and_comments()?;
            let saved_text = self.remaining_text;
            match self.read_unquoted_token() {
                "" => {}
                token => match token.parse::<f64>() {
                    Ok(length) if length.abs() < 1e100 => tree.set_length(node, length),
                    _ => {
                        self.remaining_text = saved_text;
                        return Err(self.build_unexpected_error("a branch length"));
                    }
                },
            }
        }
        Ok(())
    }

    fn read_unquoted_token(&mut self) -> &'a str {
        let end = self
            .remaining_text
            .find(['(', ')', ',', ':', ';', '['])
            .unwrap_or(self.remaining_text.len());
        let token;
        (token, self.remaining_text) = self.remaining_text.split_at(end);
        token.trim()
    }

    fn read_quoted_label(&mut self) -> Result<Option<String>> {
        for quote in ['\'', '"'] {
            if self.consume_char(quote)? {
                return self.read_until_closing_quote(quote).map(Some);
            }
        }
        Ok(None)
    }

    /// Reads the remainder of a quoted label, in which a doubled `quote` is an escaped quote.
    fn read_until_closing_quote(&mut self, quote: char) -> Result<String> {
        let mut label = String::new();
        loop {
            let (part, remaining_text) = self
                .remaining_text
                .split_once(quote)
                .ok_or_else(|| self.build_unclosed_error("quote"))?;
            label += part;
            self.remaining_text = remaining_text.strip_prefix(quote).unwrap_or(remaining_text);
            if self.remaining_text.len() == remaining_text.len() {
                return Ok(label);
            }
            label.push(quote);
        }
    }

    fn consume_char(&mut self, expected: char) -> Result<bool> {
        self.skip_whitespace_and_comments()?;
        Ok(self
            .remaining_text
            .strip_prefix(expected)
            .map(|remaining_text| self.remaining_text = remaining_text)
            .is_some())
    }

    fn skip_whitespace_and_comments(&mut self) -> Result<()> {
        self.remaining_text = self.remaining_text.trim_start();
        while self.remaining_text.starts_with('[') {
            // Newick comments can be nested.
            let mut depth = 0;
            let end = self.remaining_text.bytes().position(|byte| {
                depth += i32::from(byte == b'[') - i32::from(byte == b']');
                depth == 0
            });
            let end = end.ok_or_else(|| self.build_unclosed_error("comment"))?;
            self.remaining_text = self.remaining_text[end + 1..].trim_start();
        }
        Ok(())
    }

    pub fn build_unexpected_error(&self, expected: &str) -> Error {
        let actual = match self.remaining_text.lines().next() {
            Some(line) => format!("`{}`", line.chars().take(20).collect::<String>()),
            None => "the end of the file".to_owned(),
        };
        self.build_error(&format!("expected {expected}, but found {actual}"))
    }

    fn build_unclosed_error(&self, construct: &str) -> Error {
        self.build_error(&format!("unclosed {construct}"))
    }

    fn build_error(&self, cause: &str) -> Error {
        let consumed_text = &self.text[..self.text.len() - self.remaining_text.len()];
        let column =
            consumed_text.chars().rev().take_while(|&character| character != '\n').count() + 1;
        (self.source.build_error(format!("{cause}, at character {column} of the line")))
            .with_line_number(consumed_text.matches('\n').count() as u64 + 1)
            .with_hint(
                "check that the tree is complete, and quote any name that contains one of `(),:;[`",
            )
    }
}

/// Writes `tree` as Newick, on one line.
pub fn write_newick(tree: &Tree, output: &mut impl Write) -> io::Result<()> {
    // The children of each node, in reverse order.
    let mut pending_children = vec![Vec::new(); tree.iter_indices().len()];
    tree.iter_indices()
        .skip(1)
        .rev()
        .for_each(|node| pending_children[tree.get_parent(node).to_usize()].push(node));
    let (mut node, mut is_returning_from_child) = (Tree::ROOT, false);
    loop {
        if let Some(child) = pending_children[node.to_usize()].pop() {
            output.write_all(if is_returning_from_child { b"," } else { b"(" })?;
            (node, is_returning_from_child) = (child, false);
            continue;
        }
        output.write_all(if is_returning_from_child { b")" } else { b"" })?;
        match tree.get_name(node) {
            name if name
                .chars()
                .all(|character| character.is_alphanumeric() || "_.-".contains(character)) =>
            {
                write!(output, "{name}")?
            }
            name => write!(output, "'{}'", name.replace('\'', "''"))?,
        }
        tree.get_length(node).iter().try_for_each(|length| write!(output, ":{length}"))?;
        if node == Tree::ROOT {
            return output.write_all(b";\n");
        }
        (node, is_returning_from_child) = (tree.get_parent(node), true);
    }
}
