import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import cldkt

CLONE = Path(__file__).parents[2]
DEMO = CLONE / "data/demo/forget_se.csv.gz"
QUICK = {"epochs": 1, "members": 1, "refit": False, "dim": 8, "progress": False}


def command_line(*arguments):
    return subprocess.check_output([cldkt.PROGRAM, *map(str, arguments)], text=True)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Run each test in an empty folder, and fail it if it leaves a temporary file."""
    folder, work = tmp_path / "scratch", tmp_path / "work"
    folder.mkdir()
    work.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.chdir(work)
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture(scope="session")
def model():
    return cldkt.train(DEMO, **QUICK)


@pytest.fixture
def demo():
    return pd.read_csv(DEMO)


@pytest.fixture
def df(demo):
    """Forty of the demo's learners, with times as dates that tell all answers apart."""
    df = demo[demo["user_id"].isin(demo["user_id"].unique()[:40])].drop(columns=["fold", "skill_name"])
    seconds = df["timestamp"] + df.groupby("user_id").cumcount()
    return df.assign(timestamp=pd.Timestamp("2026-09-01") + pd.to_timedelta(seconds, unit="s"))
