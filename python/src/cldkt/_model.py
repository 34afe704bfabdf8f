"""A trained model, and the commands that apply one."""

import json
import os
import uuid
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from cldkt._flags import Data, FilePath, Flag
from cldkt._frames import Origins
from cldkt._program import Call, Error
from cldkt._results import Evaluation, Report, evaluation

_FILE_NAME = "model.safetensors"


class Model:
    """A model file, held in memory. `train` and `load` make one.

    Each method takes a log, then any side tables or further files, and its command's flags.
    """

    config: dict[str, Any]
    """The model's name and settings."""
    training: dict[str, Any]
    """The record of its training: epochs, curve and figures."""
    test: Evaluation | None
    """Its figures on the test learners, unless its training was interrupted."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])["__metadata__"]
        self.config, self.training = json.loads(header["config"]), json.loads(header["training"])
        test = self.training.get("test")
        self.test = evaluation(test, self.training["protocol"]) if test else None

    def __repr__(self) -> str:
        figure = f", test AUC {self.test.auc:.4f} (protocol {self.test.protocol})" if self.test else ""
        return f"<cldkt.Model {self.config['model']}{figure}>"

    def save(self, folder: FilePath, *, overwrite: bool = False) -> None:
        """Write a run folder that `load` and the command line open."""
        path = Path(folder).expanduser() / _FILE_NAME
        if not overwrite and path.exists() and path.read_bytes() != self._content:
            raise FileExistsError(f"{folder} already holds another model: give overwrite=True to replace it")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(self._content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def predict(self, log: Data, /, *more: Data, **flags: Flag) -> "pd.Series[float]":
        """Return each row's probability of a right answer, on a DataFrame's own index.

        Merged rows have their answer's probability, and rows that were left out have NaN.
        """
        with Call("predict", flags) as call:
            out = call.folder / "result.parquet"
            call.run([self._place(call), log, *more], rows=True, out=out)
            p = pd.read_parquet(out, columns=["p"])["p"].astype(float)
        if not isinstance(log, pd.DataFrame):
            return p
        if len(p) != len(log):
            raise Error(
                f"the DataFrame has {len(log)} rows and the log {len(p)}, as with a wide table or "
                "several logs: predictions() gives a row for each answer"
            )
        return p.set_axis(log.index)

    def predictions(self, *data: Data, **flags: Flag) -> pd.DataFrame:
        """Return a row for each answer, with its ids and `p`, as the command `predict` does."""
        return self._table("predict", data, flags)

    def mastery(
        self,
        *data: Data,
        at: str | float | date | None = None,
        steps: bool = False,
        all_skills: bool = False,
        slots: bool = False,
        **flags: Flag,
    ) -> pd.DataFrame:
        """Return each learner's mastery of each skill, and when it is due for practice."""
        modes = {"steps": steps or None, "all_skills": all_skills or None, "slots": slots or None}
        return self._table("mastery", data, {"at": at, **modes, **flags})

    def review(self, *data: Data, **flags: Flag) -> pd.DataFrame:
        """Return each learner's least mastered skills, the weakest first."""
        return self._table("review", data, flags)

    def items(self, *data: Data, **flags: Flag) -> pd.DataFrame:
        """Return each item's difficulty and support, given the log that the model was trained on."""
        return self._table("items", data, flags)

    def skills(self, *data: Data, **flags: Flag) -> pd.DataFrame:
        """Return the same for each skill, with its half-life."""
        return self._table("skills", data, flags)

    def evaluate(self, *data: Data, **flags: Flag) -> Evaluation:
        """Measure the model on the answers that it was not fitted on."""
        with Call("eval", flags) as call:
            origins = call.folder / "origins.json"
            raw = call.json([self._place(call), *data], origins=origins)
            skills = Origins(data, **json.loads(origins.read_bytes())).restore(pd.DataFrame(raw["skills"]))
        return evaluation(raw, raw["protocol"], skills)

    def report(self, *data: Data, out: FilePath | None = None, **flags: Flag) -> Report:
        """Return a page on the class, its learners and the model, and write it to `out` if given."""
        with Call("report", flags) as call:
            page = Path(out or call.folder / "report.html").expanduser()
            call.run([self._place(call), *data], out=page)
            return Report(page.read_bytes().decode())

    def _table(self, command: str, data: tuple[Data, ...], flags: dict[str, Flag]) -> pd.DataFrame:
        with Call(command, flags) as call:
            return call.table(data, first=[self._place(call)])

    def _place(self, call: Call) -> Path:
        path = call.folder / _FILE_NAME
        path.write_bytes(self._content)
        return path


def load(path: FilePath) -> Model:
    """Open a run folder or a model file, from `Model.save` or the command line."""
    file = Path(path).expanduser()
    if file.is_dir():
        file /= _FILE_NAME
    try:
        return Model(file.read_bytes())
    except (ValueError, LookupError, TypeError) as cause:
        raise Error(f"{file} is not a model, or is damaged") from cause
