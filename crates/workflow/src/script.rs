//! Analyzes a workflow's shell scripts for referenced params and undeclared input files.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use cokin_step_api::split_placeholders;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, create_diagnostic};
use crate::document::Document;
use crate::expansion::Scope;
use crate::globbing::expand_glob;
use crate::node::Node;

/// The maximum number of values of a list parameter that are checked for existing paths.
const MAX_EXPANSION_COUNT: usize = 100;
const SCRIPT_EXTENSIONS: [&str; 9] = ["py", "r", "sh", "bash", "pl", "awk", "rb", "jl", "js"];
/// Files in these directories are ignored: the step's `version` key tracks installed tools.
const SYSTEM_DIRECTORIES: [&str; 8] =
    ["/bin", "/dev", "/etc", "/opt", "/proc", "/sbin", "/sys", "/usr"];

/// Returns the declared params that `script` references, each as a list of arguments.
pub fn collect_params(
    script: &Node,
    document: &Document,
    scope: &Scope,
) -> Result<serde_json::Map<String, Value>, Diagnostic> {
    let is_declared =
        |path: &&str| document.iter_param_names().any(|name| path.split('.').next() == Some(name));
    let paths = split_placeholders(script.as_str().unwrap_or_default())
        .filter_map(|(_, path)| path)
        .filter(is_declared);
    let format_argument =
        |item: &Node| item.to_text().unwrap_or_else(|| item.to_json().to_string());
    paths
        .map(|path| {
            Ok((
                path.to_owned(),
                scope.resolve_param(path, script)?.as_items().iter().map(format_argument).collect(),
            ))
        })
        .collect()
}

/// Returns a diagnostic for each undeclared file that `script` references, directly or through
/// `params`, with a flag that indicates whether the diagnostic is fatal.
pub fn find_undeclared_files(
    script: &Node,
    params: &Value,
    base_directory: &Path,
    outputs: &[(String, String)],
) -> Vec<(Diagnostic, bool)> {
    let text = script.as_str().unwrap_or_default().replace('>', " > ").replace(['"', '\''], "");
    let tokens: Vec<_> = text
        .split(|character: char| character.is_whitespace() || "`;|&()<=".contains(character))
        .filter(|token| !token.is_empty())
        .collect();
    let is_output = |token: &str| {
        tokens.windows(2).any(|pair| pair == [">", token])
            || outputs.iter().any(|(_, file)| file == token)
    };
    let mut diagnostics = Vec::new();
    for token in tokens.iter().filter(|token| token.contains(['.', '/', '{']) && !is_output(token))
    {
        let (paths, is_fatal) = match token.contains('{') {
            true => (find_paths_through_params(token, params, base_directory), false),
            false if is_literal_input(Path::new(token), base_directory) => {
                (vec![PathBuf::from(token)], is_relative_script(Path::new(token)))
            }
            false => continue,
        };
        for path in paths {
            let path = path.display();
            let message =
                format!("`run` references `{path}`, which is not among the step's inputs");
            let hint = format!(
                "add `inputs.NAME = \"{token}\"` and write `{{in.NAME}}`, so that a change to it runs the step again"
            );
            diagnostics.push((create_diagnostic(&script.span, message, hint), is_fatal));
        }
    }
    diagnostics
}

fn is_literal_input(path: &Path, base_directory: &Path) -> bool {
    base_directory.join(path).is_file() && !is_in_system_directory(path)
}

fn is_in_system_directory(path: &Path) -> bool {
    SYSTEM_DIRECTORIES.iter().any(|directory| path.starts_with(directory))
}

/// Returns whether `path` is a relative path to a script, which cannot be resolved from the scratch
/// directory.
fn is_relative_script(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path.is_relative()
        && SCRIPT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Returns the existing paths that `token` resolves to after substituting the values in `params`
/// for its placeholders.
fn find_paths_through_params(token: &str, params: &Value, base_directory: &Path) -> Vec<PathBuf> {
    let mut texts = vec![String::new()];
    for (literal, name) in split_placeholders(token) {
        texts.iter_mut().for_each(|text| text.push_str(literal));
        let Some(name) = name else { continue };
        let values = params[name].as_array().into_iter().flatten().filter_map(Value::as_str);
        let join_value =
            |value: &str| texts.iter().map(|text| format!("{text}{value}")).collect::<Vec<_>>();
        texts = values.flat_map(join_value).take(MAX_EXPANSION_COUNT).collect();
    }
    let find_path = |text: &String| {
        // A program may interpret `{db}/nr` as the path prefix of a set of database files.
        let patterns = [Some(text.clone()), text.starts_with('/').then(|| format!("{text}.*"))];
        let mut matches = patterns
            .into_iter()
            .flatten()
            .flat_map(|pattern| expand_glob(base_directory, &pattern));
        matches.find_map(|paths| paths.into_iter().next()).filter(|path| is_data(path, text))
    };
    texts.iter().filter(|text| !text.is_empty()).filter_map(find_path).collect()
}

/// Returns whether `path`, specified as `text`, is a data file or directory rather than an
/// installed program.
fn is_data(path: &Path, text: &str) -> bool {
    path.metadata().is_ok_and(|metadata| match metadata.is_dir() {
        true => text.starts_with('/') && text.len() > 1,
        false => {
            let is_program =
                metadata.permissions().mode() & 0o111 != 0 && is_in_system_directory(path);
            metadata.is_file() && text.contains(['.', '/']) && !is_program
        }
    })
}
