//! Specifications of the output files of a step kind.

use cokin_table::TableSchema;

/// Maximum length of an output file or directory name, in bytes. File systems allow 255.
const MAX_NAME_BYTES: usize = 240;

/// An output file, or a pattern of output files, that a step may write.
#[derive(Clone, Copy, Debug)]
pub struct OutputSpec {
    /// File name, with at most one `*` wildcard. A file belongs to the first matching output.
    pub name: &'static str,
    /// Description of the content, for the reference page.
    pub doc: &'static str,
    /// The table schema, if the file is a result table.
    pub schema: Option<&'static TableSchema>,
    /// The [input types](crate::InputType::NAME) for which `@step` resolves to this file.
    pub input_types: &'static [&'static str],
    /// Whether the file is a summary table that is concatenated across a sweep.
    pub is_summary: bool,
    /// Whether the file is a log: an input only if named explicitly, and retained on failure.
    pub is_log: bool,
    /// The notice that is inserted into the file when it becomes stale.
    pub stale_notice: Option<StaleNotice>,
}

/// A notice inserted into an output file to mark it as stale.
#[derive(Clone, Copy, Debug)]
pub struct StaleNotice {
    /// The search string. `text` is inserted after its first occurrence.
    pub anchor: &'static str,
    /// The notice text, in the format of the output file.
    pub text: &'static str,
}

impl OutputSpec {
    /// Wildcard type: in `input_types` it matches any input, and as an input type any file.
    pub const ANY: &str = "any file";

    /// The JSON version of a summary table, written by `write_summary`.
    pub const SUMMARY_JSON: Self =
        Self::new("summary.json", "The statistics of `summary.tsv`, unrounded.");

    /// Creates an output with empty `input_types`.
    pub const fn new(name: &'static str, doc: &'static str) -> Self {
        Self {
            name,
            doc,
            schema: None,
            input_types: &[],
            is_summary: false,
            is_log: false,
            stale_notice: None,
        }
    }

    /// Creates the output specification for the result table declared by `schema`.
    pub const fn from_schema(schema: &'static TableSchema) -> Self {
        Self { schema: Some(schema), ..Self::new(schema.file_name, schema.doc) }
    }

    /// Sets `name` and `doc`, for a table whose schema is shared by several outputs.
    pub const fn with_name(self, name: &'static str, doc: &'static str) -> Self {
        Self { name, doc, ..self }
    }

    /// Makes `@step` resolve to this file for inputs of one of `input_types`.
    pub const fn with_input_types(self, input_types: &'static [&'static str]) -> Self {
        Self { input_types, ..self }
    }

    /// Marks a small TSV table, which is concatenated across a sweep with the params as columns.
    pub const fn with_summary_flag(self) -> Self {
        Self { is_summary: true, ..self }
    }

    /// Sets the stale notice: the engine inserts `text` after `anchor` when the file becomes stale.
    pub const fn with_stale_notice(self, anchor: &'static str, text: &'static str) -> Self {
        Self { stale_notice: Some(StaleNotice { anchor, text }), ..self }
    }

    /// Marks the output as a log file.
    pub const fn with_log_flag(self) -> Self {
        Self { is_log: true, ..self }
    }

    /// Returns whether `name` contains a wildcard and can match multiple files.
    pub fn is_pattern(&self) -> bool {
        self.name.contains('*')
    }

    /// Returns whether the file name `name` matches this output.
    pub fn matches_name(&self, name: &str) -> bool {
        match self.name.split_once('*') {
            Some((prefix, suffix)) => {
                name.strip_prefix(prefix).is_some_and(|remainder| remainder.ends_with(suffix))
            }
            None => name == self.name,
        }
    }

    /// Returns whether the output is valid as an input of `input_type`, which may list
    /// alternatives as "A, B or C".
    pub fn provides_input_type(&self, input_type: &str) -> bool {
        let mut alternatives = input_type.split(", ").flat_map(|names| names.split(" or "));
        (input_type == Self::ANY && !self.is_log)
            || self.input_types.contains(&Self::ANY)
            || alternatives.any(|name| self.input_types.contains(&name))
    }
}

/// Returns whether `name` is a single, non-hidden path component of valid length.
pub fn is_safe_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && !name
            .contains(|character: char| character.is_control() || matches!(character, '/' | '\\'))
}
