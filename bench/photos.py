"""What `snug fit` gives on sets of photos, as they are and under another camera's light.

Arguments after `--` go to `fit`. A run that is already in --out is not repeated. Needs Pillow.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

BUDGET = {"--device": "rt1060", "--ram": "128KiB", "--flash": "256KiB", "--time": "3m"}
GAINS = {"dim": (0.7, 0.7, 0.7), "green": (0.9, 1.05, 0.9)}  # on red, green and blue


def snug(command: list[str | Path]) -> tuple[dict[str, Any], float]:
    """The command's result, and its peak memory in MB."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([*command, "--json"], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"failed: {command}")
        output.seek(0)
        return json.load(output), usage.ru_maxrss * 1024 / 1e6


def relight(source: Path, gains: tuple[float, float, float], target: Path) -> None:
    table = [min(round(gain * value), 255) for gain in gains for value in range(256)]
    for path in source.glob("*/*"):
        (target / path.parent.name).mkdir(parents=True, exist_ok=True)
        Image.open(path).convert("RGB").point(table).save(
            target / path.parent.name / f"{path.name}.png", compress_level=1
        )


def measure(program: str, photos: Path, run: Path, options: list[str]) -> dict[str, float]:
    defaults = [word for name, value in BUDGET.items() if name not in options for word in (name, value)]
    result, megabytes = snug([program, "fit", "--data", photos, "--int8", "--out", run, *defaults, *options])
    print(f"{run.name}: {result['genotype']}", file=sys.stderr)
    figures = {"int8": 100 * result["accuracy"], "float32": 100 * result["float_accuracy"]}
    for name, gains in GAINS.items() if (photos / "test").is_dir() else []:
        with tempfile.TemporaryDirectory() as folder:
            relight(photos / "test", gains, Path(folder))
            figures[name] = 100 * snug([program, "eval", run / "model.safetensors", "--data", folder])[0]["accuracy"]
    return figures | {"MB": megabytes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders of class folders, or of train/ and test/")
    parser.add_argument("--seeds", nargs="+", default=["1", "2", "3"])
    parser.add_argument("--out", type=Path, default=Path("build/photos"))
    parser.add_argument("--program", default="build/snug")
    divide = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, options = parser.parse_args(sys.argv[1:divide]), sys.argv[divide + 1 :]
    for photos in arguments.sets:
        runs = [
            measure(arguments.program, photos, arguments.out / f"{photos.name}-{seed}", [*options, "--seed", seed])
            for seed in arguments.seeds
        ]
        for name in runs[0]:
            values = [run[name] for run in runs]
            each = ", ".join(f"{value:.1f}" for value in values)
            print(f"{photos.name:12} {name:8} {statistics.mean(values):6.1f}  ({each})", flush=True)


if __name__ == "__main__":
    main()
