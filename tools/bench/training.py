"""Fine-tuning all layers for one epoch, from an encoder and a corpus on disk to a saved model."""

import json
from functools import partial
from pathlib import Path

from bench import contest, sentences, sets
from bench.contest import Contestant, Row
from bench.output import paragraph
from bench.paper import BATCH
from bench.process import Finished, run_worker
from bench.workspace import Workspace


def measure(space: Workspace) -> None:
    options = space.options
    chosen = sentences.take(sentences.distinct(sentences.shuffled(space.data, "es")), options.steps * BATCH)
    file = sentences.write(space.scratch / "train.tsv", chosen)
    pieces: dict[str, int] = {}

    def finetune(kernels: str, program: Path | None) -> Finished:
        with space.empty_folder() as out:
            flags = "--task=ner", "--epochs=1", f"--batch-size={BATCH}", "--freeze-layers=0", f"--out={out}"
            inputs = f"--encoder={options.model}", f"--train={file}"
            finished = space.polyview("finetune", *flags, *inputs, kernels=kernels, program=program)
            log = Path(out, "log.jsonl").read_text().splitlines()
        pieces[f"{program or 'polyview'} {kernels}"] = sum(json.loads(line).get("pieces", 0) for line in log)
        return finished

    def torch_finetune(name: str) -> Finished:
        with space.empty_folder() as out:
            given = {"model": options.model, "file": file, "threads": options.threads, "out": out}
            finished = run_worker("torch_finetune", sets.LIMITS[name], dtype=sets.float_type(name), **given)
        pieces[f"torch {name}"] = finished.result()["pieces"]
        return finished

    ours: Row = {s: Contestant(f"polyview {s}", partial(finetune, s, None)) for s in options.sets}
    baseline = {s: Contestant(f"baseline {s}", partial(finetune, s, options.baseline)) for s in space.baseline_sets()}
    columns = {s: sets.for_float32(s) for s in options.sets}
    peers = {s: Contestant(f"torch {s}", partial(torch_finetune, s)) for s in columns.values()}
    theirs = {s: peers[column] for s, column in columns.items()}
    rows = {"polyview": ours, "`transformers`": theirs, "The baseline": baseline}
    if options.prepare:
        return
    contest.hold(rows, options.sets, options.rounds)

    paragraph("## Training")
    paragraph(f"{options.steps} steps of {BATCH} Spanish sentences, {max(pieces.values()):,} pieces.")
    contest.print_standings(rows, options.sets)
    ratios = {
        "Speed beside `transformers`": {s: theirs[s].best.seconds / ours[s].best.seconds for s in ours},
        "The same if only its steps count": {
            s: theirs[s].best.result()["seconds"] / ours[s].best.seconds for s in ours
        },
        "Speed beside the baseline": {s: baseline[s].best.seconds / ours[s].best.seconds for s in baseline},
    }
    contest.print_ratios(ratios, options.sets)
    contest.require_same_pieces(pieces)
