"""Writes each protein's mean final hidden state of ESM-2, computed by one engine.

Usage: embed_run.py ENGINE MODEL EXPORT_DIRECTORY FASTA NPY THREAD_COUNT

ENGINE is transformers, transformers-bfloat16, onnxruntime, onnxruntime-fused or openvino, and
EXPORT_DIRECTORY is the output of embed_export.py. Each thread embeds one protein at a time, which
needs neither padding nor synchronisation.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

Encoder = Callable[[NDArray[np.int64]], NDArray[np.float32]]

START_TOKEN, END_TOKEN, UNKNOWN_TOKEN = 0, 2, 3
TOKENS = {residue: token for token, residue in enumerate("LAGVSERTIDPKQNFYMHWCXBUZO.-", 4)}


def load_transformers(model_name: str, dtype: str) -> Encoder:
    import torch
    from transformers import EsmModel

    torch.set_num_threads(1)
    model = EsmModel.from_pretrained(model_name, add_pooling_layer=False, dtype=dtype).eval()

    def encode_tokens(tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        with torch.inference_mode():
            return np.asarray(model(torch.from_numpy(tokens)).last_hidden_state.float())

    return encode_tokens


def load_onnxruntime(path: Path) -> Encoder:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda tokens: session.run(None, {"tokens": tokens})[0]


def load_openvino(path: Path, thread_count: int) -> Encoder:
    os.environ["CI"] = "true"  # Disables OpenVINO's telemetry.
    import openvino

    # OpenVINO computes in bfloat16 where the processor has it.
    settings = {"NUM_STREAMS": thread_count, "INFERENCE_NUM_THREADS": thread_count}
    model = openvino.Core().compile_model(path, "CPU", settings)
    idle_requests: SimpleQueue[Any] = SimpleQueue()
    for _ in range(thread_count):
        idle_requests.put(model.create_infer_request())

    def encode_tokens(tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        request = idle_requests.get()
        request.start_async([tokens])
        request.wait()
        hidden_state = np.array(request.get_output_tensor(0).data)
        idle_requests.put(request)
        return hidden_state

    # A first call from several threads at once can deadlock.
    encode_tokens(np.array([[START_TOKEN, UNKNOWN_TOKEN, END_TOKEN]]))
    return encode_tokens


def main(
    engine: str, model_name: str, export_directory: Path, fasta: Path, npy: str, thread_count: int
) -> None:
    if engine.startswith("transformers"):
        encode_tokens = load_transformers(model_name, engine.partition("-")[2] or "float32")
    elif engine == "openvino":
        encode_tokens = load_openvino(export_directory / "float32.onnx", thread_count)
    else:
        encode_tokens = load_onnxruntime(export_directory / f"{engine}.onnx")

    def embed_record(record: str) -> NDArray[np.float32]:
        sequence = "".join(record.splitlines()[1:])
        tokens = [TOKENS.get(residue, UNKNOWN_TOKEN) for residue in sequence]
        hidden_state = encode_tokens(np.array([[START_TOKEN, *tokens, END_TOKEN]]))
        return np.asarray(hidden_state[0, 1:-1].mean(axis=0))

    with ThreadPoolExecutor(thread_count) as pool:
        np.save(npy, np.stack(list(pool.map(embed_record, fasta.read_text().split("\n>")))))


if __name__ == "__main__":
    _, engine, model_name, export_directory, fasta, npy, thread_count = sys.argv
    main(engine, model_name, Path(export_directory), Path(fasta), npy, int(thread_count))
