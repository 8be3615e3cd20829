"""The sliding windows of a snug graph."""

from typing import Any

Json = dict[str, Any]

POINTWISE: Json = {"size": [1, 1], "stride": [1, 1], "dilation": 1, "padding": "same"}


def padding(window: Json, source: list[int], target: list[int]) -> tuple[list[int], list[int]]:
    """Pixels before and after, for rows and columns, by TensorFlow's rule unless the window has a border."""
    if window["padding"] == "symmetric":
        return window["border"], window["border"]
    before, after = [], []
    for axis in range(2):
        span = (window["size"][axis] - 1) * window["dilation"] + 1
        total = max((target[axis] - 1) * window["stride"][axis] + span - source[axis], 0)
        before.append(total // 2 - (window["padding"] == "shifted"))
        after.append(total - before[-1])
    return before, after
