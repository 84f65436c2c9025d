//! Tests of the reported accuracy estimates.

use cokin_classify::{Graph, Labels, Method, ReliabilitySettings, predict_categories};
use cokin_network::Network;

/// Builds 40 clusters, each with three paralogs of category X, three of category Y, and two links
/// from X to Y. The target `stranger` is linked to one protein of category X, and the target
/// `relative` to one paralog of category X. Returns the estimated accuracies of the two targets.
fn estimate_accuracies(has_flags: bool, rename_protein: fn(&str) -> String) -> [String; 2] {
    let (mut paralog_pairs, mut other_pairs) = (Vec::new(), Vec::new());
    for index in 0..40 {
        let format_id = |name| format!("{name}{index}");
        paralog_pairs.extend(
            [["Xa", "Xb"], ["Xb", "Xc"], ["Xa", "Xc"], ["Ya", "Yb"], ["Yb", "Yc"], ["Ya", "Yc"]]
                .map(|pair| pair.map(format_id)),
        );
        other_pairs.extend([["Xa", "Ya"], ["Xb", "Yb"]].map(|pair| pair.map(format_id)));
    }
    paralog_pairs.push(["relative", "Xa0"].map(String::from));
    other_pairs.push(["stranger", "Xa1"].map(String::from));
    let build_network = |pairs: &[[String; 2]]| {
        Network::from_pairs(
            pairs.iter().map(|[left, right]| (rename_protein(left), rename_protein(right))),
        )
    };
    let network = build_network(&[&paralog_pairs[..], &other_pairs].concat());
    let flags = network.flag_shared_edges(&build_network(&paralog_pairs));
    let proteins = network.get_proteins();
    let categories =
        proteins.iter_indices().map(|protein| proteins.get_label(protein).matches(['X', 'Y']));
    let labels = Labels::new(["X", "Y"], categories);

    let graph = Graph::with_paralogs(&network, has_flags.then_some(&flags));
    let predictions = predict_categories(&graph, &labels, Method::Auto);
    let settings = ReliabilitySettings { method: Method::Auto, split_count: 100, seed: 1 };
    let reliabilities =
        settings.estimate_reliabilities(&graph, &labels, &predictions, &|_, _| true).unwrap();
    ["stranger", "relative"].map(|id| {
        let index = predictions
            .iter()
            .position(|prediction| proteins.get_label(prediction.protein) == rename_protein(id));
        format!("{:.6}", reliabilities[index.unwrap()].margin_accuracy.unwrap().value)
    })
}

#[test]
fn accuracy_without_classified_paralog_uses_family_holdout() {
    // With entire families held out, all 160 test proteins are misclassified. With single proteins
    // held out, all 240 are classified correctly. The accuracies are therefore 0.5 / 161 and 240.5
    // / 241.
    assert_eq!(estimate_accuracies(true, str::to_owned), ["0.003106", "0.997925"]);
    assert_eq!(estimate_accuracies(false, str::to_owned), ["0.997925"; 2]);
}

#[test]
fn accuracy_is_independent_of_protein_ids() {
    let reverse_id = |id: &str| id.chars().rev().collect();
    assert_eq!(estimate_accuracies(true, reverse_id), estimate_accuracies(true, str::to_owned));
}
