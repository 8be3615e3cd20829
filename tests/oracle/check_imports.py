"""Imports networks from ONNX, and holds the results of `snug predict` against those of where they came from.

They are random PyTorch networks from both exporters, graphs as tf2onnx writes them, and snug's own exports.
"""

import argparse
import json
import logging
import random
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from imported_networks import keras_graph, random_network
from safetensors import safe_open

BUILD = Path(__file__).parents[2] / "build"
TOLERANCE = 1e-4  # of a logit, or of the largest one if that is above 1
PICTURES = 4
MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def snug(*arguments):
    command = [BUILD / "snug", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def random_pictures(shape, seed):
    """Noise with a colour and a contrast of its own, so that a global average tells the pictures apart."""
    draw = np.random.default_rng(seed)
    low, high = np.sort(draw.uniform(0, 255, (2, PICTURES, 1, 1, shape[2])), axis=0)
    return draw.uniform(low, high, (PICTURES, *shape)).astype(np.uint8)


def log_probabilities(model, pictures):
    files = [model.with_name(f"{index}.ppm") for index in range(len(pictures))]
    for path, picture in zip(files, pictures, strict=True):
        height, width, channels = picture.shape
        path.write_bytes(b"P%d %d %d 255\n" % (5 if channels == 1 else 6, width, height) + picture.tobytes())
    probabilities = np.array([each["probabilities"] for each in snug("predict", model, *files)["predictions"]])
    return np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))


def layers_of(model):
    with safe_open(model, "np") as file:
        return json.loads(file.metadata()["graph"])["layers"]


def import_error(path, options, pictures, expected):
    """Imports `path`. Returns its layers, and how far its log-probabilities, which are logits, are from `expected`."""
    model = path.with_name("imported.safetensors")
    snug("import", path, "--out", model, *options)
    return layers_of(model), np.abs(log_probabilities(model, pictures) - expected).max() / max(
        1, np.abs(expected).max()
    )


def require_recognised(layers, activations):
    """The head is a linear layer, and each activation is one layer again."""
    assert layers[-1]["kind"] == "linear", layers[-1]
    found = {layer["activation"] for layer in layers if layer["kind"] == "activation"}
    assert found == activations, (found, activations)


def check_pytorch(seed, folder):
    """Odd seeds take the dynamo exporter, which leaves the weights in a file of their own."""
    draw, dynamo, path = random.Random(seed), seed % 2 == 1, folder / "net.onnx"
    torch.manual_seed(seed)
    height, width, channels = draw.randint(20, 40), draw.randint(20, 40), draw.choice([1, 3, 3])
    network, activations = random_network(seed, draw, (channels, height, width))
    pictures, mean, deviation = random_pictures((height, width, channels), seed), MEAN[:channels], DEVIATION[:channels]
    inputs = torch.tensor((pictures / 255 - mean) / deviation, dtype=torch.float32).permute(0, 3, 1, 2)
    inputs = inputs.clone(memory_format=torch.contiguous_format)  # or dynamo writes a mean's strides out as a Gather
    options = ["--mean", ",".join(map(str, mean)), "--deviation", ",".join(map(str, deviation))]

    free_batch, export = seed % 4 < 3, {}
    if dynamo:
        export = {"verbose": False, "dynamic_shapes": ({0: "batch"},) if free_batch else None}
    else:
        axes = {0: "batch"} | ({2: "height", 3: "width"} if seed % 4 == 2 else {})
        export = {"input_names": ["x"], "dynamic_axes": {"x": axes}, "opset_version": draw.choice([11, 13, 17])}
        export["do_constant_folding"] = seed % 8 != 4  # without it, batch norm stays
        options += ["--resolution", f"{width}x{height}"]
    ending = draw.choice([torch.nn.Identity(), torch.nn.Softmax(1), torch.nn.LogSoftmax(1)])
    torch.onnx.export(torch.nn.Sequential(network, ending).eval(), (inputs,), path, dynamo=dynamo, **export)
    assert path.with_name("net.onnx.data").exists() == dynamo
    expected = network(inputs).log_softmax(1).detach().numpy()
    assert np.ptp(expected, axis=0).max() > 10 * TOLERANCE, "the network hardly looks at its input"
    layers, error = import_error(path, options, pictures, expected)
    require_recognised(layers, activations)
    return error


def check_keras(seed, folder):
    graph, shape, activations = keras_graph(seed)
    path, pictures = folder / "net.onnx", random_pictures(shape, seed)
    onnx.save(graph, path)
    expected = onnxruntime.InferenceSession(path).run(None, {"pixels": pictures.astype(np.float32)})[0]
    if expected.shape[1] == 1:
        expected = np.hstack([1 - expected, expected])
    layers, error = import_error(path, ["--deviation", "1/255"], pictures, np.log(expected))
    require_recognised(layers, activations)
    # Rescaling, biases and batch norm are folded away. Left are the graph's own, and the slope of its hard-sigmoid.
    assert [layer["kind"] for layer in layers].count("depthwise") == 2
    return error


def check_own(seed, folder):
    subprocess.run([BUILD / "tests/snug_models", "network", str(seed), folder], check=True)
    model, path = folder / "float32.safetensors", folder / "net.onnx"
    if layers_of(model)[0]["name"] == "word":
        return None
    snug("export", model, "--format", "onnx", "--out", path)
    pictures = random_pictures(layers_of(model)[0]["shape"], seed)
    return import_error(path, [], pictures, log_probabilities(model, pictures))[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pytorch", type=int, default=10, help="how many networks")
    parser.add_argument("--keras", type=int, default=6)
    parser.add_argument("--own", type=int, default=12, help="language models among them are passed over")
    options = parser.parse_args()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    failed = []
    for name, check in {"pytorch": check_pytorch, "keras": check_keras, "own": check_own}.items():
        for seed in range(getattr(options, name)):
            with tempfile.TemporaryDirectory() as folder:
                error = check(seed, Path(folder))
            if error is not None:
                print(f"{name} {seed}: {error:.1e}", flush=True)
                if not error < TOLERANCE:
                    failed.append(f"{name} {seed}")
    sys.exit(f"differ: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
