"""pyKT's saved predictions, as rows that `compare` takes."""

import json
from pathlib import Path

import pandas as pd

from cldkt._flags import FilePath
from cldkt._program import Error


def read_pykt(fold: FilePath, predictions: FilePath) -> pd.DataFrame:
    """Read a `*_test_window_predictions.txt` that pyKT made from one fold's folder of `folds`.

    It has none for learners' first answers, so give `compare` `skip_first=True`.
    """
    folder = Path(fold).expanduser().resolve()
    windows = pd.read_csv(folder / "test_window_sequences.csv", dtype=str, keep_default_na=False)
    lines = Path(predictions).expanduser().read_text().splitlines()
    mismatch = Error(f"{predictions} is not pyKT's file of window predictions for {fold}")
    if len(lines) != len(windows):
        raise mismatch
    rows: list[tuple[str, int, int, float]] = []
    for window, line in zip(windows.to_dict("records"), lines, strict=True):
        steps = zip(window["positions"].split(","), window["selectmasks"].split(","), strict=True)
        positions = [int(position) for position, mask in list(steps)[1:] if mask != "-1"]
        try:
            # A line is six lists and then two figures, which may be spelled as only Python reads them.
            *_, outcomes, chances, _ = json.loads(line[: line.rindex("]", 0, -1) + 1] + "]")
            rows += [(window["uid"], *row) for row in zip(positions, outcomes, chances, strict=True)]
        except ValueError as cause:
            raise mismatch from cause
    table = pd.DataFrame(rows, columns=["user_id", "position", "correct", "p"])
    return table.assign(fold=int(folder.name.removeprefix("fold")))
