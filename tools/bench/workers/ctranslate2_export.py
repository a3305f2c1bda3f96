"""Converts a tagger's encoder for CTranslate2 in int8, and saves its head beside it."""

from pathlib import Path

import numpy as np
from ctranslate2.converters import TransformersConverter
from transformers import AutoModelForTokenClassification

from bench.workers import serve
from bench.workers.engines.ctranslate2 import HEAD_FILE


def export(model: str, calibration: str, out: str) -> None:
    TransformersConverter(model).convert(out, quantization="int8", force=True)
    head = AutoModelForTokenClassification.from_pretrained(model).classifier
    np.savez(Path(out, HEAD_FILE), weight=head.weight.detach().numpy(), bias=head.bias.detach().numpy())


if __name__ == "__main__":
    serve(export)
