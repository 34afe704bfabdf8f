"""The program's results as small typed objects. Each `raw` is the whole of the program's JSON."""

import html
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from cldkt._flags import FilePath


@dataclass(frozen=True)
class Evaluation:
    """Figures on some answers. One that has no value is NaN."""

    protocol: str
    answers: int
    auc: float
    auc_within_skill: float
    auc_first_10: float
    # These are often NaN, which would make equal figures unequal.
    auc_unseen_items: float = field(compare=False)
    unseen_items_share: float = field(compare=False)
    accuracy: float
    log_loss: float
    rmse: float
    ece: float
    skills: pd.DataFrame | None = field(repr=False, compare=False)
    """The figures of each skill, from `evaluate` only."""
    raw: dict[str, Any] = field(repr=False, compare=False)


def evaluation(raw: dict[str, Any], protocol: str, skills: pd.DataFrame | None = None) -> Evaluation:
    names = ["auc", "auc_within_skill", "auc_first_10", "auc_unseen_items", "unseen_items_share"]
    names += ["accuracy", "log_loss", "rmse", "ece"]
    figures = {name: math.nan if raw.get(name) is None else float(raw[name]) for name in names}
    return Evaluation(protocol, raw["answers"], skills=skills, raw=raw, **figures)


@dataclass(frozen=True)
class Summary:
    """What was read. `rows` is `answers` plus all that were `merged` or `left_out`, which are by reason."""

    format: str
    columns: dict[str, str]
    protocol: str
    learners: int
    skills: int
    items: int
    answers: int
    rows: int
    merged: dict[str, int]
    left_out: dict[str, int]
    share_correct: float
    has_time: bool
    checksum: str
    raw: dict[str, Any] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Report:
    """A page that shows inline in a notebook. It holds learners' ids and results."""

    html: str = field(repr=False)

    def save(self, path: FilePath) -> None:
        Path(path).expanduser().write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        # Without a base of its own, the page's links would lead to the notebook's address.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="Report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(page)}"></iframe>'
        )
