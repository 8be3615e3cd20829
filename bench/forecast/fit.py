"""Fits the forecast to the trainings in a table, checks it, and writes its coefficients.

    python bench/forecast/fit.py [--table bench/forecast/trainings.tsv] [--write]

nas/forecast/forecast.hpp has the law. `snug_curves` and train.py make more rows.
"""

import argparse
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.stats import kendalltau
from table import ROOT, TRAININGS, features_of, read_rows

TYPICAL_PICTURES, TYPICAL_SEEN = 45000, 300000
# What the law cannot explain, beside the noise of a score, as a deviation in log odds: after any number of
# steps, and on top of that after 300. Short runs are erratic, and matter least.
MISFIT, MISFIT_WHEN_SHORT = 0.015, 0.2
# The law has one number for the difficulty of a data set, so it fits all but the set with the most rows less well.
MISFIT_OF_OTHER_DATA = 0.15
# A search has to tell good networks apart, so rows that are this far behind their data's best count for less.
FAR_BEHIND, MISFIT_WHEN_BEHIND = 0.55, 0.25
# Ridge regression: the deviations that are expected of a coefficient, of its difference between the law's
# two terms, and of its change with the logarithm of the number of pictures. Sizes and kinds of
# layer have the largest effects.
COEFFICIENT, DIFFERENCE, BY_DATA = 0.08, 0.03, 0.012
SIZES = ("macs", "parameters", "depth", "mean width", "last width", "input side", "tiny maps")
KINDS = ("pools", "dense layers", "any inverted", "either swish")
SIZE_FACTOR = 4
# A search would exploit the law where few trainings hold it. So a feature of a network's shape is trusted only
# between these quantiles of the regular designs, weighted by their precision. Each standard deviation beyond
# costs this much in log odds, which is a judgement.
TRUSTED, CAUTION = (0.1, 0.92), 0.08
SHAPES = (
    "depth",
    "first width",
    "last side",
    "last width",
    "growth",
    "roughness",
    "narrowing",
    "reach",
    "spread of the work",
    "dense share",
    "depthwise share",
    "residuals",
)
# Short runs hardly tell the law's two terms apart, so the exponent is drawn towards that of long curves.
EXPONENT, EXPONENT_DEVIATION = 0.6, 0.05
# Few rows differ in their activation alone. So the gain of a swish over ReLU is drawn towards about a point of accuracy
# on ImageNet, which Howard et al. (2019) found for small networks.
SWISH_GAIN, SWISH_DEVIATION = 0.035, 0.015

Floats: TypeAlias = NDArray[np.float64]


@dataclass
class Table:
    sets: NDArray[np.str_]
    pictures: Floats
    seen: Floats
    log_odds: Floats
    deviation: Floats
    features: Floats  # [rows, features]
    names: list[str]


def read_table(path: Path) -> Table:
    lines = read_rows(path)
    rows = features_of(lines)
    cells = np.array([line.split("\t") for line in lines])
    pictures, validation, batch, seen, _, accuracy = cells[:, 3:9].astype(float).T
    log_odds = np.log((1 - accuracy) / accuracy)
    data = np.char.add(cells[:, 0], cells[:, 3])  # a part of a set counts as other data
    behind = log_odds - np.array([log_odds[data == own].min() for own in data])
    misfit = (
        MISFIT**2
        + MISFIT_WHEN_SHORT**2 * 300 * batch / seen
        + MISFIT_OF_OTHER_DATA**2 * (data != statistics.mode(data))
        + MISFIT_WHEN_BEHIND**2 * (behind > FAR_BEHIND)
    )
    return Table(
        sets=cells[:, 0],
        pictures=pictures,
        seen=seen,
        log_odds=log_odds,
        deviation=np.sqrt(misfit + 0.5 / (validation * accuracy * (1 - accuracy))),
        features=np.array([list(row["accuracy"].values()) for row in rows]),
        names=list(rows[0]["accuracy"]),
    )


@dataclass
class Law:
    capacity: Floats
    data: Floats
    learning: Floats
    exponent: float

    def log_odds(self, table: Table) -> Floats:
        size = np.log(table.pictures / TYPICAL_PICTURES)
        lasting = table.features @ self.capacity + size * (table.features @ self.data)
        passing = table.features @ self.learning - self.exponent * np.log(table.seen / TYPICAL_SEEN)
        return np.asarray(np.logaddexp(lasting, passing))


