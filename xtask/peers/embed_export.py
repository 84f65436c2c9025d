"""Exports ESM-2 for ONNX Runtime and OpenVINO. Each graph maps tokens to the final hidden state.

Usage: embed_export.py MODEL OUTPUT_DIRECTORY

Writes `float32.onnx` as PyTorch exports it, `onnxruntime.onnx` (that graph, optimised and quantised
to int8), and `onnxruntime-fused.onnx` (rebuilt from ONNX Runtime's fused operators, in int8).
"""

import os
import sys
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import EsmModel

OPSET = 18
MAX_TOKEN_COUNT = 1024


def export_graph(model: Any, path: Path) -> None:
    torch.onnx.export(
        model,
        (torch.full((1, 50), 5),),
        path,
        input_names=["tokens"],
        output_names=["hidden_state"],
        dynamic_shapes=({1: torch.export.Dim("token_count", max=MAX_TOKEN_COUNT)},),
        opset_version=OPSET,
        external_data=False,
        verbose=False,
    )


def build_fused_graph(model: Any) -> Any:
    nodes: list[Any] = []
    initializers: list[Any] = []

    def add_constant(tensor: Any) -> str:
        name = f"constant_{len(initializers)}"
        initializers.append(numpy_helper.from_array(tensor.detach().contiguous().numpy(), name))
        return name

    def add_node(operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node_{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def add_linear(source: str, module: Any) -> str:
        product = add_node("MatMul", source, add_constant(module.weight.T))
        return add_node("Add", product, add_constant(module.bias))

    def add_norm(source: str, module: Any) -> str:
        weight, bias = add_constant(module.weight), add_constant(module.bias)
        return add_node("LayerNormalization", source, weight, bias, epsilon=module.eps)

    frequencies = next(value for name, value in model.named_buffers() if name.endswith("inv_freq"))
    angles = torch.outer(torch.arange(MAX_TOKEN_COUNT), frequencies)
    rotation = [add_constant(table) for table in (torch.tensor([0]), angles.cos(), angles.sin())]
    heads = {"domain": "com.microsoft", "num_heads": model.config.num_attention_heads}
    state = add_node(
        "Gather", add_constant(model.embeddings.word_embeddings.weight * 0.88), "tokens"
    )
    for layer in model.encoder.layer:
        normalized = add_norm(state, layer.attention.LayerNorm)
        attention = layer.attention.self
        queries, keys = (
            add_node("RotaryEmbedding", add_linear(normalized, projection), *rotation, **heads)
            for projection in (attention.query, attention.key)
        )
        values = add_linear(normalized, attention.value)
        attended = add_node("MultiHeadAttention", queries, keys, values, **heads)
        state = add_node("Add", state, add_linear(attended, layer.attention.output.dense))
        expanded = add_linear(add_norm(state, layer.LayerNorm), layer.intermediate.dense)
        activated = add_node("Gelu", expanded, domain="com.microsoft")
        state = add_node("Add", state, add_linear(activated, layer.output.dense))
    output = add_norm(state, model.encoder.emb_layer_norm_after)

    shape = [1, "token_count"]
    graph = helper.make_graph(
        nodes,
        "esm2",
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, shape)],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, [*shape, None])],
        initializers,
    )
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def quantize_graph(graph: Any, path: Path) -> None:
    # 7-bit weights, because AVX2 saturates with 8.
    quantize_dynamic(
        graph,
        path,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )


def main(model_name: str, output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    model = EsmModel.from_pretrained(model_name, add_pooling_layer=False).eval()
    float_path = output_directory / "float32.onnx"
    export_graph(model, float_path)
    optimized = optimize_model(onnx.load(float_path), "bert", opt_level=0)
    optimized.model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    quantize_graph(optimized.model, output_directory / "onnxruntime.onnx")
    quantize_graph(build_fused_graph(model), output_directory / "onnxruntime-fused.onnx")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
