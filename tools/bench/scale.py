"""How the time and memory of `polyview extract` grow with the corpus."""

from pathlib import Path
from typing import NamedTuple

from bench import sentences
from bench.output import gigabytes, note, paragraph, table, times
from bench.process import run_worker
from bench.sentences import Sentence
from bench.workspace import Workspace

GROWTH = 10


class Cost(NamedTuple):
    sentences: int
    pieces: int
    seconds: float
    anonymous_peak: int


def extract(space: Workspace, tagger: Path, corpus: list[Sentence]) -> Cost:
    file = sentences.write(space.scratch / "scale.tsv", corpus)
    pieces = space.count_pieces(tagger, file)
    with space.empty_folder() as store:
        flags = "--precision=int8", f"--source={tagger}", f"--input={file}", f"--store={store}"
        finished = space.polyview("extract", *flags)
    note(f"{len(corpus):,} sentences: {finished.seconds:.1f} s, {gigabytes(finished.anonymous_peak)}")
    return Cost(len(corpus), pieces, finished.seconds, finished.anonymous_peak)


def measure(space: Workspace) -> None:
    size, encoder = space.options.scale_sentences, space.options.scale_model
    pool = sentences.take(sentences.distinct(sentences.shuffled(space.data, *sentences.CORPORA)), GROWTH * size)
    with space.empty_folder() as tagger:
        run_worker("random_head", encoder=encoder, out=tagger)
        before, large, after = [extract(space, Path(tagger), corpus) for corpus in (pool[:size], pool, pool[:size])]
    small = Cost(
        size, before.pieces, (before.seconds + after.seconds) / 2, max(before.anonymous_peak, after.anonymous_peak)
    )

    def row(name: str, cost: Cost) -> list[str]:
        return [name, f"{cost.sentences:,}", f"{cost.pieces:,}", f"{cost.seconds:.1f}", gigabytes(cost.anonymous_peak)]

    paragraph("## Scale")
    paragraph(
        f"`polyview extract --precision int8` with {encoder}, on distinct sentences of {', '.join(sentences.CORPORA)}. "
        f"The small corpus's time is the mean of {before.seconds:.1f} s before the large one "
        f"and {after.seconds:.1f} s after it."
    )
    table(
        ["", "Sentences", "Real pieces", "Seconds", "Peak memory without mapped files"],
        [
            row("Small", small),
            row("Large", large),
            ["Ratio", *(times(b / a) for a, b in zip(small, large, strict=True))],
        ],
    )
