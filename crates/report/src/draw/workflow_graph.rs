//! Draws the dependency graph of a workflow.

use cokin_step_api::StepResult;

use super::build_index_map;
use super::svg::{Drawing, Text, truncate_to_width};

const NODE_SIZE: (f64, f64) = (128.0, 40.0);
const NODE_SPACING: (f64, f64) = (148.0, 78.0);

/// Draws the graph from top to bottom. Each element of `steps` holds the runs of one step.
pub fn draw_graph(steps: &[Vec<&StepResult>]) -> Drawing {
    let names: Vec<_> = steps.iter().map(|runs| runs[0].name.as_str()).collect();
    let step_indices = build_index_map(&names);
    let dependencies: Vec<Vec<usize>> = steps
        .iter()
        .map(|runs| {
            runs[0]
                .dependencies
                .iter()
                .filter_map(|name| step_indices.get(&**name).copied())
                .collect()
        })
        .collect();
    let layers = compute_layers(&dependencies);
    let max_layer_size = layers.iter().map(Vec::len).max().unwrap_or(0) as f64;
    let mut drawing =
        Drawing::new(max_layer_size * NODE_SPACING.0, layers.len() as f64 * NODE_SPACING.1 - 34.0);
    // The centre of each node's top edge. A layer is sorted by the mean x of its dependencies.
    let mut top_centres = vec![(0.0, 0.0); steps.len()];
    for (depth, mut layer) in layers.into_iter().enumerate() {
        let compute_barycentre = |step: usize| {
            dependencies[step].iter().map(|&dependency| top_centres[dependency].0).sum::<f64>()
                / dependencies[step].len().max(1) as f64
        };
        layer.sort_by(|&a, &b| compute_barycentre(a).total_cmp(&compute_barycentre(b)));
        let first_column = (max_layer_size - layer.len() as f64 + 1.0) / 2.0;
        for (rank, step) in layer.into_iter().enumerate() {
            top_centres[step] = (
                (first_column + rank as f64) * NODE_SPACING.0,
                2.0 + depth as f64 * NODE_SPACING.1,
            );
        }
    }
    for (dependencies, &(x, y)) in dependencies.iter().zip(&top_centres) {
        for &dependency in dependencies {
            let (start_x, start_y, end_y) =
                (top_centres[dependency].0, top_centres[dependency].1 + NODE_SIZE.1, y - 6.0);
            let curve = format!(
                "M{start_x} {start_y}C{start_x} {} {x} {} {x} {end_y}",
                start_y + 22.0,
                end_y - 22.0
            );
            drawing.add_stroke(&curve, "#8c939b");
            drawing.add_path(&format!("M{x} {y}l-4-7h8z"), r##"fill="#8c939b""##, "");
        }
    }
    for (runs, &(x, y)) in steps.iter().zip(&top_centres) {
        let (left, (width, height)) = (x - NODE_SIZE.0 / 2.0, NODE_SIZE);
        drawing.add_markup(format_args!(
            r##"<rect x="{left}" y="{y}" width="{width}" height="{height}" rx="6" fill="#eef5fa" stroke="#0072b2"/>"##
        ));
        let kind = match runs.len() {
            1 => runs[0].kind.clone(),
            run_count => format!("{} × {run_count}", runs[0].kind),
        };
        let name = truncate_to_width(&runs[0].name, 0.88 * width);
        drawing.add_text(Text::new(&name).with_middle_anchor().with_bold_font(), (x, y + 13.0));
        let muted_style = r##" font-size="11" fill="#57606a""##;
        drawing
            .add_text(Text::new(&kind).with_middle_anchor().with_style(muted_style), (x, y + 28.0));
    }
    drawing
}

/// Groups the steps by the length of their longest dependency chain.
fn compute_layers(dependencies: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut depths = vec![0; dependencies.len()];
    for _ in dependencies {
        for (step, dependencies) in dependencies.iter().enumerate() {
            depths[step] =
                dependencies.iter().map(|&dependency| depths[dependency] + 1).max().unwrap_or(0);
        }
    }
    let collect_layer =
        |depth| (0..dependencies.len()).filter(|&step| depths[step] == depth).collect();
    (0..depths.iter().max().map_or(0, |max_depth| max_depth + 1)).map(collect_layer).collect()
}
