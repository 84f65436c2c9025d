"""Scores all pairs of the genes in GENES with go3: Lin's measure and the best-match average, in BP.

Usage: similarity_go3.py OBO GAF GENES

Each line of GENES has an accession and a symbol. go3 identifies genes by symbol.
"""

import sys
from pathlib import Path

import go3


def main(obo_path: str, gaf_path: str, genes_path: str) -> None:
    go3.set_num_threads(2)
    go3.load_go_terms(obo_path)
    annotations = go3.load_gaf(gaf_path, go3.GAFParseOptions(exclude_evidence=["IEA"]))
    counter = go3.build_term_counter(annotations)
    symbols = [line.split("\t")[1] for line in Path(genes_path).read_text().splitlines()]
    scored_symbols, _ = go3.gene_distance_matrix(symbols, "BP", "lin", "bma", counter, "one_minus")
    if len(scored_symbols) != len(symbols):
        sys.exit(f"go3 scored {len(scored_symbols)} of {len(symbols)} genes")


if __name__ == "__main__":
    main(*sys.argv[1:])
