"""The whole job on a slice: from sources and text on disk to a saved model."""

import json
from pathlib import Path
from typing import Any

from bench import models, sentences, sets
from bench.output import gigabytes, note, paragraph, table, times
from bench.paper import MU
from bench.process import Finished, run_worker
from bench.workspace import Workspace

Log = list[dict[str, Any]]  # a record a step


def run_polyview(space: Workspace, sources: list[Path], labeled: Path, unlabeled: Path) -> tuple[Finished, Log]:
    with space.empty_folder() as store, space.empty_folder() as out:
        finished = space.polyview(
            "transfer",
            *("--task=ner", "--method=sub", f"--epochs={space.options.epochs}", f"--mu={MU}", "--refine-steps=0"),
            *(f"--source={source}" for source in sources),
            *(f"--encoder={space.options.model}", f"--labeled={labeled}", f"--unlabeled={unlabeled}"),
            *(f"--store={store}", f"--out={out}"),
        )
        log = [json.loads(line) for line in Path(out, "log.jsonl").read_text().splitlines()]
    note(f"polyview: {finished.seconds:.1f} s for {len(log)} steps, {gigabytes(finished.peak)}")
    return finished, log


def run_peer(space: Workspace, sources: list[Path], labeled: Path, unlabeled: Path, log: Log) -> Finished:
    with space.empty_folder() as out:
        finished = run_worker(
            "torch_job",
            sets.KEPT_MEMORY,
            encoder=space.options.model,
            sources=sources,
            labeled=labeled,
            unlabeled=unlabeled,
            plan=[step["labeled"] for step in log],
            threads=space.options.threads,
            out=out,
        )
    note(f"PyTorch: {finished.result()['seconds']:.1f} s, {gigabytes(finished.peak)}")
    return finished


def measure(space: Workspace) -> None:
    options, sources = space.options, models.all_sources(space)
    chosen = sentences.take(sentences.shuffled(space.data, "es"), options.labeled + options.unlabeled)
    labeled = sentences.write(space.scratch / "labeled.tsv", chosen[: options.labeled])
    unlabeled = sentences.write(space.scratch / "unlabeled.tsv", chosen[options.labeled :])

    before, log = run_polyview(space, sources, labeled, unlabeled)
    peer = run_peer(space, sources, labeled, unlabeled, log)
    theirs = peer.result()
    # Only the unlabelled pieces must agree: the last pass over the labelled sentences may be cut short.
    unlabeled_pieces = sum(step["pieces"] for step in log if not step["labeled"])
    if unlabeled_pieces != theirs["unlabeled_pieces"]:
        raise SystemExit(f"FAILED the two read different pieces: {unlabeled_pieces} and {theirs['unlabeled_pieces']}")
    after, _ = run_polyview(space, sources, labeled, unlabeled)

    def row(name: str, pieces: int, seconds: float, peak: int) -> list[str]:
        return [name, f"{pieces:,}", f"{seconds:.1f}", f"{pieces / seconds:,.0f}", gigabytes(peak)]

    seconds, peak = (before.seconds + after.seconds) / 2, max(before.peak, after.peak)
    labeled_steps = sum(step["labeled"] for step in log)
    paragraph("## The whole job")
    paragraph(
        f"{len(sources)} sources, {options.labeled} labelled and {options.unlabeled} unlabelled Spanish sentences, "
        f"{options.epochs} epochs: {labeled_steps} labelled and {len(log) - labeled_steps} unlabelled steps. "
        f"polyview's time is the mean of {before.seconds:.1f} s before the peer and {after.seconds:.1f} s after it."
    )
    table(
        ["", "Real pieces trained on", "Seconds", "Real pieces a second", "Peak memory"],
        [
            row("`polyview transfer`, empty store", sum(step["pieces"] for step in log), seconds, peak),
            row("PyTorch float32", theirs["labeled_pieces"] + unlabeled_pieces, theirs["seconds"], peer.peak),
            [
                "polyview beside PyTorch",
                "",
                f"{times(theirs['seconds'] / seconds)} as fast",
                "",
                times(peak / peer.peak),
            ],
        ],
    )
