"""Compares each architecture and each layout of weights with transformers."""

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModelForMaskedLM

from common import build, run
from parity import tiny
from parity.logits import SAMPLE, compare

State = dict[str, Tensor]
PICKLE = "pytorch_model.bin"


def strided(state: State) -> State:
    """Moves all weights into one storage, the matrices transposed."""
    pool = torch.cat([weight.t().flatten() for weight in state.values()])
    parts = torch.split(pool, [weight.numel() for weight in state.values()])
    return {name: part.view(state[name].t().shape).t() for name, part in zip(state, parts, strict=True)}


def old_names(state: State) -> State:
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): torch.nn.Parameter(weight)
        for name, weight in state.items()
    }
    return {**renamed, "bert.embeddings.position_ids": torch.arange(512).expand(1, -1)}


def save_shards(state: State, path: Path) -> None:
    shards = {name: f"pytorch_model-0000{1 + i % 2}-of-00002.bin" for i, name in enumerate(state)}
    for shard in set(shards.values()):
        torch.save({name: weight for name, weight in state.items() if shards[name] == shard}, path.with_name(shard))
    path.with_name(f"{PICKLE}.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shards}))


# transformers no longer writes pickles, so torch does.
PICKLES: dict[str, Callable[[State, Path], None]] = {
    "zip": torch.save,
    "legacy": lambda state, path: torch.save(state, path, _use_new_zipfile_serialization=False),
    "protocol 4": lambda state, path: torch.save(state, path, pickle_protocol=4),
    "sharded": save_shards,
    "one strided storage": lambda state, path: torch.save(strided(state), path),
    "old names and a buffer": lambda state, path: torch.save(old_names(state), path),
}


def check_layouts(probe: Path, folder: Path) -> None:
    tagger = tiny.model("bert", tiny.SIZES)
    for dtype, layouts in ((torch.float32, PICKLES), (torch.float16, ["legacy"]), (torch.bfloat16, ["zip"])):
        saved = tiny.save(tagger.to(dtype), folder / str(dtype), max_shard_size="20KB")
        compare(probe, str(saved), "logits", f"sharded safetensors in {dtype}")
        for layout in layouts:
            pickled = folder / f"{dtype} {layout}"
            shutil.copytree(saved, pickled, ignore=shutil.ignore_patterns("*safetensors*"))
            PICKLES[layout](tagger.state_dict(), pickled / PICKLE)
            compare(probe, str(pickled), "logits", f"{PICKLE} in {dtype}, {layout}", reference=str(saved))


def check_architecture(probe: Path, polyview: Path, model_type: str, folder: Path) -> None:
    settings = tiny.NATIVE[model_type]
    compare(probe, str(tiny.save(tiny.model(model_type, settings), folder / "tagger")), "logits", f"tiny {model_type}")
    encoder = tiny.save(tiny.model(model_type, settings, AutoModelForMaskedLM), folder / "encoder")
    compare(probe, str(encoder), "word_states", f"tiny {model_type} with a language-model head")
    training = ["--task=ner", f"--train={SAMPLE / 'galician-labeled.txt'}", "--epochs=2", "--lr=3e-3"]
    run(polyview, "finetune", *training, f"--encoder={encoder}", f"--out={folder / 'trained'}")
    compare(probe, str(folder / "trained"), "logits", f"trained by polyview from that {model_type}")


def main() -> None:
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        probe, polyview = build("tools/probe/read", Path(scratch)), build("cmd/polyview", Path(scratch))
        for model_type in tiny.NATIVE:
            check_architecture(probe, polyview, model_type, Path(scratch, model_type))
        check_layouts(probe, Path(scratch))
        compare(probe, "dslim/distilbert-NER", "logits", "dslim/distilbert-NER")


if __name__ == "__main__":
    main()
