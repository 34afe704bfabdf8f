"""Times bkt beside pyBKT, and logistic beside scikit-learn, from a log in memory to a fitted model."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from answers import Learner, read_learners
from timing import TEST_AND_VALIDATION_FOLDS

TEST_FOLD = 1


def best_lr_features(learners: list[Learner]) -> sparse.csr_matrix:
    places: dict[object, int] = {}
    rows, columns, values = [], [], []
    row = 0
    for learner in learners:
        counts: Counter[tuple[object, bool]] = Counter()
        for answer in learner.answers:
            cells: dict[object, float] = {("item", answer.item): 1}
            cells |= {("skill", skill): 1 for skill in answer.skills}
            # Each skill has its own weights for its counts. Those of items share theirs.
            counted = {"all": "all", "item": ("item", answer.item)} | {s: ("skill", s) for s in answer.skills}
            for weight, key in counted.items():
                cells[weight, "right"] = math.log1p(counts[key, True])
                cells[weight, "tried"] = math.log1p(counts[key, True] + counts[key, False])
                counts[key, bool(answer.correct)] += 1
            for name, value in cells.items():
                rows.append(row)
                columns.append(places.setdefault(name, len(places)))
                values.append(value)
            row += 1
    return sparse.csr_matrix((values, (rows, columns)))


def scikit_learn(learners: list[Learner]) -> tuple[float, float]:
    """Return the seconds of the fit alone, and the test AUC."""
    x = best_lr_features(learners)
    y = np.array([answer.correct for learner in learners for answer in learner.answers])
    fold = np.array([learner.fold for learner in learners for _ in learner.answers])
    trains, tests = ~np.isin(fold, list(TEST_AND_VALIDATION_FOLDS)), fold == TEST_FOLD
    started = time.perf_counter()
    fitted = LogisticRegression(max_iter=1000).fit(x[trains], y[trains])
    return time.perf_counter() - started, roc_auc_score(y[tests], fitted.decision_function(x[tests]))


def pybkt(learners: list[Learner]) -> tuple[float, float]:
    """Fit each skill once, not its usual five times. An answer gets the mean of its skills."""
    from pyBKT.models import Model

    answers = [(user, learner.fold, a) for user, learner in enumerate(learners) for a in learner.answers]
    table = pd.DataFrame(
        [
            (i, user, fold, skill, int(a.correct))
            for i, (user, fold, a) in enumerate(answers)
            for skill in a.skills
        ],
        columns=["order_id", "user_id", "fold", "skill_name", "correct"],
    )
    model, training = Model(seed=1, num_fits=1), table[~table["fold"].isin(TEST_AND_VALIDATION_FOLDS)].copy()
    started = time.perf_counter()
    model.fit(data=training)
    seconds = time.perf_counter() - started
    tested = model.predict(data=table[table["fold"] == TEST_FOLD].copy())
    means = tested.groupby("order_id")[["correct", "correct_predictions"]].mean()
    return seconds, roc_auc_score(means["correct"], means["correct_predictions"])


def ours(program: Path, data: Path, model: str) -> tuple[float, float]:
    """The seconds count features, validation and the test too."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            str(program),
            "train",
            str(data),
            "--model",
            model,
            "--device",
            "cpu",
            "--json",
            "--out",
            folder,
        ]
        run = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return run["seconds"], run["test"]["auc"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the cldkt-gpu binary")
    parser.add_argument("data", type=Path, help="user_id, [item_id], skill_id, correct, fold")
    parser.add_argument(
        "--pybkt", type=Path, help="the folder that holds a built pyBKT, unless it is installed"
    )
    args = parser.parse_args()
    sys.path.append(str(args.pybkt))
    learners = read_learners(args.data, timed=False)
    print(f"{'model':<10}{'seconds':>9}{'AUC':>8}{'peer':>9}{'AUC':>8}")
    for model, peer in {"logistic": scikit_learn, "bkt": pybkt}.items():
        seconds, auc = min(ours(args.program.resolve(), args.data, model) for _ in range(3))
        theirs, their_auc = min(peer(learners) for _ in range(3))
        print(
            f"{model:<10}{seconds:>9.2f}{auc:>8.4f}{theirs:>9.2f}{their_auc:>8.4f}{theirs / seconds:>7.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
