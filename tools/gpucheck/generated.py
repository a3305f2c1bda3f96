"""A model of mBERT's size with random weights, and text that it splits about as mBERT splits Spanish."""

import itertools
import json
import random
import string
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, BertConfig, BertForTokenClassification

from bench.sentences import Sentence
from bench.workers.random_head import LABELS

PIECES, ENDINGS = 119_547, ["0", "1", "2", "3"]
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
LETTERS = itertools.product(string.ascii_lowercase, repeat=4)
STEMS = ["".join(letters) for letters in itertools.islice(LETTERS, PIECES - len(SPECIAL) - len(ENDINGS))]
NAMES = dict(zip(STEMS, LABELS[1:5], strict=False))


def write_model(folder: Path, layers: int, kind: Any = BertForTokenClassification) -> Path:
    torch.manual_seed(0)
    config = BertConfig(vocab_size=PIECES, num_hidden_layers=layers, id2label=dict(enumerate(LABELS)))
    kind(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join([*SPECIAL, *(f"##{ending}" for ending in ENDINGS), *STEMS]) + "\n")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    return folder


def text(count: int) -> list[Sentence]:
    """Words follow Zipf's law, and one in three has a second piece. The four commonest stems are names."""
    chance = random.Random(0)
    frequencies = list(itertools.accumulate(1 / rank for rank in range(1, len(STEMS) + 1)))
    sentences = []
    for _ in range(count):
        stems = chance.choices(STEMS, cum_weights=frequencies, k=chance.randint(6, 58))
        words = [stem + chance.choice(ENDINGS + [""] * 8) for stem in stems]
        sentences.append(Sentence(words, [NAMES.get(stem, "O") for stem in stems]))
    return sentences
