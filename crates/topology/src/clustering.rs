//! Clustering coefficients, from a count of triangles.

use cokin_ids::ProteinIndex;
use cokin_network::Adjacency;
use rayon::prelude::*;

/// Computes, per protein, the fraction of neighbour pairs that are adjacent. `None` below degree 2.
pub fn compute_clustering(adjacency: &Adjacency) -> Vec<Option<f64>> {
    let compute_coefficient = |(protein, triangle_count)| {
        let degree = adjacency.get_degree(ProteinIndex::new(protein)) as f64;
        cokin_stats::compute_ratio(2.0 * triangle_count as f64, degree * (degree - 1.0))
    };
    count_triangles(adjacency).into_iter().enumerate().map(compute_coefficient).collect()
}

/// Counts triangles per node in O(edges^1.5), visiting each once from its minimum-degree vertex.
fn count_triangles(adjacency: &Adjacency) -> Vec<u64> {
    let node_count = adjacency.count_nodes();
    let compute_rank =
        |protein: ProteinIndex| (adjacency.get_degree(protein) as u64) << 32 | u64::from(protein.0);
    let forward_neighbors = (0..node_count).into_par_iter().map(ProteinIndex::new).map(|protein| {
        let higher_ranked = adjacency
            .get_neighbors(protein)
            .iter()
            .filter(|&&neighbor| compute_rank(neighbor) > compute_rank(protein));
        higher_ranked.map(|neighbor| neighbor.0).collect()
    });
    let forward_neighbors: Vec<Vec<u32>> = forward_neighbors.collect();

    let chunk_count = 4 * rayon::current_num_threads();
    let triangle_counts = (0..chunk_count).into_par_iter().map(|chunk_index| {
        let (mut triangle_counts, mut is_candidate) =
            (vec![0; node_count], vec![false; node_count]);
        for (first_node, candidates) in
            forward_neighbors.iter().enumerate().skip(chunk_index).step_by(chunk_count)
        {
            candidates.iter().for_each(|&candidate| is_candidate[candidate as usize] = true);
            for &second_node in candidates {
                let mut edge_triangle_count = 0;
                for &third_node in &forward_neighbors[second_node as usize] {
                    let increment = u64::from(is_candidate[third_node as usize]);
                    triangle_counts[third_node as usize] += increment;
                    edge_triangle_count += increment;
                }
                triangle_counts[first_node] += edge_triangle_count;
                triangle_counts[second_node as usize] += edge_triangle_count;
            }
            candidates.iter().for_each(|&candidate| is_candidate[candidate as usize] = false);
        }
        triangle_counts
    });
    let add_counts = |a: Vec<u64>, b: Vec<u64>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
    triangle_counts.reduce_with(add_counts).unwrap_or_default()
}
