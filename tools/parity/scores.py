"""Compares `polyview eval` with seqeval on random tag sequences, and with conlleval's published sample."""

import json
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

from common import build, data_folder, require

CASES = 100
MEASURES = {"precision": "precision", "recall": "recall", "f1": "f1-score"}


def evaluate(polyview: Path, scored: bytes, *flags: str) -> Any:
    command = [str(polyview), "eval", "--task=ner", "--gold=-", "--json", *flags]
    return json.loads(subprocess.run(command, input=scored, stdout=subprocess.PIPE, check=True).stdout)


def agrees_with_seqeval(polyview: Path, prefixes: str, strict: bool) -> bool:
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in ("PER", "LOC", "WORK-OF-ART"))]
    gold = [random.choices(tags, k=random.randint(1, 15)) for _ in range(random.randint(5, 20))]
    predicted = [[tag if random.random() < 0.7 else random.choice(tags) for tag in sentence] for sentence in gold]
    blocks = [
        "".join(f"word {g} {p}\n" for g, p in zip(*pair, strict=True)) for pair in zip(gold, predicted, strict=True)
    ]

    ours = evaluate(polyview, "\n".join(blocks).encode(), *["--strict"] * strict)
    mode = {"mode": "strict", "scheme": IOB2} if strict else {}
    report = classification_report(gold, predicted, output_dict=True, zero_division=0, **mode)
    rows = ours["types"] | {"micro avg": ours}
    return set(rows) == set(report) - {"macro avg", "weighted avg"} and all(
        abs(row[measure] - 100 * report[name][theirs]) < 1e-6
        for name, row in rows.items()
        for measure, theirs in MEASURES.items()
    )


def check_conlleval(polyview: Path, folder: Path) -> None:
    ours = evaluate(polyview, (folder / "output.txt").read_bytes())
    pattern = r"(?:(\w+): +)?precision: +([\d.]+)%; recall: +([\d.]+)%; FB1: +([\d.]+)"
    published = {name: figures for name, *figures in re.findall(pattern, (folder / "expected.txt").read_text())}
    rows = ours["types"] | {"": ours}
    rounded = {name: [f"{row[measure]:.2f}" for measure in MEASURES] for name, row in rows.items()}
    require(
        rounded == published, f"conlleval's sample: F1 {ours['f1']:.2f}, and {len(published) - 1} types as published"
    )


def main() -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        polyview = build("cmd/polyview", Path(scratch))
        for prefixes, strict in (("BI", False), ("BI", True), ("BIES", False)):
            agreed = sum(agrees_with_seqeval(polyview, prefixes, strict) for _ in range(CASES))
            require(agreed == CASES, f"seqeval, tags {prefixes}, strict {strict}: {agreed} of {CASES} corpora agree")
        if os.environ.get("POLYVIEW_DATA"):
            check_conlleval(polyview, data_folder() / "formats/conlleval")


if __name__ == "__main__":
    main()
