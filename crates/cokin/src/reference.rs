//! Generates the step reference page from the step definitions.

use cokin_step_api::{KeySpec, OutputSpec, StepKind, ValueType};
use cokin_table::{ColumnSchema, Occurrence};
use serde_json::{Value, json};

const PAGE_HEADER: &str = "\
# Steps

<!-- Made from the steps' doc comments by `cargo xtask codegen`. -->

Each kind is a table in a [workflow](workflows.md), and a subcommand. On the command line a list is a repeated
flag, a table is a repeated `--KEY NAME=VALUE`, and a boolean is a bare flag.

";

pub fn render_page(kinds: &[StepKind]) -> String {
    let links: Vec<_> = kinds.iter().map(|kind| format!("[{0}](#{0})", kind.name)).collect();
    format!(
        "{PAGE_HEADER}{}\n{}",
        links.join(", "),
        kinds.iter().map(render_section).collect::<String>()
    )
}

fn render_section(kind: &StepKind) -> String {
    let escape_cell = |text: &str| text.replace('|', "\\|").replace("\n\n", " ");
    let render_key_row = |key: &KeySpec| {
        let input_description =
            key.as_input().map(|_| format!(" Takes {}.", key.value_type)).unwrap_or_default();
        let choices: String =
            iter_choice_descriptions(key).map(|choice| format!("<br>{choice}")).collect();
        let default_cell = if key.is_required {
            Some("required".to_owned())
        } else {
            format_default(key).map(|default_value| format!("`{default_value}`"))
        };
        format!(
            "| `{}` | {} | {} |\n",
            key.name,
            default_cell.unwrap_or_default(),
            escape_cell(&format!("{}{input_description}{choices}", key.doc))
        )
    };
    format!(
        "\n## {0}\n\n{1}\n\n```sh\ncokin {0} {2} --out DIR\n```\n\n| Key | Default | Meaning |\n|---|---|---|\n{3}\n| Writes | Content |\n|---|---|\n{4}",
        kind.name,
        kind.get_doc(),
        kind.example,
        kind.get_keys().iter().map(render_key_row).collect::<String>(),
        kind.outputs
            .iter()
            .map(|output| format!(
                "| `{}` | {} |\n",
                output.name,
                escape_cell(&describe_output(output))
            ))
            .collect::<String>(),
    )
}

fn describe_output(output: &OutputSpec) -> String {
    let describe_column = |column: &ColumnSchema| {
        let ColumnSchema { name, column_type, occurrence, doc } = column;
        match occurrence {
            Occurrence::Required => format!("<br>`{name}` ({column_type}): {doc}"),
            Occurrence::Optional => format!("<br>`{name}` ({column_type}, optional): {doc}"),
            Occurrence::Repeated => {
                format!("<br>One column for each *{name}* ({column_type}): {doc}")
            }
        }
    };
    let columns = output.schema.iter().flat_map(|schema| schema.columns);
    output.doc.to_owned() + &columns.map(describe_column).collect::<String>()
}

fn format_default(key: &KeySpec) -> Option<String> {
    match key
        .default
        .as_ref()
        .filter(|value| ![json!([]), json!({}), json!(false)].contains(value))?
    {
        Value::String(text) => Some(text.clone()),
        value => Some(value.to_string()),
    }
}

fn get_choices(key: &KeySpec) -> &[(String, String)] {
    match &key.value_type {
        ValueType::Choice(choices) => choices,
        ValueType::List(item) if let ValueType::Choice(choices) = &**item => choices,
        _ => &[],
    }
}

/// Formats the allowed values and the default of `key` on one line.
pub fn format_details(key: &KeySpec) -> Option<String> {
    let choice_names: Vec<_> =
        get_choices(key).iter().map(|(choice_name, _)| choice_name.as_str()).collect();
    let details = [
        (!choice_names.is_empty()).then(|| choice_names.join(", ")),
        format_default(key).map(|default_value| format!("default: {default_value}")),
    ];
    details
        .into_iter()
        .flatten()
        .reduce(|choices_text, default_text| format!("{choices_text}; {default_text}"))
}

/// Iterates over the allowed values of `key`, each with its documentation.
pub fn iter_choice_descriptions(key: &KeySpec) -> impl Iterator<Item = String> {
    get_choices(key).iter().map(|(choice_name, doc)| {
        if doc.is_empty() { format!("`{choice_name}`") } else { format!("`{choice_name}`: {doc}") }
    })
}
