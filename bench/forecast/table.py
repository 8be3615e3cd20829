"""The table of trainings, and what the forecast sees of each."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TRAININGS = ROOT / "bench/forecast/trainings.tsv"


def read_rows(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


def features_of(rows: list[str], *options: str) -> list[dict[str, Any]]:
    command = [str(ROOT / "build/bench/snug_features"), *options]
    output = subprocess.run(command, input="\n".join(rows), text=True, capture_output=True, check=True)
    return [json.loads(line) for line in output.stdout.splitlines()]
