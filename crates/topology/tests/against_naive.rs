//! Compares the optimized algorithms with naive implementations on seeded random networks.

use cokin_ids::ProteinIndex;
use cokin_network::{Adjacency, Network};
use cokin_topology::{
    Hubs, PathLengths, compute_assortativity, compute_betweenness, compute_clustering,
};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn generate_network(node_count: u32, edge_count: u32, seed: u64) -> Network {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut sample_node = || rng.random_range(0..node_count).to_string();
    Network::from_pairs((0..edge_count).map(|_| (sample_node(), sample_node())))
}

/// Generates networks with densities from forests to near cliques.
fn generate_small_networks() -> impl Iterator<Item = Network> {
    (0..40).map(|seed| generate_network(10 + seed, 4 * (seed % 13) * (1 + seed % 3), seed.into()))
}

/// Returns, per node, its distance from `source` and its number of shortest paths.
fn run_bfs(adjacency: &Adjacency, source: usize) -> Vec<Option<(usize, f64)>> {
    let mut visits = vec![None; adjacency.count_nodes()];
    visits[source] = Some((0, 1.0));
    let mut queue = std::collections::VecDeque::from([source]);
    while let Some(node) = queue.pop_front() {
        let (distance, path_count) = visits[node].expect("a queued node has a distance");
        for neighbor in adjacency
            .get_neighbors(ProteinIndex::new(node))
            .iter()
            .map(|protein| protein.to_usize())
        {
            let visit = visits[neighbor].get_or_insert_with(|| {
                queue.push_back(neighbor);
                (distance + 1, 0.0)
            });
            visit.1 += if visit.0 == distance + 1 { path_count } else { 0.0 };
        }
    }
    visits
}

#[test]
fn path_lengths_match_single_source_bfs() {
    for network in generate_small_networks()
        .chain([generate_network(1300, 1500, 1), generate_network(600, 9000, 2)])
    {
        let adjacency = network.build_adjacency();
        let mut pair_counts = std::collections::BTreeMap::new();
        for source in 0..adjacency.count_nodes() {
            for (distance, _) in run_bfs(&adjacency, source)[..source].iter().flatten() {
                *pair_counts.entry(*distance).or_insert(0) += 1;
            }
        }
        assert!(
            PathLengths::from_adjacency(&adjacency, &|_, _| true).unwrap().iter().eq(pair_counts)
        );
    }
}

#[test]
fn betweenness_matches_definition() {
    for network in generate_small_networks().chain([generate_network(110, 200, 1)]) {
        let (adjacency, node_count) = (network.build_adjacency(), network.get_proteins().len());
        let visits_by_source: Vec<_> =
            (0..node_count).map(|source| run_bfs(&adjacency, source)).collect();
        for (node, score) in
            compute_betweenness(&adjacency, &|_, _| true).unwrap().into_iter().enumerate()
        {
            let compute_dependency = |(a, b): (usize, usize)| {
                let (full_path, prefix, suffix) = (
                    visits_by_source[a][b]?,
                    visits_by_source[a][node]?,
                    visits_by_source[node][b]?,
                );
                (a != node && b != node && prefix.0 + suffix.0 == full_path.0)
                    .then(|| prefix.1 * suffix.1 / full_path.1)
            };
            let expected: f64 = (0..node_count)
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .filter_map(compute_dependency)
                .sum();
            assert!(
                (score - expected).abs() < 1e-9,
                "expected betweenness {expected}, got {score}"
            );
        }
    }
}

#[test]
fn clustering_equals_neighborhood_density() {
    for network in generate_small_networks() {
        let adjacency = network.build_adjacency();
        for (protein, coefficient) in
            network.get_proteins().iter_indices().zip(compute_clustering(&adjacency))
        {
            let neighbors = adjacency.get_neighbors(protein);
            let pairs = neighbors
                .iter()
                .flat_map(|&a| neighbors.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
            assert_eq!(
                coefficient,
                cokin_stats::compute_mean(
                    pairs.map(|(a, b)| network.find_edge(a, b).is_some().into())
                )
            );
        }
    }
}

#[test]
fn results_are_independent_of_thread_count() {
    let network = generate_network(400, 900, 3);
    let (adjacency, report_progress) = (network.build_adjacency(), |_, _| true);
    let run_with_threads = |thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| {
            (
                compute_betweenness(&adjacency, &report_progress),
                Hubs::from_adjacency(&adjacency, 0.1).run_rewiring_test(
                    network.get_edges(),
                    5,
                    1,
                    &report_progress,
                ),
            )
        })
    };
    assert_eq!(run_with_threads(1), run_with_threads(4));
}

#[test]
fn star_is_disassortative_and_cutoff_ties_are_hubs() {
    let star = Network::from_pairs(["a", "b", "c", "d"].map(|leaf| ("hub", leaf)));
    let adjacency = star.build_adjacency();
    assert_eq!(compute_assortativity(&adjacency, star.get_edges()), Some(-1.0));
    assert_eq!(
        [0.0, 0.2, 0.21]
            .map(|hub_fraction| Hubs::from_adjacency(&adjacency, hub_fraction).count_hubs()),
        [0, 1, 5]
    );
}
