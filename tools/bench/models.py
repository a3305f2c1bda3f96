"""The models that are made once and kept in the cache."""

import hashlib
from importlib.metadata import version
from pathlib import Path

from bench import sentences
from bench.output import note
from bench.process import TOOLS, run_worker
from bench.workspace import Workspace

SOURCE_LANGUAGES = ("nl", "de", "en")
# Enough to tag entities with some confidence, without which int8 would fail its agreement check.
SOURCE_SENTENCES = 1500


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


def onnx_export(space: Workspace, source: Path) -> Path:
    weights = [(file, file.stat().st_mtime_ns) for file in sorted(source.glob("*.safetensors"))]
    recipe = (TOOLS / "bench/workers/onnx_export.py").read_text()
    versions = [version(package) for package in ("onnxruntime", "torch", "transformers")]
    export = cached(space, "int8.onnx", weights, recipe, versions)
    if not export.exists():
        note(f"exporting {source}, once, to {export}")
        run_worker("onnx_export", model=source, out=export)
    return export
