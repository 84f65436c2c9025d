//! Finds the jobs whose results a view joins, using the recorded producer of each input.

use cokin_step_api::{StepResult, WorkflowResults};

/// Returns whether input `key` of the job `consumer` is an output of the job `producer`.
fn consumes_output(consumer: &StepResult, key: &str, producer: &StepResult) -> bool {
    let mut inputs = consumer.inputs.iter();
    inputs.any(|(input_key, file)| {
        input_key == key && file.producer.as_ref() == Some(&producer.directory)
    })
}

/// Returns the job of `kind` that wrote the input `key` of `run`.
pub fn find_upstream_run<'a>(
    workflow_results: &'a WorkflowResults,
    run: &StepResult,
    key: &str,
    kind: &str,
) -> Option<&'a StepResult> {
    workflow_results
        .steps
        .iter()
        .find(|producer| producer.kind == kind && consumes_output(run, key, producer))
}

/// Returns the first job of `kind` whose input `key` is an output of `run`. Jobs with the same
/// `column` parameter as `run` take precedence.
pub fn find_downstream_run<'a>(
    workflow_results: &'a WorkflowResults,
    run: &StepResult,
    key: &str,
    kind: &str,
) -> Option<&'a StepResult> {
    let consumers = workflow_results
        .steps
        .iter()
        .filter(|consumer| consumer.kind == kind && consumes_output(consumer, key, run));
    consumers.min_by_key(|consumer| consumer.params.get("column") != run.params.get("column"))
}

/// Returns the job of `kind` that produces an input of `run`, or an input of a job that consumes an
/// output of `run`.
pub fn find_supplying_run<'a>(
    workflow_results: &'a WorkflowResults,
    run: &StepResult,
    kind: &str,
) -> Option<&'a StepResult> {
    let jobs = workflow_results.steps.iter();
    let consumers = [run].into_iter().chain(jobs.clone().filter(|job| job.has_input_from(run)));
    let mut suppliers =
        consumers.flat_map(|consumer| jobs.clone().filter(|job| consumer.has_input_from(job)));
    suppliers.find(|supplier| supplier.kind == kind)
}
