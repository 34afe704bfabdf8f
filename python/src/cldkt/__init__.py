"""Knowledge tracing on pandas DataFrames, by way of the cldkt-gpu program.

    model = cldkt.train(df)
    df["p"] = model.predict(df)
    model.mastery(df)

Data is a DataFrame or a path, and the program's flags are keyword arguments: `pass_score=0.5`.
"""

from cldkt._commands import CrossValidation, Sweep, compare, folds, inspect, sweep, train
from cldkt._flags import Data, Flag
from cldkt._model import Model, load
from cldkt._program import PROGRAM, Error, Note
from cldkt._pykt import read_pykt
from cldkt._results import Evaluation, Report, Summary

evaluate = Model.evaluate
report = Model.report

__all__ = [
    "PROGRAM",
    "CrossValidation",
    "Data",
    "Error",
    "Evaluation",
    "Flag",
    "Model",
    "Note",
    "Report",
    "Summary",
    "Sweep",
    "compare",
    "evaluate",
    "folds",
    "inspect",
    "load",
    "read_pykt",
    "report",
    "sweep",
    "train",
]
