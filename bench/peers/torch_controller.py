"""snug's controller in PyTorch. It keeps the graph of its sampling pass, so an update needs no second one."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


class Controller:
    def __init__(self, decisions: list[dict[str, Any]], weights: dict[str, Tensor]) -> None:
        self.decisions = decisions
        self.first_option: dict[str, int] = {}
        self.options = 0
        for kind in sorted({decision["kind"] for decision in decisions}):
            self.first_option[kind] = self.options
            self.options += max(decision["size"] for decision in decisions if decision["kind"] == kind)

        def as_parameter(name: str) -> Tensor:
            transposed = name.endswith((".weight", ".input", ".recurrent"))
            return (weights[name].T.contiguous() if transposed else weights[name]).requires_grad_()

        self.weights = {name: as_parameter(name) for name in weights if "." in name}
        self.no_bias = torch.zeros_like(self.weights["lstm.bias"])
        self.optimiser = torch.optim.Adam(self.weights.values(), 3.5e-4, fused=True)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return F.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def log_probability(self, *, sample: bool) -> Tensor:
        """Of a fresh sample, or else of the decisions' example."""
        w = self.weights
        hidden = cell = torch.zeros(1, w["lstm.recurrent"].shape[1])
        nodes = {-1 - i: row for i, row in enumerate(w["anchor.table"].split(1))}
        steps, embeddings = w["decision.table"].split(1), w["option.table"].split(1)
        previous, chosen = self.options, []
        for step, decision in enumerate(self.decisions):
            x = steps[step] + embeddings[previous]
            hidden, cell = torch.lstm_cell(
                x, (hidden, cell), w["lstm.input"], w["lstm.recurrent"], w["lstm.bias"], self.no_bias
            )
            nodes[step] = hidden
            first = self.first_option[decision["kind"]]
            logits = self.linear("head", hidden)[0, first : first + decision["size"]]
            if decision["anchors"]:
                keys = self.linear("key", torch.cat([nodes[anchor] for anchor in decision["anchors"]]))
                logits = logits + self.linear("attention", torch.tanh(keys + self.linear("query", hidden))).view(-1)
            log_p = F.log_softmax(logits, 0)
            option = int(torch.multinomial(log_p.detach().exp(), 1)) if sample else decision["example"]
            chosen.append(log_p[option])
            previous = first + option
        return torch.stack(chosen).sum()

    def sample_and_update(self) -> None:
        self.optimiser.zero_grad()
        (self.log_probability(sample=True) * (0.5 - torch.rand(()))).backward()
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 5, foreach=True)
        self.optimiser.step()
