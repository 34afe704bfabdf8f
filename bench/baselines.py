"""Times the training of each baseline beside pyKT's or pyEdmine's model of the same size, on the CPU."""

import argparse
import contextlib
import functools
import math
import os
import random
import sys
import tempfile
from pathlib import Path

import torch
from torch import Tensor

from answers import Learner, forgetting_features, read_learners
from model_file import read_config
from peers import BINS, CORRECT, PEERS, REAL, Peer, Size
from run import KEEP_MEMORY, Bench, MeasurementError
from timing import TEST_AND_VALIDATION_FOLDS, fastest_pass, use_fastest_thread_count


def encode(learners: list[Learner]) -> tuple[list[Tensor], Tensor]:
    """Return each history in the columns of peers.py, and which skills each item has."""
    skills: dict[str, int] = {}
    items: dict[str, int] = {}
    edges: set[tuple[int, int]] = set()
    histories = []
    for learner in learners:
        rows = []
        for answer, features in zip(learner.answers, forgetting_features(learner.answers), strict=True):
            own = [skills.setdefault(skill, len(skills)) for skill in sorted(answer.skills)]
            item = items.setdefault(answer.item or min(answer.skills), len(items))
            edges.update((item, skill) for skill in own)
            bins = [min(int(4 * feature / math.log(2)), BINS - 1) for feature in features]
            rows.append([own[0], item, answer.correct, 1, *bins])  # pyKT takes one skill a step
        histories.append(torch.tensor(rows))
    tagged = torch.zeros(len(items), len(skills))
    tagged[tuple(torch.tensor(sorted(edges)).T)] = 1
    return histories, tagged


def peer_speed(peer: Peer, windows: list[Tensor], width: int, padded_to: int | None, count: int) -> float:
    """Answers a second over count batches, spread evenly over the epoch."""
    groups = [windows[first : first + width] for first in range(0, len(windows), width)]
    stride = max(1, len(groups) // count)
    batches = []
    for group in groups[stride // 2 :: stride][:count]:
        batch = torch.nn.utils.rnn.pad_sequence(group, batch_first=True)
        length = padded_to or max(batch.shape[1], 3)  # pyEdmine predicts nothing before the third step
        batches.append(torch.nn.functional.pad(batch, (0, 0, 0, length - batch.shape[1])))
    optimiser = torch.optim.Adam(peer.module.parameters(), fused=True)

    def train(batch: Tensor) -> None:
        optimiser.zero_grad()
        correct, real = batch[:, 1:, CORRECT].float(), batch[:, 1:, REAL].float()
        torch.nn.functional.binary_cross_entropy(peer.predict(batch), correct, real).backward()
        optimiser.step()

    steps = [functools.partial(train, batch) for batch in batches]
    use_fastest_thread_count(steps[len(steps) // 2])
    seconds = fastest_pass(list(steps), torch.device("cpu"))
    if padded_to:  # every batch costs the same, so count the epoch's answers and not the sample's
        return sum(map(len, windows)) / (seconds / len(batches) * len(windows) / width)
    return sum(int(batch[..., REAL].sum()) for batch in batches) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the cldkt-gpu binary")
    parser.add_argument("data", type=Path, help="user_id, [item_id], skill_id, [timestamp], correct, fold")
    parser.add_argument("--pykt", type=Path, help="a copy of pykt-toolkit")
    parser.add_argument("--pyedmine", type=Path, help="a copy of pyedmine")
    parser.add_argument("--models", nargs="+", choices=list(PEERS), help="default: all that have a peer")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both programs")
    parser.add_argument("--batches", type=int, default=8, help="that each peer is timed on")
    args = parser.parse_args()
    roots = {model: getattr(args, PEERS[model][0]) for model in args.models or PEERS}
    if not (all if args.models else any)(roots.values()):
        parser.error("give --pykt, or for gikt --pyedmine")
    torch.set_flush_denormal(True)

    learners = [
        learner
        for learner in read_learners(args.data, timed=False)
        if learner.fold not in TEST_AND_VALIDATION_FOLDS
    ]
    histories, tagged = encode(learners)
    print(
        f"Training answers/s on {args.data.name}, fold 1, {args.threads} threads; PyTorch {torch.__version__}"
    )
    print(f"{'model':<10}{'dim':>5}{'cldkt-gpu':>12}{'peer, padded':>14}{'':>8}{'peer, sorted':>14}")
    for model, root in roots.items():
        if root is None:
            continue
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(args.program.resolve(), args.data, "cpu", args.threads, 0, Path(folder))
            run, _ = bench.ours(
                "train", args.data, "--model", model, "--epochs", 2, "--out", bench.model.parent
            )
            config = read_config(bench.model)
        with contextlib.redirect_stdout(sys.stderr):
            peer = PEERS[model][1](
                root, Size(config["dim"], config["slots"], config["window"], config["dropout"], tagged)
            )
        windows = [window for history in histories for window in history.split(config["window"])]
        random.Random(1).shuffle(windows)
        row = f"{model:<10}{config['dim']:>5}{run['answers_per_second']:>12,.0f}"
        for order, length, count in (
            (windows, config["window"], 1),
            (sorted(windows, key=len), None, args.batches),
        ):
            torch.set_num_threads(args.threads)
            speed = peer_speed(peer, order, config["batch"], length, count)
            row += f"{speed:>14,.0f}{run['answers_per_second'] / speed:>7.1f}x"
        print(row, flush=True)


if __name__ == "__main__":
    if not KEEP_MEMORY.keys() <= os.environ.keys():  # glibc reads these only when a process starts
        os.execve(sys.executable, [sys.executable, "-B", *sys.argv], KEEP_MEMORY | os.environ)
    try:
        main()
    except (MeasurementError, OSError) as failure:
        sys.exit(f"bench: {failure}")
