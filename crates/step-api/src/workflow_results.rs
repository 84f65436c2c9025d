//! The results of completed steps, as input to a report.

use serde::{Deserialize, Serialize};

use crate::{InputFile, Note, Params};

/// The results of a workflow. Except for paths, they are in the cache key of a consuming step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WorkflowResults {
    /// The workflow's title, which defaults to its file stem.
    pub title: String,
    /// One entry per step and combination of swept values, in workflow order.
    pub steps: Vec<StepResult>,
}

/// The result of one completed job.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StepResult {
    /// The step's name in the workflow.
    pub name: String,
    /// The job's directory within the output directory, which identifies the job.
    pub directory: String,
    /// Name of the step kind.
    pub kind: String,
    /// The job's swept params and value labels, sorted by param name.
    pub sweep: Vec<(String, String)>,
    /// The non-input keys.
    pub params: Params,
    /// Names of the steps that provide its inputs.
    pub dependencies: Vec<String>,
    /// Pairs of key and input file, in file index order. Only file names and hashes are set.
    pub inputs: Vec<(String, InputFile)>,
    /// The output files.
    pub files: Vec<InputFile>,
    /// The findings, counts and warnings.
    pub notes: Vec<Note>,
}

impl StepResult {
    /// Returns whether any input key of this job references an output of the job `producer`.
    pub fn has_input_from(&self, producer: &Self) -> bool {
        self.inputs.iter().any(|(_, file)| file.producer.as_ref() == Some(&producer.directory))
    }

    /// Returns the output file `name`, if it exists.
    pub fn find_file(&self, name: &str) -> Option<&InputFile> {
        self.files.iter().find(|file| file.name == name)
    }
}
