"""Keyword arguments as the program's flags."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TypeAlias

import numpy as np
import pandas as pd

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = pd.DataFrame | FilePath
Flag: TypeAlias = Data | float | date | Iterable[object] | None

# The program takes these as one list with commas. It takes any other list as a repeated flag.
_COMMA_LISTS = {"models", "right", "no_response", "wide"}


def is_list(value: object) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, pd.DataFrame)


def each(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and is_list(value) else [value]


def spell(name: str, value: object) -> list[str]:
    """Return the arguments for one keyword."""
    if value is None:
        texts = []
    elif isinstance(value, bool | np.bool_):
        texts = [str(int(value))]  # which suits both a switch and a setting like refit
    elif isinstance(value, Mapping):
        texts = [f"{key}={_words(v) if name == 'where' else v}" for key, v in value.items()]
    elif name in _COMMA_LISTS and is_list(value):
        texts = [_words(value)]
    else:
        texts = [_text(element) for element in each(value)]
    return [f"--{name.replace('_', '-')}={text}" for text in texts]


def _text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _words(values: object) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(map(_text, each(values)))
    return line.getvalue()
