"""The real sentences that the contestants read."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from results.split import read_sentences

# Longer sentences would have to be windowed for the peers. This leaves out three of Spanish's 8,323.
MAX_WORDS = 200

# By language: the training set under POLYVIEW_DATA, its encoding, its column separator and the words' column.
CORPORA = {
    "es": ("ner/es/train.txt.gz", "latin-1", " ", 0),
    "nl": ("ner/nl/train.txt.gz", "latin-1", " ", 0),
    "yo": ("ner/yo/train.txt.gz", "utf-8", " ", 0),
    "de": ("ner/de/train.tsv.gz", "utf-8", "\t", 1),
    "en": ("ner/en/train.tsv.gz", "utf-8", "\t", 1),
}


@dataclass
class Sentence:
    words: list[str]
    tags: list[str]


def parse(block: str, separator: str, column: int) -> Sentence:
    rows = [line.split(separator) for line in block.split("\n")]
    return Sentence([row[column] for row in rows], [row[-1] for row in rows])


def shuffled(data: Path, *languages: str, seed: int = 0) -> list[Sentence]:
    sentences = []
    for language in languages:
        path, encoding, separator, column = CORPORA[language]
        sentences += [parse(block.decode(encoding), separator, column) for block in read_sentences(data / path)]
    random.Random(seed).shuffle(sentences)
    return [sentence for sentence in sentences if len(sentence.words) <= MAX_WORDS]


def distinct(sentences: list[Sentence]) -> list[Sentence]:
    """Drops repeats, which polyview's store would skip."""
    kept = list({" ".join(sentence.words): sentence for sentence in sentences}.values())
    # First occurrences would put the often repeated, short sentences at the front.
    random.Random(0).shuffle(kept)
    return kept


def require(sentences: list[Sentence], count: int) -> None:
    if count > len(sentences):
        raise SystemExit(f"{count:,} sentences are needed, and the corpora have {len(sentences):,}")


def take(sentences: list[Sentence], count: int) -> list[Sentence]:
    require(sentences, count)
    return sentences[:count]


def write(path: Path, sentences: Iterable[Sentence]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences:
            file.writelines(f"{word}\t{tag}\n" for word, tag in zip(sentence.words, sentence.tags, strict=True))
            file.write("\n")
    return path


def read(path: Path) -> list[Sentence]:
    return [parse(block, "\t", 0) for block in path.read_text("utf-8").split("\n\n") if block]
