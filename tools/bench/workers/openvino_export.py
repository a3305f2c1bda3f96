"""Converts a tagger for OpenVINO, with weights and activations in int8 by the recipe of NNCF for transformers."""

import tempfile
from pathlib import Path

import nncf
import openvino
import torch

from bench.sentences import read
from bench.workers import serve
from bench.workers.batches import Batch, open_tokenizer
from bench.workers.engines import MODEL_FILES
from bench.workers.onnxruntime_export import Extractor, trace


@torch.no_grad()
def export(model: str, calibration: str, out: str) -> None:
    words = [sentence.words for sentence in read(Path(calibration))]
    encoded = open_tokenizer(Path(model)).encode_batch(words, is_pretokenized=True)
    samples = [Batch(encoded, [index]).inputs() for index in range(len(encoded))]
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        traced = Path(scratch, "traced.onnx")
        trace(Extractor(model).eval(), traced)
        quantized = nncf.quantize(
            openvino.convert_model(traced),
            nncf.Dataset(samples),
            model_type=nncf.ModelType.TRANSFORMER,
            subset_size=len(samples),
        )
        openvino.save_model(quantized, Path(out, MODEL_FILES["openvino"]))


if __name__ == "__main__":
    serve(export)
