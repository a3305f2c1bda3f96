"""Trains polyview's exported files with ONNX Runtime's Python training API, beside the default engine."""

import json
import os
import platform
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from common import build
from parity.training import BATCH, STEPS, make_example, make_reference, write_case

WHEEL = "onnxruntime-training-cpu==1.19.2"
CASES = [("ner", "bert"), ("dep", "bert")]


def export_case(probe: Path, task: str, model_type: str, folder: Path) -> Path:
    random.seed(1)
    torch.manual_seed(1)
    reference = make_reference("sub", task, model_type, folder)
    batches = [[make_example(task, labeled=step % 3 == 0) for _ in range(BATCH)] for step in range(STEPS)]
    write_case(reference, batches, folder)
    case = json.loads((folder / "case.json").read_text())
    case["settings"].update(head_lr=3e-3, weight_decay=0.5)
    case["multiView"].update(aggregator_lr=7e-3)
    (folder / "case.json").write_text(json.dumps(case))
    subprocess.run([probe, "-export", folder], check=True)
    return folder


def main() -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64") or sys.version_info[:2] > (3, 12):
        print(f"{WHEEL} needs Linux on x86-64 and Python 3.12 or earlier, so its check is left out")
        return
    with tempfile.TemporaryDirectory() as scratch:
        probe, packages = build("tools/probe/train", Path(scratch)), Path(scratch, "packages")
        folders = [export_case(probe, *case, Path(scratch, case[0])) for case in CASES]
        # The wheel's package is named onnxruntime too, so it gets a folder and a process of its own.
        install = "pip", "install", "--quiet", "--no-deps", f"--target={packages}", WHEEL
        subprocess.run([sys.executable, "-m", *install], check=True)
        worker = [sys.executable, "-m", "parity.training_api_worker", *map(str, folders)]
        subprocess.run(worker, env=os.environ | {"PYTHONPATH": str(packages)}, check=True)


if __name__ == "__main__":
    main()
