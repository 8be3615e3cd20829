"""Whether searching pays: `snug fit` beside given networks that train for the whole time, by the same recipe.

    python bench/search.py DATA reinforce random bench/guesses/small.json -- --params 319k --macs 1.45M

A contestant is a strategy for `fit`, or an ARCH for `train`. Arguments after `--` go to `fit`. Runs go side by
side as far as there are cores, and one that is already in --out is not repeated.
"""

import argparse
import os
import statistics
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from photos import snug

STRATEGIES = ("reinforce", "evolution", "random")


def accuracy(arguments: argparse.Namespace, budget: list[str], contestant: str, seed: str) -> float:
    is_search = contestant in STRATEGIES
    words = ["fit", "--strategy", contestant, *budget] if is_search else ["train", contestant]
    words += ["--data", arguments.data, "--from", "scratch", "--validation", "1000", "--seed", seed]
    words += ["--time", arguments.time, "--threads", str(arguments.threads)]
    folder = arguments.out / f"{zlib.crc32(' '.join(words).encode()):08x}"
    result, _ = snug([arguments.program, *words, "--out", folder])
    network = result["genotype"] if is_search else ""
    print(f"{contestant}, seed {seed}: {100 * result['accuracy']:.2f} {network}", flush=True)
    return float(100 * result["accuracy"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("contestants", nargs="+")
    parser.add_argument("--time", default="5m")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seeds", nargs="+", default=["1", "2", "3"])
    parser.add_argument("--out", type=Path, default=Path("build/search"))
    parser.add_argument("--program", default="build/snug")
    divide = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, budget = parser.parse_args(sys.argv[1:divide]), sys.argv[divide + 1 :]
    with ThreadPoolExecutor(max((os.cpu_count() or 1) // arguments.threads, 1)) as pool:
        # Seed by seed, so that a drift of the machine's speed falls on all contestants alike.
        runs = [
            [pool.submit(accuracy, arguments, budget, contestant, seed) for contestant in arguments.contestants]
            for seed in arguments.seeds
        ]
    for column, contestant in enumerate(arguments.contestants):
        values = [row[column].result() for row in runs]
        print(f"{statistics.mean(values):.2f}% ({min(values):.2f} to {max(values):.2f})  {contestant}")


if __name__ == "__main__":
    main()
