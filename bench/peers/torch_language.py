"""A snug language model in PyTorch: the peer in benchmarks, and the oracle for gradients."""

import json
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_graph import ACTIVATIONS
from windows import Json

LSTM_GATES = ("input", "forget", "candidate", "output")
HIGHWAY_GATES = ("gate", "candidate")


def read_batch(metadata: dict[str, str]) -> tuple[Tensor, Tensor]:
    """The words and their targets, each [steps, streams]."""
    words, targets, streams = json.loads(metadata["batch"])
    return torch.tensor(words).view(-1, streams), torch.tensor(targets).view(-1, streams)


class LanguageModel:
    """The gates of each source are one matrix, as the usual implementations have them."""

    def __init__(self, graph: Json, tensors: dict[str, Tensor]) -> None:
        self.cell: Json = next(layer for layer in graph["layers"] if layer["kind"] in ("highway", "lstm"))
        self.parts = {name: [name] for name in ("words.weight", "words.bias")}
        if self.cell["kind"] == "lstm":
            for name, source, kind in (
                ("weight_ih_l0", "input", "weight"),
                ("weight_hh_l0", "hidden", "weight"),
                ("bias_ih_l0", "input", "bias"),
            ):
                self.parts[name] = [f"cell.{source}.{gate}.{kind}" for gate in LSTM_GATES]
        else:
            for source in ("input", *(f"node{node}" for node in range(len(self.cell["nodes"])))):
                self.parts[source] = [f"cell.{source}.{gate}.weight" for gate in HIGHWAY_GATES]
        self.parameters = {name: torch.nn.Parameter(self.joined(name, tensors)) for name in self.parts}

        self.step: Callable[[Tensor, Tensor], Tensor] = self.highway_step
        if self.cell["kind"] == "lstm":
            units = self.cell["shape"][2]
            self.lstm = torch.nn.LSTM(units, units, dtype=tensors["words.weight"].dtype)
            torch.nn.init.zeros_(self.lstm.bias_hh_l0)
            for name in list(self.parameters)[2:]:
                setattr(self.lstm, name, self.parameters[name])

    def joined(self, name: str, tensors: dict[str, Tensor], prefix: str = "") -> Tensor:
        return torch.cat([tensors[prefix + part] for part in self.parts[name]])

    def highway_step(self, from_input: Tensor, hidden: Tensor) -> Tensor:
        states: list[Tensor] = []
        for index, node in enumerate(self.cell["nodes"]):
            source = states[node["source"]] if index else hidden
            sums = F.linear(source, self.parameters[f"node{index}"])
            gate, candidate = (sums if index else sums + from_input).chunk(2, 1)
            activated = candidate if node["activation"] == "none" else ACTIVATIONS[node["activation"]](candidate)
            states.append(source + torch.sigmoid(gate) * (activated - source))
        return torch.stack([states[node] for node in self.cell["mean_of"]]).mean(0)

    def states(self, x: Tensor) -> Tensor:
        """From [steps, streams, units], starting at zeros."""
        if self.cell["kind"] == "lstm":
            return self.lstm(x)[0]
        states = [torch.zeros_like(x[0])]
        for from_input in F.linear(x, self.parameters["input"]).unbind():
            states.append(self.step(from_input, states[-1]))
        return torch.stack(states[1:])

    def loss(self, words: Tensor, targets: Tensor) -> Tensor:
        table = self.parameters["words.weight"]
        logits = F.linear(self.states(F.embedding(words, table)), table, self.parameters["words.bias"])
        return F.cross_entropy(logits.flatten(0, 1), targets.flatten())
