"""A full fine-tuning step, with dropout, clipping and AdamW."""

import os
import platform
from pathlib import Path

from bench import contest, operations, sentences
from bench.contest import Contestant, Turn
from bench.output import paragraph
from bench.paper import BATCH
from bench.process import run_worker
from bench.workspace import Workspace
from common import run as output_of

# The first step allocates the optimizer's moments, and the second is the first to reuse memory.
WARM_UP_STEPS = 2
TRAINING_LIBRARY = "POLYVIEW_ORT_TRAINING_LIB"


def set_up_training_library(space: Workspace) -> bool:
    """Says whether this machine can have one."""
    possible = TRAINING_LIBRARY in os.environ or (platform.system(), platform.machine()) == ("Linux", "x86_64")
    if possible:
        output_of(space.program("cmd/polyview"), "setup", "--engine=ort-training")
    return possible


def measure(space: Workspace) -> None:
    options, model = space.options, space.options.model
    all_steps = WARM_UP_STEPS + options.steps

    def polyview(name: str, precision: str, frozen: int = 0, engine: str = "session") -> Contestant:
        def run(file: Path) -> Turn:
            flags = f"-steps={all_steps}", f"-batch={BATCH}", f"-precision={precision}", f"-freeze={frozen}"
            finished = space.probe("step", f"-model={model}", f"-input={file}", f"-engine={engine}", *flags)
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
    training_api = polyview("polyview `--engine ort-training`", "fp32", engine="ort-training")
    other_engine = [training_api] if set_up_training_library(space) else []
    contestants = [partly_frozen, *ours, *other_engine, *peers]
    files = []
    for number in range(options.rounds):
        # Batches come from a file's start, but polyview trains the embedding rows of all of it, as in a real run.
        corpus = sentences.shuffled(space.data, "es", seed=number)
        sentences.require(corpus, all_steps * BATCH)
        files.append(sentences.write(space.scratch / f"round-{number}.tsv", corpus))
    rates = contest.hold(contestants, files, options.threads)

    paragraph("## Training step")
    paragraph(f"{options.rounds} × {options.steps} steps of {BATCH} Spanish sentences, {ours[0].pieces:,} real pieces.")
    contest.print_standings([*ours, partly_frozen, *other_engine, *peers], rates)
    contest.print_ratios(ours, peers)
