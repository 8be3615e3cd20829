"""Times one input on one thread beside ONNX Runtime and XNNPACK, alternately, and prints a table."""

import argparse
import json
import statistics
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter
from inference_models import Array, simplify, to_onnx, to_tflite
from safetensors import safe_open
from timing import Task, add_common_options, compare_all, milliseconds, run_snug
from windows import Json

FLOORS = {"resnet-8": 0.9, "enas-cnn": 1.3}
NEXT_TO_NOTHING: Json = {
    "layers": [
        {"kind": "input", "inputs": [], "shape": [1, 1, 1]},
        {"kind": "activation", "inputs": [0], "shape": [1, 1, 1]},
    ]
}


def on_onnx_runtime(layers: dict[int, Json], image: Array) -> tuple[Task, Array]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    session = onnxruntime.InferenceSession(to_onnx(layers), options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    binding.bind_cpu_input("image", np.ascontiguousarray(image.transpose(0, 3, 1, 2)))
    binding.bind_output(session.get_outputs()[0].name)
    session.run_with_iobinding(binding)
    return lambda: session.run_with_iobinding(binding), binding.copy_outputs_to_cpu()[0]


def on_xnnpack(layers: dict[int, Json], image: Array) -> tuple[Task, Array]:
    interpreter = Interpreter(model_content=to_tflite(layers), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, image)
    interpreter.invoke()
    return interpreter.invoke, interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def compare(name: str, options: argparse.Namespace, path: Path) -> bool:
    run_snug(options, f"infer-{name}", 1, path)
    with safe_open(path, "np") as file:
        names = file.keys()
        tensors, graph = {key: file.get_tensor(key) for key in names}, json.loads(file.metadata()["graph"])
    peers = []
    for peer in (on_onnx_runtime, on_xnnpack):
        task, logits = peer(simplify(graph, tensors), tensors["image"])
        if not np.abs(logits.ravel() - tensors["logits"]).max() < 1e-4 * np.abs(logits).max():
            sys.exit(f"{peer.__name__} and snug differ on {name}")
        # What a call from Python costs is not the peer's to pay.
        empty_call, _ = peer(simplify(NEXT_TO_NOTHING, {}), np.ones((1, 1, 1, 1), np.float32))
        peers.append((task, milliseconds([empty_call])))

    rounds = [
        (run_snug(options, f"infer-{name}", 1, path), *(milliseconds([task]) - call for task, call in peers))
        for _ in range(options.rounds)
    ]
    ours, *theirs = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"| {name} | {ours:.3g} | {theirs[0]:.3g} | {theirs[1]:.3g} | {min(theirs) / ours:.2f}x |", flush=True)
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
