"""Samples 10,000 pairs of annotated BP terms, and scores them with goatools.

Usage: similarity_goatools.py OBO GAF

Writes terms.tsv, and lin.tsv, resnik.tsv (both over is_a alone) and wang.tsv.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from goatools.obo_parser import GODag
from goatools.semantic import TermCounts, lin_sim, resnik_sim
from goatools.semsim.termwise.wang import SsWang

PAIR_COUNT = 10_000
BP_ROOT = "GO:0008150"


def read_annotations(gaf_path: str) -> dict[str, set[str]]:
    """Returns each protein's BP terms, excluding NOT, IEA and the root, as in cokin."""
    terms: dict[str, set[str]] = defaultdict(set)
    for line in Path(gaf_path).read_text().splitlines():
        if not line.startswith("!"):
            _, protein, _, qualifier, term, _, evidence_code, _, aspect, *_ = line.split("\t")
            if (
                aspect == "P"
                and evidence_code != "IEA"
                and "NOT" not in qualifier
                and term != BP_ROOT
            ):
                terms[protein].add(term)
    return terms


def sample_pairs(terms: dict[str, set[str]]) -> list[tuple[str, str]]:
    """Samples half of the pairs within one protein, since most others share only the root."""
    rng = random.Random(1)
    all_terms = sorted(set().union(*terms.values()))
    term_lists = [
        sorted(protein_terms)
        for _, protein_terms in sorted(terms.items())
        if len(protein_terms) > 1
    ]
    pairs: set[tuple[str, str]] = set()
    while len(pairs) < PAIR_COUNT:
        a, b = sorted(rng.sample(rng.choice(term_lists) if len(pairs) % 2 else all_terms, 2))
        pairs.add((a, b))
    return sorted(pairs)


def main(obo_path: str, gaf_path: str) -> None:
    dag = GODag(obo_path, optional_attrs={"relationship"}, prt=None)
    terms = read_annotations(gaf_path)
    term_counts, pairs = TermCounts(dag, terms), sample_pairs(terms)
    wang = SsWang({term for pair in pairs for term in pair}, dag, {"part_of"})
    measures: dict[str, Callable[[str, str], float]] = {
        "lin": lambda a, b: lin_sim(a, b, dag, term_counts),
        "resnik": lambda a, b: resnik_sim(a, b, dag, term_counts),
        "wang": wang.get_sim,
    }
    Path("terms.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    for name, compute_score in measures.items():
        rows = (f"{a}\t{b}\t{compute_score(a, b)}\n" for a, b in pairs)
        Path(f"{name}.tsv").write_text("term_a\tterm_b\tscore\n" + "".join(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
