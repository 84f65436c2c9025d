//! The snapshot of the last accepted metric values.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::claims::Dataset;
use super::metric::Metric;
use crate::project::get_workspace_root;

/// The maximum relative change of a metric, since `ln` and `exp` differ slightly across platforms.
/// It corresponds to less than 1 in every count that the studies produce.
const RELATIVE_TOLERANCE: f64 = 1e-6;

fn get_snapshot_path(dataset: Dataset) -> PathBuf {
    let name = if dataset == Dataset::Full { "full" } else { "shipped" };
    get_workspace_root().join(format!("xtask/reproduce/expected-{name}.json"))
}

fn index_by_query(metrics: &[Metric]) -> BTreeMap<String, [f64; 2]> {
    metrics.iter().map(|metric| (metric.query.clone(), [metric.low, metric.high])).collect()
}

pub fn write_snapshot(dataset: Dataset, metrics: &[Metric]) -> Result<()> {
    let format_line = |(query, bounds)| format!("  {query:?}: {bounds:?}");
    let lines: Vec<_> = index_by_query(metrics).into_iter().map(format_line).collect();
    Ok(fs::write(get_snapshot_path(dataset), format!("{{\n{}\n}}\n", lines.join(",\n")))?)
}

pub fn check_snapshot(dataset: Dataset, metrics: &[Metric]) -> Result<()> {
    let (expected, actual) =
        (serde_json::from_slice(&fs::read(get_snapshot_path(dataset))?)?, index_by_query(metrics));
    let mismatches = find_mismatches(&expected, &actual);
    ensure!(
        mismatches.is_empty(),
        "metrics differ from the snapshot:\n{}\nIf this is intended, rerun with --accept and commit the change.",
        mismatches.join("\n")
    );
    println!("All {} metrics match the snapshot.", actual.len());
    Ok(())
}

fn find_mismatches(
    expected: &BTreeMap<String, [f64; 2]>,
    actual: &BTreeMap<String, [f64; 2]>,
) -> Vec<String> {
    let is_close = |expected_value: f64, actual_value: f64| {
        (expected_value - actual_value).abs() <= RELATIVE_TOLERANCE * expected_value.abs()
    };
    let describe_mismatch = |(query, actual_value): (&String, &[f64; 2])| match expected.get(query)
    {
        Some(expected_value)
            if is_close(expected_value[0], actual_value[0])
                && is_close(expected_value[1], actual_value[1]) =>
        {
            None
        }
        Some(expected_value) => {
            Some(format!("  {query}: expected {expected_value:?}, found {actual_value:?}"))
        }
        None => Some(format!("  {query}: missing from the snapshot")),
    };
    actual.iter().filter_map(describe_mismatch).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn detects_edge_count_off_by_one() {
        let build_metrics = |count| [("edges".to_owned(), [count; 2])].into();
        assert!(super::find_mismatches(&build_metrics(6501.0), &build_metrics(6501.0)).is_empty());
        assert_eq!(super::find_mismatches(&build_metrics(6501.0), &build_metrics(6502.0)).len(), 1);
    }
}
