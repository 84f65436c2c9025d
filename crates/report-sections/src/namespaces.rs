//! Labels the GO namespaces in charts.

use cokin_report_model::{Block, Section, Table};

/// Expands the GO namespace codes in every chart of `section`.
pub fn expand_chart_labels(section: &mut Section) {
    for block in &mut section.blocks {
        if let Block::Chart(chart) = block {
            expand_namespace_labels(&mut chart.table);
        }
    }
}

/// Replaces GO namespace codes with full names, and sorts the rows in a fixed namespace order.
fn expand_namespace_labels(table: &mut Table) {
    const NAMESPACE_LABELS: [(&str, &str); 3] =
        [("mf", "Molecular function"), ("bp", "Biological process"), ("cc", "Cellular component")];
    let Some(column) = table.find_column_index("namespace") else { return };
    let find_namespace_index = |cell: &str| NAMESPACE_LABELS.iter().position(|name| name.0 == cell);
    let sorted_table = table.to_sorted(|row| {
        find_namespace_index(row.get_cell(column)).unwrap_or(NAMESPACE_LABELS.len())
    });
    *table = sorted_table.map_column("namespace", |cell| {
        find_namespace_index(cell).map_or(cell, |index| NAMESPACE_LABELS[index].1).to_owned()
    });
}
