"""The benchmark's command line."""

import argparse
import os
from collections.abc import Collection
from pathlib import Path

from bench import peers, sets

MBERT = "google-bert/bert-base-multilingual-cased"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
USUAL = ["extraction", "training", "tagging", "stages"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "polyview-dev" / "bench"


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def absolute(text: str) -> Path:
    return Path(text).resolve()


def model(text: str) -> str:
    return str(absolute(text)) if Path(text).is_dir() else text


def model_folder(text: str) -> Path:
    if not Path(text, "config.json").is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a model folder")
    return absolute(text)


def parse(sections: Collection[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description="Runs polyview and its peers in turn on the same sentences, weights and threads.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", default=USUAL, metavar="SECTION", help=", ".join(sections))
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), help="for every contestant")
    add("--rounds", type=positive, default=3, help="turns of each contestant")
    add("--model", type=model, default=MBERT, help="the encoder to train")
    add(
        "--source", type=model_folder, action="append", help="an NER tagger, repeatable; without any, three are trained"
    )
    add("--cache", type=absolute, default=CACHE, help="where sources, conversions and the peers' trials are kept")
    add("--prepare", action="store_true", help="fill the cache, which needs no idle machine, and stop")
    add("--sets", nargs="+", choices=sets.available(), default=sets.available(), help="the instruction sets")
    add("--baseline", type=absolute, help="another build of polyview, to compare with")

    add = parser.add_argument_group("extraction and tagging, with the first source").add_argument
    add("--sentences", type=positive, default=3000, help="sentences of the text")
    add("--peers", nargs="+", choices=list(peers.TITLES), default=list(peers.TITLES), help="those of extraction")
    add("--sharing", action="store_true", help="also extract with three sources that share their lower layers")

    add = parser.add_argument_group("training, large and adapting").add_argument
    add("--steps", type=positive, default=60, help="steps to take")

    add = parser.add_argument_group("job").add_argument
    add("--labeled", type=positive, default=50, help="labelled sentences")
    add("--unlabeled", type=positive, default=256, help="unlabelled sentences")
    add("--epochs", type=positive, default=7, help="passes over the unlabelled sentences")

    add = parser.add_argument_group("scale").add_argument
    add("--scale-sentences", type=positive, default=2000, help="the size of the smaller corpus")
    add("--scale-model", type=model, default=MINILM, help="the encoder, which gets an untrained head")

    options = parser.parse_intermixed_args()
    for section in options.sections:
        if section not in sections:
            parser.error(f"there is no section {section!r}; choose from {', '.join(sections)}")
    return options
