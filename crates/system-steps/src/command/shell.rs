//! Substitutes values into a shell script as literals.
//!
//! A value with a special character is assigned to a variable, whose value the shell does not
//! parse. It therefore cannot execute even if its quoting context is detected incorrectly.

use std::collections::BTreeMap;

use cokin_step_api::{Result, StepError, split_placeholders};

#[derive(Default)]
pub struct Script {
    text: String,
    variables: Vec<(String, String)>,
}

/// The shell's quoting context at an offset in a script.
#[derive(Clone, Debug, PartialEq)]
enum ShellContext {
    /// Unquoted text, terminated by this character if there is one.
    Unquoted(Option<char>),
    SingleQuoted,
    DoubleQuoted,
    Arithmetic,
    Comment,
    /// In a here-document with this delimiter, and whether variables are expanded there.
    HereDocument(String, bool),
}

/// Replaces each placeholder in `template` that has an entry in `values`. A list expands to
/// separate arguments, except within quotes.
pub fn expand_template(template: &str, values: &BTreeMap<String, Vec<String>>) -> Result<Script> {
    let mut script = Script::default();
    for (literal_text, name) in split_placeholders(template) {
        script.text.push_str(literal_text);
        let Some(name) = name else { continue };
        let replacement = match values.get(name).zip(find_trailing_context(&script.text)) {
            Some((arguments, context)) => script.quote_arguments(arguments, &context).ok_or_else(|| {
                let error = StepError::new(format!("the value {arguments:?} of `{{{name}}}` cannot safely be substituted in its shell context"));
                error.with_hint("arithmetic accepts only integers, and a value in a quoted here-document must not contain its delimiter line").with_key("run")
            })?,
            None => format!("{{{name}}}"),
        };
        script.text.push_str(&replacement);
    }
    Ok(script)
}

impl Script {
    /// Returns the shell source code. The variable assignments are prepended to the first line,
    /// which preserves line numbers.
    pub fn to_source(&self) -> String {
        let format_assignment = |(name, value): &(String, String)| {
            let value = value.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n");
            format!("{name}=$'{value}'; ")
        };
        self.variables.iter().map(format_assignment).collect::<String>() + &self.text
    }

    fn quote_arguments(&mut self, arguments: &[String], context: &ShellContext) -> Option<String> {
        let joined_arguments = arguments.join(" ");
        match context {
            ShellContext::Unquoted(_) => Some(
                arguments
                    .iter()
                    .map(|argument| format!("\"{}\"", self.escape_argument(argument)))
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
            ShellContext::SingleQuoted => {
                Some(format!("'\"{}\"'", self.escape_argument(&joined_arguments)))
            }
            ShellContext::DoubleQuoted | ShellContext::HereDocument(_, true) => {
                Some(self.bind_variable(&joined_arguments))
            }
            ShellContext::HereDocument(delimiter, false) => {
                (!joined_arguments.lines().any(|line| line.trim() == delimiter))
                    .then_some(joined_arguments)
            }
            ShellContext::Arithmetic => {
                joined_arguments.parse::<i64>().is_ok().then_some(joined_arguments)
            }
            ShellContext::Comment => Some(String::new()),
        }
    }

    fn escape_argument(&mut self, argument: &str) -> String {
        let is_shell_safe = argument
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "._/+-=,".contains(character));
        if is_shell_safe { argument.to_owned() } else { self.bind_variable(argument) }
    }

    fn bind_variable(&mut self, value: &str) -> String {
        let name = format!("COKIN_VALUE_{}", self.variables.len());
        self.variables.push((name.clone(), value.to_owned()));
        format!("${{{name}}}")
    }
}

