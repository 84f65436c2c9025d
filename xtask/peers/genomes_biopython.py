"""Reads genome files with Biopython, as a benchmark peer and as an oracle.

Usage: genomes_biopython.py genome|uniprot FILE     prints the protein and residue counts
       genomes_biopython.py check COKIN FILE...     compares `cokin proteins` with Biopython
       genomes_biopython.py generate DIRECTORY      prints a flat file of DIRECTORY's proteins
"""

import csv
import gzip
import lzma
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from Bio import SeqIO, SwissProt

Row = dict[str, str]


def open_text(path: Path) -> TextIO:
    if path.suffix == ".xz":
        return lzma.open(path, "rt")
    return gzip.open(path, "rt") if path.suffix == ".gz" else path.open()


def read_table(path: Path) -> list[Row]:
    return list(csv.DictReader(open_text(path), delimiter="\t", quoting=csv.QUOTE_NONE))


def parse_records(handle: TextIO, file_format: str) -> Any:
    library: Any = SeqIO
    return library.parse(handle, file_format)


def parse_entries(path: Path) -> Any:
    library: Any = SwissProt
    return library.parse(open_text(path))


def iter_coding_features(record: Any) -> Iterator[Any]:
    for feature in record.features:
        keys = feature.qualifiers
        if feature.type == "CDS" and "translation" in keys and "pseudogene" not in keys:
            yield feature


def run_proteins(cokin: str, path: Path, directory: Path, formats: list[str]) -> None:
    command = [cokin, "proteins", "--files", str(path), "--out", str(directory), "--export"]
    subprocess.run(command + formats, check=True, capture_output=True)


def read_sequences(directory: Path) -> dict[str, str]:
    records = parse_records(open_text(directory / "genome.faa"), "fasta")
    return {record.id: str(record.seq) for record in records}


def describe_record(record: Any) -> Any:
    features = [(item.type, str(item.location), item.qualifiers) for item in record.features]
    return record.id, str(record.seq), str(record.annotations), features


def check_genbank(cokin: str, path: Path, directory: Path) -> str:
    records = list(parse_records(open_text(path), "genbank"))
    run_proteins(cokin, path, directory / "a", ["genbank", "gff3", "fasta"])
    expected = sorted(
        (
            record.id,
            int(feature.location.start) + 1,
            int(feature.location.end),
            "+" if feature.location.strand == 1 else "-",
            feature.qualifiers["translation"][0],
        )
        for record in records
        for feature in iter_coding_features(record)
    )
    sequences = read_sequences(directory / "a")
    genes = sorted(
        (
            row["contig"],
            int(row["start"]),
            int(row["end"]),
            row["strand"],
            sequences[row["protein"]],
        )
        for row in read_table(directory / "a/genes.tsv")
    )
    assert genes == expected, set(genes) ^ set(expected)
    copies = parse_records(open_text(directory / "a/genome.gbff"), "genbank")
    for record, copy in zip(records, copies, strict=True):
        assert describe_record(record) == describe_record(copy), record.id

    # Without its translations, the GFF3 file must give the same proteins from its DNA.
    gff3_path = directory / "a/genome.gff3"
    subprocess.run(["gt", "gff3validator", str(gff3_path)], check=True, capture_output=True)
    (directory / "dna.gff3").write_text(gff3_path.read_text().replace(";translation=", ";x="))
    run_proteins(cokin, directory / "dna.gff3", directory / "b", ["genbank", "fasta"])
    translations = read_sequences(directory / "b")
    for key, sequence in sequences.items():
        # An annotator may write X for a codon such as GCN, which has only one translation.
        pairs = zip(sequence, translations[key], strict=True)
        assert all(residue in (translated, "X") for residue, translated in pairs), key
    assert read_table(directory / "b/genes.tsv") == read_table(directory / "a/genes.tsv")
    converted = list(parse_records(open_text(directory / "b/genome.gbff"), "genbank"))
    assert sum(len(list(iter_coding_features(record))) for record in converted) == len(genes)
    run_proteins(cokin, directory / "a/genome.faa", directory / "c", ["fasta"])
    assert read_sequences(directory / "c") == sequences
    return f"{len(genes)} proteins, {sum(len(record.features) for record in records)} features"


