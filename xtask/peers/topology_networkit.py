"""Prints NetworKit's metrics for a headerless edge list.

Usage: topology_networkit.py EDGES shape|betweenness
"""

import sys

import networkit as nk


def main(path: str, job: str) -> None:
    graph = nk.graphio.EdgeListReader("\t", 0, continuous=False).read(path)
    if job == "betweenness":
        print(max(nk.centrality.Betweenness(graph).run().scores()) / 2)
        return
    print(nk.components.ConnectedComponents(graph).run().numberOfComponents())
    print(sum(nk.centrality.LocalClusteringCoefficient(graph, True).run().scores()))
    # Closeness sums each node's distances, which suffices for the mean path length.
    generalized = nk.centrality.ClosenessVariant.GENERALIZED
    print(sum(nk.centrality.Closeness(graph, False, generalized).run().scores()))


if __name__ == "__main__":
    main(*sys.argv[1:])