/// Returns the context at the end of `script`, or `None` if it ends with an escaping backslash.
fn find_trailing_context(script: &str) -> Option<ShellContext> {
    let (mut context_stack, mut pending_documents) =
        (vec![ShellContext::Unquoted(None)], Vec::new());
    let (mut unparsed_text, mut previous_character) = (script, '\n');
    while let Some(character) = unparsed_text.chars().next() {
        let (line, following_text) = (
            unparsed_text.split_once('\n').map(|(line, _)| line),
            &unparsed_text[character.len_utf8()..],
        );
        unparsed_text = following_text;
        let mut open_context = |context, skip_count: usize| {
            (Some(context), unparsed_text = &following_text[skip_count..]).0
        };
        let new_context = match (context_stack.last()?, character) {
            (ShellContext::HereDocument(delimiter, _), _)
                if previous_character == '\n'
                    && line.is_some_and(|line| line.trim_start_matches('\t') == delimiter) =>
            {
                unparsed_text = &following_text
                    [following_text.find('\n').map_or(0, |newline_index| newline_index + 1)..];
                context_stack.pop();
                continue;
            }
            (ShellContext::SingleQuoted, '\'')
            | (ShellContext::DoubleQuoted, '"')
            | (ShellContext::Comment, '\n') => context_stack.pop().and(None),
            (
                ShellContext::SingleQuoted
                | ShellContext::Comment
                | ShellContext::HereDocument(_, false),
                _,
            ) => None,
            (ShellContext::Arithmetic, ')') => context_stack.pop().and(None),
            (ShellContext::Arithmetic, '(') => Some(ShellContext::Arithmetic),
            (ShellContext::Unquoted(Some(terminator)), _) if *terminator == character => {
                context_stack.pop().and(None)
            }
            (_, '\\') => {
                unparsed_text = &following_text[following_text.chars().next()?.len_utf8()..];
                None
            }
            (_, '$') if following_text.starts_with("((") => {
                open_context(ShellContext::Arithmetic, 1)
            }
            (_, '$') if following_text.starts_with('(') => {
                open_context(ShellContext::Unquoted(Some(')')), 1)
            }
            (_, '`') => Some(ShellContext::Unquoted(Some('`'))),
            (ShellContext::Unquoted(_), '(') => Some(ShellContext::Unquoted(Some(')'))),
            (ShellContext::Unquoted(_), '\'') => Some(ShellContext::SingleQuoted),
            (ShellContext::Unquoted(_), '"') => Some(ShellContext::DoubleQuoted),
            (ShellContext::Unquoted(_), '#')
                if previous_character.is_whitespace() || previous_character == ';' =>
            {
                Some(ShellContext::Comment)
            }
            (ShellContext::Unquoted(_), '<')
                if previous_character != '<'
                    && following_text.starts_with('<')
                    && !following_text.starts_with("<<") =>
            {
                pending_documents.insert(0, parse_here_document(&following_text[1..]));
                None
            }
            _ => None,
        };
        context_stack.extend(new_context);
        if character == '\n' && matches!(context_stack.last()?, ShellContext::Unquoted(_)) {
            context_stack.append(&mut pending_documents);
        }
        previous_character = character;
    }
    context_stack.pop()
}

/// Parses the here-document delimiter at the start of `text`, which follows `<<`.
fn parse_here_document(text: &str) -> ShellContext {
    let delimiter = text
        .trim_start_matches(['-', ' '])
        .split(|character: char| character.is_whitespace() || ";|&<>)".contains(character))
        .next()
        .unwrap_or_default();
    ShellContext::HereDocument(
        delimiter.replace(['\'', '"', '\\'], ""),
        !delimiter.contains(['\'', '"', '\\']),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capture_stdout(template: &str, arguments: &[&str]) -> String {
        let script = expand_template(
            template,
            &BTreeMap::from([(
                "v".to_owned(),
                arguments.iter().map(|&argument| argument.to_owned()).collect(),
            )]),
        )
        .unwrap();
        let output =
            std::process::Command::new("bash").args(["-c", &script.to_source()]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn preserves_literal_value_in_every_context() {
        let templates = [
            "printf '%s\\n' {v}",
            "printf '%s\\n' '{v}'",
            "printf '%s\\n' \"{v}\"",
            "printf '%s\\n' \"$(printf %s {v})\"",
            "printf '%s\\n' \"`printf %s '{v}'`\"",
            "# it's {v}\nprintf '%s\\n' {v}",
            "cat <<END\n{v}\nEND",
            "cat <<-'END'\n{v}\n\tEND",
            "true <<END\nit's\nEND\nprintf '%s\\n' {v}",
        ];
        for value in
            ["plain", "", "a  b", "it's \"$HOME\" `echo x` $(echo y); * \\n {v}", "two\nlines"]
        {
            for template in templates {
                assert_eq!(capture_stdout(template, &[value]), format!("{value}\n"), "{template}");
            }
        }
    }

    #[test]
    fn expands_list_and_preserves_other_braces() {
        assert_eq!(capture_stdout("printf '[%s]' {v}", &["a b", "c"]), "[a b][c]");
        assert_eq!(
            capture_stdout("v=1; echo {v} ${v} $(( ({v}) + 1 )) {v} | awk '{print}'", &["7"]),
            "7 1 8 7\n"
        );
    }

    #[test]
    fn rejects_non_integer_in_arithmetic() {
        assert!(
            expand_template(
                "echo $(( {v} ))",
                &BTreeMap::from([("v".to_owned(), vec!["x[1]".to_owned()])])
            )
            .is_err()
        );
    }
}
