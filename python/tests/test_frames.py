import uuid

import numpy as np
import pandas as pd
import pytest
from conftest import QUICK
from pandas.testing import assert_frame_equal, assert_series_equal

import cldkt


@pytest.mark.parametrize("seed", range(3))
def test_predictions_follow_their_rows(model, df, seed):
    want = model.predict(df)
    assert want.nunique() > len(df) / 2
    again = df.sample(50, random_state=seed)
    nameless = df.sample(50, random_state=seed).drop(columns="user_id").set_axis(range(-50, 0))
    blank = -99
    mixed = pd.concat([df.reindex([*df.index, blank]), again, nameless]).sample(frac=1, random_state=seed)
    assert_series_equal(model.predict(mixed), want.reindex(mixed.index), atol=1e-6)


def test_rows_of_one_answer_share_its_probability(model, df):
    df["skill_id"] = [[skill, skill % 10 + 1] for skill in df["skill_id"]]
    rows = df.explode("skill_id")
    assert_series_equal(model.predict(rows), model.predict(df).loc[rows.index], atol=1e-6)
    assert set(model.mastery(df)["skill_id"]) == set(range(1, 11))


def test_a_named_index_and_a_side_table_are_read(model, df):
    log, questions = df.drop(columns="skill_id"), df[["item_id", "skill_id"]].drop_duplicates()
    log = log.set_index(["user_id", "timestamp"])
    assert_series_equal(model.predict(log, questions), model.predict(df).set_axis(log.index))
    assert_frame_equal(model.mastery(log, questions), model.mastery(df))


IDS = {
    "19 digits": lambda ids: ids + 9_100_000_000_000_000_001,
    "unsigned": lambda ids: ids.astype("uint64") + np.uint64(2**63 + 1),
    "nullable": lambda ids: ids.astype("Int64") + 2**60 + 1,
    "float": lambda ids: ids.astype(float),
    "zeros": lambda ids: ids.map("{:07}".format),
    "formula": lambda ids: ids.map('=SUM(A{},"é")'.format),
    "category": lambda ids: ids.astype("category"),
    "ordered": lambda ids: ids.map("{:05}".format).astype(pd.CategoricalDtype(ordered=True)),
}
LEARNERS_ONLY = {
    "spaces": lambda ids: ids.map(" a\u00a0{} ".format),
    "huge": lambda ids: ids.map(lambda n: 10**25 + n),
    "mixed": lambda ids: ids.map(lambda n: n if n % 2 else f"u{n}"),
    "uuid": lambda ids: ids.map(lambda n: uuid.UUID(int=n)),
}


@pytest.mark.parametrize("kind", IDS | LEARNERS_ONLY)
def test_ids_keep_their_types_and_values(df, kind):
    names = ["user_id", "item_id", "skill_id"] if kind in IDS else ["user_id"]
    df[names] = df[names].apply((IDS | LEARNERS_ONLY)[kind])
    model = cldkt.train(df, **QUICK)
    assert_frame_equal(model.predictions(df)[names], df[names].reset_index(drop=True), check_exact=True)

    pair, learner = ["user_id", "skill_id"], df["user_id"].iloc[-1]
    mastery = model.mastery(df, learner=learner)[pair]
    assert mastery.dtypes.equals(df[pair].dtypes)
    assert set(mastery.itertuples(False)) == set(df.loc[df["user_id"] == learner, pair].itertuples(False))
    assert model.evaluate(df).skills["skill_id"].dtype == df["skill_id"].dtype


@pytest.mark.parametrize("dtype", ["Int64", "category"])
def test_an_empty_cell_changes_no_other_id(model, df, dtype):
    df = df.reset_index(drop=True)
    df["item_id"] = (df["item_id"] + 2**60 + 1).astype(dtype).where(df.index > 0)
    assert_series_equal(model.predictions(df)["item_id"], df["item_id"], check_exact=True)


def test_skills_that_the_frame_lacks_are_not_lost(model, df):
    one = df[df["skill_id"] == 1].astype({"skill_id": "category"})
    assert set(model.mastery(one, all_skills=True)["skill_id"]) == set(range(1, 11))
    assert model.mastery(df, at="2001-01-01").empty


def test_times_keep_their_zones(model, df):
    zoned = df.assign(timestamp=df["timestamp"].dt.tz_localize("UTC").dt.tz_convert("Australia/Sydney"))
    for frame in df, zoned, zoned.astype({"timestamp": object}):
        assert list(map(str, model.predictions(frame)["timestamp"])) == list(map(str, frame["timestamp"]))
    at = zoned["timestamp"].sort_values().iloc[len(df) // 2]
    mastery = model.mastery(zoned, at=at, target=0.5)
    assert mastery["answers"].sum() == (zoned["timestamp"] <= at).sum()
    assert str(mastery["due_at"].dt.tz) == "Australia/Sydney"


def test_durations_keep_their_unit(model, demo):
    durations = demo.assign(timestamp=pd.to_timedelta(demo["timestamp"], unit="s").dt.as_unit("ms"))
    assert_series_equal(model.predict(durations), model.predict(demo))


def test_other_columns_do_no_harm(model, df):
    busy = df.assign(
        band=pd.cut(df["item_id"], 3), month=df["timestamp"].dt.to_period("M"), extra=[{}] * len(df), z=1j
    )
    busy[0] = object()
    assert_series_equal(model.predict(busy), model.predict(df))


def test_a_wide_table_has_no_probability_for_a_row():
    marks = np.random.default_rng(1).integers(2, size=(60, 6))
    wide = pd.DataFrame(marks, pd.RangeIndex(100, 160, name="student")).add_prefix("Q")
    model = cldkt.train(wide, **QUICK)
    with pytest.raises(cldkt.Error, match="60 rows and the log 360"):
        model.predict(wide)
    assert model.predictions(wide)["user_id"].tolist() == wide.index.repeat(6).tolist()
