"""Runs `snug fit` under random budgets, and measures each model afresh against its budget.

With --tflite-micro, which needs that wheel, it holds model.tflite and the interpreter's arena to the budgets.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SNUG = Path(__file__).parents[1] / "build/snug"
# Each option's key in the result, its unit, and the powers of ten to draw it between.
LIMITS = {
    "--params": ("parameters", "", 1.5, 5),
    "--macs": ("macs", "", 3.5, 6.5),
    "--ram": ("peak_ram_bytes", "", 3, 5.5),
    "--flash": ("flash_bytes", "", 3.5, 5.5),
    "--latency": ("latency_ms", "ms", -2.5, -1),
}
LEAST_ARENA = Path(__file__).parents[1] / "tests/oracle/least_arena.py"
MOST_ARENA_EXCESS = 1.25
BOARD_SLOWDOWN = 300  # so that latencies are drawn around the same networks on either device


def snug(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([SNUG, *arguments, "--json"], capture_output=True, text=True, check=False)


def check(data: str, steps: int, draw: random.Random, folder: Path) -> bool:
    on_board = draw.random() < 0.5
    budget = {name: 10 ** draw.uniform(*LIMITS[name][2:]) for name in draw.sample(list(LIMITS), draw.randint(1, 3))}
    if on_board and "--latency" in budget:
        budget["--latency"] *= BOARD_SLOWDOWN
    # Without a device, small limits would make the latency a microcontroller's.
    device = ["--device", "rt1060"] if on_board else ["--device", "host"] * ("--latency" in budget)
    budget = {name: float(f"{limit:.2g}") for name, limit in budget.items()}
    options = [f"{name}={limit:g}{LIMITS[name][1]}" for name, limit in budget.items()] + device
    options += ["--int8"] * (draw.random() < 0.5)

    began = time.monotonic()
    fitted = snug("fit", "--data", data, "--steps", str(steps), "--out", str(folder), *options)
    if fitted.returncode != 0:
        seconds = time.monotonic() - began
        print(*options, f"exits {fitted.returncode} after {seconds:.1f} s:", fitted.stderr.splitlines()[-1])
        return fitted.returncode == 3 and seconds < 10 and "the smallest reachable" in fitted.stderr

    model = str(folder / "model.safetensors")
    used = json.loads(snug("inspect", model, *options).stdout)
    if not on_board:
        used["latency_ms"] = json.loads(snug("measure", model).stdout)["p95_ms"]
    shares = {name: used[LIMITS[name][0]] / limit for name, limit in budget.items()}
    print(*options, "uses", ", ".join(f"{share:.0%}" for share in shares.values()), flush=True)
    return all(share <= 1 for share in shares.values())


def check_tflite_micro(data: str, steps: int, draw: random.Random, folder: Path) -> bool:
    ram, flash = round(10 ** draw.uniform(4, 5.5)), round(10 ** draw.uniform(4.2, 5.7))
    options = [f"--ram={ram}", f"--flash={flash}"] + ["--int8"] * (draw.random() < 0.6)
    common = ["--data", data, "--steps", str(steps), "--threads", "1", "--out", str(folder)]
    fitted = snug("fit", "--runtime", "tflite-micro", *common, *options)
    if fitted.returncode != 0:
        print(*options, f"exits {fitted.returncode}:", fitted.stderr.splitlines()[-1])
        return False

    file = folder / "model.tflite"
    size, promised = file.stat().st_size, json.loads(fitted.stdout)["exports"]["tflite"]["peak_ram_bytes"]
    least = int(subprocess.check_output([sys.executable, LEAST_ARENA, file, str(promised)]))
    shares = f"flash {size / flash:.0%}, RAM {promised / ram:.0%}"
    print(*options, f"uses {shares}; the promised arena is {promised / least:.3f} of the least", flush=True)
    return size <= flash and promised <= min(ram, MOST_ARENA_EXCESS * least)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--tflite-micro", action="store_true")
    options = parser.parse_args()
    holds = check_tflite_micro if options.tflite_micro else check
    draw = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        held = [holds(options.data, options.steps, draw, Path(folder) / str(i)) for i in range(options.count)]
    sys.exit(0 if all(held) else f"{held.count(False)} of {len(held)} budgets did not hold")


if __name__ == "__main__":
    main()
