"""The benchmark's command line."""

import argparse
import os
from collections.abc import Collection
from pathlib import Path

MBERT = "google-bert/bert-base-multilingual-cased"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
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
    add("sections", nargs="*", default=list(sections), metavar="SECTION", help="what to measure")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), help="for every contestant")
    add("--rounds", type=positive, default=2, help="turns of each contestant in extraction and training")
    add("--model", type=model, default=MBERT, help="the encoder to train")
    add(
        "--source", type=model_folder, action="append", help="an NER tagger, repeatable; without any, three are trained"
    )
    add("--cache", type=absolute, default=CACHE, help="where trained sources and the ONNX export are kept")

    add = parser.add_argument_group("extraction, with the first source").add_argument
    add("--sentences", type=positive, default=192, help="sentences a round")
    add("--onnx-batch", type=positive, default=512, help="pieces in a batch of the ONNX Runtime peer")
    add("--bfloat16-batch", type=positive, default=1024, help="pieces in a batch of the bfloat16 peer")
    add("--skip-whole-corpus", action="store_true", help="leave out `polyview extract` on the whole training set")

    add = parser.add_argument_group("training").add_argument
    add("--steps", type=positive, default=6, help="timed steps a round")
    add("--freeze-layers", type=positive, default=6, help="for the row with frozen layers")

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
