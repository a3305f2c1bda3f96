"""Compares polyview's outputs with those of transformers, for real checkpoints and for models that it trained."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer

from common import ROOT, build, require, run

TOLERANCE = 1e-3
SAMPLE = ROOT / "corpus/sample"
ENGLISH = [
    "Ada Lovelace met Charles Babbage in London in 1833 .",
    "The European Space Agency launched Ariane from Kourou , French Guiana .",
    "Yes",
    " ".join(["Trains run from Zürich to Milan through the Gotthard tunnel ."] * 25),
]
# Tiny encoders take the tokenizer and model type of these, and are stored in these precisions.
TINY_ENCODERS = {
    "google-bert/bert-base-multilingual-cased": torch.float32,
    "FacebookAI/xlm-roberta-base": torch.bfloat16,
    "FacebookAI/roberta-base": torch.float16,
}


def sentences() -> list[list[str]]:
    blocks = (SAMPLE / "galician-test.txt").read_text(encoding="utf-8").split("\n\n")[:12]
    return [text.split() for text in ENGLISH] + [[line.split()[0] for line in block.splitlines()] for block in blocks]


def compare(
    probe: Path,
    model: str,
    part: str,
    description: str,
    reference: str | None = None,
    batch: list[list[str]] | None = None,
) -> None:
    """Runs all sentences as one batch in polyview, and one by one in transformers, there from reference if given."""
    batch = batch or sentences()
    output = run(probe, model, part, given=json.dumps(batch))
    tokenizer = AutoTokenizer.from_pretrained(model)
    loader: Any = AutoModelForTokenClassification if part == "logits" else AutoModel
    network, loading = loader.from_pretrained(reference or model, dtype=torch.float32, output_loading_info=True)
    missing = [name for name in loading["missing_keys"] if "pooler" not in name]

    errors = []
    for words, ours in zip(batch, json.loads(output), strict=True):
        inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        firsts = [inputs.word_to_tokens(word).start for word in range(len(words))]
        with torch.no_grad():
            theirs = network(**inputs)[0][0, firsts]
        errors.append((theirs.flatten() - torch.tensor(ours)).abs().max())
    error = torch.stack(errors).max().item()
    require(
        error <= TOLERANCE and not missing, f"{description}: {part} off by {error:.0e}, {len(missing)} weights missing"
    )


def train_tiny(polyview: Path, like: str, folder: Path, epochs: int = 3) -> Path:
    config = AutoConfig.from_pretrained(
        like, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4
    )
    encoder = AutoModel.from_config(config)
    encoder.to(TINY_ENCODERS[like]).save_pretrained(folder / "encoder", max_shard_size="2MB")
    AutoTokenizer.from_pretrained(like).save_pretrained(folder / "encoder")
    training = ["--task=ner", f"--train={SAMPLE / 'spanish.txt'}", f"--epochs={epochs}", "--lr=3e-3"]
    run(polyview, "finetune", *training, f"--encoder={folder / 'encoder'}", f"--out={folder / 'trained'}")
    return folder / "trained"


def main() -> None:
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        probe, polyview = build("tools/probe/read", Path(scratch)), build("cmd/polyview", Path(scratch))
        compare(probe, "dslim/bert-base-NER", "logits", "dslim/bert-base-NER")
        compare(probe, "FacebookAI/xlm-roberta-base", "word_states", "FacebookAI/xlm-roberta-base")
        for like in TINY_ENCODERS:
            trained = train_tiny(polyview, like, Path(scratch, like))
            compare(probe, str(trained), "logits", f"trained by polyview from a tiny {like}")


if __name__ == "__main__":
    main()
