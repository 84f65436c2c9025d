//! Parses the value of `--set NAME=VALUE` according to the type of the parameter's declared value.

use serde_json::Value;

use crate::node::{Field, Node, NodeContent};

/// Parses `text` into a node, as TOML if it is valid TOML. A number, date or boolean is preserved
/// verbatim as a string wherever `declared_value` is a string.
pub fn parse_override(text: &str, declared_value: &Node) -> Node {
    let source = format!("value = {text}");
    let parsed_fields = Node::parse_toml(&source).ok().filter(|fields| fields.len() == 1);
    let is_structured = text.trim_start().starts_with(['[', '{', '"', '\'']);
    let value = match parsed_fields {
        Some(fields) if is_structured || !is_text(declared_value) => {
            convert_value(&fields[0].value, Some(declared_value), &source)
        }
        _ => text.into(),
    };
    let mut node = Node::from_cli_value(&value);
    mark_literal_brackets(&mut node);
    node
}

/// Returns whether `node` is a string, or a list whose first element is a string.
fn is_text(node: &Node) -> bool {
    node.as_items().first().is_some_and(|item| item.as_str().is_some())
}

fn convert_value(node: &Node, declared_value: Option<&Node>, source: &str) -> Value {
    let convert_field = |field: &Field| {
        let declared_field = declared_value.and_then(|value| value.get_field(&field.name));
        (field.name.clone(), convert_value(&field.value, declared_field, source))
    };
    let spelling = source.get(node.span.clone()).unwrap_or_default();
    match &node.content {
        NodeContent::List(items) => {
            items.iter().map(|item| convert_value(item, declared_value, source)).collect()
        }
        NodeContent::Table(fields) => fields.iter().map(convert_field).collect(),
        NodeContent::Scalar(_)
            if declared_value.is_some_and(is_text) && !spelling.starts_with(['"', '\'']) =>
        {
            spelling.into()
        }
        NodeContent::Scalar(value) => value.clone(),
    }
}

/// Marks brackets as literal in values such as `batch[1]`. Only a value that contains `*` or `?` is
/// treated as a glob.
fn mark_literal_brackets(node: &mut Node) {
    node.has_literal_brackets =
        node.as_str().is_some_and(|text| text.contains('[') && !text.contains(['*', '?']));
    match &mut node.content {
        NodeContent::List(items) => items.iter_mut().for_each(mark_literal_brackets),
        NodeContent::Table(fields) => {
            fields.iter_mut().for_each(|field| mark_literal_brackets(&mut field.value));
        }
        NodeContent::Scalar(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn preserves_literal_only_for_string_parameters() {
        for (declared_value, text, expected) in [
            (json!("1.9"), "1.10", json!("1.10")),
            (json!("x"), "3E2", json!("3E2")),
            (json!("x"), "1 # lane", json!("1 # lane")),
            (json!("x"), "'quoted'", json!("quoted")),
            (json!(["a"]), "[1.10, 'b', 0x1F]", json!(["1.10", "b", "0x1F"])),
            (
                json!({"gene": "a", "count": 1}),
                "{gene = 1_23, count = 2}",
                json!({"gene": "1_23", "count": 2}),
            ),
            (json!(0.8), "0.70", json!(0.7)),
            (json!(0.8), "high", json!("high")),
        ] {
            assert_eq!(
                parse_override(text, &Node::from_cli_value(&declared_value)).to_json(),
                expected
            );
        }
    }
}
