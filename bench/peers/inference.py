"""Times one input on one thread beside ONNX Runtime and XNNPACK, alternately, and prints a table.

The peers run snug's exports of the bare network, with batch norm folded and ReLUs fused or shared.
"""

import argparse
import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter
from onnx_language import Array, language_step
from safetensors import safe_open
from timing import Task, add_common_options, compare_all, milliseconds, run_snug

FLOORS = {
    "ultra-thin-mobilenet": 1.2,
    "ultra-thin-mobilenet-int8": 1,
    "resnet-8": 0.9,
    "resnet-8-int8": 0.9,
    "enas-cnn": 1.3,
    "lstm": 1,
    "enas-rnn-256": 1,
    "enas-rnn": 1,
}


def read(path: Path) -> tuple[dict[str, Array], dict[str, str]]:
    with safe_open(path, "np") as file:
        names = file.keys()
        return {key: file.get_tensor(key) for key in names}, file.metadata()


def on_onnx_runtime(path: Path) -> tuple[Task, Array]:
    tensors, metadata = read(path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    text = "words.weight" in tensors
    model = language_step(json.loads(metadata["graph"]), tensors) if text else path.with_suffix(".onnx").read_bytes()
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    feed = {port.name: np.zeros(port.shape, np.float32) for port in session.get_inputs()}
    feed |= {"word": np.array([7])} if text else {"image": tensors["image"].transpose(0, 3, 1, 2).copy()}
    for name, values in feed.items():
        binding.bind_cpu_input(name, values)
    for port in session.get_outputs():
        binding.bind_output(port.name)
    session.run_with_iobinding(binding)
    return lambda: (feed, session.run_with_iobinding(binding)), binding.copy_outputs_to_cpu()[0]


def on_xnnpack(path: Path) -> tuple[Task, Array]:
    interpreter = Interpreter(model_content=path.with_suffix(".tflite").read_bytes(), num_threads=1)
    interpreter.allocate_tensors()
    [first], [last] = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.set_tensor(first["index"], read(path)[0]["image"].astype(first["dtype"]))
    interpreter.invoke()
    logits, (scale, zero) = interpreter.get_tensor(last["index"]).astype(np.float32), last["quantization"]
    return interpreter.invoke, (logits - zero) * scale if scale else logits


def compare(name: str, options: argparse.Namespace, path: Path) -> bool:
    run_snug(options, f"infer-{name}", 1, path)
    run_snug(options, "infer-nothing", 1, nothing := path.with_name("nothing"))
    int8, tensors = name.endswith("int8"), read(path)[0]
    peers: dict[Callable[[Path], tuple[Task, Array]], tuple[Task, float]] = {}
    for peer in [on_onnx_runtime] * (not int8) + [on_xnnpack] * ("image" in tensors):
        task, logits = peer(path)
        if not np.abs(logits.ravel() - tensors["logits"]).max() < (0.05 if int8 else 1e-4) * np.abs(logits).max():
            sys.exit(f"{peer.__name__} and snug differ on {name}")
        peers[peer] = task, milliseconds([peer(nothing)[0]])  # what a call from Python costs is not the peer's to pay

    rounds = [
        (run_snug(options, f"infer-{name}", 1, path), *(milliseconds([task]) - call for task, call in peers.values()))
        for _ in range(options.rounds)
    ]
    ours, *theirs = (statistics.median(column) for column in zip(*rounds, strict=True))
    cells = {peer: f"{time:.3g}" for peer, time in zip(peers, theirs, strict=True)}
    row = (name, f"{ours:.3g}", cells.get(on_onnx_runtime, ""), cells.get(on_xnnpack, ""), f"{min(theirs) / ours:.2f}x")
    print("|", " | ".join(row), "|", flush=True)
    return bool(min(theirs) / ours >= FLOORS[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser, list(FLOORS))
    options = parser.parse_args()
    print(f"| Model | snug, ms | ONNX Runtime {onnxruntime.__version__} | XNNPACK | Ratio to the faster |")
    print("| --- | --- | --- | --- | --- |")
    compare_all(options, compare)


if __name__ == "__main__":
    main()
