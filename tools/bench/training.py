"""A full fine-tuning step, with dropout, clipping and AdamW."""

from pathlib import Path

from bench import contest, operations, sentences
from bench.contest import Contestant, Turn
from bench.output import paragraph
from bench.paper import BATCH
from bench.process import run_worker
from bench.workspace import Workspace

# The first step allocates the optimizer's moments, and the second is the first to reuse memory.
WARM_UP_STEPS = 2


def measure(space: Workspace) -> None:
    options, model = space.options, space.options.model
    all_steps = WARM_UP_STEPS + options.steps

    def polyview(name: str, precision: str, frozen: int = 0) -> Contestant:
        def run(file: Path) -> Turn:
            flags = f"-steps={all_steps}", f"-batch={BATCH}", f"-precision={precision}", f"-freeze={frozen}"
            finished = space.probe("step", f"-model={model}", f"-input={file}", *flags)
            timed = finished.records()[WARM_UP_STEPS:]
            return Turn(finished, sum(step["pieces"] for step in timed), sum(step["seconds"] for step in timed))

        # What auto takes depends on the processor.
        number_types = ("float32",) if precision == "fp32" else ("float32", "int8")
        return Contestant(name, run, operations.step(model, frozen), number_types)

    def peer(name: str, number_type: str) -> Contestant:
        def run(file: Path) -> Turn:
            steps = {"warm_up": WARM_UP_STEPS, "steps": options.steps, "sorted_bfloat16": number_type == "bfloat16"}
            return Turn.of(run_worker("torch_step", model=model, file=file, threads=options.threads, **steps))

        return Contestant(name, run, operations.step(model), (number_type,))

    ours = [polyview("polyview auto", "auto"), polyview("polyview fp32", "fp32")]
    partly_frozen = polyview(f"polyview auto, {options.freeze_layers} layers frozen", "auto", options.freeze_layers)
    peers = [peer("`transformers` float32", "float32"), peer("`transformers` bfloat16, sorted", "bfloat16")]
    contestants = [partly_frozen, *ours, *peers]
    files = []
    for number in range(options.rounds):
        # Batches come from a file's start, but polyview trains the embedding rows of all of it, as in a real run.
        corpus = sentences.shuffled(space.data, "es", seed=number)
        sentences.require(corpus, all_steps * BATCH)
        files.append(sentences.write(space.scratch / f"round-{number}.tsv", corpus))
    rates = contest.hold(contestants, files, options.threads)

    paragraph("## Training step")
    paragraph(f"{options.rounds} × {options.steps} steps of {BATCH} Spanish sentences, {ours[0].pieces:,} real pieces.")
    contest.print_standings([*ours, partly_frozen, *peers], rates)
    contest.print_ratios(ours, peers)
