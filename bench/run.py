"""Compares cldkt-gpu with the same model in PyTorch: equal predictions first, then training speed.

Every measurement is a process of its own, so a form that crashes or hangs costs only its own row.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TOLERANCE = 1e-4
SIZES = ["32x8", "64x20"]
CPU_FORMS = ["eager", "torchscript", "compiled"]
CUDA_FORMS = ["eager", "eager+graphs", "compiled+graphs"]
# Stops glibc from handing PyTorch's large temporaries back to the kernel after every step.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(1 << 32), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}


class MeasurementError(Exception):
    pass


@dataclass
class Bench:
    program: Path
    data: Path
    device: str
    threads: int
    timeout: float
    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "run" / "model.safetensors"

    def ours(self, *args: object) -> tuple[dict[str, Any], float]:
        """Run cldkt-gpu, and return its JSON and its peak memory in MB."""
        command = [self.program, *args, "--fold", 1, "--device", self.device, "--threads", self.threads]
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
            child = subprocess.Popen([*map(str, command), "--json"], stdout=out, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            log.seek(0)
            result = parse(child.returncode, out.read(), log.read())
        return result, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6

    def pytorch(self, script: str, *args: object) -> dict[str, Any]:
        command = [sys.executable, "-B", *map(str, (HERE / script, self.model, self.data, *args))]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=self.timeout, env=KEEP_MEMORY | os.environ
            )
        except subprocess.TimeoutExpired:
            raise MeasurementError(f"it took over {self.timeout:g} s; raise --timeout") from None
        return parse(done.returncode, done.stdout, done.stderr)

    def train(self, *flags: object) -> tuple[dict[str, Any], float]:
        as_in_pytorch = [
            "--model=cldkt",
            "--batch=32",
            "--rate=0.001",
            "--dropout=0",
            "--decay=0",
            "--average=0",
        ]
        return self.ours(
            "train", self.data, *as_in_pytorch, "--out", self.model.parent, "--overwrite", *flags
        )

    def check_parity(self, *flags: object) -> tuple[bool, str]:
        predictions = self.folder / "predictions.csv"
        try:
            self.ours("eval", self.model.parent, self.data, "--predictions", predictions, *flags)
            result = self.pytorch("parity.py", predictions)
        except MeasurementError as error:
            return False, f"FAILED: {error}"
        agree = result["difference"] <= TOLERANCE
        figures = (
            f"PyTorch's {result['answers']:,} test predictions differ by up to {result['difference']:.1e}"
        )
        return agree, figures if agree else f"FAILED: {figures}, over {TOLERANCE:.0e}"


def parse(status: int, output: str, log: str) -> dict[str, Any]:
    if status != 0:
        print(log, file=sys.stderr)
        raise MeasurementError(log.strip().rpartition("\n")[2] or f"exit status {status}")
    result: dict[str, Any] = json.loads(output)
    return result


def parity(bench: Bench) -> bool:
    """Check gaps in time and in steps. Short windows and a high rate bring every weight into play."""
    passed = True
    for label, flags in {"as it is": [], "without times": ["--columns", "time=none"]}.items():
        bench.train("--epochs", 3, "--rate", 0.01, "--window", 16, *flags)
        agree, note = bench.check_parity(*flags)
        print(f"{bench.data.name} {label}: {note}")
        passed &= agree
    return passed


def speed(bench: Bench, sizes: list[str], forms: list[str]) -> bool:
    """Print the table. It passes if predictions agree and each size has a PyTorch figure."""
    table = [["d x N", "cldkt-gpu", *forms, "vs eager", "vs best", "our peak memory"]]
    notes: list[str] = []
    passed, peer = True, "PyTorch"
    for size in sizes:
        dim, _, slots = size.partition("x")
        print(f"{size}: cldkt-gpu", file=sys.stderr)
        # PyTorch's figure is its fastest pass, so ours is the fastest of a few runs.
        epochs = 2 if bench.device == "cpu" else 7
        runs = [bench.train("--dim", dim, "--slots", slots, "--epochs", epochs) for _ in range(3)]
        run, megabytes = max(runs, key=lambda timed: timed[0]["answers_per_second"])
        agree, note = bench.check_parity()
        notes.append(f"{size}: {note}")
        speeds: dict[str, float] = {}
        for form in forms:
            print(f"{size}: PyTorch, {form}", file=sys.stderr)
            try:
                result = bench.pytorch("timing.py", form, bench.device, bench.threads)
                speeds[form], peer = result["answers_per_second"], result["peer"]
            except MeasurementError as error:
                notes.append(f"{size}: {form} FAILED: {error}")
        ours = run["answers_per_second"]
        cells = [f"{speeds[form]:,.0f}" if form in speeds else "failed" for form in forms]
        rivals = speeds.get("eager"), max(speeds.values(), default=None)
        ratios = [f"{ours / rival:.1f}x" if rival else "-" for rival in rivals]
        table.append([size, f"{ours:,.0f}", *cells, *ratios, f"{megabytes:.0f} MB"])
        passed &= agree and bool(speeds)

    print(f"Training answers/s of cldkt on {bench.data.name}, fold 1, up to {bench.threads} threads; {peer}")
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print("  ".join(map(str.rjust, row, widths)))
    print(*notes, sep="\n")
    return passed


def main() -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the cldkt-gpu binary")
    parser.add_argument("data", type=Path, help="user_id, [item_id], skill_id, [timestamp], correct, fold")
    parser.add_argument("--device", default="cpu", help="cpu or cuda[:N]")
    parser.add_argument("--threads", type=int, default=cores, help="for both programs")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each PyTorch measurement")
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="DIMxSLOTS", help=f"default: {SIZES}")
    parser.add_argument("--forms", nargs="+", help=f"default: {CPU_FORMS}, or on cuda {CUDA_FORMS}")
    parser.add_argument("--parity-only", action="store_true", help="compare predictions and time nothing")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            args.program.resolve(), args.data, args.device, args.threads, args.timeout, Path(folder)
        )
        if args.parity_only:
            return parity(bench)
        return speed(bench, args.sizes, args.forms or (CPU_FORMS if args.device == "cpu" else CUDA_FORMS))


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except (MeasurementError, OSError) as failure:
        sys.exit(f"bench: {failure}")
