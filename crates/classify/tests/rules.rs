//! Tests of the classification methods on small, manually verifiable networks.

use cokin_classify::{
    Association, Graph, HoldOut, Labels, Method, Scores, TestSubset, Trial, Validation,
    predict_categories,
};
use cokin_network::Network;

/// Parses `edges` such as `a-b` and `labels` such as `a:XY`. The categories are X, Y and Z.
fn build_fixture(edges: &str, labels: &str) -> (Network, Labels) {
    let network = Network::from_pairs(edges.split(' ').filter_map(|edge| edge.split_once('-')));
    let categories = network.get_proteins().iter_indices().map(|protein| {
        let label_text = labels
            .split(' ')
            .find_map(|label| label.strip_prefix(network.get_proteins().get_label(protein)));
        label_text.unwrap_or("").split("").collect::<Vec<_>>()
    });
    let labels = Labels::new(["X", "Y", "Z"], categories);
    (network, labels)
}

fn format_predictions(edges: &str, labels: &str, method: Method) -> Vec<String> {
    let (network, labels) = build_fixture(edges, labels);
    let format_prediction = |prediction: cokin_classify::Prediction| {
        let protein = network.get_proteins().get_label(prediction.protein);
        format!(
            "{protein} {} {:.2} {}",
            labels.get_name(prediction.category),
            prediction.score,
            prediction.method.get_name()
        )
    };
    predict_categories(&Graph::new(&network), &labels, method)
        .into_iter()
        .map(format_prediction)
        .collect()
}

fn run_validation(edges: &str, labels: &str, hold_out: HoldOut, method: Method) -> Scores {
    let (network, labels) = build_fixture(edges, labels);
    let graph = Graph::new(&network);
    let trials = [Trial::MethodOnSubset(method, TestSubset::All)];
    Validation::new(&graph, &labels, hold_out)
        .run_trials(&trials, 20, 1, &|_, _| true)
        .unwrap()
        .remove(0)
}

#[test]
fn auto_falls_back_from_neighbors_to_cluster() {
    let actual = format_predictions("a-b b-c d-e", "a:X", Method::Auto);
    assert_eq!(actual, ["b X 1.00 majority-neigh", "c X 1.00 majority-clust"]);
}

#[test]
fn splits_vote_between_two_categories() {
    assert_eq!(
        format_predictions("a-d b-d", "a:XY b:Y", Method::Auto),
        ["d Y 0.75 majority-neigh"]
    );
}

#[test]
fn paper_method_depends_on_cluster_category_count() {
    let actual = format_predictions("a-b c-d d-e f-g", "a:X c:Y d:X", Method::Paper);
    let method_names: Vec<_> = actual.iter().filter_map(|line| line.rsplit(' ').next()).collect();
    assert_eq!(
        method_names,
        ["majority-clust", "neigh-connect", "sample-connect", "sample-connect"]
    );
}

#[test]
fn sample_neigh_uses_partner_distribution() {
    // X has two links to Y and one to Z. Without a classified partner, X is predicted itself.
    let actual =
        format_predictions("a-b a-c a-d a-e f-g", "a:X b:Y c:Y d:Z f:X", Method::SampleNeigh);
    assert_eq!(actual, ["e Y 0.67 sample-neigh", "g X 1.00 sample-neigh"]);
}

#[test]
fn unseen_degree_uses_global_distribution() {
    let actual = format_predictions("a-d b-d c-d", "a:X b:Y c:Y", Method::SampleConnect);
    assert_eq!(actual, ["d Y 0.67 sample-connect"]);
}

#[test]
fn excludes_held_out_label_from_votes() {
    for method in Method::ALL.into_iter().filter(|&method| method != Method::SampleUnif) {
        assert_eq!(
            run_validation("a-b", "a:X b:Y", HoldOut::Proteins, method).compute_accuracy(),
            Some(0.0)
        );
    }
}

#[test]
fn tie_scores_expected_accuracy() {
    // A held-out X has the neighbours X and Y; the held-out Y has only X.
    let clique = "a-b a-c b-c";
    let scores = run_validation(clique, "a:X b:X c:Y", HoldOut::Proteins, Method::MajorityNeigh);
    assert!(scores.compute_accuracies().iter().all(|accuracy| [0.0, 0.5].contains(accuracy)));
    assert!(scores.compute_accuracy() > Some(0.0));
}

#[test]
fn held_out_cluster_has_no_vote_prediction() {
    let compute_scores =
        |method| run_validation("a-b c-d", "a:X b:X c:Y d:Y", HoldOut::Components, method);
    assert_eq!(
        (
            compute_scores(Method::Auto).compute_accuracy(),
            compute_scores(Method::Auto).compute_coverage()
        ),
        (None, Some(0.0))
    );
    assert_eq!(compute_scores(Method::SampleConnect).compute_accuracy(), Some(0.0));
}

#[test]
fn pure_cluster_requires_common_category() {
    let (network, labels) = build_fixture("a-b b-c c-d e-f", "a:X b:X c:Y e:XY f:Y");
    let clusters =
        Association { graph: &Graph::new(&network), labels: &labels }.summarize_clusters();
    let purities: Vec<_> =
        clusters.iter().map(|cluster| (cluster.purity, cluster.is_pure)).collect();
    assert_eq!(purities, [(Some(2.0 / 3.0), false), (Some(1.0), true)]);
}
