"""Exports a token-classification model of any architecture to ONNX, so that polyview can use it as a source.

It needs torch, transformers, onnx and onnxruntime, and no other file of polyview's.
"""

import argparse
import inspect
import os
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # the library reads this as it loads

import onnx
import onnxruntime
import torch
from torch import Tensor
from transformers import AutoModelForTokenClassification, AutoTokenizer

OUTPUTS = ["logits", "last_hidden_state"]
TOLERANCE = 1e-3
INLINE_LIMIT = 2**31 - 2**26  # a protobuf message ends at 2 GiB


class Tagger(torch.nn.Module):
    """Takes its inputs by position and returns the hidden states too."""

    def __init__(self, model: Any, inputs: list[str]) -> None:
        super().__init__()
        self.model, self.inputs = model, inputs

    def forward(self, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.model(**dict(zip(self.inputs, tensors, strict=True)), output_hidden_states=True)
        return outputs.logits, outputs.hidden_states[-1]

    def example(self, lengths: list[int]) -> tuple[Tensor, ...]:
        """Returns a batch that is padded on the right, as polyview's are."""
        config = self.model.config
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
        ids = torch.randint(min(5, config.vocab_size - 1), config.vocab_size, mask.shape, generator=torch.Generator())
        padded = ids.masked_fill(mask == 0, getattr(config, "pad_token_id", None) or 0)
        return (padded, mask, torch.zeros_like(mask))[: len(self.inputs)]

    def reads_padding(self) -> bool:
        """Convolutions, as in ConvBERT, see padding whatever the mask says."""
        batch = self.example([9, 4])
        alone = self(*(tensor[1:, :4] for tensor in batch))[0]
        return not torch.allclose(self(*batch)[0][1:, :4], alone, atol=TOLERANCE)


def load(name: str) -> tuple[Tagger, Any]:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
        # Eager attention traces into plain operators.
        model, loading = AutoModelForTokenClassification.from_pretrained(
            name, dtype=torch.float32, attn_implementation="eager", output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise SystemExit(f"transformers can't load {name} as a token classifier: {error}") from error
    if missing := sorted(loading["missing_keys"]):
        raise SystemExit(
            f"{name} lacks weights such as {missing[0]}; use a model with a trained head that labels words"
        )
    model.config.architectures = [type(model).__name__]
    inputs = ["input_ids", "attention_mask"]
    if "token_type_ids" in {*tokenizer.model_input_names} & {*inspect.signature(model.forward).parameters}:
        inputs.append("token_type_ids")
    tagger = Tagger(model, inputs).eval()
    if tagger.reads_padding():
        tagger.inputs = ["input_ids"]  # polyview never pads for a graph without a mask
    return tagger, tokenizer


def trace(tagger: Tagger, path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they are about constants in the trace, which verify looks for
        traced = Path(scratch, path.name)
        torch.onnx.export(
            tagger,
            tagger.example([9, 6]),
            str(traced),
            input_names=tagger.inputs,
            output_names=OUTPUTS,
            dynamic_axes={name: {0: "batch", 1: "sequence"} for name in tagger.inputs + OUTPUTS},
            opset_version=17,
            dynamo=False,
        )
        # Over 2 GB torch writes a file for each weight.
        large = sum(file.stat().st_size for file in Path(scratch).iterdir()) > INLINE_LIMIT
        onnx.save(onnx.load(traced), path, save_as_external_data=large, location=f"{path.name}_data")
        if large:  # onnx makes it private
            shutil.copymode(path, f"{path}_data")


def verify(tagger: Tagger, path: Path) -> None:
    """Catches a trace that fixed a shape or lost the mask, on batches unlike the traced one."""
    onnx.checker.check_model(path)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    positions = getattr(tagger.model.config, "max_position_embeddings", 0)
    longest = min(positions - 2, 300) if positions > 2 else 300
    for lengths in ([3], [longest, 4, longest // 2]):
        batch = tagger.example(lengths)
        given = dict(zip(tagger.inputs, batch, strict=True))
        logits = session.run(OUTPUTS, {used.name: given[used.name].numpy() for used in session.get_inputs()})[0]
        real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        torch.testing.assert_close(torch.from_numpy(logits)[real], tagger(*batch)[0][real], atol=TOLERANCE, rtol=1e-3)


@torch.no_grad()
def export(name: str, out: Path) -> None:
    """Makes the folder out, whole or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SystemExit(f"{out} is not an empty folder, and nothing is overwritten; choose another")
    tagger, tokenizer = load(name)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".polyview-export-") as scratch:
        staged = Path(scratch, "model")
        tagger.model.config.save_pretrained(staged)
        tokenizer.save_pretrained(staged)
        try:
            trace(tagger, staged / "model.onnx")
            verify(tagger, staged / "model.onnx")
        except Exception as error:  # torch and the runtime share no narrower class
            raise SystemExit(f"{name} does not trace into a right graph; try Optimum's exporter: {error}") from error
        staged.rename(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL", help="a folder or a Hugging Face name")
    parser.add_argument("out", metavar="OUT", type=Path, help="the new or empty folder to write")
    arguments = parser.parse_args()
    export(arguments.model, arguments.out)
    print(f"the model is in {arguments.out}; give that folder as --source")


if __name__ == "__main__":
    main()
