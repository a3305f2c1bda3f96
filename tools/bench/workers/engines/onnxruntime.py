"""An export with fused attention and dynamic int8, on Python's ONNX Runtime."""

from pathlib import Path

import onnxruntime

from bench.workers.batches import Batch
from bench.workers.engines import MODEL_FILES, Engine, Floats


def open_session(model: Path, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


def load(folder: Path, threads: int) -> Engine:
    session = open_session(folder / MODEL_FILES["onnxruntime"])

    def run(batch: Batch) -> tuple[Floats, Floats]:
        probabilities, states = session.run(None, batch.inputs())
        return probabilities[batch.firsts], states[batch.firsts]

    return run
