//! The papers' claims and their criteria. `xtask/reproduce/claims.toml` documents the keys.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::metric::Metric;
use crate::project::get_workspace_root;

/// The input dataset of the studies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dataset {
    Shipped,
    Full,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClaimsFile {
    /// The workflows for the shipped data.
    pub shipped: Vec<String>,
    /// The workflows for the full-size data.
    pub full: Vec<String>,
    pub study: Vec<Study>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Study {
    pub title: String,
    pub claim: Vec<Claim>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    #[serde(rename = "what")]
    pub description: String,
    #[serde(default)]
    pub paper: String,
    #[serde(default)]
    shipped: Vec<String>,
    #[serde(default)]
    full: Vec<String>,
    #[serde(rename = "show")]
    template: Option<String>,
    test: Option<Criterion>,
}

/// The condition that a claim's metrics must satisfy.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Criterion {
    /// The first metric is within [`RELATIVE_TOLERANCE`] of this value.
    Near(f64),
    /// The first metric is in this inclusive range.
    Within(f64, f64),
    /// The metrics are strictly descending.
    #[serde(rename = "falling")]
    Descending,
    /// The first metric exceeds the second, and the third, a p-value, is significant.
    Higher,
    /// The third metric, a p-value, is not significant.
    #[serde(rename = "alike")]
    NotSignificant,
}

/// The maximum relative difference from a published value, which used other genomes and databases.
const RELATIVE_TOLERANCE: f64 = 0.15;
const SIGNIFICANCE_LEVEL: f64 = 0.05;

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// The claim has no criterion.
    Informational,
    NeedsFullData,
    Untestable,
}

pub fn load_claims() -> Result<ClaimsFile> {
    let file = "xtask/reproduce/claims.toml";
    toml::from_str(&std::fs::read_to_string(get_workspace_root().join(file))?).context(file)
}

impl Claim {
    /// Returns the formatted metrics and the verdict. Appends the metrics to `collected_metrics`.
    pub fn evaluate_claim(
        &self,
        dataset: Dataset,
        collected_metrics: &mut Vec<Metric>,
    ) -> Result<(String, Verdict)> {
        let queries = if dataset == Dataset::Full && !self.full.is_empty() {
            &self.full
        } else {
            &self.shipped
        };
        if queries.is_empty() {
            let verdict =
                if self.full.is_empty() { Verdict::Untestable } else { Verdict::NeedsFullData };
            return Ok((String::new(), verdict));
        }
        let metrics: Vec<_> =
            queries.iter().map(|query| Metric::from_query(query)).collect::<Result<_>>()?;
        let fill_placeholder =
            |text: String, metric: &Metric| text.replacen("{}", &metric.to_string(), 1);
        let display_text =
            metrics.iter().fold(self.template.clone().unwrap_or("{}".to_owned()), fill_placeholder);
        let verdict = match self.test.map(|criterion| criterion.is_satisfied(&metrics)) {
            Some(true) => Verdict::Passed,
            Some(false) => Verdict::Failed,
            None => Verdict::Informational,
        };
        collected_metrics.extend(metrics);
        Ok((display_text, verdict))
    }
}

impl Criterion {
    /// Returns whether `metrics` satisfy the criterion. Both bounds of a range must satisfy it.
    fn is_satisfied(self, metrics: &[Metric]) -> bool {
        match (self, metrics) {
            (Self::Near(published_value), _) => Self::Within(
                published_value * (1.0 - RELATIVE_TOLERANCE),
                published_value * (1.0 + RELATIVE_TOLERANCE),
            )
            .is_satisfied(metrics),
            (Self::Within(low, high), [first, ..]) => low <= first.low && first.high <= high,
            (Self::Descending, [_, _, ..]) => {
                metrics.windows(2).all(|pair| pair[0].low > pair[1].high)
            }
            (Self::Higher, [a, b, p_value]) => a.low > b.high && p_value.high < SIGNIFICANCE_LEVEL,
            (Self::NotSignificant, [_, _, p_value]) => p_value.low >= SIGNIFICANCE_LEVEL,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_criterion(criterion: Criterion, values: &[f64]) -> bool {
        let to_metric = |&value| Metric { query: String::new(), low: value, high: value };
        criterion.is_satisfied(&values.iter().map(to_metric).collect::<Vec<_>>())
    }

    #[test]
    fn higher_requires_significance_and_direction() {
        assert!(check_criterion(Criterion::Higher, &[9.0, 7.0, 0.01]));
        assert!(!check_criterion(Criterion::Higher, &[9.0, 7.0, 0.65]));
        assert!(!check_criterion(Criterion::Higher, &[7.0, 9.0, 0.01]));
    }

    #[test]
    fn near_accepts_values_within_15_percent() {
        assert_eq!(
            [84.0, 86.0, 116.0].map(|value| check_criterion(Criterion::Near(100.0), &[value])),
            [false, true, false]
        );
    }
}