def fit_law(table: Table, used: NDArray[np.bool_]) -> tuple[Law, Floats]:
    """The law for the rows that are `used`, and for all rows the difficulty of their data set."""
    count, swish = len(table.names), table.names.index("either swish")
    names, which = np.unique(table.sets, return_inverse=True)

    of_rising = np.char.startswith(table.names, "rises")
    scale = np.where(np.isin(table.names, SIZES + KINDS) | of_rising, SIZE_FACTOR, 1)[1:]
    # A squared feature measures the distance from a usual design, and may only count against a network.
    least = np.where(np.char.endswith(table.names, "squared"), 0.01, -np.inf)

    def unpack(values: Floats) -> tuple[Law, Floats]:
        capacity, data, learning = values[: 3 * count].reshape(3, count)
        return Law(capacity, np.where(least > 0, 0, data), learning, values[3 * count]), values[3 * count + 1 :]

    def residuals(values: Floats) -> Floats:
        law, difficulty = unpack(values)
        misses = (law.log_odds(table) + difficulty[which] - table.log_odds) / table.deviation
        # Pseudo-Huber, so that a training that went wrong does not bend the law.
        misses = np.sign(misses) * np.sqrt(8 * (np.sqrt(1 + misses**2 / 4) - 1))
        priors = [
            (law.capacity + law.learning)[1:] / 2 / COEFFICIENT / scale,
            (law.capacity - law.learning)[1:] / DIFFERENCE / scale,
            values[count + 1 : 2 * count] / BY_DATA / scale,
            difficulty,
            # A rising resolution changes how quickly a network learns, and hardly what it can learn.
            law.capacity[of_rising] / BY_DATA,
            (law.capacity[[swish]] + SWISH_GAIN) / SWISH_DEVIATION,
            np.array([(law.exponent - EXPONENT) / EXPONENT_DEVIATION]),
        ]
        return np.concatenate([misses[used], *priors])

    start = np.zeros(3 * count + 1 + len(names))
    start[[0, 2 * count, 3 * count]] = -2, -2, 0.5
    lowest = np.full(len(start), -np.inf)
    lowest[:count] = lowest[2 * count : 3 * count] = least
    law, difficulty = unpack(least_squares(residuals, np.maximum(start, 2 * lowest), bounds=(lowest, np.inf)).x)
    return law, difficulty[which]


def check(table: Table) -> None:
    """Prints how well the law ranks rows that it was not fitted to."""
    folds = np.arange(len(table.sets)) % 10
    unseen_rows = np.zeros(len(folds))
    for fold in range(10):
        law, difficulty = fit_law(table, folds != fold)
        unseen_rows[folds == fold] = (law.log_odds(table) + difficulty)[folds == fold]
    print("data set, rows; Kendall's tau and the median miss in log odds: for unseen rows; for the set unseen")
    for name in np.unique(table.sets):
        own = table.sets == name
        figures = []
        for forecast in unseen_rows[own], fit_law(table, ~own)[0].log_odds(table)[own]:
            miss = forecast - table.log_odds[own]
            tau = kendalltau(forecast, table.log_odds[own]).statistic
            figures.append(f"{tau:.2f} {np.median(abs(miss - np.median(miss))):.3f}")
        print(f"{name}, {own.sum()}; {'; '.join(figures)}")


def trusted_range(table: Table, name: str) -> tuple[float, float, float]:
    """The lowest and the highest trusted value of a feature, and the cost of each unit beyond them."""
    if name not in SHAPES:
        return 0, 0, 0
    values = table.features[:, table.names.index(name)]
    is_regular = table.features[:, table.names.index("narrowing")] == 0
    lowest, highest = np.quantile(values, TRUSTED, weights=is_regular / table.deviation**2, method="inverted_cdf")
    return lowest, highest, CAUTION / values.std()


def header(table: Table) -> str:
    law, _ = fit_law(table, np.full(len(table.sets), True))
    terms = "".join(
        f"    {{{', '.join(f'{value:.4f}' for value in (*term, *trusted_range(table, name)))}}},  // {name}\n"
        for name, *term in zip(table.names, law.capacity, law.data, law.learning, strict=True)
    )
    return f"""// Written by bench/forecast/fit.py from {len(table.sets)} trainings. forecast.hpp has the law.
#pragma once

#include <array>

namespace snug::coefficients {{

struct Term {{
  double capacity, data, learning;
  double lowest, highest, caution;  // the trusted range, and the log odds for each unit beyond it
}};

constexpr double typical_pictures = {TYPICAL_PICTURES}, typical_seen = {TYPICAL_SEEN};
constexpr double fewest_pictures = {table.pictures.min():.0f}, most_pictures = {table.pictures.max():.0f};
constexpr double exponent = {law.exponent:.4f};

// clang-format off
/// In the order of `accuracy_features`.
constexpr std::array<Term, {len(table.names)}> accuracy{{{{
{terms}}}}};
// clang-format on

}}  // namespace snug::coefficients
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=TRAININGS)
    parser.add_argument("--write", action="store_true", help="write the coefficients, and check nothing")
    arguments = parser.parse_args()
    table = read_table(arguments.table)
    if arguments.write:
        (ROOT / "nas/forecast/coefficients.hpp").write_text(header(table))
    else:
        check(table)


if __name__ == "__main__":
    main()
