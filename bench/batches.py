"""Histories as padded, time-major tensors, sorted by length so that padding is slight."""

from dataclasses import dataclass

import torch
from torch import Tensor

from answers import Learner, forgetting_features
from model_file import ModelFile

# The columns of an encoded history.
SKILL_SET, CORRECT, REAL, FEATURES = 0, 1, 2, slice(3, 6)


@dataclass
class Batch:
    skill_set: Tensor  # (T, B)
    correct: Tensor  # (T, B)
    share: Tensor  # (T, B): an answer's weight in the mean loss, and zero for padding
    features: Tensor  # (T, B, 3)
    answers: int


def encode(learners: list[Learner], model: ModelFile) -> tuple[list[Tensor], Tensor]:
    """Return each history (T, 6), and the matrix that averages a table's rows over each skill set."""
    sets: dict[tuple[str, ...], int] = {}
    histories = []
    for learner in learners:
        features = forgetting_features(learner.answers)
        rows = [
            [sets.setdefault(tuple(sorted(answer.skills)), len(sets)), answer.correct, 1, *described]
            for answer, described in zip(learner.answers, features, strict=True)
        ]
        history = torch.tensor(rows)
        history[:, FEATURES].clamp_(*model.feature_range)
        histories.append(history)

    ids = {name: index for index, name in enumerate(model.skills)}
    unknown = len(ids)
    means = torch.zeros(len(sets), unknown + 1)
    for skills, index in sets.items():
        for skill in skills:
            means[index, ids.get(skill, unknown)] += 1 / len(skills)
    return histories, means


def pad(windows: list[Tensor], width: int, multiple: int, device: torch.device) -> Batch:
    """Set windows side by side in width columns, with a length that is a multiple of the given one."""
    length = -(-max(map(len, windows)) // multiple) * multiple
    rows = torch.zeros(length, width, windows[0].shape[1])
    for column, window in enumerate(windows):
        rows[: len(window), column] = window
    rows, answers = rows.to(device), sum(map(len, windows))
    return Batch(
        rows[..., SKILL_SET].long(),
        rows[..., CORRECT].long(),
        rows[..., REAL] / answers,
        rows[..., FEATURES].contiguous(),
        answers,
    )


def training_groups(histories: list[Tensor], model: ModelFile) -> list[list[Tensor]]:
    """Cut histories into windows and group those of like length, longest first."""
    windows = [window for history in histories for window in history.split(model.window)]
    windows.sort(key=len, reverse=True)
    return [windows[first : first + model.batch] for first in range(0, len(windows), model.batch)]
