"""A model that NNCF calibrated for int8, on OpenVINO with a stream for each thread."""

import os
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import openvino

from bench.workers.batches import Batch
from bench.workers.engines import MODEL_FILES, Engine, Floats


def load(folder: Path, threads: int) -> Engine:
    compiled_cache = folder / f"compiled-{os.environ.get('ONEDNN_MAX_CPU_ISA', 'native')}"
    settings = {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": threads,
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": {"float32": "f32", "bfloat16": "bf16"}[os.environ["BENCH_FLOAT_TYPE"]],
        "CACHE_DIR": str(compiled_cache),
    }
    model = openvino.Core().compile_model(folder / MODEL_FILES["openvino"], "CPU", settings)
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(threads):
        idle.put(model.create_infer_request())

    def run(batch: Batch) -> tuple[Floats, Floats]:
        request = idle.get()
        request.start_async(batch.inputs(), share_inputs=True)
        request.wait()
        probabilities, states = (tensor.data[batch.firsts] for tensor in request.output_tensors)
        idle.put(request)
        return probabilities, states

    return run
