"""Trains the files in each folder named, and compares the result with the default engine's."""

import base64
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime.training.api import CheckpointState, Module, Optimizer
from safetensors.numpy import load_file

from common import require


def array(tensor: dict[str, Any]) -> Any:
    kind = onnx.helper.tensor_dtype_to_np_dtype(tensor["Type"])
    return np.frombuffer(base64.b64decode(tensor["Bytes"]), kind).reshape(tensor["Dims"]).copy()


def check(folder: Path) -> None:
    described = json.loads((folder / "training.json").read_text())
    state = CheckpointState.load_checkpoint(folder / "checkpoint")
    module = Module(folder / "training_model.onnx", state)
    optimizer = Optimizer(folder / "optimizer_model.onnx", module)
    losses = []
    for batch in json.loads((folder / "batches.json").read_text()):
        module.lazy_reset_grad()
        loss, _ = module(*(array(batch[name]) for name in described["inputs"]))
        optimizer.set_learning_rate(described["learning_rate"] * array(batch["schedule"]).item())
        optimizer.step()
        losses.append(loss.item())

    loss_error = np.abs(np.divide(losses, json.loads((folder / "losses.json").read_text())) - 1).max()
    ours = load_file(folder / "trained.safetensors")
    weight_error = max(
        np.abs(parameter.data * described["scales"].get(name, 1) - ours[name]).max()
        for name, parameter in state.parameters
        if parameter.requires_grad
    )
    require(
        loss_error <= 1e-3 and weight_error <= 1e-3,
        f"Python training API, {folder.name}: {len(losses)} losses off by {loss_error:.0e}, "
        f"weights by {weight_error:.0e}",
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        check(Path(name))
