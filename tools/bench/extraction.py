"""Soft labels: each word's probabilities and last state, from a loaded model to the last result."""

from pathlib import Path

from bench import contest, models, operations, sentences
from bench.contest import Contestant, Rates, Turn
from bench.output import gigabytes, note, paragraph, table
from bench.process import run_worker
from bench.workspace import Workspace


def measure(space: Workspace) -> None:
    options, source = space.options, models.first_source(space)
    export, work = models.onnx_export(space, source), operations.forward(str(source))

    def polyview(precision: str, number_type: str) -> Contestant:
        def run(file: Path) -> Turn:
            return Turn.of(space.probe("extract", f"-model={source}", f"-input={file}", f"-precision={precision}"))

        return Contestant(f"polyview {precision}", run, work, (number_type,))

    def peer(name: str, number_type: str, worker: str, **arguments: object) -> Contestant:
        def run(file: Path) -> Turn:
            return Turn.of(run_worker(worker, model=source, file=file, threads=options.threads, **arguments))

        return Contestant(name, run, work, (number_type,))

    ours = [polyview("int8", "int8"), polyview("fp32", "float32")]
    peers = [
        peer(
            "Python ONNX Runtime int8, sorted", "int8", "onnx_extract", export=export, batch_pieces=options.onnx_batch
        ),
        peer("`transformers` float32", "float32", "torch_extract", dtype="float32", batch_pieces=None),
        peer(
            "`transformers` bfloat16, sorted",
            "bfloat16",
            "torch_extract",
            dtype="bfloat16",
            batch_pieces=options.bfloat16_batch,
        ),
    ]
    pool = sentences.distinct(sentences.shuffled(space.data, "es"))
    chosen = sentences.take(pool, options.rounds * options.sentences)
    files = [
        sentences.write(space.scratch / f"round-{n}.tsv", chosen[n :: options.rounds]) for n in range(options.rounds)
    ]
    rates = contest.hold(ours + peers, files, options.threads)

    paragraph("## Extraction")
    paragraph(f"{options.rounds} × {options.sentences} distinct Spanish sentences, {ours[0].pieces:,} real pieces.")
    contest.print_standings(ours + peers, rates)
    contest.print_ratios(ours, peers)
    if not options.skip_whole_corpus:
        whole_command(space, source, rates)


def whole_command(space: Workspace, source: Path, rates: Rates) -> None:
    path, *_ = sentences.CORPORA["es"]
    pieces = space.count_pieces(source, space.data / path, "-encoding=latin1")
    note(f"running polyview extract on {pieces:,} pieces")
    with space.empty_folder() as store:
        finished = space.polyview(
            "extract", f"--source={source}", f"--input={space.data / path}", "--encoding=latin1", f"--store={store}"
        )
    speed = pieces / finished.seconds
    share = contest.shares(speed * operations.forward(str(source)), rates, ("float32", "int8"))
    paragraph("The whole command with its defaults, loading and the precision check included. Repeats count once.")
    table(
        ["", "Real pieces", "Seconds", "Real pieces a second", "Peak memory", "Share of the product rate"],
        [
            [
                "`polyview extract` on the Spanish training set",
                f"{pieces:,}",
                f"{finished.seconds:.1f}",
                f"{speed:,.0f}",
                gigabytes(finished.peak),
                share,
            ]
        ],
    )
    verdicts = [f"> {line}" for line in finished.stderr.splitlines() if "agrees" in line]
    paragraph("\n".join(verdicts) or "It printed nothing about its precision.")
