"""Copies a tagger and nudges its upper layers, as training with frozen lower layers would change them."""

import re
import shutil
from pathlib import Path

from safetensors.numpy import load_file, save_file

from bench.workers import serve

WEIGHTS = "model.safetensors"


def save(model: str, shared_layers: int, factor: float, out: str) -> None:
    shutil.copytree(model, out, ignore=shutil.ignore_patterns("*.safetensors", "polyview.json"), dirs_exist_ok=True)
    weights = load_file(Path(model, WEIGHTS))
    for name, weight in weights.items():
        layer = re.search(r"\.layer\.(\d+)\.", name)
        if layer and int(layer[1]) >= shared_layers:
            weights[name] = weight * factor
    save_file(weights, Path(out, WEIGHTS))


if __name__ == "__main__":
    serve(save)
