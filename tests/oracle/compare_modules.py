"""Holds each operation on variables and each module against PyTorch in float64, on every instruction set.

Values, the gradients of inputs and parameters, and batch norm's running statistics must agree for every seed.
"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import torch
import torch.nn.functional as F
from compare_with_pytorch import ROOT, TOLERANCE, instruction_sets, largest
from safetensors.torch import load_file

SEEDS = 20  # every one must pass


def pad(x, axis):
    return F.pad(x.movedim(axis, -1), (1, 2), value=0.5).movedim(-1, axis)


OPERATIONS = {
    "scalars": lambda x: (2 + x) * (x + 1) / 3 + 2 / (x - 5) + 3 * (1 + x),
    "sqrt": lambda x: (x + 5).sqrt(),
    "pow": lambda x: x**3 + (x + 5) ** -1.5 + x**0,
    "abs": torch.abs,
    "clamp": lambda x: x.clamp(-1, 2),
    "relu6": lambda x: F.relu6(x * 2),
    "hard_swish": F.hardswish,
    "hard_sigmoid": F.hardsigmoid,
    "extremes": lambda x: x.max() * x.min(),
    "where": lambda a, b: torch.where(a > b, a * 2, b),
    "masked softmax": lambda x: x.masked_fill(x < -2, -torch.inf).softmax(-1),
    **{f"matmul {kind}": torch.matmul for kind in ("batched", "broadcast", "right", "left")},
    "mse_loss": F.mse_loss,
    "l1_loss": F.l1_loss,
    "bce": lambda a, b: F.binary_cross_entropy(a.sigmoid(), b.sigmoid()),
    "bce with logits": lambda a, b: F.binary_cross_entropy_with_logits(a * 30, b.sigmoid()),
    "Flatten": lambda x: x.flatten(1),
    "ReLU6": F.relu6,
    "Hardswish": F.hardswish,
    "Hardsigmoid": F.hardsigmoid,
}
ALONG_AN_AXIS = {
    "softmax": torch.softmax,
    "log_softmax": torch.log_softmax,
    "sum": lambda x, axis: x.sum(axis, keepdim=True),
    "mean": lambda x, axis: x.mean(axis, keepdim=True),
    "max": lambda x, axis: x.max(axis, keepdim=True).values,
    "min": lambda x, axis: x.min(axis, keepdim=True).values,
    "pad": pad,
    "unsqueeze": torch.unsqueeze,
    "flatten": torch.flatten,
    "narrow": lambda x, axis: torch.cat([x.narrow(axis, 1, 2), x], axis),
    "argmax": lambda x, axis: x.flatten()[: x.numel() // x.size(axis)] + x.argmax(axis).flatten(),
}
for name, function in ALONG_AN_AXIS.items():
    for axis in range(-3, 3):
        OPERATIONS[f"{name} {axis}"] = lambda x, function=function, axis=axis: function(x, axis)


# A module is a function of its tensors `p`, by snug's names, and of its inputs.
def conv(p, x, name="", **options):
    return F.conv2d(x, p[name + "weight"], p.get(name + "bias"), **options)


def linear(p, x, name=""):
    return F.linear(x, p[name + "weight"], p.get(name + "bias"))


def norm(p, x, name="", training=True, **options):
    return F.batch_norm(x, *(p[name + part] for part in ("mean", "variance", "gain", "bias")), training, **options)


def conv_norm(p, x, name, training=True):
    return norm(p, conv(p, x, name + "0.", padding=1), name + "1.", training)


def channels_first(function):
    return lambda p, x: function(p, x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def network(p, images, training):
    """`every_layer` of tests/module_networks.hpp."""
    x = F.silu(norm(p, conv(p, images.permute(0, 3, 1, 2), "0.", stride=2, padding=1), "1.", training, eps=1e-3))
    y = conv_norm(p, conv(p, x, "2.", padding=1, groups=8).tanh(), "3.", training)
    squeezed = F.silu(conv(p, F.adaptive_avg_pool2d(y, 1), "4.1."))
    gated = y * linear(p, squeezed.flatten(1), "4.3.").sigmoid()[:, :, None, None]
    features = F.avg_pool2d(torch.cat([x + gated * 0.5, x - y], 1), 2).permute(0, 2, 3, 1).flatten(1)
    return linear(p, linear(p, features, "5.1.").tanh(), "5.3.")


def eager_inside(p, x):
    y = conv_norm(p, x, "0.")
    return conv_norm(p, y.softmax(2), "1.") * y.sigmoid() + x


def lstm(p, x, *state):
    weights = {}
    for layer in range(2):
        for theirs, ours in {
            "weight_ih": "input.{}.weight",
            "weight_hh": "hidden.{}.weight",
            "bias_ih": "input.{}.bias",
        }.items():
            gates = [p[f"{layer}.{ours.format(gate)}"] for gate in ("input", "forget", "candidate", "output")]
            weights[f"{theirs}_l{layer}"] = torch.cat(gates)
        weights[f"bias_hh_l{layer}"] = torch.zeros(4 * 18).double()
    first = torch.stack(state[0::2]), torch.stack(state[1::2])
    output, (h, c) = torch.func.functional_call(torch.nn.LSTM(5, 18, 2).double(), weights, (x, first))
    return torch.cat([h[0], c[0], h[1], c[1], output.flatten(0, 1)])


def highway(p, x, state):
    states = []
    for step in x:
        for node in range(3):
            gate, candidate = (
                linear(p, state, f"node{node}.{part}.") + (linear(p, step, f"input.{part}.") if node == 0 else 0)
                for part in ("gate", "candidate")
            )
            state = state + gate.sigmoid() * (candidate.tanh() - state)
        states.append(state)
    return torch.cat([state, *states])


ON_MAPS = {
    "Conv2d": conv,
    "Conv2d strided": lambda p, x: conv(p, x, stride=2, padding=1),
    "Conv2d dilated": lambda p, x: conv(p, x, padding=3, dilation=2),
    "Conv2d even": lambda p, x: conv(p, x, stride=3, padding=2),
    "Conv2d depthwise": lambda p, x: conv(p, x, stride=2, padding=2, groups=6),
    "BatchNorm2d": lambda p, x: norm(p, x, eps=0.1, momentum=0.3),
    "BatchNorm2d eval": lambda p, x: norm(p, x, training=False, eps=0.1),
    "MaxPool2d": lambda _, x: F.max_pool2d(x, 2),
    "MaxPool2d padded": lambda _, x: F.max_pool2d(x, 3, 2, 1),
    "AvgPool2d": lambda _, x: F.avg_pool2d(x, 2),
    "AvgPool2d padded": lambda _, x: F.avg_pool2d(x, 3, 2, 1, count_include_pad=False),
    "GlobalAvgPool2d": lambda _, x: F.adaptive_avg_pool2d(x, 1),
    "GlobalMaxPool2d": lambda _, x: F.adaptive_max_pool2d(x, 1),
    "eager inside": eager_inside,
}
CASES = {
    **{name: lambda _, *inputs, function=function: function(*inputs) for name, function in OPERATIONS.items()},
    **{name: channels_first(function) for name, function in ON_MAPS.items()},
    **dict.fromkeys(("Linear", "Linear of a sequence", "Linear of a map"), linear),
    # PyTorch draws other numbers, so it is given the mask.
    **dict.fromkeys(("dropout", "Dropout"), lambda p, x: x * p["kept"] / 0.75),
    "BatchNorm2d of vectors": norm,
    "network": lambda p, x: network(p, x, training=True),
    "network eval": lambda p, x: network(p, x, training=False),
    "Embedding": lambda p: F.embedding(torch.tensor([[3, 0, 6], [3, 3, 1]]), p["weight"]),
    "Lstm": lstm,
    "Highway": highway,
}


def distance(ours, theirs):
    """The largest difference, over the largest value. A gradient may be zero but for rounding."""
    assert ours.shape == theirs.shape, (ours.shape, theirs.shape)
    return (ours - theirs.detach()).abs().max() / theirs.detach().abs().max().clamp(min=1e-3)


def error(name, ours):
    def named(prefix):
        return {key.removeprefix(prefix): value for key, value in sorted(ours.items()) if key.startswith(prefix)}

    inputs, tensors, gradients = named("input "), named("before "), named("gradient ")
    leaves = {
        key: value.requires_grad_()
        for key, value in (inputs | tensors).items()
        if not key.endswith(("mean", "variance"))
    }
    assert leaves.keys() == gradients.keys(), name
    output = CASES[name](tensors | {"kept": ours["output"] != 0}, *inputs.values())
    (output * ours["weighting"]).sum().backward()
    return largest(
        [
            distance(ours["output"], output),
            *(distance(gradients[key], leaf.grad) for key, leaf in leaves.items()),
            *(distance(after, tensors[key]) for key, after in named("after ").items()),
        ]
    )


def main():
    torch.set_num_threads(1)
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cases"
        for isa in instruction_sets():
            errors = defaultdict(list)
            for seed in range(SEEDS):
                command = [ROOT / "build/tests/snug_module_gradients", str(seed), path]
                subprocess.run(command, env=os.environ | {"SNUG_ISA": isa}, check=True)
                cases = defaultdict(dict)
                for key, tensor in load_file(path).items():
                    name, part = key.split("/")
                    cases[name][part] = tensor.double()
                assert cases.keys() == CASES.keys(), cases.keys() ^ CASES.keys()
                for name, tensors in cases.items():
                    errors[name].append(error(name, tensors))
            worst = {name: largest(values) for name, values in errors.items()}
            over = {name: value for name, value in worst.items() if not value < TOLERANCE}
            print(
                f"{isa:9}{len(worst)} cases, {SEEDS} seeds: at most {largest(worst.values()):.1e}",
                over or "",
                flush=True,
            )
            failed |= bool(over)
    sys.exit(f"over {TOLERANCE}" if failed else 0)


if __name__ == "__main__":
    main()
