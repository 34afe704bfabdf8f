"""The memory's recurrence, and the ways in which PyTorch can run it."""

from collections.abc import Callable

import torch
from torch import Tensor

Scan = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor], tuple[Tensor, Tensor, Tensor]]

# Steps compiled as one graph: enough to spread the cost of a call, few enough to compile in seconds.
UNROLL = 4


def eager(
    memory: Tensor,  # (B, N, d)
    cell: Tensor,  # (B, N, d)
    attention: Tensor,  # (T, B, N, 1)
    erase: Tensor,  # (T, B, 1, d)
    add: Tensor,  # (T, B, 1, d)
    gates: Tensor,  # (T, B, 1, 4d)
    recurrent: Tensor,  # (d, 4d)
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the reads (T, B, d), and the last memory and cell.

    The candidate's share of gates and recurrent comes doubled: tanh(x) = 2 sigmoid(2x) - 1, so one
    contiguous sigmoid serves all four gates.
    """
    reads = []
    # Indexing by step would make every step's backward pass fill a whole (T, ...) gradient.
    ws, es, adds, zs = attention.unbind(0), erase.unbind(0), add.unbind(0), gates.unbind(0)
    for t in range(len(ws)):
        weighted = ws[t] * memory
        reads.append(weighted.sum(1))
        written = torch.addcmul(torch.addcmul(memory, ws[t], adds[t]), weighted, es[t], value=-1.0)
        opened = (zs[t] + (ws[t] * written) @ recurrent).sigmoid()
        enter, forget, output, candidate = opened.chunk(4, 2)
        cell = torch.addcmul(forget * cell - enter, enter, candidate, value=2.0)
        memory = output * cell.tanh()
    return torch.stack(reads), memory, cell


def scripted() -> Scan:
    """The whole loop in TorchScript."""
    scan: Scan = torch.jit.script(eager)
    return scan


def compiled() -> Scan:
    """torch.compile over UNROLL steps at a time. T must be a multiple of UNROLL."""
    steps = torch.compile(eager, dynamic=False, fullgraph=True)

    def scan(
        memory: Tensor,
        cell: Tensor,
        attention: Tensor,
        erase: Tensor,
        add: Tensor,
        gates: Tensor,
        recurrent: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        reads = []
        cell = cell.requires_grad_()  # so that the first steps share the others' compiled graph
        for w, e, a, z in zip(*(x.split(UNROLL) for x in (attention, erase, add, gates)), strict=True):
            read, memory, cell = steps(memory, cell, w, e, a, z, recurrent)
            reads.append(read)
        return torch.cat(reads), memory, cell

    return scan
