"""Draws seeded, disjoint samples of sentences from a column or CoNLL-U file.

python -m results.split train.txt.gz labeled.txt:50 unlabeled.txt:2000

A count of `rest` takes all that remain. The bytes of each sentence are kept.
"""

import gzip
import random
import re
import sys
from pathlib import Path

SEED = 1


def read_sentences(path: Path) -> list[bytes]:
    """Returns the lines of each sentence of a gzipped file, without document markers."""
    content = re.sub(rb"(?m)^-DOCSTART-.*\n", b"", gzip.decompress(path.read_bytes()))
    return [block.strip(b"\n") for block in re.split(rb"\n\s*\n", content) if block.strip()]


def main() -> None:
    source, *parts = sys.argv[1:]
    sentences = read_sentences(Path(source))
    random.Random(SEED).shuffle(sentences)
    for part in parts:
        name, count = part.rsplit(":", 1)
        size = len(sentences) if count == "rest" else int(count)
        Path(name).write_bytes(b"".join(block + b"\n\n" for block in sentences[:size]))
        del sentences[:size]


if __name__ == "__main__":
    main()
