"""Compare polyview's piece ids with those of transformers' AutoTokenizer.

Run from tools/ as `python -m parity.pieces`. It checks a list of hard words, and
every distinct word of the corpora under POLYVIEW_DATA if that is set. Each
tokenizer is checked as published, and again as polyview saves it.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from transformers import AutoTokenizer

from common import build

MODELS = [
    "google-bert/bert-base-multilingual-cased",
    "google-bert/bert-base-uncased",
    "dslim/bert-base-NER",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "FacebookAI/roberta-base",
]
TOKENIZER_FILES = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
]
LATIN1_FOLDERS = {("ner", "es"), ("ner", "nl")}
CORPUS_SUFFIXES = {".conllu", ".iob2", ".tsv", ".txt"}
WORDS_PER_CALL = 2000
DIFFERENCES_SHOWN = 5

HARD_WORDS = {
    "case and accents": "İstanbul ISPARTA ΟΔΟΣ Straße ẞ Ǆ é e\u0301 ẹ̀sùn Việt ɗan",
    "invisible": "\u200e \u200bword \u202aword a\u200db a\xadb \ufeffa a\0b \ufffd",
    "compatibility forms": "ﬁn ＡＢＣ ｶﾞｷﾞ ½ ㍿ … ™ x² ´ ﷺ ª\u0301",
    "scripts": "北京大学 a中b 𠀀 한국어 \u1112\u1161\u11ab ሰላም ภาษาไทย مُحَمَّد",
    "pieces over 20 bytes": "अंतरराष्ट्रीय प्रधानमंत्री правительства საქართველოს",
    "emoji": "😀 👍🏽 👨\u200d👩\u200d👧 🇳🇬 ❤\ufe0f 🫨🫨a🫨",
    "punctuation": "don't I'LL 's two-week $5+3^2 «a» ¿qué? ## ##ing a_b ▁ a▁b ▁▁a",
    "newer Unicode": "a\u166db a\u1734b a\u1885b a\ua9bdb a\u2e49b a\u08e2b a\u1df6b",
    "equal pairs": "aaa aaaaaaa 0000000 1000000 ......... !!!!! ----- hahahahaha",
    "special tokens": "[SEP] [CLS] [UNK] a[MASK]b </s> <s> <unk> a<pad>b <mask> ＜s＞",
}
SPACED_WORDS = ["", " ", "26 000", "26\xa0000", " a", "a ", "a   b", "a\r\nb", "a\t\tb"]
LONG_WORDS = ["a" * 100, "a" * 101, "é" * 100, "na" * 5000, "中" * 10_000]


def hard_words() -> set[str]:
    listed = {word for group in HARD_WORDS.values() for word in group.split(" ")}
    return listed | set(SPACED_WORDS) | set(LONG_WORDS)


def corpus_words(path: Path) -> Iterator[str]:
    """Yield a treebank's word forms, or every field of a column file."""
    data = path.read_bytes()
    if path.suffix == ".gz":
        data = gzip.decompress(data)
    encoding = "latin-1" if path.parent.parts[-2:] in LATIN1_FOLDERS else "utf-8"
    is_treebank = ".conllu" in path.suffixes
    for line in data.decode(encoding).split("\n"):
        fields = line.rstrip("\r").split("\t" if "\t" in line else " ")
        if not is_treebank:
            yield from fields
        elif not line.startswith("#"):
            yield from fields[1:2]


def distinct_words() -> list[str]:
    words = hard_words()
    if folder := os.environ.get("POLYVIEW_DATA"):
        files = Path(folder).rglob("*")
        corpora = [path for path in files if CORPUS_SUFFIXES & set(path.suffixes)]
        if not corpora:
            sys.exit(f"POLYVIEW_DATA: no corpora in {folder}")
        for path in corpora:
            words.update(corpus_words(path))
    return sorted(words)


def polyview_ids(probe: Path, model: Path, words: list[str], save_to: Path) -> list[list[int]]:
    run = subprocess.run(
        [str(probe), "-save", str(save_to), str(model)],
        input=json.dumps(words).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    ids: list[list[int]] = json.loads(run.stdout)
    return ids


def encode(tokenizer: Any, words: list[str]) -> list[list[int]]:
    ids: list[list[int]] = [[] for _ in words]
    for start in range(0, len(words), WORDS_PER_CALL):
        encoding = tokenizer(
            words[start : start + WORDS_PER_CALL],
            is_split_into_words=True,
            add_special_tokens=False,
            verbose=False,
        )
        for word, piece in zip(encoding.word_ids(), encoding["input_ids"], strict=True):
            ids[start + word].append(piece)
    return ids


def reference_ids(tokenizer: Any, words: list[str]) -> list[list[int]]:
    """Return transformers' ids, with a special token in a word taken as plain text.

    split_special_tokens is not enough for a Unigram model, whose search still
    finds `</s>` in its vocabulary. Such words go to a copy that lacks those pieces.
    """
    ids = encode(tokenizer, words)
    backend = tokenizer.backend_tokenizer
    if type(backend.model).__name__ != "Unigram":
        return ids
    definition = json.loads(backend.to_str())
    definition["added_tokens"] = []
    special = set(tokenizer.all_special_ids)
    for piece in special:
        definition["model"]["vocab"][piece][0] = f" {piece}"  # no fragment has a space
    plain = type(backend).from_str(json.dumps(definition))
    for i, word in enumerate(words):
        if special.intersection(ids[i]):
            ids[i] = plain.encode([word], None, True, add_special_tokens=False).ids
    return ids


def count_differences(words: list[str], ours: list[list[int]], theirs: list[list[int]]) -> int:
    rows = zip(words, ours, theirs, strict=True)
    differences = [(word, got, want) for word, got, want in rows if got != want]
    for word, got, want in differences[:DIFFERENCES_SHOWN]:
        print(f"  {word[:40]!a}: {got[:20]}, not {want[:20]}", file=sys.stderr)
    return len(differences)


def check(probe: Path, name: str, words: list[str]) -> bool:
    model = Path(snapshot_download(name, allow_patterns=TOKENIZER_FILES))
    with tempfile.TemporaryDirectory() as saved:
        # AutoTokenizer picks its class by the model type unless told otherwise.
        shutil.copy(model / "config.json", saved)
        ours = polyview_ids(probe, model, words, Path(saved))
        resaved = AutoTokenizer.from_pretrained(saved)
    published = AutoTokenizer.from_pretrained(model, add_prefix_space=True, split_special_tokens=True)
    differ = count_differences(words, ours, reference_ids(published, words))
    differ_saved = count_differences(words, ours, reference_ids(resaved, words))
    print(f"{name}: {len(words):,} words, {differ} differ, {differ_saved} once saved")
    return differ == differ_saved == 0


def main() -> None:
    words = distinct_words()
    with tempfile.TemporaryDirectory() as scratch:
        probe = build("tools/probe/pieces", Path(scratch))
        failed = [name for name in MODELS if not check(probe, name, words)]
    if failed:
        sys.exit(f"piece ids differ from transformers' for {', '.join(failed)}")


if __name__ == "__main__":
    main()
