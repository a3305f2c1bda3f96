"""Masked-word training of the small encoder. polyview's whole command is timed, and only the peer's steps."""

from functools import partial

from bench import contest, sentences, sets
from bench.contest import Contestant, Row
from bench.output import paragraph
from bench.process import Finished, run_worker
from bench.workspace import Workspace

ENCODER = "distilbert/distilbert-base-multilingual-cased"
# In a language that the encoder knows, a short run may get worse and start again.
SENTENCES = 1500


def measure(space: Workspace) -> None:
    options = space.options
    text = sentences.take(sentences.distinct(sentences.shuffled(space.data, "yo")), SENTENCES)
    file = sentences.write(space.scratch / "text.tsv", text)

    def adapt(kernels: str) -> Finished:
        with space.empty_folder() as folder:
            flags = f"--adapt-steps={options.steps}", f"--out={folder}/encoder", f"--store={folder}/store"
            return space.polyview("adapt", f"--encoder={ENCODER}", f"--unlabeled={file}", *flags, kernels=kernels)

    def torch_masked(name: str) -> Finished:
        given = {"model": ENCODER, "file": file, "threads": options.threads, "steps": options.steps}
        return run_worker("torch_masked", sets.for_training(name), dtype=sets.float_type(name), **given)

    ours: Row = {s: Contestant(f"polyview {s}", partial(adapt, s)) for s in options.sets}
    theirs: Row = {
        s: Contestant(f"torch {s}", partial(torch_masked, sets.for_float32(s)), is_peer=True) for s in options.sets
    }
    rows = {"polyview": ours, "`transformers`": theirs}
    if options.prepare:
        return
    contest.hold(rows, options.sets, options.rounds)

    paragraph("## Learning a language")
    paragraph(f"{options.steps} steps of up to 1,024 pieces, on {SENTENCES:,} Yoruba sentences.")
    contest.print_standings(rows, options.sets)
    contest.print_ratios({"Speed beside `transformers`": contest.lead(ours, theirs)}, options.sets)
