//! A validated workflow: its steps and their expanded jobs.

use std::collections::BTreeMap;

use cokin_step_api::{
    BoundInput, CodeIdentity, InputFile, InputKey, InputOrigin, InputShape, Params, Result,
    StepError, StepKind, get_file_stem,
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::SourceText;
use crate::diagnostic::{Span, format_suggestion};

/// An index into [`Plan::steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepIndex(pub usize);

/// An index into [`Plan::jobs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobIndex(pub usize);

/// The steps and jobs of one run.
pub struct Plan {
    /// The workflow's title, which defaults to its file stem.
    pub title: String,
    /// The path of the workflow file, or `None` for a single-step run.
    pub workflow_path: Option<std::path::PathBuf>,
    /// Whether the plan contains jobs for every workflow step, in which case the results of steps
    /// outside the plan are obsolete.
    pub is_full_run: bool,
    /// The workflow's source text.
    pub source_text: SourceText,
    /// The params after `--set`. A swept param maps to the list of its values.
    pub params: Params,
    /// The steps in declaration order.
    pub steps: Vec<PlannedStep>,
    /// The jobs in topological order.
    pub jobs: Vec<Job>,
    /// The rendered non-fatal diagnostics.
    pub warnings: Vec<String>,
}

/// A declared step and its jobs.
pub struct PlannedStep {
    /// Step name, which is a valid directory name.
    pub name: String,
    /// Step kind.
    pub kind: &'static StepKind,
    /// One job per combination of swept values. Empty if the step is excluded from the run.
    pub jobs: Vec<JobIndex>,
    /// The steps that provide its inputs.
    pub dependencies: Vec<StepIndex>,
    pub(crate) span: Span,
    pub(crate) key_spans: Vec<(String, Span)>,
}

/// One run of a step.
pub struct Job {
    /// Index of the job's step.
    pub step_index: StepIndex,
    /// The name and selected value label of each swept param that has multiple values.
    pub sweep: Vec<(String, String)>,
    /// The non-input keys.
    pub params: Params,
    /// The inputs, by key.
    pub inputs: BTreeMap<String, Vec<InputEntry>>,
    /// The code version that determines the result.
    pub identity: CodeIdentity,
    /// The requested compute resources.
    pub resources: Resources,
    /// The jobs that provide its input files.
    pub dependencies: Vec<JobIndex>,
    pub(crate) named_files: Option<Vec<(String, String)>>,
}

/// The compute resources that a step requests. They are not part of a cache key.
#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Resources {
    /// The number of threads.
    #[serde(alias = "threads")]
    pub cpus: Option<std::num::NonZeroUsize>,
    /// Memory for a Slurm job, such as "8G".
    #[serde(alias = "mem")]
    pub memory: Option<String>,
    /// The time limit of a Slurm job, such as "2:00:00".
    pub time: Option<String>,
    /// The Slurm partition.
    pub partition: Option<String>,
    /// The Slurm account.
    pub account: Option<String>,
    /// Additional arguments for `sbatch`.
    pub sbatch: Vec<String>,
    /// Whether to run locally under `--executor slurm`. The default is true for light steps.
    pub local: Option<bool>,
}

/// One entry of an input key's value.
#[derive(Clone, Debug)]
pub struct InputEntry {
    /// The table key or gathered value label, if any.
    pub label: Option<String>,
    /// The source and selection origin of its files.
    pub sources: Vec<(InputSource, InputOrigin)>,
}

/// The source of input files.
#[derive(Clone, Debug)]
pub enum InputSource {
    /// User files, not yet hashed, and the name of their directory.
    Files(Vec<InputFile>, String),
    /// A reference to a job's outputs, selected by input type or by the specified name or stem, and
    /// the column names to apply to them.
    Job(JobIndex, Option<String>, String),
}

impl Job {
    /// Formats the swept values as a directory name, e.g. `set=all,threshold=0.8`. May be empty.
    pub fn format_label(&self) -> String {
        self.sweep.iter().map(|(name, label)| format!("{name}={label}")).join(",")
    }

    /// Iterates over the user files among the inputs.
    pub fn iter_user_files(&self) -> impl Iterator<Item = &InputFile> {
        self.inputs.values().flatten().flat_map(|entry| &entry.sources).flat_map(|(source, _)| {
            match source {
                InputSource::Files(files, _) => &files[..],
                InputSource::Job(..) => &[],
            }
        })
    }
}

impl Plan {
    /// Returns the step of the job at `job_index`.
    pub fn get_step(&self, job_index: JobIndex) -> &PlannedStep {
        &self.steps[self.jobs[job_index.0].step_index.0]
    }

    /// Returns a job's relative result directory, which is also the job name, such as
    /// `network/threshold=0.8`. Returns an empty string for a single-step run, which writes
    /// directly to the output directory.
    pub fn get_job_directory(&self, job_index: JobIndex) -> String {
        match self.jobs[job_index.0].format_label() {
            _ if self.workflow_path.is_none() => String::new(),
            label if label.is_empty() => self.get_step(job_index).name.clone(),
            label => format!("{}/{label}", self.get_step(job_index).name),
        }
    }

    /// Renders `error`, with the source line of `error.key` if it is set.
    pub fn render_error(&self, job_index: JobIndex, error: &StepError) -> String {
        match &error.key {
            Some(key) => self
                .source_text
                .render_error(error, self.get_step(job_index).get_key_span(Some(key))),
            None => error.to_string(),
        }
    }

