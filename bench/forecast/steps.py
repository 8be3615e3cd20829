"""Times a training step of networks from the table, and fits the weights of `step_cost`. It needs a quiet machine.

python bench/forecast/steps.py [--write]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import nnls
from table import ROOT, TRAININGS, features_of, read_rows

NETWORKS, PASSES = 150, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=TRAININGS)
    parser.add_argument("--write", action="store_true", help="write the weights")
    arguments = parser.parse_args()
    rows = read_rows(arguments.table)
    passes = [features_of(rows[:: max(len(rows) // NETWORKS, 1)], "--time") for _ in range(PASSES)]
    timed = [min(same, key=lambda row: row["step_ms"]) for same in zip(*passes, strict=True)]
    # Non-negative least squares on the relative error.
    relative = np.array([np.array(list(row["step"].values())) / row["step_ms"] for row in timed])
    halves = relative[::2], relative[1::2]
    misses = abs(halves[0] @ nnls(halves[1], np.ones(len(halves[1])))[0] - 1)
    print(f"median error on {len(misses)} networks that were left out: {np.median(misses):.1%}")
    if not arguments.write:
        return
    weights = nnls(relative, np.ones(len(relative)))[0]
    lines = "".join(f"    {weight:.4g},  // {name}\n" for name, weight in zip(timed[0]["step"], weights, strict=True))
    (ROOT / "nas/forecast/step_weights.hpp").write_text(f"""// Written by bench/forecast/steps.py.
#pragma once

#include <array>

namespace snug::coefficients {{

// clang-format off
/// In the order of `step_features`.
constexpr std::array<double, {len(weights)}> step{{
{lines}}};
// clang-format on

}}  // namespace snug::coefficients
""")


if __name__ == "__main__":
    main()
