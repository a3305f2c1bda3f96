"""Compare polyview's piece ids with those of transformers' AutoTokenizer.

Run from tools/ as `python -m parity.pieces`. It checks a list of hard words, and
every distinct word of the corpora under POLYVIEW_DATA if that is set. Each
tokenizer is checked as published, and again as polyview saves it. Each layout
without tokenizer.json is checked on tiny tokenizers, and on a published one.
"""

import gzip
import json
import os
import random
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
from parity import tiny_tokenizers

MODELS = [
    "google-bert/bert-base-multilingual-cased",
    "google-bert/bert-base-uncased",
    "dslim/bert-base-NER",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "FacebookAI/roberta-base",
]
# These are checked on a sample of the words, from the given files alone.
LAYOUTS = [
    ("FacebookAI/xlm-roberta-base", ["sentencepiece.bpe.model"]),
    ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"]),
    ("distilbert/distilbert-base-uncased", ["vocab.txt"]),
    ("sentence-transformers/all-mpnet-base-v2", ["vocab.txt"]),
    ("sentence-transformers/all-mpnet-base-v2", ["tokenizer.json"]),
]
SAMPLED_WORDS = 10_000
SETTINGS_FILES = ["config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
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
    "newer Unicode": "a\u166db a\u1734b a\u1885b a\ua9bdb a\u2e49b a\u08e2b a\u1df6b \u32ff",
    "equal pairs": "aaa aaaaaaa 0000000 1000000 ......... !!!!! ----- hahahahaha",
    "added tokens and quotes": "Anabel anabel xAnabelx bobby BOBBY a-bobby bobbys ``a'' (1.5) <0x41>",
    "special tokens": "[SEP] [CLS] [UNK] a[MASK]b </s> <s> <unk> a<pad>b <mask> ＜s＞",
}
SPACED_WORDS = ["", " ", "26 000", "26\xa0000", " a", "a ", "a   b", "a\r\nb", "a\t\tb"]
LONG_WORDS = ["a" * 100, "a" * 101, "é" * 100, "na" * 5000, "中" * 10_000]


def hard_words() -> set[str]:
    listed = {word for group in HARD_WORDS.values() for word in group.split(" ")}
    return listed | set(SPACED_WORDS) | set(LONG_WORDS)


def mixed_words(count: int, seed: int) -> list[str]:
    """Join scraps of the hard words, to train and test the tiny tokenizers on."""
    rng = random.Random(seed)
    words = sorted(hard_words() - set(LONG_WORDS))
    scraps = [word[start : start + 3] for word in words for start in range(0, len(word), 2)]
    return ["".join(rng.choices(scraps, k=rng.randint(1, 4))) for _ in range(count)]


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


def run_polyview(probe: Path, model: Path, words: list[str], save_to: Path) -> dict[str, Any]:
    run = subprocess.run(
        [str(probe), "-save", str(save_to), str(model)],
        input=json.dumps(words).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    result: dict[str, Any] = json.loads(run.stdout)
    return result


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
    vocabulary = definition["model"]["vocab"]
    special = {token["id"] for token in definition["added_tokens"] if token["special"]}
    definition["added_tokens"] = [token for token in definition["added_tokens"] if not token["special"]]
    for piece in special.intersection(range(len(vocabulary))):
        vocabulary[piece][0] = f" {piece}"  # no fragment has a space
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


def check(probe: Path, name: str, model: Path, words: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as saved:
        # AutoTokenizer picks its class by the model type unless told otherwise.
        shutil.copy(model / "config.json", saved)
        ours = run_polyview(probe, model, words, Path(saved))
        resaved = AutoTokenizer.from_pretrained(saved)
    published = AutoTokenizer.from_pretrained(model, add_prefix_space=True, split_special_tokens=True)
    differ, differ_saved = (
        # An empty text gives the start and end tokens alone.
        count_differences(["", *words], [ours["ends"], *ours["ids"]], [t("")["input_ids"], *reference_ids(t, words)])
        for t in (published, resaved)
    )
    print(f"{name}: {len(words):,} words, {differ} differ, {differ_saved} once saved", flush=True)
    return differ == differ_saved == 0


def download(name: str, files: list[str], scratch: Path) -> Path:
    """Return a folder with only these files and the settings; the cache may hold more."""
    snapshot = Path(snapshot_download(name, allow_patterns=SETTINGS_FILES + files))
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for file in SETTINGS_FILES + files:
        if (snapshot / file).exists():
            shutil.copy(snapshot / file, folder)
    return folder


def cases(scratch: Path) -> Iterator[tuple[str, Path, list[str]]]:
    mixed = sorted(hard_words().union(mixed_words(1000, seed=1)))
    # Text without "ɗ" or "中" leaves the tiny tokenizers something unknown.
    text = [word for word in mixed_words(3000, seed=2) if not set(word) & set("ɗ中\0")]
    for folder in tiny_tokenizers.folders(scratch, text):
        yield f"tiny {folder.name}", folder, mixed
    words = distinct_words()
    sample = sorted({*mixed, *random.Random(1).sample(words, min(SAMPLED_WORDS, len(words)))})
    for name, files in LAYOUTS:
        yield f"{name} from {' and '.join(files)}", download(name, files, scratch), sample
    for name in MODELS:
        yield name, download(name, ["tokenizer.json", "vocab.txt"], scratch), words


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        probe = build("tools/probe/pieces", Path(scratch))
        failed = [name for name, model, words in cases(Path(scratch)) if not check(probe, name, model, words)]
    if failed:
        sys.exit(f"piece ids differ from transformers' for {', '.join(failed)}")


if __name__ == "__main__":
    main()
