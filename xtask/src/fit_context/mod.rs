//! Fits the models of `gene-context` to E. coli's pathways, and cross-validates them.

mod dataset;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use cokin_gene_context::Model;
use cokin_stats::{LogisticFit, Ranking};
use cokin_text::format_count;

use self::dataset::{COMPLEX, Dataset, FOLD_COUNT, PATHWAY, Pair};
use crate::project::{build_cokin, get_workspace_root, run_command};

/// The index of the operon feature in the feature vector.
const OPERON_FEATURE: usize = 1;
/// The maximum allowed deviation from a built-in coefficient. DIAMOND versions differ in a small
/// number of hits.
const TOLERANCE: f64 = 0.05;
/// The minimal ridge penalty that keeps the coefficient of an all-zero feature at 0.
const RIDGE_PENALTY: f64 = 1e-6;
/// The precision threshold on pathway labels at which the linked proteins are counted.
const TARGET_PRECISION: f64 = 0.8;

#[derive(clap::Args)]
pub struct Args {
    /// The directory of the full-size data (see docs/data.md)
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Reads the results of workflows/ecoli-context.toml at `min-score=0`, instead of running it
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
}

pub fn fit_models(args: &Args) -> Result<()> {
    let default_directory = get_workspace_root().join("results/fit-context");
    if args.results.is_none() {
        let mut command = Command::new(build_cokin()?);
        command.current_dir(get_workspace_root()).args(["run", "workflows/ecoli-context.toml"]);
        command
            .args(["context", "self-hits", "--set=min-score=0", "--out"])
            .arg(&default_directory);
        run_command(
            command.arg(format!("--set=data={}", std::path::absolute(&args.data)?.display())),
        )?;
    }
    let results_directory = args.results.as_ref().unwrap_or(&default_directory);
    let mut dataset = Dataset::load_results(&args.data, results_directory)?;

    println!("| Model | Coefficients | Complexes | Pathways | Linked | Precision at 0.5 |");
    println!("|---|---|---|---|---|---|");
    let with_operons = evaluate_model("With operons", &dataset);
    dataset.pairs.retain_mut(|pair| {
        pair.features[OPERON_FEATURE] = 0.0;
        pair.features[1..].iter().any(|&feature| feature > 0.0)
    });
    let without_operons = evaluate_model("Without operons", &dataset);
    for (fitted, shipped) in
        [(with_operons, Model::WITH_OPERONS), (without_operons, Model::WITHOUT_OPERONS)]
    {
        let is_close = fitted.0.iter().zip(shipped.0).all(|(a, b)| (a - b).abs() <= TOLERANCE);
        ensure!(is_close, "fitted {fitted:.2?}, but crates/gene-context has {shipped:.2?}");
    }
    Ok(())
}

/// Prints the cross-validated metrics of a model on `dataset`, and returns the model fitted to all
/// pairs.
fn evaluate_model(name: &str, dataset: &Dataset) -> Model {
    let fit_without_folds = |excluded_folds: &[usize]| {
        let is_training = |pair: &&Pair| {
            pair.proteins.iter().all(|&protein| !excluded_folds.contains(&dataset.folds[protein]))
        };
        let pairs = dataset.pairs.iter().filter(is_training);
        let examples: Vec<_> = pairs
            .filter_map(|pair| Some((pair.features, f64::from(pair.labels[PATHWAY]?))))
            .collect();
        Model(LogisticFit::new(&examples, RIDGE_PENALTY).get_coefficients())
    };
    let model = fit_without_folds(&[]);
    // Each pair is scored by a model whose training set excludes the folds of both proteins.
    let fold_models: Vec<Vec<_>> = (0..FOLD_COUNT)
        .map(|high| (0..=high).map(|low| fit_without_folds(&[high, low])).collect())
        .collect();
    let score_pair = |pair: &Pair| {
        let [first, second] = pair.proteins.map(|protein| dataset.folds[protein]);
        fold_models[first.max(second)][first.min(second)].compute_probability(&pair.features)
    };
    let mut ranking: Vec<_> = dataset.pairs.iter().map(|pair| (score_pair(pair), pair)).collect();
    ranking.sort_by(|left, right| right.0.total_cmp(&left.0));

    let [complex_precision, pathway_precision] = [COMPLEX, PATHWAY].map(|kind| {
        let [true_scores, false_scores] = [true, false].map(|label| {
            let rows = ranking.iter().filter(|(_, pair)| pair.labels[kind] == Some(label));
            rows.map(|(score, _)| *score).collect()
        });
        let positive_count = dataset.positive_counts[kind];
        Ranking::new(true_scores, false_scores).compute_average_precision(positive_count)
    });
    let (mut true_count, mut judged_count) = (0.0, 0.0);
    let (mut cutoff_index, mut confident_precision) = (0, 0.0);
    for (index, &(score, pair)) in ranking.iter().enumerate() {
        let Some(label) = pair.labels[PATHWAY] else { continue };
        (true_count, judged_count) = (true_count + f64::from(label), judged_count + 1.0);
        if true_count / judged_count >= TARGET_PRECISION {
            cutoff_index = index + 1;
        }
        if score >= 0.5 {
            confident_precision = true_count / judged_count;
        }
    }
    let linked_proteins: HashSet<_> =
        ranking[..cutoff_index].iter().flat_map(|(_, pair)| pair.proteins).collect();
    println!(
        "| {name} | {:.2?} | {:.3} | {:.3} | {} | {confident_precision:.3} |",
        model.0,
        complex_precision.unwrap_or(f64::NAN),
        pathway_precision.unwrap_or(f64::NAN),
        format_count(linked_proteins.len()),
    );
    model
}
