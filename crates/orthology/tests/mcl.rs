//! Compares the pruned, blocked clustering with a dense double-precision reference.

use cokin_ids::{ProteinIndex, Proteins};
use cokin_network::Network;
use cokin_orthology::run_mcl;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn generate_network(node_count: u32, seed: u64) -> Network {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut generate_edge = |source| {
        let target = (source + rng.random_range(1..8)) % node_count;
        ((ProteinIndex(source), ProteinIndex(target)), rng.random_range(0.1..1.0))
    };
    let (edges, weights) =
        (0..2 * node_count).map(|index| generate_edge(index % node_count)).unzip();
    Network::new(
        &Proteins::from_ids((0..node_count).map(|index| format!("{index:04}"))),
        edges,
        Some(weights),
    )
    .0
}

/// Returns, for each node, the first node with nonzero flow from it after convergence.
fn compute_dense_attractors(network: &Network, inflation: f64) -> Vec<usize> {
    let node_count = network.get_proteins().len();
    let mut flow = vec![vec![0.0f64; node_count]; node_count];
    for (&(node_a, node_b), &weight) in
        network.get_edges().iter().zip(network.get_weights().unwrap())
    {
        for (source, target) in
            [(node_a.to_usize(), node_b.to_usize()), (node_b.to_usize(), node_a.to_usize())]
        {
            (flow[source][target], flow[source][source]) =
                (weight, flow[source][source].max(weight));
        }
    }
    for _ in 0..60 {
        for row in &mut flow {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|value| *value /= total);
        }
        let compute_next_row = |row: &Vec<f64>| {
            let transitions: Vec<_> =
                row.iter().zip(&flow).filter(|(probability, _)| **probability > 1e-12).collect();
            let compute_flow_to = |column: usize| {
                transitions
                    .iter()
                    .map(|(probability, next_row)| *probability * next_row[column])
                    .sum::<f64>()
            };
            (0..node_count).map(|node| compute_flow_to(node).powf(inflation)).collect()
        };
        flow = flow.iter().map(compute_next_row).collect();
    }
    flow.iter().map(|row| row.iter().position(|&value| value > 1e-3).unwrap()).collect()
}

#[test]
fn clusters_match_dense_reference() {
    for (seed, inflation) in (0..9).zip([1.5, 2.0, 4.0].into_iter().cycle()) {
        let network = generate_network(50, seed);
        let attractors = compute_dense_attractors(&network, inflation);
        let clusters = run_mcl(&network, inflation, &|_, _| true).unwrap();
        for members in &clusters {
            let attractor = attractors[members[0].to_usize()];
            let expected = network
                .get_proteins()
                .iter_indices()
                .filter(|protein| attractors[protein.to_usize()] == attractor);
            assert_eq!(*members, expected.collect::<Vec<_>>(), "seed {seed}");
        }
        assert_eq!(clusters.concat().len(), 50);
    }
}

#[test]
fn is_deterministic_and_cancellable() {
    let network = generate_network(600, 1);
    let run_with_threads = |thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| run_mcl(&network, 1.8, &|_, _| true).unwrap())
    };
    assert_eq!(run_with_threads(1), run_with_threads(4));
    assert_eq!(run_mcl(&network, 1.8, &|_, _| false), None);
}
