"""pyKT's and pyEdmine's baselines, sized like ours, from copies that the user already has.

Each model's file is loaded alone, so that neither package's other requirements are needed.
"""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn

# The columns of a batch, which is (windows, steps, columns).
SKILL, ITEM, CORRECT, REAL, REPEAT_GAP, SEQUENCE_GAP, REPEATS = range(7)
# These repeat what model/zoo and data/encode/neighbours.go set.
BINS, HEADS, HOPS, RECALL, PLACES, ITEMS_PER_SKILL = 20, 4, 2, 5, 4, 10


@dataclass
class Size:
    dim: int
    slots: int
    window: int
    dropout: float
    tagged: Tensor  # (items, skills), 1 where an item has a skill


@dataclass
class Peer:
    module: nn.Module
    # The probability of a right answer at every step but the first.
    predict: Callable[[Tensor], Tensor]


def load(path: Path) -> Any:  # noqa: ANN401
    if not path.is_file():
        raise SystemExit(f"{path} is missing: give the root of the project's copy")
    # A bare package lets the file import its neighbours, without the real one's __init__.
    package = sys.modules.setdefault(path.parent.name, ModuleType(path.parent.name))
    package.__path__ = [str(path.parent)]
    return importlib.import_module(f"{package.__name__}.{path.stem}")


def asked(by_skill: Tensor, batch: Tensor) -> Tensor:
    return by_skill.gather(2, batch[:, 1:, SKILL, None])[..., 0]


def dkt(root: Path, size: Size) -> Peer:
    net = load(root / "pykt/models/dkt.py").DKT(size.tagged.shape[1], size.dim, size.dropout)
    return Peer(net, lambda b: asked(net(b[:, :-1, SKILL], b[:, :-1, CORRECT]), b))


def dkt_forget(root: Path, size: Size) -> Peer:
    source = load(root / "pykt/models/dkt_forget.py")
    net = source.DKTForget(size.tagged.shape[1], BINS, BINS, BINS, size.dim, size.dropout)

    def predict(b: Tensor) -> Tensor:
        gaps = {}
        for name, column in {"rgaps": REPEAT_GAP, "sgaps": SEQUENCE_GAP, "pcounts": REPEATS}.items():
            gaps[name], gaps[f"shft_{name}"] = b[:, :-1, column], b[:, 1:, column]
        return asked(net(b[:, :-1, SKILL], b[:, :-1, CORRECT], gaps), b)

    return Peer(net, predict)


def dkvmn(root: Path, size: Size) -> Peer:
    net = load(root / "pykt/models/dkvmn.py").DKVMN(size.tagged.shape[1], size.dim, size.slots, size.dropout)
    return Peer(net, lambda b: net(b[..., SKILL], b[..., CORRECT])[:, 1:])


def akt(root: Path, size: Size) -> Peer:
    (items, skills), d = size.tagged.shape, size.dim
    source = load(root / "pykt/models/akt.py")
    net = source.AKT(skills, items, d, 1, size.dropout, d_ff=2 * d, final_fc_dim=2 * d, num_attn_heads=HEADS)
    # Its last hidden layer is always 256 wide, which would be more work than ours does.
    net.out[3], net.out[6] = nn.Linear(2 * d, d), nn.Linear(d, 1)
    return Peer(net, lambda b: net(b[..., SKILL], b[..., CORRECT], b[..., ITEM])[0][:, 1:])


def gikt(root: Path, size: Size) -> Peer:
    # The file takes only a plain layer, a base class for evaluation and a registry from these.
    stand_ins: dict[str, dict[str, object]] = {
        "torch_geometric.nn.dense.linear": {"Linear": nn.Linear},
        "edmine.model.sequential_kt_model.DLSequentialKTModel": {"DLSequentialKTModel": object},
        "edmine.model.registry": {"register_model": lambda _: lambda model: model},
    }
    for name, members in stand_ins.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(members)
    config = {"dim_emb": size.dim, "agg_hops": HOPS, "rank_k": RECALL}
    dropouts = dict.fromkeys(["dropout4gru", "dropout4gnn"], size.dropout)
    places = min(PLACES, int(size.tagged.sum(1).max()))
    neighbours = {
        "question_neighbors": torch.multinomial(size.tagged, places, replacement=True),
        "concept_neighbors": torch.multinomial(size.tagged.T, ITEMS_PER_SKILL, replacement=True),
    }
    net = load(root / "edmine/model/sequential_kt_model/GIKT.py").GIKT(
        {"device": "cpu", "models_config": {"GIKT": config | dropouts}},
        {"dataset": dict.fromkeys(["q_table", "q_table_tensor"], size.tagged), "GIKT": neighbours},
    )
    columns = {"question_seq": ITEM, "correctness_seq": CORRECT, "mask_seq": REAL}
    return Peer(net, lambda b: net({name: b[..., column] for name, column in columns.items()})[:, 1:])


def deep_irt(root: Path, size: Size) -> Peer:
    net = load(root / "pykt/models/deep_irt.py").DeepIRT(
        size.tagged.shape[1], size.dim, size.slots, size.dropout
    )
    return Peer(net, lambda b: net(b[..., SKILL], b[..., CORRECT])[:, 1:])


def sakt(root: Path, size: Size) -> Peer:
    source = load(root / "pykt/models/sakt.py")
    net = source.SAKT(size.tagged.shape[1], size.window, size.dim, HEADS, size.dropout, num_en=1)
    return Peer(net, lambda b: net(b[:, :-1, SKILL], b[:, :-1, CORRECT], b[:, 1:, SKILL]))


def simplekt(root: Path, size: Size) -> Peer:
    (items, skills), d = size.tagged.shape, size.dim
    widths = {"d_ff": 2 * d, "final_fc_dim": 2 * d, "final_fc_dim2": d}
    source = load(root / "pykt/models/simplekt.py")
    net = source.simpleKT(
        skills, items, d, 2, size.dropout, seq_len=size.window, num_attn_heads=HEADS, **widths
    )

    def predict(b: Tensor) -> Tensor:
        steps = {}
        for name, column in {"qseqs": ITEM, "cseqs": SKILL, "rseqs": CORRECT}.items():
            steps[name], steps[f"shft_{name}"] = b[:, :-1, column], b[:, 1:, column]
        chances: Tensor = net(steps)
        return chances[:, 1:]

    return Peer(net, predict)


# By model: the project that has it, and how to build it.
PEERS: dict[str, tuple[str, Callable[[Path, Size], Peer]]] = {
    "dkt": ("pykt", dkt),
    "dkt-forget": ("pykt", dkt_forget),
    "dkvmn": ("pykt", dkvmn),
    "deep-irt": ("pykt", deep_irt),
    "sakt": ("pykt", sakt),
    "simplekt": ("pykt", simplekt),
    "akt": ("pykt", akt),
    "gikt": ("pyedmine", gikt),
}
