//! Queries a metric from a result table.

use std::fmt;

use anyhow::{Context, Result, bail};

use crate::project::get_workspace_root;

/// The minimum and maximum value in the rows that match a query.
pub struct Metric {
    /// `FILE COLUMN KEY=VALUE...`, with the file under `results/`.
    pub query: String,
    pub low: f64,
    pub high: f64,
}

impl Metric {
    pub fn from_query(query: &str) -> Result<Self> {
        let path =
            get_workspace_root().join("results").join(query.split(' ').next().unwrap_or_default());
        let table = std::fs::read_to_string(path).map_err(Into::into);
        table
            .and_then(|table| Self::from_table(query, &table))
            .with_context(|| format!("cannot evaluate query `{query}`"))
    }

    fn from_table(query: &str, table: &str) -> Result<Self> {
        let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let header = rows.next().unwrap_or_default();
        let find_column = |name: &str| {
            header
                .iter()
                .position(|column_name| *column_name == name)
                .with_context(|| format!("no column `{name}`"))
        };
        let mut tokens = query.split(' ').skip(1);
        let column_index = find_column(tokens.next().unwrap_or_default())?;
        let conditions = tokens.map(|token| {
            let (key, values) = token
                .split_once('=')
                .with_context(|| format!("invalid condition `{token}`: expected KEY=VALUE"))?;
            Ok((find_column(key)?, values))
        });
        let conditions: Vec<_> = conditions.collect::<Result<_>>()?;
        let matches_conditions = |row: &Vec<&str>| {
            conditions
                .iter()
                .all(|&(key_index, values)| values.split('|').any(|value| value == row[key_index]))
        };
        let values =
            rows.filter(matches_conditions).filter_map(|row| row[column_index].parse::<f64>().ok());
        match values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
            Some((low, high)) => Ok(Self { query: query.to_owned(), low, high }),
            None => bail!("no matching row has a numeric value"),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_value = |value: f64| match value {
            0.0.. if value.fract() == 0.0 => cokin_text::format_count(value as u64),
            0.0..0.005 => format!("{value:.1e}"),
            0.0..0.1 => format!("{value:.3}"),
            _ => format!("{value:.2}"),
        };
        match self.low == self.high {
            true => write!(f, "{}", format_value(self.low)),
            false => write!(f, "{}–{}", format_value(self.low), format_value(self.high)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiple_rows_produce_range() {
        let table = "set\tscore\na\t0.25\nb\t0.5\nb\t\nc\t1200\n";
        let format_metric =
            |query| Metric::from_table(query, table).map(|metric| metric.to_string()).ok();
        assert_eq!(format_metric("file score set=c").unwrap(), "1,200");
        assert_eq!(format_metric("file score set=a|b").unwrap(), "0.25–0.50");
        assert_eq!(format_metric("file score set=d"), None);
    }
}
