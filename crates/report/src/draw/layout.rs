//! Lays out a small graph so that Euclidean distances approximate graph distances.
//!
//! Minimises stress by pairwise relaxation, in O(n²) time per iteration. The layout is
//! deterministic: it uses no random numbers.

use std::collections::VecDeque;

use super::svg::Point;

const ITERATION_COUNT: i32 = 14;
/// The approximate minimum distance between nodes in the final layout.
const MIN_NODE_DISTANCE: f64 = 0.8;

/// Returns the node positions, in units of the shortest edge, with the origin at the top left.
pub fn compute_layout(node_count: usize, edges: &[(usize, usize)]) -> Vec<Point> {
    let distances = compute_distances(node_count, edges);
    let max_distance = distances.iter().flatten().fold(1.0, |a, &b| f64::max(a, b));
    // The initial positions lie on a Fermat spiral.
    let compute_spiral_point = |i: f64| (i.sqrt() * (2.4 * i).cos(), i.sqrt() * (2.4 * i).sin());
    let mut positions: Vec<_> =
        (0..node_count).map(|i| compute_spiral_point(i as f64 + 0.5)).collect();
    for iteration in 0..ITERATION_COUNT {
        let progress = f64::from(iteration) / f64::from(ITERATION_COUNT - 1);
        let step_size = (max_distance * max_distance).powf(1.0 - progress) * 0.1f64.powf(progress);
        for (a, b) in iter_pairs(node_count) {
            let target_distance = distances[a][b];
            relax_pair(
                &mut positions,
                (a, b),
                target_distance,
                (step_size / (target_distance * target_distance)).min(1.0),
            );
        }
    }
    for (a, b) in (0..6).flat_map(|_| iter_pairs(node_count)) {
        if (positions[a].0 - positions[b].0).powi(2) + (positions[a].1 - positions[b].1).powi(2)
            < MIN_NODE_DISTANCE.powi(2)
        {
            relax_pair(&mut positions, (a, b), MIN_NODE_DISTANCE, 1.0);
        }
    }
    align_principal_axis(&mut positions);
    positions
}

/// Yields each unordered pair once, ordered so that the pairs of one node are not consecutive.
fn iter_pairs(node_count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..node_count)
        .rev()
        .flat_map(move |offset| (0..node_count - offset).map(move |a| (a, a + offset)))
}

fn relax_pair(
    positions: &mut [Point],
    (a, b): (usize, usize),
    target_distance: f64,
    strength: f64,
) {
    let (dx, dy) = (positions[a].0 - positions[b].0, positions[a].1 - positions[b].1);
    let distance = (dx * dx + dy * dy).sqrt().max(1e-9);
    let correction = strength * (distance - target_distance) / (2.0 * distance);
    positions[a] = (positions[a].0 - correction * dx, positions[a].1 - correction * dy);
    positions[b] = (positions[b].0 + correction * dx, positions[b].1 + correction * dy);
}

/// Returns the lengths of the breadth-first paths between all nodes. Edge length grows with degree,
/// which expands cliques. Unreachable nodes get a distance just above the row's maximum.
fn compute_distances(node_count: usize, edges: &[(usize, usize)]) -> Vec<Vec<f64>> {
    let mut neighbours = vec![Vec::new(); node_count];
    for &(a, b) in edges {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let compute_length_weight =
        |adjacent_nodes: &Vec<usize>| 0.9 + 0.4 * (adjacent_nodes.len() as f64).sqrt();
    let length_weights: Vec<_> = neighbours.iter().map(compute_length_weight).collect();
    let compute_distance_row = |source: usize| {
        let (mut row, mut queue) = (vec![f64::NAN; node_count], VecDeque::from([source]));
        row[source] = 0.0;
        while let Some(node) = queue.pop_front() {
            for &neighbour in &neighbours[node] {
                if row[neighbour].is_nan() {
                    row[neighbour] =
                        row[node] + (length_weights[node] * length_weights[neighbour]).sqrt();
                    queue.push_back(neighbour);
                }
            }
        }
        let unreachable_distance =
            row.iter().fold(0.6 * (node_count as f64).sqrt(), |a, &b| a.max(b)) + 1.0;
        row.into_iter()
            .map(|distance| if distance.is_nan() { unreachable_distance } else { distance })
            .collect()
    };
    (0..node_count).map(compute_distance_row).collect()
}

/// Rotates the principal axis to the horizontal, and translates the bounding box to the origin.
fn align_principal_axis(positions: &mut [Point]) {
    let sum_over_points =
        |compute_term: &dyn Fn(&Point) -> f64| positions.iter().map(compute_term).sum::<f64>();
    let (x, y) = (
        sum_over_points(&|point| point.0) / positions.len() as f64,
        sum_over_points(&|point| point.1) / positions.len() as f64,
    );
    let covariance = sum_over_points(&|point| (point.0 - x) * (point.1 - y));
    let variance_difference =
        sum_over_points(&|point| (point.0 - x).powi(2) - (point.1 - y).powi(2));
    let (sin, cos) = ((2.0 * covariance).atan2(variance_difference) / 2.0).sin_cos();
    positions
        .iter_mut()
        .for_each(|point| *point = (point.0 * cos + point.1 * sin, point.1 * cos - point.0 * sin));
    let corner = positions
        .iter()
        .fold((f64::MAX, f64::MAX), |a, point| (a.0.min(point.0), a.1.min(point.1)));
    positions.iter_mut().for_each(|point| *point = (point.0 - corner.0, point.1 - corner.1));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lays_out_path_nodes_in_order() {
        let positions = compute_layout(4, &[(2, 0), (0, 3), (3, 1)]);
        let x_coordinates = [2, 0, 3, 1].map(|node| positions[node].0);
        assert!(
            x_coordinates.is_sorted() || x_coordinates.iter().rev().is_sorted(),
            "{positions:?}"
        );
    }

    #[test]
    fn clique_nodes_do_not_overlap() {
        let positions = compute_layout(60, &iter_pairs(60).collect::<Vec<_>>());
        let compute_distance = |(a, b): (usize, usize)| {
            (positions[a].0 - positions[b].0).hypot(positions[a].1 - positions[b].1)
        };
        assert!(iter_pairs(60).all(|pair| compute_distance(pair) > 0.6));
    }
}
