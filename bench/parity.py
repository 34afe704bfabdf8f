"""Prints, as JSON, how far PyTorch's predictions lie from those of `cldkt-gpu eval --predictions`."""

import argparse
import csv
import json
from collections import defaultdict
from pathlib import Path

import torch

import scan
from answers import read_learners
from batches import encode, pad
from cldkt import Cldkt
from model_file import read_model


def compare(model_path: Path, data: Path, predictions: Path) -> dict[str, float]:
    theirs = defaultdict(list)
    with predictions.open() as file:
        for row in csv.DictReader(file):
            theirs[row["user_id"]].append(float(row["p"]))
    saved, cpu = read_model(model_path), torch.device("cpu")
    by_name = {learner.name: learner for learner in read_learners(data, saved.timed)}
    learners = sorted((by_name[name] for name in theirs), key=lambda learner: len(learner.answers))
    for learner in learners:
        if len(learner.answers) != len(theirs[learner.name]):
            raise SystemExit(f"the two programs read different answers for learner {learner.name}")

    histories, set_means = encode(learners, saved)
    model = Cldkt(saved.weights, set_means, cpu)
    differences = []
    # Each history runs whole, which also checks the state that cldkt-gpu carries between windows.
    for first in range(0, len(learners), saved.batch):
        group = slice(first, first + saved.batch)
        with torch.no_grad():
            p = model.logits(pad(histories[group], saved.batch, 1, cpu), scan.eager).sigmoid()
        for column, learner in enumerate(learners[group]):
            differences.append(p[: len(learner.answers), column] - torch.tensor(theirs[learner.name]))
    every = torch.cat(differences).abs()
    return {"answers": len(every), "difference": every.max().item()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "data", "predictions"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    torch.set_num_threads(1)  # on a busy machine, threads that wait for each other are far slower
    print(json.dumps(compare(args.model, args.data, args.predictions)))
