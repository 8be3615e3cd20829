"""Prints the smallest tensor arena, in bytes, in which TFLite Micro loads and runs a .tflite file."""

import argparse
import multiprocessing
import os
import resource
from pathlib import Path

from tflite_micro.python.tflite_micro import runtime


def run_quietly(model: bytes, arena_bytes: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    runtime.Interpreter.from_bytes(model, arena_size=arena_bytes).invoke()


def runs_in(model: bytes, arena_bytes: int) -> bool:
    """In a process of its own, since some arenas that are too small crash the interpreter."""
    process = multiprocessing.get_context("fork").Process(target=run_quietly, args=(model, arena_bytes))
    process.start()
    process.join()
    return process.exitcode == 0


def least_arena(model: bytes, enough: int) -> int:
    """By bisection, to within the arena's alignment of 16 bytes."""
    if not runs_in(model, enough):
        raise ValueError(f"TFLite Micro does not run the model in {enough} bytes")
    too_small = 0
    while enough - too_small > 16:
        middle = (too_small + enough) // 2
        too_small, enough = (too_small, middle) if runs_in(model, middle) else (middle, enough)
    return enough


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("enough", type=int, help="an arena that must suffice")
    options = parser.parse_args()
    print(least_arena(options.model.read_bytes(), options.enough))
