"""Fits small models to made-up sounds and readings, and holds their exports against `snug predict`.

The features come from SciPy, by nothing but the recipe in each export. The C runs on an emulated Cortex-M4.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter
from check_exports import BUILD, snug
from scipy import signal
from scipy.io import wavfile

RATE = 8000


def write_data(folder):
    draw = np.random.default_rng(0)
    time = np.arange(RATE // 2) / RATE
    for take in range(24):
        name, pitch = ("low", 400) if take % 2 else ("high", 1500)
        for kind in ("sounds", "motion"):
            (folder / kind / name).mkdir(parents=True, exist_ok=True)
        wave = np.sin(2 * np.pi * pitch * draw.uniform(0.9, 1.1) * time) * time + draw.normal(0, 0.01, time.size)
        wavfile.write(folder / f"sounds/{name}/{take}.wav", RATE, (wave * 30000).astype(np.int16))
        rows = np.stack([np.arange(64) / 50, wave[-64:], draw.normal(9, 1, 64)], 1)
        np.savetxt(folder / f"motion/{name}/{take}.csv", rows, "%.4f", ",", header="time,x,y", comments="")


def features_by(recipe, file):
    """The last window of a file that is no longer than one."""
    length, hop, frames = recipe["frame_length"], recipe["hop"], recipe["frames"]
    if recipe["bands"] == 0:
        centres, spreads = ([sensor[key] for sensor in recipe["sensors"]] for key in ("centre", "spread"))
        readings = np.loadtxt(file, delimiter=",", skiprows=1)[:, 1:]
        x = (readings.reshape(frames, hop, -1).mean(1) - centres) / spreads
        return np.round(127.5 + 127.5 * x / (1 + np.abs(x)))
    samples = wavfile.read(file)[1] / 32768
    hertz, _, spectra = signal.stft(samples, RATE, "hann", length, length - hop, boundary=None, padded=False)
    mels = np.linspace(*np.log1p(np.array([recipe["fmin"], recipe["fmax"]]) / 700), recipe["bands"] + 2)
    edges = 700 * np.expm1(mels)
    filters = np.array([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(recipe["bands"])])
    decibels = 10 * np.log10(filters @ np.abs(spectra) ** 2).T
    return np.pad(np.clip(np.round(2.5 * (decibels + 100)), 0, 255), ((frames - len(decibels), 0), (0, 0)))


def check_interpreters(run, example):
    expected = snug("predict", run / "model-float32.safetensors", example)["predictions"][0]["probabilities"]
    session = onnxruntime.InferenceSession(run / "model.onnx", providers=["CPUExecutionProvider"])
    about = json.loads(session.get_modelmeta().custom_metadata_map["snug"])
    window = features_by(about["front_end"], example).reshape(about.get("runs", 1), 1, *about["input"])
    states = {port.name: np.zeros(port.shape, np.float32) for port in session.get_inputs()[1:]}
    for part in window.astype(np.float32):
        probabilities, *after = session.run(None, states | {"features": part})
        states = dict(zip(states, after, strict=True))
    np.testing.assert_allclose(probabilities[0], expected, atol=1e-3)
    if states:
        return
    lite = Interpreter(str(run / "model.tflite")).get_signature_runner()
    (name,) = lite.get_input_details()
    np.testing.assert_allclose(lite(**{name: window[0].astype(np.uint8)})["probabilities"][0], expected, atol=0.1)


def check_firmware(run, example, core):
    folder = run / core
    costs = snug("export", run, "--format", "c", "--device", core, "--example", example, "--out", folder)
    output = subprocess.check_output([BUILD.parent / "scripts/firmware", "--core", core, folder], text=True)
    found = dict(re.findall(r"^([\w-]+): ([^ %\n]+)", output, re.MULTILINE))
    answer = snug("predict", run, example)["predictions"][0]
    instructions = 1e6 * float(found["Time"])
    print(f"  {core}: flash {found['Flash']} of {costs['flash_bytes']}, RAM {found['RAM']}", end=", ")
    print(f"{instructions:.0f} instructions of {costs['instructions']}")
    assert (found["Self-test"], found["Class"]) == ("passed", answer["label"])
    assert found["Known"] == ("yes" if answer["known"] else "no")
    assert abs(float(found["Probability"]) - 100 * answer["probability"]) < 2
    assert int(found["RAM"]) == costs["peak_ram_bytes"]
    assert 0.8 * costs["flash_bytes"] < int(found["Flash"]) <= costs["flash_bytes"]
    assert 0.75 < instructions / costs["instructions"] < 1.15


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_data(folder)
        for data, example in (("sounds", "low/1.wav"), ("motion", "low/1.csv")):
            for family in ("--filters", "--hidden"):
                run = folder / (data + family)
                budget = ("--int8", "--device", "cortex-m4", "--params", "6k", "--steps", "30")
                print(snug("fit", "--data", folder / data, family, "16", *budget, "--out", run)["genotype"])
                check_interpreters(run, folder / data / example)
                for core in ("cortex-m4", "cortex-m0plus"):
                    check_firmware(run, folder / data / example, core)


if __name__ == "__main__":
    main()
