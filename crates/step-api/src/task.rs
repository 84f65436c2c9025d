//! A serializable description of one step invocation, which another process can execute.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{BoundInput, InputFile, Params, WorkflowResults};

/// A step kind with its params and input files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Task {
    /// The kind of step.
    pub kind: String,
    /// The non-input keys.
    pub params: Params,
    /// The specified inputs, by key.
    pub inputs: BTreeMap<String, Vec<BoundInput>>,
    /// The results selected by a [`ResultsInput`](crate::ResultsInput) key.
    pub workflow_results: WorkflowResults,
}

impl Task {
    /// Creates a task and assigns each input file its [index](InputFile::file_index).
    pub fn new(
        kind: &str,
        params: Params,
        mut inputs: BTreeMap<String, Vec<BoundInput>>,
        workflow_results: WorkflowResults,
    ) -> Self {
        let files = inputs.values_mut().flatten().flat_map(|bound_input| &mut bound_input.files);
        files.enumerate().for_each(|(file_index, file)| file.file_index = file_index);
        Self { kind: kind.to_owned(), params, inputs, workflow_results }
    }

    /// Iterates over all input files in file index order.
    pub fn iter_files(&self) -> impl Iterator<Item = &InputFile> {
        self.inputs.values().flatten().flat_map(|bound_input| &bound_input.files)
    }
}
