"""The encoder in int8 on CTranslate2, with a replica for each thread. It has no tagger's head, so NumPy adds that."""

import importlib
import sys
from pathlib import Path

import numpy as np

from bench.workers.batches import Batch
from bench.workers.engines import Engine, Floats

HEAD_FILE = "head.npz"


def load(folder: Path, threads: int) -> Engine:
    # Its converters would spend seconds importing these, which a user need not have installed.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    ctranslate2 = importlib.import_module("ctranslate2")
    encoder = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=threads, intra_threads=1)
    head = dict(np.load(folder / HEAD_FILE))

    def run(batch: Batch) -> tuple[Floats, Floats]:
        ids = [row[mask == 1].tolist() for row, mask in zip(batch.ids, batch.mask, strict=True)]
        states = np.asarray(encoder.forward_batch(ids).last_hidden_state)[batch.firsts]
        logits = states @ head["weight"].T + head["bias"]
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        return odds / odds.sum(-1, keepdims=True), states

    return run
