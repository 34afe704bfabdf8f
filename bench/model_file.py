"""Reads model.safetensors. The format is simple enough to spare a GPU machine one more package."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import torch
from torch import Tensor

from answers import FIXED_POINT


@dataclass
class ModelFile:
    weights: dict[str, Tensor]
    skills: list[str]
    timed: bool
    feature_range: Tensor  # (2, 3): the lowest and highest values met in training
    batch: int
    window: int
    rate: float


def read_parts(path: Path) -> tuple[dict[str, Any], bytes]:
    """Return the header and the tensors' bytes."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:start]), content[start:]


def read_config(path: Path) -> dict[str, Any]:
    return dict(json.loads(read_parts(path)[0]["__metadata__"]["config"]))


def read_model(path: Path) -> ModelFile:
    header, content = read_parts(path)
    metadata = header.pop("__metadata__")
    config, data, skills, met = (json.loads(metadata[key]) for key in ("config", "data", "skills", "range"))
    if (config["model"], data["protocol"]) != ("cldkt", "answers"):
        raise SystemExit(f"{path} is not a cldkt model trained under protocol answers")
    weights = {}
    for name, entry in header.items():
        if entry["dtype"] != "F32":
            continue
        first, end = entry["data_offsets"]
        values = bytearray(content[first:end])
        weights[name] = torch.frombuffer(values, dtype=torch.float32).reshape(entry["shape"]).clone()
    names = [unquote(name) for name in skills]
    bounds = torch.tensor([met["Low"], met["High"]]) / FIXED_POINT
    return ModelFile(
        weights, names, data["has_time"], bounds, config["batch"], config["window"], config["rate"]
    )
