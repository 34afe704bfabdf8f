"""The model cldkt in PyTorch. Only the recurrence runs step by step."""

import torch
from torch import Tensor
from torch.nn import functional

from batches import Batch
from scan import Scan

BLOCKS = 4


class Cldkt:
    def __init__(self, weights: dict[str, Tensor], set_means: Tensor, device: torch.device) -> None:
        self.weights = {name: value.to(device, copy=True).requires_grad_() for name, value in weights.items()}
        self.set_means = set_means.to(device)
        self.dim = weights["key"].shape[1]
        self.double_candidate = torch.tensor([1.0, 1.0, 1.0, 2.0], device=device).repeat_interleave(self.dim)

    def logits(self, batch: Batch, scan: Scan) -> Tensor:
        """Return (T, B)."""
        weights, d = self.weights, self.dim

        # What depends on the skills and the outcome alone is worked out once for each, not per answer.
        keys = self.set_means @ weights["key"]
        values = (self.set_means @ weights["value"].view(-1, 2 * d)).view(-1, d)
        by_outcome = 2 * batch.skill_set + batch.correct
        key, value = functional.embedding(batch.skill_set, keys), functional.embedding(by_outcome, values)
        attention = functional.embedding(batch.skill_set, (keys @ weights["attention.weight"]).softmax(1))
        gates = functional.embedding(by_outcome, self.dense("lstm.input", values) * self.double_candidate)

        written = torch.cat([value, self.resnet(batch.features)], 2)
        memory = weights["memory.initial"].repeat(key.shape[1], 1, 1)
        read, _, _ = scan(
            memory,
            torch.zeros_like(memory),
            attention.unsqueeze(3),
            self.dense("erase", written).sigmoid().unsqueeze(2),
            self.dense("add", written).tanh().unsqueeze(2),
            gates.unsqueeze(2),
            weights["lstm.recurrent"] * self.double_candidate,
        )
        return self.dense("output", self.dense("summary", torch.cat([read, key], 2)).tanh()).squeeze(2)

    def loss(self, batch: Batch, scan: Scan) -> Tensor:
        logits, correct = self.logits(batch, scan), batch.correct.float()
        return functional.binary_cross_entropy_with_logits(logits, correct, batch.share, reduction="sum")

    def dense(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"].view(-1))

    def resnet(self, features: Tensor) -> Tensor:
        x = self.dense("resnet.stem", features).relu()
        for block in range(BLOCKS):
            y = self.causal_conv(f"resnet.{block}.0", x).relu()
            y = self.causal_conv(f"resnet.{block}.1", y).relu()
            x = (x + self.causal_conv(f"resnet.{block}.2", y)).relu()
        return x

    def causal_conv(self, name: str, x: Tensor) -> Tensor:
        padded = functional.pad(x, (0, 0, 0, 0, 2, 0))
        return self.dense(name, torch.cat([padded[:-2], padded[1:-1], x], 2))
