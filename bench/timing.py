"""Prints, as JSON, the training speed of one PyTorch form on the training learners of fold 1."""

import argparse
import functools
import json
import math
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import torch

import scan
from answers import read_learners
from batches import Batch, encode, pad, training_groups
from cldkt import Cldkt
from model_file import read_model

SCANS: dict[str, Callable[[], scan.Scan]] = {
    "eager": lambda: scan.eager,
    "torchscript": scan.scripted,
    "compiled": scan.compiled,
}
GRAPHS = "+graphs"
TEST_AND_VALIDATION_FOLDS = (1, 2)
# A pass is batches spread evenly over the epoch's lengths, with about this many answers.
PASS_ANSWERS = 30_000
MIN_PASSES, MIN_SECONDS = 2, 3.0

Step = Callable[[], None]


def measure(model_path: Path, data: Path, form: str, device: torch.device) -> dict[str, float | str]:
    saved = read_model(model_path)
    everyone = read_learners(data, saved.timed)
    learners = [learner for learner in everyone if learner.fold not in TEST_AND_VALIDATION_FOLDS]
    histories, set_means = encode(learners, saved)
    groups = training_groups(histories, saved)
    stride = max(1, sum(map(len, histories)) // PASS_ANSWERS)
    multiple = scan.UNROLL if form.startswith("compiled") else 1
    batches = [pad(group, saved.batch, multiple, device) for group in groups[stride // 2 :: stride]]

    model, recurrence = Cldkt(saved.weights, set_means, device), SCANS[form.removesuffix(GRAPHS)]()
    graphed = form.endswith(GRAPHS)
    optimiser = torch.optim.Adam(model.weights.values(), saved.rate, fused=True, capturable=graphed)

    def train(batch: Batch) -> None:
        optimiser.zero_grad()
        model.loss(batch, recurrence).backward()
        optimiser.step()

    typical = batches[len(batches) // 2]
    if device.type == "cpu":
        use_fastest_thread_count(lambda: model.loss(typical, scan.eager).backward())

    steps: list[Step] = [functools.partial(train, batch) for batch in batches]
    if graphed:
        steps = capture(steps)
    before = model.loss(typical, scan.eager).item()
    seconds = fastest_pass(steps, device)
    after, as_timed = (model.loss(typical, each).item() for each in (scan.eager, recurrence))
    if not (after < before and math.isclose(as_timed, after, rel_tol=1e-3)):
        raise SystemExit(f"the form trains wrongly: loss {before} became {as_timed}, or {after} run eagerly")

    answers = sum(batch.answers for batch in batches)
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
    return {"answers_per_second": answers / seconds, "peer": f"PyTorch {torch.__version__} on {name}"}


def use_fastest_thread_count(step: Step) -> None:
    """The scan's tensors are small, so fewer threads than are allowed can be faster."""

    def seconds(count: int) -> float:
        torch.set_num_threads(count)
        return min(timeit.repeat(step, number=1, repeat=4))

    allowed = torch.get_num_threads()
    counts = {min(2**power, allowed) for power in range(allowed.bit_length() + 1)}
    torch.set_num_threads(min(counts, key=seconds))


def capture(steps: list[Step]) -> list[Step]:
    """Make each whole step one CUDA graph. They share memory, so they must replay in this order."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for step in steps:
            step()
    torch.cuda.synchronize()

    pool = torch.cuda.graph_pool_handle()
    replays: list[Step] = []
    for step in steps:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=pool, stream=side):
            step()
        replays.append(graph.replay)
    return replays


def fastest_pass(steps: list[Step], device: torch.device) -> float:
    def timed(steps: list[Step]) -> float:
        started = time.perf_counter()
        for step in steps:
            step()
        if device.type == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - started

    timed(steps)  # compiles, and fills the allocator's caches
    passes: list[float] = []
    while len(passes) < MIN_PASSES or sum(passes) < MIN_SECONDS:
        passes.append(timed(steps))
    return min(passes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("form", choices=[name + suffix for name in SCANS for suffix in ("", GRAPHS)])
    parser.add_argument("device", type=torch.device)
    parser.add_argument("threads", type=int)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    if args.device.index is not None:
        torch.cuda.set_device(args.device)
    print(json.dumps(measure(args.model, args.data, args.form, args.device)))
