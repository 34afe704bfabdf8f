import re
import runpy
import sys
from pathlib import Path

import pandas as pd
from conftest import CLONE, DEMO


def test_the_manuals_code_runs(df):
    df.to_csv("log.csv", index=False)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (CLONE / "docs/python.md").read_text(), re.DOTALL):
        exec(block, names)
    assert names["df"]["p"].between(0, 1).all()
    assert Path("run/model.safetensors").exists()


def test_the_example_runs(monkeypatch, capsys):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["", str(DEMO), "mastery.png"])
    names = runpy.run_path(str(CLONE / "python/examples/compare_and_plot.py"))
    assert "cldkt-plus" in capsys.readouterr().out
    assert len(names["axes"].lines) == pd.read_csv(DEMO).query("user_id == 899")["skill_id"].nunique()
    assert Path("mastery.png").read_bytes().startswith(b"\x89PNG")
