"""Learners' histories and their forgetting features, worked out apart from the Go program.

This reads only the benchmark layout: a CSV, plain or gzipped, of
user_id, [item_id], skill_id, [timestamp], correct, fold, in each learner's order.
"""

import csv
import gzip
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

# Features are rounded to this many parts of one.
FIXED_POINT = 2048


@dataclass
class Answer:
    item: str
    skills: set[str]
    seconds: float | None
    correct: int


@dataclass
class Learner:
    name: str
    fold: int
    answers: list[Answer]


def read_learners(path: Path, timed: bool) -> list[Learner]:
    rows: dict[tuple[str, int], list[Answer]] = defaultdict(list)
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        table = csv.DictReader(file)
        if missing := {"user_id", "skill_id", "correct", "fold"} - set(table.fieldnames or []):
            raise SystemExit(f"{path} lacks the benchmark layout's {', '.join(sorted(missing))}")
        for row in table:
            skills, seconds = set(row["skill_id"].split("_")), float(row["timestamp"]) if timed else None
            answer = Answer(row.get("item_id", ""), skills, seconds, int(row["correct"]))
            rows[row["user_id"], int(row["fold"])].append(answer)
    return [Learner(name, fold, merge(own)) for (name, fold), own in rows.items()]


def merge(rows: list[Answer]) -> list[Answer]:
    """Join rows of one item and outcome that share a time or, without times, run on with other skills."""
    answers: list[Answer] = []
    latest: dict[tuple[str, float | None, int], Answer] = {}
    last_skills: set[str] = set()
    for row in rows:
        key = (row.item, row.seconds, row.correct)
        earlier = latest.get(key) if row.item else None
        if earlier and (row.seconds is not None or (earlier is answers[-1] and row.skills != last_skills)):
            earlier.skills = earlier.skills | row.skills
        else:
            answers.append(row)
            latest[key] = row
        last_skills = row.skills
    return answers


def forgetting_features(answers: list[Answer]) -> list[list[float]]:
    """RT, ST and LT before each answer. Gaps are minutes or, without times, steps."""
    clock = [step if answer.seconds is None else answer.seconds / 60 for step, answer in enumerate(answers)]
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
    mean = math.fsum(map(math.log1p, values)) / len(values)
    return round(mean / 4 * FIXED_POINT) / FIXED_POINT
