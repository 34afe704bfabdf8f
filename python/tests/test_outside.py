from pathlib import Path

import pandas as pd
import pytest

import cldkt

QUICK = {"models": ["logistic"], "fold": 2, "epochs": 2, "progress": False}


def test_a_model_of_ones_own_joins_a_comparison(df):
    folds = cldkt.folds(df, fold=2)
    assert folds["user_id"].dtype == df["user_id"].dtype
    means = folds.query("role_2 == 'train'").groupby("item_id")["correct"].mean()
    test = folds.query("role_2 == 'test'")
    test = test.assign(p=test["item_id"].map(means))
    table = cldkt.compare(df, outside={"item means": test.sample(frac=1, random_state=1)}, **QUICK)

    right, wrong = (test["p"].astype("float32")[test["correct"] == outcome].to_numpy() for outcome in (1, 0))
    auc = ((right[:, None] > wrong).sum() + (right[:, None] == wrong).sum() / 2) / right.size / wrong.size
    assert table.loc["item means", "auc"] == pytest.approx(auc, abs=1e-6)
    with pytest.raises(cldkt.Error, match="lacks test answers"):
        cldkt.compare(df, outside=test[:-1], **QUICK)


def test_pykts_predictions_join_a_comparison(df):
    cldkt.folds(df, fold=2, pykt="pykt")
    lines = []
    for window in pd.read_csv("pykt/fold2/test_window_sequences.csv").itertuples():
        outcomes = [int(text) for text in window.responses.split(",")[1:] if text != "-1"]
        lines.append(
            f"[[1], [0], [1], {outcomes}, {[0.2 + 0.6 * y for y in outcomes]}, {outcomes}, nan, 1.0]"
        )
    Path("p.txt").write_text("\n".join(lines) + "\n")
    table = cldkt.compare(
        df, outside={"oracle": cldkt.read_pykt("pykt/fold2", "p.txt")}, skip_first=True, **QUICK
    )
    assert table.loc["oracle", "auc"] == 1

    Path("p.txt").write_text("\n".join(reversed(lines)))
    with pytest.raises(cldkt.Error, match="not pyKT's file"):
        cldkt.read_pykt("pykt/fold2", "p.txt")


def test_items_and_skills_come_back_in_the_frames_types(df):
    model = cldkt.train(df, epochs=1, split="time", progress=False)
    items, skills = model.items(df), model.skills(df)
    assert items["item_id"].dtype == df["item_id"].dtype
    assert items["answers"].sum() == skills["answers"].sum() == len(df) - model.test.answers
    assert 0 < model.test.unseen_items_share < 1
