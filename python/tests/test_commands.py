import html
import io
import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from conftest import DEMO, QUICK, command_line

import cldkt


def test_a_shuffled_frame_gives_the_command_lines_model(demo):
    shuffled = demo.sample(frac=1, random_state=1)
    model = cldkt.train(shuffled)
    assert list(Path().iterdir()) == []

    shuffled.to_csv("log.csv", index=False)
    printed = json.loads(command_line("train", "log.csv", "--out", "theirs", "--json"))
    assert model.test.raw == printed["test"]
    assert model.test.auc == cldkt.evaluate(model, shuffled).auc > 0.75
    theirs = pd.read_csv(io.StringIO(command_line("predict", "theirs", "log.csv")))
    assert model.predict(shuffled).tolist() == pytest.approx(theirs["p"].tolist(), abs=1e-6)


def test_a_model_is_saved_loaded_and_pickled(model, demo):
    model.save("runs/a")
    model.save("runs/a")
    assert [file.name for file in Path("runs/a").iterdir()] == ["model.safetensors"]
    assert json.loads(command_line("eval", "runs/a", DEMO, "--json"))["auc"] == model.test.auc
    for copy in cldkt.load("runs/a"), pickle.loads(pickle.dumps(model)):
        assert copy.test == model.test
        assert copy.predict(demo).equals(model.predict(DEMO))

    other = cldkt.train(demo, seed=2, **QUICK)
    with pytest.raises(FileExistsError):
        other.save("runs/a")
    other.save("runs/a", overwrite=True)
    assert cldkt.load("runs/a").config["seed"] == 2
    with pytest.raises(cldkt.Error, match="not a model"):
        cldkt.load(DEMO)


def test_every_stored_model_opens():
    files = list((DEMO.parents[2] / "cmd/cldkt-gpu/testdata/stored").rglob("model.safetensors"))
    assert files
    for file in files:
        assert cldkt.load(file).config["model"] in repr(cldkt.load(file))


def test_folds(df):
    folds = cldkt.train(df, cv=True, **QUICK)
    assert len(folds.models) == 5
    assert folds.test.auc == pytest.approx(sum(m.test.auc for m in folds.models) / 5)


def test_a_split_given_as_frames(demo):
    demo, fold = demo.drop(columns="fold"), demo["fold"]
    model = cldkt.train(demo[fold > 2], valid=demo[fold == 2], test=[demo[fold == 1]], **QUICK)
    assert model.test.answers == (fold == 1).sum()


def test_compare_and_sweep(df):
    table = cldkt.compare(df, models=["dkt", "cldkt:slots=2"], fold=2, **QUICK)
    assert table["auc"].is_monotonic_decreasing
    alone = cldkt.train(df, model="dkt", fold=2, **QUICK)
    assert table.loc["dkt", "auc"] == pytest.approx(alone.test.auc, abs=1e-6)

    found = cldkt.sweep(df, **QUICK | {"dim": [4, 8]})
    assert sorted(found.trials["dim"]) == [4, 8]
    assert found.model.config["dim"] == found.settings["dim"] == found.trials["dim"].iloc[0]
    assert list(Path().iterdir()) == []


def test_flags_of_every_shape(df):
    df = df.rename(columns={"user_id": "Name, first"})
    df["correct"] = df["correct"].map({1: "good, really", 0: "bad"})
    summary = cldkt.inspect(
        df, columns={"user": "Name, first"}, right=["good, really"], where={"skill_id": [1, 2]}, sheet=None
    )
    kept = df[df["skill_id"] <= 2]
    assert (summary.learners, summary.answers) == (kept["Name, first"].nunique(), len(kept))
    assert summary.share_correct == pytest.approx((kept["correct"] != "bad").mean())


def test_the_report_shows_inline(model, df):
    report = cldkt.report(model, df, learner=[899], out="class.html")
    assert Path("class.html").read_bytes().decode() == report.html
    framed = html.unescape(report._repr_html_().partition('srcdoc="')[2].partition('"')[0])
    assert framed != report.html == framed.replace('<base href="about:srcdoc">', "")