def check_flat_file(cokin: str, path: Path, directory: Path) -> str:
    entries = list(parse_entries(path))
    run_proteins(cokin, path, directory, ["fasta"])
    assert read_sequences(directory) == {entry.accessions[0]: entry.sequence for entry in entries}
    expected = {
        (entry.accessions[0], reference[1], reference[3].split(":")[0])
        for entry in entries
        for reference in entry.cross_references
        if reference[0] == "GO"
    }
    rows = read_table(directory / "annotations.tsv")
    assert {(row["protein"], row["term"], row["evidence"]) for row in rows} == expected
    return f"{len(entries)} entries, {len(expected)} GO terms"


def generate_flat_file(directory: Path) -> None:
    """Prints real sequences and terms, among filler lines in the proportions of Swiss-Prot."""
    proteins = {row["protein"]: row for row in read_table(directory / "proteins.tsv.gz")}
    terms = defaultdict(list)
    for row in read_table(directory / "2025/terms.tsv.gz"):
        terms[row["protein"]].append(row["term"])
    citation = (
        "RN   [1]\nRP   NUCLEOTIDE SEQUENCE [GENOMIC DNA].\nRX   PubMed=1; DOI=10.1/x;\n"
        'RA   Author A., Author B., Author C.;\nRT   "The sequence of a genome.";\n'
        "RL   J. Biol. 1:1-10(2000).\n"
    )
    comment = "CC   -!- FUNCTION: Catalyzes one step of a pathway, as its homologs also do.\n"
    reference = "DR   InterPro; IPR000001; Domain_name.\n"
    feature = 'FT   BINDING         1\nFT                   /evidence="ECO:0000255"\n'
    for record in parse_records(open_text(directory / "sequences.faa.xz"), "fasta"):
        row, sequence = defaultdict(str, proteins.get(record.id, {})), str(record.seq)
        blocks = [sequence[start : start + 10] for start in range(0, len(sequence), 10)]
        sys.stdout.write(
            f"ID   {record.id}_X   Reviewed;   {len(sequence)} AA.\nAC   {record.id};\n"
            f"DE   RecName: Full={row['product'] or 'Protein'} {{ECO:0000305}};\n"
            f"GN   Name={row['name'] or 'x'};\nOS   Genus species.\n"
            f"OC   {row['domain']}; Phylum; Class; Order; Family; Genus.\n"
            f"OX   NCBI_TaxID={row['taxon'] or 1};\n"
            + 3 * citation
            + 12 * comment
            + 25 * reference
            + "".join(f"DR   GO; {term}; P:process; IDA:UniProtKB.\n" for term in terms[record.id])
            + 10 * feature
            + f"SQ   SEQUENCE   {len(sequence)} AA;  1 MW;  0000000000000000 CRC64;\n"
            + "".join(f"     {' '.join(blocks[i : i + 6])}\n" for i in range(0, len(blocks), 6))
            + "//\n"
        )


def main(job: str, argument: str, *paths: str) -> None:
    if job == "generate":
        generate_flat_file(Path(argument))
    elif job == "check":
        for path in map(Path, paths):
            check_file = check_flat_file if ".dat" in path.suffixes else check_genbank
            with tempfile.TemporaryDirectory() as directory:
                print(f"{path.name}: {check_file(argument, path, Path(directory))}")
    elif job == "uniprot":
        lengths = [len(entry.sequence) for entry in parse_entries(Path(argument))]
        print(len(lengths), sum(lengths))
    else:
        records = parse_records(open_text(Path(argument)), "genbank")
        features = (feature for record in records for feature in iter_coding_features(record))
        lengths = [len(feature.qualifiers["translation"][0]) for feature in features]
        print(len(lengths), sum(lengths))


if __name__ == "__main__":
    main(*sys.argv[1:])
