"""Holds the loss and gradients of whole networks against PyTorch in float64, on every instruction set."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
import torch.nn.functional as F

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "bench/peers"))

from torch_graph import Network, read_tensors  # noqa: E402
from torch_language import LanguageModel, read_batch  # noqa: E402

TOLERANCE = 1e-4
# Now and then a ReLU's input is within rounding of zero and falls on the other side in float32, which changes the
# gradients by one term. A fault would show with every seed, so the gradients are judged by the median seed.
SEEDS = 7
EVERY_OPERATION = """Genotype(
    normal=[('sep_conv_3x3', 0), ('avg_pool_3x3', 1), ('sep_conv_5x5', 2), ('relu', 0), ('max_pool_3x3', 1),
            ('skip_connect', 2), ('dil_conv_3x3', 3), ('sep_conv_7x7', 1)], normal_concat=[0, 3, 4, 5],
    reduce=[('sep_conv_5x5', 0), ('max_pool_3x3', 1), ('skip_connect', 0), ('avg_pool_3x3', 0), ('sep_conv_3x3', 1),
            ('conv_7x1_1x7', 0), ('dil_conv_5x5', 1), ('sep_conv_3x3', 3)], reduce_concat=[2, 4, 5])"""
SIZES = [(1, 6, 9, 16), (1, 5, 19, 7), (2, 4, 5, 12)]  # repeats, filters, batch, side
EVERY_ACTIVATION = """Genotype(
    recurrent=[('sigmoid', 0), ('relu', 1), ('identity', 1), ('tanh', 2), ('relu', 0)], concat=[1, 3, 4, 5])"""
TEXT_SIZES = [(70, 300, 9, 35), (17, 50, 3, 4)]  # hidden, words, streams, steps
NETWORKS = [(EVERY_OPERATION, size) for size in SIZES] + list(itertools.product((EVERY_ACTIVATION, "lstm"), TEXT_SIZES))


def language_errors(tensors, metadata):
    model = LanguageModel(json.loads(metadata["graph"]), tensors)
    loss = model.loss(*read_batch(metadata))
    loss.backward()
    worst = max(
        (model.joined(name, tensors, "gradient of ") - p.grad).norm() / p.grad.norm()
        for name, p in model.parameters.items()
    )
    return abs(float(tensors["loss"] / loss.detach()) - 1), float(worst)


def errors(path):
    tensors, metadata = read_tensors(path)
    tensors = {name: tensor.double() for name, tensor in tensors.items()}
    if "batch" in metadata:
        return language_errors(tensors, metadata)
    network = Network(json.loads(metadata["graph"]), tensors)
    labels = torch.tensor(json.loads(metadata["labels"]))
    main, tower = (
        F.cross_entropy(y, labels, label_smoothing=0.1) for y in network(tensors["images"].permute(0, 3, 1, 2))
    )
    loss = main + 0.4 * tower
    loss.backward()
    assert {f"gradient of {name}" for name in network.parameters} == {n for n in tensors if n.startswith("gradient")}
    # Each tensor against its own norm. Some gradients are zero but for rounding, such as a bias before a batch norm.
    least = 1e-2 * torch.stack([p.grad.norm() for p in network.parameters.values()]).median()
    worst = max(
        (tensors[f"gradient of {name}"] - p.grad).norm() / max(p.grad.norm(), least)
        for name, p in network.parameters.items()
    )
    return abs(float(tensors["loss"] / loss.detach()) - 1), float(worst)


def compare(isa, network, size, seed, path):
    command = [ROOT / "build/tests/snug_gradients", network, *map(str, size), str(seed), path]
    subprocess.run(command, env=os.environ | {"SNUG_ISA": isa}, check=True)
    return errors(path)


def main():
    flags = Path("/proc/cpuinfo").read_text().split()
    isas = ["portable"] + [isa for isa, flag in (("avx2", "avx2"), ("avx512", "avx512dq")) if flag in flags]
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for isa, (network, size) in itertools.product(isas, NETWORKS):
            results = [compare(isa, network, size, seed, Path(folder) / "gradients") for seed in range(SEEDS)]
            losses, gradients = map(sorted, zip(*results, strict=True))
            median = gradients[SEEDS // 2]
            print(f"{isa:9}{size}: loss {losses[-1]:.1e}, gradients {median:.1e} (worst seed {gradients[-1]:.1e})")
            failed |= not (losses[-1] < TOLERANCE and median < TOLERANCE)
    sys.exit(f"over {TOLERANCE}" if failed else 0)


if __name__ == "__main__":
    main()
