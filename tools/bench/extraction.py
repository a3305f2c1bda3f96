"""Soft labels: from a model and a text on disk to each word's probabilities and last state on disk."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from bench import contest, models, peers, sentences, sets
from bench.contest import Contestant, Row
from bench.output import paragraph, table
from bench.process import Finished
from bench.workspace import Workspace

SHARING_SOURCES, SHARED_LAYERS = 3, 6


def extract(space: Workspace, sources: list[Path], file: Path, kernels: str, program: Path | None = None) -> Finished:
    with space.empty_folder() as store:
        flags = *(f"--source={source}" for source in sources), f"--input={file}", f"--store={store}"
        return space.polyview("extract", *flags, kernels=kernels, program=program)


def peer_row(space: Workspace, engine: str, source: Path, file: Path) -> Row:
    columns = {name: column for name in space.options.sets if (column := peers.column_for(engine, name))}
    contestants = {}
    for column in dict.fromkeys(columns.values()):
        setup = peers.fastest_setup(space, engine, source, column)
        contestants[column] = Contestant(f"{engine} {column}", partial(setup.run, space, file, space.options.threads))
    return {name: contestants[column] for name, column in columns.items()}


def measure(space: Workspace) -> None:
    options, source = space.options, models.first_source(space)
    chosen = sentences.take(sentences.distinct(sentences.shuffled(space.data, "es")), options.sentences)
    file = sentences.write(space.scratch / "text.tsv", chosen)

    def polyview(title: str, sources: list[Path], names: list[str], program: Path | None = None) -> Row:
        return {s: Contestant(f"{title} {s}", partial(extract, space, sources, file, s, program)) for s in names}

    ours = polyview("polyview", [source], options.sets)
    sharing = polyview("sharing", models.relatives(space, source, SHARING_SOURCES, SHARED_LAYERS), options.sets)
    baseline = polyview("baseline", [source], space.baseline_sets(), options.baseline)
    theirs = {peers.TITLES[engine]: peer_row(space, engine, source, file) for engine in options.peers}
    sharing_title = f"{SHARING_SOURCES} sources that share {SHARED_LAYERS} layers"
    rows = {"polyview": ours, **theirs, f"polyview, {sharing_title}": sharing, "The baseline": baseline}
    if options.prepare:
        return
    contest.hold(rows, options.sets, options.rounds)

    pieces = space.count_pieces(source, file)
    counts = {peer.name: peer.best.result()[0]["pieces"] for row in theirs.values() for peer in row.values()}
    paragraph("## Extraction")
    paragraph(f"{options.sentences} distinct Spanish sentences, {pieces:,} pieces; the best of {options.rounds} turns.")
    contest.print_standings(rows, options.sets)
    best = {s: contest.fastest(theirs, s).seconds for s in options.sets}
    ratios = {
        "Speed beside the fastest peer": {s: best[s] / ours[s].best.seconds for s in ours},
        f"{sharing_title}, beside that peer as often": {
            s: SHARING_SOURCES * best[s] / sharing[s].best.seconds for s in sharing
        },
        "Speed beside the baseline": {s: baseline[s].best.seconds / ours[s].best.seconds for s in baseline},
        "Peak memory beside the baseline": {s: ours[s].best.peak / baseline[s].best.peak for s in baseline},
    }
    contest.print_ratios(ratios, options.sets)
    print_peers(theirs)
    for contestant in [*ours.values(), *baseline.values()]:
        said = [line for line in contestant.best.stderr.splitlines() if "using" in line or "device" in line]
        paragraph(f"> {contestant.name}: {'; '.join(said)}")
    contest.require_same_pieces(counts | {"polyview": pieces})


def print_peers(theirs: Mapping[str, Row]) -> None:
    """Shows how much of a peer's time is loading, and whether it labels as the most exact peer does."""
    results = {peer.name: peer.best.result()[0] for row in theirs.values() for peer in row.values()}
    reference = f"torch {sets.for_float32(sets.available()[-1])}"
    if reference not in results:
        reference = next(iter(results))
    rows = []
    for name, result in results.items():
        same = [a == b for a, b in zip(result["labels"], results[reference]["labels"], strict=True)]
        rows.append([name, f"{result['seconds']:.1f} s", f"{sum(same) / len(same):.1%}"])
    table(["Peer", "Without starting and loading", f"Words labelled as by {reference}"], rows)
