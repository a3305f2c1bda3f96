"""Soft labels: from a model and a text on disk to each word's probabilities and last state on disk."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from bench import contest, models, peers, sentences, sets
from bench.contest import Contestant, Row
from bench.output import paragraph, table
from bench.process import Finished
from bench.workspace import Workspace

SHARING_SOURCES, SHARED_LAYERS = 3, 6
# Enough for a source to get its verdict.
EARLIER_SENTENCES = 500


def extract(space: Workspace, sources: list[Path], files: list[Path], kernels: str, program: Path | None) -> Finished:
    """Makes a job of each file, with one store, and returns the last."""
    with space.empty_folder() as store:
        flags = *(f"--source={source}" for source in sources), f"--store={store}"
        jobs = [
            space.polyview("extract", *flags, f"--input={file}", kernels=kernels, program=program) for file in files
        ]
    return jobs[-1]


def peer_row(space: Workspace, engine: str, source: Path, file: Path) -> Row:
    columns = {name: column for name in space.options.sets if (column := peers.column_for(engine, name))}
    contestants = {}
    for column in dict.fromkeys(columns.values()):
        run = partial(peers.fastest_setup(space, engine, source, column).run, space, file, space.options.threads)
        contestants[column] = Contestant(f"{engine} {column}", run, is_peer=True)
    return {name: contestants[column] for name, column in columns.items()}


def operations_a_piece(source: Path) -> int:
    """Counts the multiplications and additions of a BERT's dense layers."""
    config = json.loads((source / "config.json").read_text())
    width = config["hidden_size"]
    return int(2 * config["num_hidden_layers"] * width * (4 * width + 2 * config["intermediate_size"]))


def measure(space: Workspace) -> None:
    options, source = space.options, models.first_source(space)
    text = sentences.distinct(sentences.shuffled(space.data, "es"))
    chosen = sentences.take(text, options.sentences + EARLIER_SENTENCES)
    file = sentences.write(space.scratch / "text.tsv", chosen[: options.sentences])
    earlier = sentences.write(space.scratch / "earlier.tsv", chosen[options.sentences :])

    def polyview(title: str, sources: list[Path], files: list[Path], program: Path | None = None) -> Row:
        run = partial(extract, space, sources, files, program=program)
        return {s: Contestant(f"{title} {s}", partial(run, s)) for s in options.sets}

    first, later = polyview("first job", [source], [file]), polyview("later job", [source], [earlier, file])
    sharing = {}
    if options.sharing:
        sharing = polyview("sharing", models.relatives(space, source, SHARING_SOURCES, SHARED_LAYERS), [file])
    baseline = polyview("baseline", [source], [file], options.baseline) if options.baseline else {}
    theirs = {peers.TITLES[engine]: peer_row(space, engine, source, file) for engine in options.peers}
    rows = {
        "polyview, a source's first job": first,
        "polyview, a later job": later,
        **theirs,
        f"polyview, {SHARING_SOURCES} sources that share {SHARED_LAYERS} layers": sharing,
        "The baseline": baseline,
    }
    if options.prepare:
        return
    contest.hold(rows, options.sets, options.rounds)

    pieces = space.count_pieces(source, file)
    paragraph("## Extraction")
    paragraph(f"{options.sentences} distinct Spanish sentences, {pieces:,} pieces.")
    contest.print_standings(rows, options.sets)
    ratios = {
        "The first job beside the fastest peer": {s: contest.fastest(theirs, s) / first[s].seconds for s in first},
        "A later job beside it": {s: contest.fastest(theirs, s) / later[s].seconds for s in later},
        "The first job beside the baseline": contest.lead(first, baseline),
    }
    contest.print_ratios(ratios, options.sets)
    for job in later.values():
        rate = pieces * operations_a_piece(source) / job.seconds / options.threads
        paragraph(f"> {job.name}: {rate / 1e9:.0f} GOP/s of dense layers on each thread")
    print_agreement(theirs)
    counts = {peer.name: peer.median.result()["pieces"] for row in theirs.values() for peer in row.values()}
    contest.require_same_pieces(counts | {"polyview": pieces})


def print_agreement(theirs: Mapping[str, Row]) -> None:
    """Shows whether a peer labels as the most exact peer does."""
    labels = {peer.name: peer.median.result()["labels"] for row in theirs.values() for peer in row.values()}
    reference = f"torch {sets.for_float32(sets.available()[-1])}"
    if reference not in labels:
        reference = next(iter(labels))
    rows = []
    for name, own in labels.items():
        same = [a == b for a, b in zip(own, labels[reference], strict=True)]
        rows.append([name, f"{sum(same) / len(same):.1%}"])
    table(["Peer", f"Words labelled as by {reference}"], rows)
