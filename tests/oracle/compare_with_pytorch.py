"""Holds the loss and gradients of whole networks against PyTorch in float64, on every instruction set."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "bench/peers"))

from kinks import NudgedNetwork  # noqa: E402
from torch_graph import read_tensors  # noqa: E402
from torch_language import LanguageModel, read_batch  # noqa: E402

TOLERANCE = 1e-4
SEEDS = 7  # every one must pass
EVERY_OPERATION = """Genotype(
    normal=[('sep_conv_3x3', 0), ('avg_pool_3x3', 1), ('sep_conv_5x5', 2), ('relu', 0), ('max_pool_3x3', 1),
            ('skip_connect', 2), ('dil_conv_3x3', 3), ('sep_conv_7x7', 1)], normal_concat=[0, 3, 4, 5],
    reduce=[('sep_conv_5x5', 0), ('max_pool_3x3', 1), ('skip_connect', 0), ('avg_pool_3x3', 0), ('sep_conv_3x3', 1),
            ('conv_7x1_1x7', 0), ('dil_conv_5x5', 1), ('sep_conv_3x3', 3)], reduce_concat=[2, 4, 5])"""
SIZES = [(1, 6, 9, 16), (1, 5, 19, 7), (2, 4, 5, 12)]  # repeats, filters, batch, side
EVERY_ACTIVATION = """Genotype(
    recurrent=[('sigmoid', 0), ('relu', 1), ('identity', 1), ('tanh', 2), ('relu', 0)], concat=[1, 3, 4, 5])"""
TEXT_SIZES = [(70, 300, 9, 35), (17, 50, 3, 4)]  # hidden, words, streams, steps
COMPACT_SIZES = [(2, 6, 9, 16), (2, 5, 19, 7)]
PORTED_SIZES = [(1, 6, 9, 24), (1, 5, 19, 17)]  # each seed draws another network
PICTURE_NETWORKS = [
    *((EVERY_OPERATION, size) for size in SIZES),
    *(("compact", size) for size in COMPACT_SIZES),
    *(("ported", size) for size in PORTED_SIZES),
]
NETWORKS = [
    *((network, size, variant) for network, size in PICTURE_NETWORKS for variant in ("smooth", "kinked")),
    *((network, size, "text") for network in (EVERY_ACTIVATION, "lstm") for size in TEXT_SIZES),
]


class Errors(NamedTuple):
    loss: float
    gradients: float  # of the worst tensor
    before_kinks: float  # the same before any kink was crossed
    kinks: int = 0


def largest(values):
    """NaN if any is, where Python's max would skip it."""
    return float(torch.tensor([float(value) for value in values]).max())


def language_errors(tensors, metadata):
    model = LanguageModel(json.loads(metadata["graph"]), tensors)
    loss = model.loss(*read_batch(metadata))
    loss.backward()
    worst = largest(
        (model.joined(name, tensors, "gradient of ") - p.grad).norm() / p.grad.norm()
        for name, p in model.parameters.items()
    )
    return Errors(abs(float(tensors["loss"] / loss.detach()) - 1), worst, worst)


def picture_errors(tensors, metadata):
    network = NudgedNetwork(json.loads(metadata["graph"]), tensors)
    labels = torch.tensor(json.loads(metadata["labels"]))
    assert {f"gradient of {name}" for name in network.parameters} == {n for n in tensors if n.startswith("gradient")}

    def differences(crossed):
        """The loss's relative error and each gradient's, with these kinks crossed."""
        outputs = network.run(tensors["images"].permute(0, 3, 1, 2), crossed)
        main, *towers = (F.cross_entropy(y, labels, label_smoothing=0.1) for y in outputs)
        loss = main + 0.4 * sum(towers)
        gradients = torch.autograd.grad(loss, list(network.parameters.values()))
        ours = [tensors[f"gradient of {name}"] for name in network.parameters]
        distances = torch.stack([(a - b).norm() for a, b in zip(ours, gradients, strict=True)])
        # Each tensor against its own norm. Some are zero but for rounding, such as a bias before a batch norm.
        norms = torch.stack([gradient.norm() for gradient in gradients])
        return abs(float(tensors["loss"] / loss.detach()) - 1), distances / norms.clamp(min=1e-2 * norms.median())

    loss, first = differences([])
    best, crossed, count = first, [], 0
    for group in network.near_kinks:  # none in a smooth network
        if best.max() < TOLERANCE:
            break
        if (trial := differences(crossed + group)[1]).norm() < best.norm():
            best, crossed, count = trial, crossed + group, count + 1
    return Errors(loss, largest(best), largest(first), count)


def compare(isa, network, size, variant, seed, path):
    command = [ROOT / "build/tests/snug_gradients", network, *map(str, size), str(seed), path, variant]
    subprocess.run(command, env=os.environ | {"SNUG_ISA": isa}, check=True)
    tensors, metadata = read_tensors(path)
    tensors = {name: tensor.double() for name, tensor in tensors.items()}
    return (language_errors if variant == "text" else picture_errors)(tensors, metadata)


def instruction_sets():
    flags = Path("/proc/cpuinfo").read_text().split()
    return ["portable"] + [isa for isa, flag in (("avx2", "avx2"), ("avx512", "avx512dq")) if flag in flags]


def main():
    torch.set_num_threads(1)  # these networks are too small to gain from more
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for isa, (network, size, variant) in itertools.product(instruction_sets(), NETWORKS):
            results = [compare(isa, network, size, variant, seed, Path(folder) / "gradients") for seed in range(SEEDS)]
            loss, gradients, before_kinks, kinks = map(largest, zip(*results, strict=True))
            name = {EVERY_OPERATION: "cells", EVERY_ACTIVATION: "highway"}.get(network, network)
            note = f" ({before_kinks:.1e} before crossing kinks, {kinks:.0f} at most)" if kinks else ""
            print(f"{isa:9}{name:8}{variant:7}{size}: loss {loss:.1e}, gradients {gradients:.1e}{note}", flush=True)
            failed |= not (loss < TOLERANCE and gradients < TOLERANCE)
    sys.exit(f"over {TOLERANCE}" if failed else 0)


if __name__ == "__main__":
    main()
