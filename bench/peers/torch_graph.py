"""A snug graph as a PyTorch network: the peer in benchmarks, and the oracle for gradients."""

from collections.abc import Callable
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor
from windows import POINTWISE, Json, padding

Operation = Callable[..., Tensor]

ACTIVATIONS: dict[str, Operation] = {
    "none": lambda x: x,
    "relu": F.relu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "swish": F.silu,
    "hard_sigmoid": F.hardsigmoid,
    "relu6": F.relu6,
    "hard_swish": F.hardswish,
}


def read_tensors(path: Path, *, gradients: bool = True) -> tuple[dict[str, Tensor], dict[str, str]]:
    with safe_open(path, "pt") as file:
        stored = file.keys()
        names = [name for name in stored if gradients or not name.startswith("gradient of ")]
        return {name: file.get_tensor(name).clone() for name in names}, file.metadata()


class Network:
    """Takes [batch, channels, height, width]. Networks on one `weights` dictionary share their parameters."""

    def __init__(self, graph: Json, weights: dict[str, Tensor], *, batch_statistics: bool = True) -> None:
        self.layers: list[Json] = graph["layers"]
        self.outputs: list[int] = graph["outputs"]
        self.weights = weights
        self.batch_statistics = batch_statistics
        self.parameters: dict[str, Tensor] = {}
        self.operations = [self.operation(layer) for layer in self.layers[1:]]
        last_reader = {source: index for index, layer in enumerate(self.layers) for source in layer["inputs"]}
        self.freed = [
            [source for source in set(layer["inputs"]) if last_reader[source] == index and source not in self.outputs]
            for index, layer in enumerate(self.layers)
        ]

    def __call__(self, images: Tensor) -> list[Tensor]:
        values = {0: images}
        for index, operation in enumerate(self.operations, 1):
            values[index] = operation(*[values[source] for source in self.layers[index]["inputs"]])
            for source in self.freed[index]:
                del values[source]
        return [values[output].flatten(1) for output in self.outputs]

    def index_of(self, layer: Json) -> int:
        return next(index for index, other in enumerate(self.layers) if other is layer)

    def parameter(self, name: str) -> Tensor:
        self.parameters[name] = self.weights[name].requires_grad_()
        return self.parameters[name]

    def operation(self, layer: Json) -> Operation:
        kind = layer["kind"]
        if kind in ("convolution", "depthwise", "linear"):
            return self.weighted(layer)
        if kind in ("max_pool", "average_pool"):
            return self.pool(layer)
        if kind == "batch_norm":
            gain, bias = (self.parameter(f"{layer['name']}.{part}") for part in ("gain", "bias"))
            mean, variance = (
                None if self.batch_statistics else self.weights[f"{layer['name']}.{part}"]
                for part in ("mean", "variance")
            )
            epsilon = layer.get("epsilon", 1e-5)
            return lambda x: F.batch_norm(x, mean, variance, gain, bias, training=self.batch_statistics, eps=epsilon)
        if kind == "dropout":  # with the factors that snug drew, if it wrote any
            factors = self.weights.get(f"factors of {self.index_of(layer)}")
            return lambda x: x if factors is None else x * factors.permute(0, 3, 1, 2)
        if kind == "activation":
            return ACTIVATIONS[layer["activation"]]
        plain: dict[str, Operation] = {
            "add": torch.add,
            "multiply": torch.mul,
            "flatten": lambda x: x.permute(0, 2, 3, 1).reshape(len(x), -1, 1, 1),
            "concatenate": lambda *parts: torch.cat(parts, 1),
            "global_average": lambda x: F.adaptive_avg_pool2d(x, 1),
            "drop_path": lambda x: x,
        }
        return plain[kind]

    def weighted(self, layer: Json) -> Operation:
        name, window = layer["name"], layer.get("window", POINTWISE)
        prefixes = [f"{name}.{source['name']}" for source in layer.get("sources", [])] or [name]
        parts = [self.parameter(f"{prefix}.weight") for prefix in prefixes]
        bias = self.parameter(f"{name}.bias") if layer.get("bias") else None

        def weight() -> Tensor:
            return parts[0] if len(parts) == 1 else torch.cat(parts, 1)

        if layer["kind"] == "linear":
            return lambda x: F.linear(x.flatten(1), weight(), bias)[:, :, None, None]
        source = self.layers[layer["inputs"][0]]["shape"]
        before, after = padding(window, source, layer["shape"])
        groups = source[2] if layer["kind"] == "depthwise" else 1
        stride, dilation = window["stride"], window["dilation"]
        if before == after:
            return lambda x: F.conv2d(x, weight(), bias, stride, before, dilation, groups)
        if window["padding"] == "shifted" and source[0] % 2 == source[1] % 2 == 0:
            return lambda x: F.conv2d(x[:, :, 1:, 1:], weight(), bias, stride)
        sides = (before[1], after[1], before[0], after[0])
        return lambda x: F.conv2d(F.pad(x, sides), weight(), bias, stride, 0, dilation, groups)

    def pool(self, layer: Json) -> Operation:
        window = layer["window"]
        before, after = padding(window, self.layers[layer["inputs"][0]]["shape"], layer["shape"])
        size, stride, overhang = window["size"], window["stride"], before != after
        if layer["kind"] == "max_pool":
            return lambda x: F.max_pool2d(x, size, stride, before, ceil_mode=overhang)
        return lambda x: F.avg_pool2d(x, size, stride, before, ceil_mode=overhang, count_include_pad=False)
