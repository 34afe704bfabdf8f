"""DataFrames on their way to the program, and their ids and times on the way back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def columns_of(frame: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
    """Return the columns that the program is given, among them the index's named levels."""
    columns = {str(name): column for name, column in frame.items()}
    if len(columns) < frame.shape[1]:
        names = frame.columns.map(str)
        raise ValueError(f"the DataFrame has several columns named {names[names.duplicated()][0]!r}")
    levels = {
        str(name): frame.index.get_level_values(level).to_series()
        for level, name in enumerate(frame.index.names)
        if name is not None and str(name) not in columns
    }
    return levels | columns


def write(frame: pd.DataFrame, file: IO[bytes]) -> None:
    table = pa.table({name: _to_arrow(column) for name, column in columns_of(frame).items()})
    pq.write_table(table, file, compression="none", use_dictionary=False, write_statistics=False)


def _to_arrow(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind == "m":  # Parquet would drop the unit
        column = column.dt.total_seconds()
    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(column, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            pq.write_table(pa.table({"trial": array[:1]}), pa.BufferOutputStream())
            return array
    # Parquet has no type for mixed values, huge integers or intervals, so they go as to_csv writes them.
    return pa.array(column.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True)


@dataclass
class Origins:
    """The caller's tables, with what the program's --origins says of them."""

    data: Sequence[object]
    columns: dict[str, str]
    rows: int
    learner_rows: dict[str, int]

    def restore(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give a result's ids and times the types of the columns that they came from."""
        skill = "skill" if "skill" in self.columns else "item"
        for name, role, convert in (
            ("user_id", "user", self._learners),
            ("item_id", "item", _ids_like),
            ("skill_id", skill, _ids_like),
            ("timestamp", "time", _times_like),
            ("due_at", "time", _times_like),
        ):
            if name in table and (source := self._source(role)) is not None:
                table[name] = convert(table[name], source)
        return table

    def _source(self, role: str) -> "pd.Series[Any] | None":
        name = self.columns.get(role)
        for frame in self.data:
            if isinstance(frame, pd.DataFrame):
                for heading, column in columns_of(frame).items():
                    if heading.strip() == name:
                        return column
        return None

    def _learners(self, ids: "pd.Series[Any]", source: "pd.Series[Any]") -> "pd.Series[Any]":
        if len(source) != self.rows:  # the program did not count this table's rows alone, one by one
            return _ids_like(ids, source)
        return source.iloc[ids.map(self.learner_rows).to_numpy(int) - 1].set_axis(ids.index)


def _ids_like(ids: "pd.Series[Any]", source: "pd.Series[Any]") -> "pd.Series[Any]":
    """Return ids in the source's type, or as the text that they are if that type cannot hold them all."""
    if ids.hasnans:
        filled = _ids_like(ids.dropna(), source)
        return (filled.convert_dtypes() if filled.dtype.kind in "iu" else filled).reindex(ids.index)
    if isinstance(source.dtype, pd.CategoricalDtype):
        known = source.cat.categories
        values = _ids_like(ids, known.to_series())
        categories = known.union(pd.Index(values.unique()), sort=False)
        return values.astype(pd.CategoricalDtype(categories, source.cat.ordered))
    kind = _to_arrow(source).type
    in_lists = hasattr(kind, "value_type")
    with suppress(pa.ArrowException, ValueError, TypeError):
        text = pa.array(ids, pa.string())
        values = text.cast(kind.value_type if in_lists else kind)
        if pa.types.is_integer(values.type) and not values.cast(pa.string()).equals(text):
            return ids  # 007 is not 7
        exact: pd.Series[Any] = pd.Series(values.to_pandas().array, ids.index)
        return exact if in_lists else exact.astype(source.dtype)
    return ids


def _times_like(times: "pd.Series[Any]", source: "pd.Series[Any]") -> "pd.Series[Any]":
    source = source.infer_objects()
    if times.dtype.kind == source.dtype.kind == "M":
        times = times.dt.tz_convert(source.dt.tz)
    elif source.dtype.kind == "m" and times.dtype.kind == "f":
        times = pd.to_timedelta(times, unit="s")
    return times
