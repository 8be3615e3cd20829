"""One step of a snug language model for ONNX Runtime at its best: joined gates, and its own LSTM."""

from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from windows import Json

Array: TypeAlias = NDArray[Any]


def language_step(graph: Json, tensors: dict[str, Array]) -> bytes:
    """From "word", "hidden" and for an LSTM "memory", to the logits and the next states."""
    cell = next(layer for layer in graph["layers"] if layer["kind"] in ("highway", "lstm"))
    nodes: list[Any] = []
    constants: list[Any] = []

    def constant(values: Array) -> str:
        constants.append(numpy_helper.from_array(values, f"constant{len(constants)}"))
        return str(constants[-1].name)

    def node(kind: str, *inputs: str, outputs: int = 1, **attributes: Any) -> list[str]:
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}.{i}" for i in range(outputs)], **attributes))
        return list(nodes[-1].output)

    def joined(source: str, gates: tuple[str, ...] = ("gate", "candidate"), kind: str = "weight") -> Array:
        return np.concatenate([tensors[f"cell.{source}.{gate}.{kind}"] for gate in gates])

    table, units = constant(tensors["words.weight"]), cell["shape"][2]
    [x] = node("Gather", table, "word")
    if cell["kind"] == "lstm":
        order, first = ("input", "output", "forget", "candidate"), constant(np.array([0]))
        bias = np.concatenate([joined("input", order, "bias"), np.zeros(4 * units, np.float32)])
        weights = [constant(part[None]) for part in (joined("input", order), joined("hidden", order), bias)]
        x, *before = (node("Unsqueeze", value, first)[0] for value in (x, "hidden", "memory"))
        after = node("LSTM", x, *weights, "", *before, outputs=3, hidden_size=units)[1:]
        states = [node("Squeeze", value, first)[0] for value in after]
    else:
        values: list[str] = []
        for index, step in enumerate(cell["nodes"]):
            source = values[step["source"]] if index else "hidden"
            start = [] if index else node("Gemm", x, constant(joined("input")), transB=1)
            sums = node("Gemm", source, constant(joined(f"node{index}")), *start, transB=1)
            gate, candidate = node("Split", *sums, outputs=2, axis=1)
            change = node("Sub", *node(step["activation"].title().replace("None", "Identity"), candidate), source)
            values += node("Add", source, *node("Mul", *node("Sigmoid", gate), *change))
        states = node("Mean", *(values[index] for index in cell["mean_of"]))
    logits = node("Gemm", states[0], table, constant(tensors["words.bias"]), transB=1)

    def port(name: str, size: int = units) -> Any:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, size])

    inputs = [helper.make_tensor_value_info("word", onnx.TensorProto.INT64, [1])]
    inputs += [port(name) for name in ("hidden", "memory")[: len(states)]]
    outputs = [port(logits[0], len(tensors["words.bias"])), *map(port, states)]
    step_graph = helper.make_graph(nodes, "step", inputs, outputs, constants)
    model = helper.make_model(step_graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    return bytes(model.SerializeToString())
