"""The useful work in a real piece: the encoder's dense products, at two operations a weight.

Attention's own products, a few percent at these lengths, are left out.
"""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download


def layers(model: str) -> tuple[int, int]:
    """Returns the number of layers, and the operations of a forward pass through one."""
    path = Path(model, "config.json") if Path(model).is_dir() else Path(hf_hub_download(model, "config.json"))
    config = json.loads(path.read_text())
    hidden, wide = config["hidden_size"], config["intermediate_size"]
    return config["num_hidden_layers"], 2 * (4 * hidden * hidden + 2 * hidden * wide)


def forward(model: str) -> int:
    count, operations = layers(model)
    return count * operations


def step(model: str, frozen: int = 0) -> int:
    """The backward pass of a trained layer costs twice its forward pass."""
    count, operations = layers(model)
    return (count + 2 * max(count - frozen, 0)) * operations
