"""`fit` on public sets of sound and motion, each within a Cortex-M4's budget, and its C on the emulated board.

The folders are the `recordings` of Free Spoken Digits, ESC-10 with its class folders, and the raw data of UCI HAPT.
"""

import argparse
import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
ACTIVITIES = ["walking", "upstairs", "downstairs", "sitting", "standing", "laying"]
HAPT_TEST_SUBJECTS = {2, 4, 9, 10, 12, 13, 18, 20, 24}
BUDGETS = {"digits": ("24KiB", "48KiB"), "esc": ("64KiB", "128KiB"), "hapt": ("12KiB", "32KiB")}

# Whether a file is for the test, and its class, name and contents.
Files = Iterator[tuple[bool, str, str, bytes]]


def digits(folder: Path, speaker: str | None) -> Files:
    """The test split is one speaker, or else takes 0 to 4."""
    for file in sorted(folder.glob("*.wav")):
        digit, who, take = file.stem.split("_")
        yield who == speaker if speaker else int(take) < 5, digit, file.name, file.read_bytes()


def esc(folder: Path, fold: str) -> Files:
    for file in sorted(folder.glob("*/*.ogg")):
        yield file.name[0] == fold, file.parent.name.split(" - ")[-1], file.name, file.read_bytes()


def hapt(folder: Path) -> Files:
    for line in (folder / "labels.txt").read_text().splitlines():
        experiment, subject, activity, first, last = map(int, line.split())
        if activity > len(ACTIVITIES):
            continue
        name = f"exp{experiment:02}_user{subject:02}"
        acc, gyro = ((folder / f"{sensor}_{name}.txt").read_text().splitlines() for sensor in ("acc", "gyro"))
        rows = [",".join([str(20 * i), *acc[i].split(), *gyro[i].split()]) for i in range(first - 1, last)]
        text = "\n".join(["time_ms,acc_x,acc_y,acc_z,gyro_x,gyro_y,gyro_z", *rows])
        yield subject in HAPT_TEST_SUBJECTS, ACTIVITIES[activity - 1], f"{name}_{first}.csv", text.encode()


def snug(*arguments: str | Path) -> Any:
    command = [ROOT / "build/snug", *arguments, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def on_board(run: Path, test: Path) -> str:
    """Streams each test file through the example firmware, which is built once."""
    predictions = snug("predict", run, test)["predictions"]
    front_end = json.loads((run / "run.json").read_text())["result"]["front_end"]
    sample_bytes = 4 * len(front_end["sensors"]) if "sensors" in front_end else 2
    board, alike, instructions, seconds = run / "board", 0, 0.0, 0.0
    environment = dict(os.environ)
    for prediction in predictions:
        snug("export", run, "--format", "c", "--example", prediction["input"], "--out", board, "--replace")
        command = [str(ROOT / "scripts/firmware"), "--core", "cortex-m4", str(board)]
        found = dict(re.findall(r"^(\w+): (.*)", subprocess.check_output(command, env=environment, text=True), re.M))
        environment["REUSE_FIRMWARE"] = "1"
        alike += found["Class"] == prediction["label"]
        instructions += 1e6 * float(found["Time"].split()[0])
        seconds += (board / "input.bin").stat().st_size / sample_bytes / front_end["rate"]
    return f"{alike} of {len(predictions)} files alike, {instructions / seconds / 1e6:.2f}M instructions a second"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("digits", "esc", "hapt", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("rows", nargs="+", help="digits, digits-SPEAKER, esc-FOLD or hapt")
    parser.add_argument("--time", default="5m")
    parser.add_argument("--board", action="store_true")
    options = parser.parse_args()
    for row in options.rows:
        name, _, held_out = row.partition("-")
        sets: dict[str, Callable[[], Files]] = {
            "digits": partial(digits, options.digits, held_out),
            "esc": partial(esc, options.esc, held_out),
            "hapt": partial(hapt, options.hapt),
        }
        data, run = options.work / row / "data", options.work / row / "run"
        for is_test, label, file, contents in sets[name]():
            path = data / ("test" if is_test else "train") / label / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        ram, flash = BUDGETS[name]
        budget = ["--int8", "--device", "cortex-m4", "--ram", ram, "--flash", flash, "--time", options.time]
        result = snug("fit", "--data", data, *budget, "--out", run)
        print(f"{row}: {result['accuracy']:.2%} ({result['float_accuracy']:.2%} in float32), {result['genotype']}")
        if options.board:
            print("  On the board:", on_board(run, data / "test"), flush=True)


if __name__ == "__main__":
    main()
