//! Formats the owner identifier of an output file: the workflow or subcommand invocation that can
//! regenerate the file.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use cokin_step_api::ResourceClass;
use cokin_store::Digest;
use cokin_workflow::Plan;
use serde_json::json;

/// Returns `workflow_path` relative to `output_directory`, so that the owner identifier is
/// unchanged when the project is copied.
pub fn format_workflow_owner(workflow_path: &Path, output_directory: &Path) -> io::Result<String> {
    let (target, base) = (fs::canonicalize(workflow_path)?, fs::canonicalize(output_directory)?);
    let pairs = target.components().zip(base.components());
    let common_count = pairs.take_while(|(left, right)| left == right).count();
    let ascent = base.components().skip(common_count).map(|_| Component::ParentDir);
    let relative_path: PathBuf = ascent.chain(target.components().skip(common_count)).collect();
    Ok(relative_path.display().to_string())
}

/// Returns the owner identifier for the single-step `plan`. Invocations with the same step kind and
/// input paths have the same owner, so an invocation with a different threshold replaces the
/// previous results.
pub fn format_call_owner(plan: &Plan) -> String {
    let (job, kind) = (&plan.jobs[0], plan.steps[0].kind);
    let input_paths: Vec<_> = job.iter_user_files().map(|file| &file.display_path).collect();
    // For these step kinds, the effective input is a script or URL in the parameters.
    let has_input_in_params =
        matches!(kind.resource_class, ResourceClass::Program | ResourceClass::Fetch);
    let identity = json!([input_paths, has_input_in_params.then_some(&job.params)]);
    format!("cokin {} {}", kind.name, Digest::hash_bytes(identity.to_string()))
}
