"""The models that are made once and kept in the cache."""

import hashlib
import tempfile
from pathlib import Path

from bench import machine, sentences
from bench.output import note
from bench.process import run_worker
from bench.workspace import Workspace

SOURCE_LANGUAGES = ("nl", "de", "en")
# Enough to tag entities with some confidence, without which int8 might fail the precision check.
SOURCE_SENTENCES = 1500
CALIBRATION_SENTENCES = 32


def cached(space: Workspace, name: str, *depends_on: object) -> Path:
    folder: Path = space.options.cache
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{hashlib.sha256(repr(depends_on).encode()).hexdigest()[:12]}-{name}"


def trained_source(space: Workspace, language: str) -> Path:
    encoder = space.options.model
    folder = cached(space, f"ner-{language}", encoder, SOURCE_SENTENCES)
    if not (folder / "polyview.json").exists():
        note(f"training a source for {language}, once, into {folder}")
        chosen = sentences.shuffled(space.data, language)[:SOURCE_SENTENCES]
        file = sentences.write(space.scratch / f"{language}.tsv", chosen)
        space.polyview(
            "finetune", "--task=ner", "--epochs=1", f"--encoder={encoder}", f"--train={file}", f"--out={folder}"
        )
    return folder


def first_source(space: Workspace) -> Path:
    given: list[Path] | None = space.options.source
    return given[0] if given else trained_source(space, SOURCE_LANGUAGES[0])


def all_sources(space: Workspace) -> list[Path]:
    return space.options.source or [trained_source(space, language) for language in SOURCE_LANGUAGES]


def made_once(space: Workspace, worker: str, source: Path, **arguments: object) -> Path:
    """Returns the folder that a worker makes of a source."""
    weights = [(file, file.stat().st_mtime_ns) for file in sorted(source.glob("*.safetensors"))]
    settings = {name: value for name, value in arguments.items() if not isinstance(value, Path)}
    folder = cached(space, worker, weights, settings, machine.package_versions())
    if not folder.exists():
        note(f"making {folder}, once")
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            unfinished = Path(scratch, "out")
            unfinished.mkdir()
            run_worker(worker, model=source, out=unfinished, **arguments)
            unfinished.rename(folder)
    return folder


def converted(space: Workspace, source: Path, engine: str) -> Path:
    chosen = sentences.shuffled(space.data, "es", seed=2)[:CALIBRATION_SENTENCES]
    calibration = sentences.write(space.scratch / "calibration.tsv", chosen)
    return made_once(space, f"{engine}_export", source, calibration=calibration)


def relatives(space: Workspace, source: Path, count: int, shared_layers: int) -> list[Path]:
    """Returns the source and others that have just its lowest layers. They cost as much to run as trained ones."""
    factors = [1 + number / 1000 for number in range(1, count)]
    return [source, *(made_once(space, "relative", source, shared_layers=shared_layers, factor=f) for f in factors)]
