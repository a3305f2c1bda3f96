"""The checkpoint itself on transformers, in the type that BENCH_FLOAT_TYPE names, and on BENCH_DEVICE."""

import os
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification

from bench.workers.batches import Batch
from bench.workers.engines import Engine, Floats


def load(folder: Path, threads: int) -> Engine:
    torch.set_num_threads(1)
    torch.backends.cuda.enable_cudnn_sdp(False)  # which plans anew for each shape of batch, at many times its cost
    dtype = getattr(torch, os.environ["BENCH_FLOAT_TYPE"])
    device = os.environ.get("BENCH_DEVICE", "cpu")
    tagger = AutoModelForTokenClassification.from_pretrained(folder, dtype=dtype).eval().to(device)

    def run(batch: Batch) -> tuple[Floats, Floats]:
        with torch.inference_mode():
            inputs = {name: torch.from_numpy(array).to(device) for name, array in batch.inputs().items()}
            states = tagger.base_model(**inputs).last_hidden_state[batch.firsts]
            return tagger.classifier(states).float().softmax(-1).cpu().numpy(), states.half().cpu().numpy()

    return run
