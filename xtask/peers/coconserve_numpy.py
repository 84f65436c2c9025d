"""Computes Pearson edges from a 0/1 matrix, with pyarrow I/O and a blocked float32 product.

Usage: coconserve_numpy.py MATRIX EDGES THRESHOLD
"""

import sys

import numpy as np
import pyarrow as pa
from pyarrow import csv

BLOCK_SIZE = 1024


def main(matrix_path: str, edges_path: str, threshold: float) -> None:
    tsv_options = csv.ParseOptions(delimiter="\t")
    column_names = csv.open_csv(matrix_path, parse_options=tsv_options).schema.names
    convert_options = csv.ConvertOptions(column_types=dict.fromkeys(column_names[1:], pa.uint8()))
    table = csv.read_csv(matrix_path, parse_options=tsv_options, convert_options=convert_options)
    bits = np.column_stack([column.to_numpy() for column in table.columns[1:]])
    presence_counts = bits.sum(axis=1)
    variable_rows = np.flatnonzero((presence_counts > 0) & (presence_counts < bits.shape[1]))
    ids = table.column(0).take(variable_rows)
    rows = bits[variable_rows].astype(np.float32)
    del table, bits
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)

    schema = pa.schema({"protein_a": ids.type, "protein_b": ids.type, "score": pa.float32()})
    write_options = csv.WriteOptions(delimiter="\t", quoting_style="none")
    with csv.CSVWriter(edges_path, schema, write_options=write_options) as writer:
        for start in range(0, len(rows), BLOCK_SIZE):
            scores = rows[start : start + BLOCK_SIZE] @ rows[start:].T
            a, b = np.divmod(np.flatnonzero(scores > threshold), scores.shape[1])
            a, b = a[a < b], b[a < b]
            columns = [ids.take(a + start), ids.take(b + start), scores[a, b]]
            writer.write_table(pa.table(columns, schema=schema))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
