"""How a training step speeds up with threads.

    python bench/threads.py DATA resnet-8 "enas-cnn --steps 3" [--threads 1 2 4]

Each workload is an ARCH with any options of `snug train`.
"""

import argparse
import shlex
import tempfile

from photos import snug


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("workloads", nargs="+")
    parser.add_argument("--threads", nargs="+", default=["1", "2", "4", "8", "16"])
    parser.add_argument("--program", default="build/snug")
    arguments = parser.parse_args()
    for workload in arguments.workloads:
        words = shlex.split(workload) + ([] if "--steps" in workload else ["--steps", "20"])
        times = []
        for threads in arguments.threads:
            with tempfile.TemporaryDirectory() as out:
                options = ["--data", arguments.data, "--threads", threads, "--out", out]
                result, _ = snug([arguments.program, "train", *words, *options])
            times.append(result["step_ms"])
        speeds = " | ".join(f"{times[0] / time:.1f}x" for time in times[1:])
        print(f"| `{workload}` | {result['batch']} | {times[0]:.1f} | {speeds} |", flush=True)


if __name__ == "__main__":
    main()
