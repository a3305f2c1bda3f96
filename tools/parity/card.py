"""Loads the model cards that polyview writes with huggingface_hub."""

import json
import tempfile
from pathlib import Path

from huggingface_hub import ModelCard

from common import build, require, run
from parity import tiny

TREE = "1\ta\t_\tDET\t_\t_\t2\tdet\t_\tNER=O\n2\te\t_\tNOUN\t_\t_\t0\troot\t_\tNER=B-PER\n\n"
# Unquoted, Norwegian's code is false in YAML.
CASES = [("ner", "no", "no", "f1"), ("pos", "pt-BR", "pt", "accuracy"), ("dep", "yor", "yo", "las")]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        polyview = build("cmd/polyview", scratch)
        encoder = tiny.save(tiny.model("bert", tiny.SIZES), scratch / "encoder")
        corpus = scratch / "corpus.conllu"
        corpus.write_text(TREE * 4, encoding="utf-8")
        for task, tag, language, measure in CASES:
            model, exported = scratch / task, scratch / f"{task}-onnx"
            files = ["--encoder", str(encoder), "--train", str(corpus), "--test", str(corpus), "--out", str(model)]
            run(polyview, "finetune", "--task", task, "--language", tag, "--epochs", "2", *files)
            run(polyview, "export", "--model", str(model), "--out", str(exported))
            score = json.loads((model / "metrics.json").read_text(encoding="utf-8"))["target"][measure]
            for folder in (model, exported):
                data = ModelCard.load(folder / "README.md").data
                first = data.eval_results[0]
                require(
                    (data.language, first.metric_type, first.metric_value) == (language, measure, round(score, 2)),
                    f"the card of {folder.name} loads, with {data.language} and {measure} {first.metric_value}",
                )


if __name__ == "__main__":
    main()
