"""Running the program: its inputs, its progress, its notes and its end."""

import inspect
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

from cldkt import _flags, _frames

PROGRAM = Path(__file__).parent / "bin" / ("cldkt-gpu.exe" if sys.platform == "win32" else "cldkt-gpu")
"""The program that the package carries."""

# These would change what the program prints.
_OUTPUT_FLAGS = {"json", "jsonl", "table", "rows", "origins", "shard", "help"}


class Error(Exception):
    """The program refused or failed. The text is its own message."""


class Note(UserWarning):
    """Something that the program says you should know before trusting a result."""


class Call:
    """One run of the program, with a private folder that lasts as long as the `with` block."""

    def __init__(self, command: str, flags: Mapping[str, object], progress: bool = False) -> None:
        if taken := _OUTPUT_FLAGS & flags.keys():
            raise TypeError(f"{min(taken)} is only for the command line")
        self._command, self._flags, self._progress = command, flags, progress
        self._cleanup = ExitStack()
        self._frames = 0
        self._descriptors: list[int] = []

    def __enter__(self) -> "Call":
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="cldkt-")))
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def json(self, data: Sequence[object], **own_flags: object) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(self.run(data, json=True, **own_flags))
        return result

    def run(self, data: Sequence[object], **own_flags: object) -> str:
        """Return what the program prints on standard output."""
        if both := own_flags.keys() & self._flags.keys():
            raise TypeError(f"{min(both)} is only for the command line")
        arguments = [str(PROGRAM), self._command]
        for name, value in {**self._flags, **own_flags}.items():
            if name in ("valid", "test") and value is not None:
                value = [self._path(part) for part in _flags.each(value)]
            elif name == "outside" and value is not None:
                named = value if isinstance(value, Mapping) else {"outside": value}
                value = [
                    f"{label}={self._path(p)}" for label, parts in named.items() for p in _flags.each(parts)
                ]
            arguments += _flags.spell(name, value)
        arguments += ["--", *map(self._path, data)]

        with tempfile.TemporaryFile(dir=self.folder) as output:
            notes, status, last_words = self._follow(arguments, output)
            if status != 0:
                raise Error(last_words or f"the program ended with status {status}")
            for note in notes:
                warnings.warn(note, Note, stacklevel=_callers_level())
            output.seek(0)
            return output.read().decode()

    def table(self, data: Sequence[object], first: Sequence[object] = ()) -> pd.DataFrame:
        """Return the table that the program writes, with ids and times as the data has them."""
        out, origins = self.folder / "result.parquet", self.folder / "origins.json"
        self.run([*first, *data], out=out, origins=origins)
        return _frames.Origins(data, **json.loads(origins.read_bytes())).restore(pd.read_parquet(out))

    def _path(self, data: object) -> str:
        if isinstance(data, str | os.PathLike):
            return str(Path(data).expanduser())
        if not isinstance(data, pd.DataFrame):
            raise TypeError(f"data must be a pandas DataFrame or a path, not {type(data).__name__}")
        self._frames += 1
        path = self.folder / ("DataFrame" if self._frames == 1 else f"DataFrame {self._frames}")
        with path.open("wb") as file:
            if sys.platform == "linux":  # a file with no name goes even if Python is killed
                descriptor = os.dup(file.fileno())
                self._cleanup.callback(os.close, descriptor)
                self._descriptors.append(descriptor)
                path.unlink()
                path.symlink_to(f"/proc/self/fd/{descriptor}")
            _frames.write(data, file)
        return str(path)

    def _follow(self, arguments: list[str], output: IO[bytes]) -> tuple[list[str], int, str]:
        """Return the program's notes, its exit status and its message of failure."""
        notes: list[str] = []
        failure: list[str] = []
        private = f"{self.folder}{os.sep}"
        with _started(arguments, output, self._descriptors) as process, _StatusLine() as status:
            for kind, raw in map(_event, process.stderr or ()):
                text = raw.replace(private, "")
                if kind == "error":
                    failure.append(text)
                elif kind in ("note", "warning"):
                    notes.append(text)
                elif self._progress and private not in raw:
                    lasting = kind != "progress"
                    status.show(f"{kind}: {text}" if lasting else text, lasting)
            return notes, process.wait(), "\n".join(failure)


def _event(line: str) -> tuple[str, str]:
    """Return a message's kind and text. Only a crash writes anything but JSON."""
    try:
        event = json.loads(line)
        return event["kind"], event["text"]
    except (ValueError, TypeError, KeyError):
        return "error", line.rstrip()


@contextmanager
def _started(
    arguments: list[str], output: IO[bytes], descriptors: list[int]
) -> Iterator["subprocess.Popen[str]"]:
    # In a session of its own, the program gets our signal alone. A second would end it before it saved.
    with subprocess.Popen(
        arguments,
        env={**os.environ, "CLDKT_GPU_EVENTS": "json"},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        pass_fds=descriptors,
        start_new_session=True,
    ) as process:
        try:
            yield process
        except BaseException:
            try:
                process.terminate()
                process.communicate()
            finally:  # a second interrupt does not wait for the save
                process.kill()
                process.wait()
            raise


class _StatusLine:
    """Progress on standard error: rewritten in place in a notebook or a terminal, and else line by line."""

    def __enter__(self) -> "_StatusLine":
        self._width = 0
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(file=sys.stderr, flush=True)

    def show(self, line: str, lasting: bool) -> None:
        passing = not lasting and ("ipykernel" in sys.modules or sys.stderr.isatty())
        text = "\r" + line.ljust(self._width) if self._width else line
        print(text, end="" if passing else "\n", file=sys.stderr, flush=True)
        self._width = len(line) if passing else 0


def _callers_level() -> int:
    """Return the stack level of the nearest code outside this package."""
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level
