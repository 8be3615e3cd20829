"""Kinks: the places where a network's gradient jumps.

An activation's input can lie within rounding of a corner, and a max pool's two largest inputs as near to each other.
float32 and float64 may then take different sides, and both gradients are right. So the float64 network may be nudged
across such a kink, and only such a one, to show that nothing else separates the two.
"""

from itertools import groupby
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch_graph import Network
from windows import padding

ROUNDING = 1e-5  # how far float32 can be off in an activation of about 1, after some tens of layers
CORNERS = {"relu": [0], "relu6": [0, 6], "hard_sigmoid": [-3, 3], "hard_swish": [-3, 3]}


class Kink(NamedTuple):
    distance: float
    layer: int
    element: int  # of the layer's flattened input
    nudge: float  # what takes that element across


def activation_kinks(x, corners):
    """The elements near a corner, and their nudges."""
    offsets = x.flatten()[:, None] - torch.tensor(corners)
    elements, corner = ((offsets != 0) & (offsets.abs() < ROUNDING)).nonzero().T
    return elements, -2 * offsets[elements, corner]


def max_pool_kinks(x, layer):
    """The elements that come a close second in a window, and their nudges."""
    window = layer["window"]
    before, after = padding(window, x.shape[2:], layer["shape"])

    def windows(planes, outside):
        planes = F.pad(planes, (before[1], after[1], before[0], after[0]), value=outside)
        for axis, (size, stride) in enumerate(zip(window["size"], window["stride"], strict=True), 2):
            planes = planes.unfold(axis, size, stride)
        return planes.flatten(-2)

    values = windows(x, -torch.inf)
    gaps = values.amax(-1, keepdim=True) - values
    close = (gaps > 0) & (gaps < ROUNDING)
    return windows(torch.arange(x.numel()).view(x.shape), 0)[close], 2 * gaps[close]


class NudgedNetwork(Network):
    def run(self, images, crossed):
        """The outputs with the kinks `crossed`. Without any, it also lists `near_kinks`, the nearest first.

        Each of those is a group, since several layers can read one value, and it crosses for all of them or none.
        """
        self.crossed, self.found = crossed, set()
        outputs = self(images)
        if not crossed:
            self.near_kinks = [list(group) for _, group in groupby(sorted(self.found), lambda kink: kink.distance)]
        return outputs

    def operation(self, layer):
        plain = super().operation(layer)
        corners = CORNERS.get(layer.get("activation"))
        if not corners and layer["kind"] != "max_pool":
            return plain
        index = self.index_of(layer)

        def nudged(x):
            if not self.crossed:
                values = x.detach()
                elements, nudges = activation_kinks(values, corners) if corners else max_pool_kinks(values, layer)
                for element, nudge in zip(elements.tolist(), nudges.tolist(), strict=True):
                    self.found.add(Kink(abs(nudge) / 2, index, element, nudge))
            shift = torch.zeros(x.numel(), dtype=x.dtype)
            for kink in self.crossed:
                if kink.layer == index:
                    shift[kink.element] = kink.nudge
            return plain(x + shift.view(x.shape))

        return nudged
