"""Timing a peer, and snug beside it."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Task = Callable[[], object]


def milliseconds(tasks: list[Task]) -> float:
    """The mean over the tasks of each one's median, as snug_workload gives it."""
    times: list[list[float]] = [[] for _ in tasks]
    began = time.perf_counter()
    while len(times[0]) < 2 or time.perf_counter() - began < 1:
        for task, own in zip(tasks, times, strict=True):
            start = time.perf_counter()
            task()
            own.append(1000 * (time.perf_counter() - start))
    return statistics.mean(statistics.median(own) for own in times)


def run_snug(options: argparse.Namespace, workload: str, threads: int, path: Path) -> float:
    """Its milliseconds. It also writes the workload to `path`."""
    command = [options.program, workload, str(options.seed), str(threads), str(path)]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def add_common_options(parser: argparse.ArgumentParser, workloads: list[str]) -> None:
    parser.add_argument("workloads", nargs="*", default=workloads)
    parser.add_argument("--program", default=str(Path(__file__).parents[2] / "build/bench/snug_workload"))
    parser.add_argument("--seed", type=int, default=0, help="draws the weights and any random cells")
    parser.add_argument("--rounds", type=int, default=3)


def compare_all(options: argparse.Namespace, compare: Callable[[str, argparse.Namespace, Path], bool]) -> None:
    """`compare` gets a workload's name and a scratch file, and says whether the floor holds."""
    with tempfile.TemporaryDirectory() as folder:
        missed = [name for name in options.workloads if not compare(name, options, Path(folder) / "workload")]
    if missed:
        sys.exit(f"under its floor: {', '.join(missed)}")
