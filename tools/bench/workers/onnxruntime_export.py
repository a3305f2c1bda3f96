"""Exports a tagger to ONNX, fuses it with ONNX Runtime's transformer optimizer, and quantizes it to int8."""

import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor
from transformers import AutoModelForTokenClassification

from bench.workers import serve
from bench.workers.engines import MODEL_FILES
from bench.workers.engines.onnxruntime import open_session

INPUTS, OUTPUTS = ["input_ids", "attention_mask"], ["probabilities", "states"]


class Extractor(torch.nn.Module):
    def __init__(self, model: str) -> None:
        super().__init__()
        # The runtimes recognize attention in its eager form.
        self.tagger: Any = AutoModelForTokenClassification.from_pretrained(model, attn_implementation="eager")

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.tagger.base_model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return self.tagger.classifier(states).softmax(-1), states


def padded_example(sentences: int, pieces: int) -> tuple[Tensor, Tensor]:
    mask = torch.ones(sentences, pieces, dtype=torch.int64)
    mask[-1, pieces // 2 :] = 0
    return torch.arange(10, 10 + mask.numel()).view_as(mask), mask


def trace(extractor: Extractor, traced: Path) -> None:
    torch.onnx.export(
        extractor,
        padded_example(2, 8),
        traced,
        input_names=INPUTS,
        output_names=OUTPUTS,
        dynamic_axes={name: {0: "sentences", 1: "pieces"} for name in INPUTS + OUTPUTS},
        opset_version=17,
        dynamo=False,
    )


def check(extractor: Extractor, fused: Path) -> None:
    """Catches a trace that fixed its shapes, or a fusion that lost the mask."""
    ids, mask = padded_example(3, 12)
    _, states = open_session(fused).run(None, dict(zip(INPUTS, (ids.numpy(), mask.numpy()), strict=True)))
    real = mask.bool()
    torch.testing.assert_close(torch.from_numpy(states)[real], extractor(ids, mask)[1][real], atol=1e-3, rtol=0)


@torch.no_grad()
def export(model: str, calibration: str, out: str) -> None:
    extractor = Extractor(model).eval()
    config = extractor.tagger.config
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        traced, fused, quantized = (Path(scratch, f"{stage}.onnx") for stage in ("traced", "fused", "quantized"))
        trace(extractor, traced)
        optimized = optimize_model(str(traced), "bert", config.num_attention_heads, config.hidden_size)
        if optimized.get_fused_operator_statistics()["Attention"] != config.num_hidden_layers:
            raise SystemExit("the optimizer did not fuse every layer's attention, so this would be a slow peer")
        optimized.save_model_to_file(str(fused))
        check(extractor, fused)
        # Shape inference can't see through the fused operators, so their type must be given.
        quantize_dynamic(
            fused, quantized, per_channel=True, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT}
        )
        quantized.replace(Path(out, MODEL_FILES["onnxruntime"]))


if __name__ == "__main__":
    serve(export)
