"""transformers' pipeline, which reads every piece, finds the entities that predict does.

For any tagger and labelled columns or JSON Lines: python -m parity.pipeline MODEL FILE
"""

import json
import sys
import tempfile
from pathlib import Path

import torch
from seqeval.metrics.sequence_labeling import get_entities
from transformers import pipeline

from common import build, require, run
from parity.logits import SAMPLE, train_tiny

LEAST_SHARE = 0.92


def compare(polyview: Path, model: Path, corpus: Path) -> None:
    """Both read each sentence as raw text, so they split it by their own rules."""
    converted = run(polyview, "convert", f"--input={corpus}", "--output-format=jsonl").splitlines()
    texts = "".join(json.dumps({"text": " ".join(json.loads(line)["words"])}) + "\n" for line in converted)
    tag = pipeline("token-classification", model=str(model), aggregation_strategy="simple", device="cpu")
    same = ours = theirs = 0
    for line in run(polyview, "predict", f"--model={model}", "--input=-", "--format=jsonl", given=texts).splitlines():
        answer = json.loads(line)
        offsets = answer["token_offsets"]
        predicted = {
            (kind, offsets[first][0], offsets[last][1]) for kind, first, last in get_entities(answer["ner_tags"])
        }
        piped = {(entity["entity_group"], entity["start"], entity["end"]) for entity in tag(answer["text"])}
        same, ours, theirs = same + len(predicted & piped), ours + len(predicted), theirs + len(piped)
    require(
        same > LEAST_SHARE * ours, f"the pipeline gives {same} of predict's {ours} entities, and {theirs - same} others"
    )


def main() -> None:
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        polyview = build("cmd/polyview", Path(scratch))
        if __name__ == "__main__" and sys.argv[1:]:
            compare(polyview, Path(sys.argv[1]), Path(sys.argv[2]))
        else:
            trained = train_tiny(polyview, "google-bert/bert-base-multilingual-cased", Path(scratch), epochs=20)
            compare(polyview, trained, SAMPLE / "spanish.txt")


if __name__ == "__main__":
    main()
