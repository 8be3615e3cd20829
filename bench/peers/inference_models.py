"""A snug graph rebuilt for ONNX Runtime and for LiteRT, with batch norm folded as their converters would."""

from typing import Any, TypeAlias

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from windows import POINTWISE, Json, padding

Array: TypeAlias = NDArray[Any]
WEIGHTED = ("convolution", "depthwise", "linear")


def simplify(graph: Json, tensors: dict[str, Array]) -> dict[int, Json]:
    """The layers by index, with batch norm folded in, and each ReLU computed once or fused into its source."""
    readings = [source for layer in graph["layers"] for source in layer["inputs"]]
    layers: dict[int, Json] = {}
    moved: dict[int, int] = {}
    rectified: dict[int, int] = {}
    for index, original in enumerate(graph["layers"]):
        layer = {"window": POINTWISE} | original | {"inputs": [moved[source] for source in original["inputs"]]}
        name, source = layer.get("name"), (layer["inputs"] or [0])[0]
        moved[index] = index
        if layer["kind"] in WEIGHTED:
            weight = tensors[f"{name}.weight"]
            layer["weight"] = weight if weight.ndim == 4 else weight[:, :, None, None]
            layer["bias"] = tensors.get(f"{name}.bias", np.zeros(len(weight), np.float32))
        if layer["kind"] == "batch_norm":
            scale = tensors[f"{name}.gain"] / np.sqrt(tensors[f"{name}.variance"] + np.float32(1e-5))
            layers[source]["weight"] = layers[source]["weight"] * scale[:, None, None, None]
            layers[source]["bias"] = (layers[source]["bias"] - tensors[f"{name}.mean"]) * scale + tensors[
                f"{name}.bias"
            ]
            moved[index] = source
        elif layer["kind"] == "activation":
            if readings.count(original["inputs"][0]) == 1 and layers[source]["kind"] in (*WEIGHTED, "add"):
                layers[source]["relu"], rectified[source] = True, source
            moved[index] = rectified.setdefault(source, index)
        if moved[index] == index:
            layers[index] = layer
    return layers


def to_onnx(layers: dict[int, Json]) -> bytes:
    """Takes NCHW."""
    nodes: list[Any] = []
    constants: list[Any] = []

    def constant(values: Array) -> str:
        constants.append(numpy_helper.from_array(values, f"constant{len(constants)}"))
        return str(constants[-1].name)

    def node(kind: str, inputs: list[str], **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    names = {0: "image"}
    plain = {"activation": "Relu", "add": "Add", "global_average": "GlobalAveragePool"}
    for index, layer in list(layers.items())[1:]:
        kind, window, inputs = layer["kind"], layer["window"], [names[source] for source in layer["inputs"]]
        before, after = padding(window, layers[layer["inputs"][0]]["shape"], layer["shape"])
        sliding = {"kernel_shape": window["size"], "strides": window["stride"], "pads": before + after}
        if window["padding"] == "shifted":
            inputs = [node("Slice", inputs + [constant(np.array(a)) for a in ([1, 1], [1 << 20] * 2, [2, 3])])]
            sliding["pads"] = [0] * 4
        if kind in WEIGHTED:
            groups = len(layer["bias"]) if kind == "depthwise" else 1
            y = node("Conv", [*inputs, constant(layer["weight"]), constant(layer["bias"])], group=groups, **sliding)
        elif kind == "concatenate":
            y = node("Concat", inputs, axis=1)
        elif kind in plain:
            y = node(plain[kind], inputs)
        else:
            y = node({"max_pool": "MaxPool", "average_pool": "AveragePool"}[kind], inputs, **sliding)
        names[index] = node("Relu", [y]) if layer.get("relu") else y

    def port(index: int) -> Any:
        height, width, channels = layers[index]["shape"]
        return helper.make_tensor_value_info(names[index], onnx.TensorProto.FLOAT, [1, channels, height, width])

    graph = helper.make_graph(nodes, "network", [port(0)], [port(max(layers))], constants)
    return bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    )


def to_tflite(layers: dict[int, Json]) -> bytes:
    """Takes NHWC."""
    buffers, tensors, operators = [schema.BufferT()], [], []
    codes: list[int] = []

    def make(kind: str, **fields: Any) -> Any:
        made = getattr(schema, f"{kind}T")()
        vars(made).update(fields)
        return made

    def tensor(shape: list[int], values: Array | None = None) -> int:
        if values is not None:
            buffers.append(make("Buffer", data=np.frombuffer(values.tobytes(), np.uint8)))
        whole = values is not None and values.dtype == np.int32
        kind = schema.TensorType.INT32 if whole else schema.TensorType.FLOAT32
        tensors.append(make("Tensor", shape=shape, type=kind, buffer=0 if values is None else len(buffers) - 1))
        return len(tensors) - 1

    def constant(values: Array) -> int:
        return tensor(list(values.shape), values)

    def operator(kind: str, inputs: list[int], shape: list[int], options: str = "", **fields: Any) -> int:
        if (code := getattr(schema.BuiltinOperator, kind)) not in codes:
            codes.append(code)
        operators.append(make("Operator", opcodeIndex=codes.index(code), inputs=inputs, outputs=[tensor([1, *shape])]))
        if options:
            operators[-1].builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operators[-1].builtinOptions = make(options, **fields)
        return len(tensors) - 1

    ids = {0: tensor([1, *layers[0]["shape"]])}
    for index, layer in list(layers.items())[1:]:
        kind, window, shape = layer["kind"], layer["window"], layer["shape"]
        inputs, source = [ids[i] for i in layer["inputs"]], layers[layer["inputs"][0]]["shape"]
        fused = {"fusedActivationFunction": int(layer.get("relu", False))}
        sliding = fused | {"strideH": window["stride"][0], "strideW": window["stride"][1]}
        if window["padding"] == "shifted":
            rest = [source[0] - 1, source[1] - 1, source[2]]
            inputs = [
                operator("SLICE", inputs + [constant(np.array(a, np.int32)) for a in ([0, 1, 1, 0], [1, *rest])], rest)
            ]
        if kind == "depthwise":
            inputs += [constant(layer["weight"].transpose(1, 2, 3, 0)), constant(layer["bias"])]
            y = operator("DEPTHWISE_CONV_2D", inputs, shape, "DepthwiseConv2DOptions", depthMultiplier=1, **sliding)
        elif kind in WEIGHTED:
            inputs += [constant(layer["weight"].transpose(0, 2, 3, 1)), constant(layer["bias"])]
            y = operator("CONV_2D", inputs, shape, "Conv2DOptions", **sliding)
        elif kind == "concatenate":
            y = operator("CONCATENATION", inputs, shape, "ConcatenationOptions", axis=3)
        elif kind == "add":
            y = operator("ADD", inputs, shape, "AddOptions", **fused)
        elif kind == "activation":
            y = operator("RELU", inputs, shape)
        elif kind == "global_average":
            y = operator(
                "MEAN", [*inputs, constant(np.array([1, 2], np.int32))], shape, "ReducerOptions", keepDims=True
            )
        else:
            size = {"filterHeight": window["size"][0], "filterWidth": window["size"][1]}
            y = operator(f"{kind.upper()}_2D", inputs, shape, "Pool2DOptions", **size, **sliding)
        ids[index] = y

    graph = make("SubGraph", tensors=tensors, operators=operators, inputs=[0], outputs=[ids[max(layers)]])
    operator_codes = [make("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code, version=1) for code in codes]
    builder = flatbuffers.Builder()
    model = make("Model", version=3, subgraphs=[graph], buffers=buffers, operatorCodes=operator_codes)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