    /// Binds a job's inputs to files. `get_job_files` returns the outputs of a dependency.
    pub fn bind_inputs<'a>(
        &self,
        job_index: JobIndex,
        get_job_files: impl Fn(JobIndex) -> &'a [InputFile],
    ) -> Result<BTreeMap<String, Vec<BoundInput>>> {
        let mut inputs = BTreeMap::new();
        for (key, entries) in &self.jobs[job_index.0].inputs {
            let Some(input) = self
                .get_step(job_index)
                .kind
                .get_key(key)?
                .as_input()
                .filter(|input| input.shape != InputShape::Results)
            else {
                continue;
            };
            let bound_inputs = self
                .bind_key(input, entries, &get_job_files)
                .map_err(|error| error.with_key(key))?;
            if let Some(invalid_input) = bound_inputs
                .iter()
                .find(|bound_input| input.shape == InputShape::File && bound_input.files.len() > 1)
            {
                return Err(create_file_count_error(key, &invalid_input.files));
            }
            inputs.insert(key.clone(), bound_inputs);
        }
        Ok(inputs)
    }

    fn bind_key<'a>(
        &self,
        input: &InputKey,
        entries: &[InputEntry],
        get_job_files: &impl Fn(JobIndex) -> &'a [InputFile],
    ) -> Result<Vec<BoundInput>> {
        // Each bound input, with its directory name to disambiguate duplicate stems.
        let mut bound_inputs: Vec<(BoundInput, String)> = Vec::new();
        for entry in entries {
            let mut merged_input = BoundInput {
                label: entry.label.clone().unwrap_or_default(),
                is_named: entry.label.is_some(),
                files: Vec::new(),
            };
            for (source, origin) in &entry.sources {
                let (mut files, directory_name) = match source {
                    InputSource::Files(files, directory_name) => {
                        (files.clone(), directory_name.clone())
                    }
                    InputSource::Job(job_index, name, column_names) => {
                        let mut files = self.select_job_files(
                            *job_index,
                            name.as_deref(),
                            &input.name,
                            get_job_files(*job_index),
                        )?;
                        files
                            .iter_mut()
                            .for_each(|file| file.column_names.clone_from(column_names));
                        (files, self.get_step(*job_index).name.clone())
                    }
                };
                files.iter_mut().for_each(|file| file.origin = origin.clone());
                if input.is_labeled && entry.label.is_none() {
                    let bind_single_file = |file: InputFile| BoundInput {
                        label: get_file_stem(&file.name).to_owned(),
                        is_named: false,
                        files: vec![file],
                    };
                    bound_inputs.extend(
                        files
                            .into_iter()
                            .map(|file| (bind_single_file(file), directory_name.clone())),
                    );
                } else {
                    merged_input.files.extend(files);
                }
            }
            if !merged_input.files.is_empty() {
                bound_inputs.push((merged_input, String::new()));
            }
        }
        let duplicate_labels: Vec<_> = bound_inputs
            .iter()
            .map(|(bound_input, _)| bound_input.label.clone())
            .duplicates()
            .collect();
        let disambiguate_label =
            |(bound_input, directory_name): (BoundInput, String)| match !directory_name.is_empty()
                && duplicate_labels.contains(&bound_input.label)
            {
                true => BoundInput { label: directory_name, ..bound_input },
                false => bound_input,
            };
        Ok(bound_inputs.into_iter().map(disambiguate_label).collect())
    }

    /// Selects the `files` that `@step` or `@step.NAME` resolves to.
    fn select_job_files(
        &self,
        job_index: JobIndex,
        name: Option<&str>,
        input_type: &str,
        files: &[InputFile],
    ) -> Result<Vec<InputFile>> {
        let step = self.get_step(job_index);
        let provides_input = |file: &&InputFile| {
            step.kind
                .find_output(&file.name)
                .is_some_and(|output| output.provides_input_type(input_type))
        };
        let selected_files: Vec<_> = match name {
            None => files.iter().filter(provides_input).cloned().collect(),
            Some(name) => {
                let matching_files = files
                    .iter()
                    .filter(|file| file.name == name || get_file_stem(&file.name) == name);
                matching_files
                    .min_by_key(|file| {
                        (file.name != name, !provides_input(file), !file.name.ends_with(".tsv"))
                    })
                    .cloned()
                    .into_iter()
                    .collect()
            }
        };
        if selected_files.is_empty() {
            let description = name.map_or(format!("no file that is {input_type}"), |name| {
                format!("no file `{name}`")
            });
            let hint = format_suggestion(
                name.unwrap_or_default(),
                files.iter().map(|file| get_file_stem(&file.name)),
                "output files",
            );
            return Err(StepError::new(format!("the step `{}` wrote {description}", step.name))
                .with_hint(hint));
        }
        Ok(selected_files)
    }
}

impl PlannedStep {
    pub(crate) fn get_key_span(&self, key: Option<&str>) -> &Span {
        self.key_spans
            .iter()
            .find(|(name, _)| Some(name.as_str()) == key)
            .map_or(&self.span, |(_, span)| span)
    }
}

pub(crate) fn create_file_count_error(key: &str, files: &[InputFile]) -> StepError {
    let names = files.iter().take(3).map(|file| &file.display_path).join(", ");
    let error = StepError::new(format!(
        "`{key}` expects one file, but received {}, including {names}",
        files.len()
    ));
    error.with_hint("specify one of them, as a path or as `@step.NAME`").with_key(key)
}
