"""Prints igraph's metrics for a headerless edge list, with cokin's metric names.

Usage: topology_igraph.py EDGES [shape] [betweenness] [degrees]
"""

import json
import sys

import igraph


def main(path: str, *jobs: str) -> None:
    graph = igraph.Graph.Read_Ncol(path, weights=False, directed=False).simplify()
    metrics: dict[str, float] = {"nodes": graph.vcount(), "edges": graph.ecount()}
    if "shape" in jobs:
        # One histogram gives both the mean and the diameter.
        histogram = graph.path_length_hist(directed=False)
        bins = [(start, count) for start, _, count in histogram.bins() if count]
        metrics |= {
            "components": len(graph.connected_components()),
            "mean_clustering": graph.transitivity_avglocal_undirected(mode="nan"),
            "mean_path": sum(length * count for length, count in bins) / histogram.n,
            "diameter": bins[-1][0],
        }
    if "betweenness" in jobs:
        metrics["max_betweenness"] = max(graph.betweenness())
    if "degrees" in jobs:
        power_law = igraph.power_law_fit(graph.degree(), method="discrete", p_precision=0.5)
        metrics |= {
            "assortativity": graph.assortativity_degree(),
            "power_law_alpha": power_law.alpha,
            "power_law_xmin": power_law.xmin,
            "power_law_ks": power_law.D,
        }
    print(json.dumps(metrics))


if __name__ == "__main__":
    main(*sys.argv[1:])
