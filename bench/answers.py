"""Learners' histories and their forgetting features, worked out apart from the Go program.

This reads only the benchmark layout: a CSV, plain or gzipped, of
user_id, [item_id], skill_id, [timestamp], correct, fold, in each learner's order.
"""

import csv
import gzip
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

# Features are rounded to this many parts of one.
FIXED_POINT = 2048


@dataclass
class Answer:
    item: str
    skills: list[str]
    seconds: float | None
    correct: int


@dataclass
class Learner:
    name: str
    fold: int
    answers: list[Answer]


def read_learners(path: Path) -> list[Learner]:
    learners: dict[str, Learner] = {}
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        rows = csv.DictReader(file)
        if missing := {"user_id", "skill_id", "correct", "fold"} - set(rows.fieldnames or []):
            raise SystemExit(f"{path} lacks the benchmark layout's {', '.join(sorted(missing))}")
        for row in rows:
            learner = learners.setdefault(row["user_id"], Learner(row["user_id"], int(row["fold"]), []))
            seconds = float(row["timestamp"]) if "timestamp" in row else None
            answer = Answer(row.get("item_id", ""), row["skill_id"].split("_"), seconds, int(row["correct"]))
            if learner.answers and is_another_skill_of(learner.answers[-1], answer):
                learner.answers[-1].skills += answer.skills
            else:
                learner.answers.append(answer)
    return list(learners.values())


def is_another_skill_of(last: Answer, row: Answer) -> bool:
    same = (row.item, row.seconds, row.correct) == (last.item, last.seconds, last.correct)
    return same and row.item != "" and set(row.skills).isdisjoint(last.skills)


def forgetting_features(answers: list[Answer], timed: bool) -> list[list[float]]:
    """RT, ST and LT before each answer. Gaps are minutes if timed, else steps."""
    clock = [a.seconds / 60 if timed and a.seconds is not None else step for step, a in enumerate(answers)]
    last_met: dict[str, float] = {}
    times_met: Counter[str] = Counter()
    features = []
    for step, (answer, now) in enumerate(zip(answers, clock, strict=True)):
        repeat_gap = mean_log([now - last_met.get(skill, now) for skill in answer.skills])
        sequence_gap = mean_log([now - clock[max(step - 1, 0)]])
        repeats = mean_log([times_met[skill] for skill in answer.skills])
        features.append([repeat_gap, sequence_gap, repeats])
        last_met.update(dict.fromkeys(answer.skills, now))
        times_met.update(answer.skills)
    return features


def mean_log(values: list[float]) -> float:
    mean = sum(math.log1p(max(value, 0)) for value in values) / len(values)
    return round(mean / 4 * FIXED_POINT) / FIXED_POINT
