"""The commands that start from data alone. Given none, each uses the built-in demo."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, overload

import pandas as pd

from cldkt._flags import Data, FilePath, Flag
from cldkt._model import Model, load
from cldkt._program import Call
from cldkt._results import Evaluation, Summary, evaluation


@dataclass(frozen=True)
class CrossValidation:
    """The means over the folds, the standard deviation of their AUC, and each fold's model."""

    test: Evaluation
    auc_std: float
    models: list[Model] = field(repr=False)


@dataclass(frozen=True)
class Sweep:
    """The winner on validation with its settings, and every trial, the best first."""

    model: Model
    settings: dict[str, float]
    trials: pd.DataFrame = field(repr=False, compare=False)


def inspect(*data: Data, **flags: Flag) -> Summary:
    """Say what is read, merged and left out."""
    with Call("inspect", flags) as call:
        raw = call.json(data)
    return Summary(raw=raw, **{f.name: raw[f.name] for f in fields(Summary) if f.name != "raw"})


@overload
def train(
    *data: Data, cv: Literal[False] = False, out: FilePath | None = None, progress: bool = True, **flags: Flag
) -> Model: ...
@overload
def train(
    *data: Data, cv: Literal[True], out: FilePath | None = None, progress: bool = True, **flags: Flag
) -> CrossValidation: ...
def train(
    *data: Data, cv: bool = False, out: FilePath | None = None, progress: bool = True, **flags: Flag
) -> Model | CrossValidation:
    """Train and test a model, or with `cv` one for each fold. Only a run in `out` can be resumed."""
    if flags.get("resume") and out is None:
        raise TypeError("resume needs out, the folder of the stopped run")
    with Call("train", flags, progress) as call:
        raw = call.json(data, cv=cv, out=_folder(call, out))
        if not cv:
            return load(raw["out"])
        models = [load(fold["out"]) for fold in raw["folds"]]
        return CrossValidation(evaluation(raw["test"], raw["protocol"]), raw["test"]["auc_std"], models)


def compare(
    *data: Data,
    models: str | Iterable[str] | None = None,
    out: FilePath | None = None,
    progress: bool = True,
    **flags: Flag,
) -> pd.DataFrame:
    """Train models on the same folds, and return a row for each, the best first. `out` keeps the runs."""
    with Call("compare", flags, progress) as call:
        sheet = call.run(data, models=models, table="csv", out=_folder(call, out))
    return pd.read_csv(io.StringIO(sheet), index_col="model")


def folds(*data: Data, **flags: Flag) -> pd.DataFrame:
    """Return each cleaned answer with its role in each fold, to train a model for `compare`'s `outside`."""
    with Call("folds", flags) as call:
        return call.table(data)


def sweep(*data: Data, out: FilePath | None = None, progress: bool = True, **flags: Flag) -> Sweep:
    """Search for settings, each given as a number, a list, or a range like "0.001..0.02"."""
    with Call("sweep", flags, progress) as call:
        raw = call.json(data, out=_folder(call, out))
        winner = load(raw["out"])
    settings: list[dict[str, Any]] = [trial.pop("settings") for trial in raw["trials"]]
    # `epochs` is a setting too.
    results = pd.DataFrame(raw["trials"]).rename(columns={"epochs": "epochs_run"})
    return Sweep(winner, raw["winner"]["settings"], pd.DataFrame(settings).join(results).set_index("trial"))


def _folder(call: Call, out: FilePath | None) -> Path:
    return call.folder / "run" if out is None else Path(out).expanduser()
