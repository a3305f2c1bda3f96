"""Fine-tuning, from an encoder and a corpus on disk to a saved model."""

import json
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench import contest, sentences, sets
from bench.contest import Contestant, Row
from bench.output import paragraph
from bench.paper import BATCH
from bench.process import Finished, run_worker
from bench.workspace import Workspace

BASE, LARGE = "FacebookAI/xlm-roberta-base", "FacebookAI/xlm-roberta-large"
LABELED = 50


@dataclass
class Training:
    space: Workspace
    title: str
    encoder: str
    frozen: int
    count: int  # of sentences
    pieces: dict[str, int] = field(default_factory=dict)  # by contestant

    def __post_init__(self) -> None:
        chosen = sentences.take(sentences.distinct(sentences.shuffled(self.space.data, "es")), self.count)
        self.file = sentences.write(self.space.scratch / "train.tsv", chosen)
        self.epochs = 1

    def finetune(self, kernels: str, program: Path | None, ends_by_itself: bool = False) -> Finished:
        with self.space.empty_folder() as out:
            flags = ["--task=ner", f"--batch-size={BATCH}", f"--freeze-layers={self.frozen}", f"--out={out}"]
            flags += [] if ends_by_itself else [f"--epochs={self.epochs}"]
            inputs = f"--encoder={self.encoder}", f"--train={self.file}"
            finished = self.space.polyview("finetune", *flags, *inputs, kernels=kernels, program=program)
            log = [json.loads(line) for line in Path(out, "log.jsonl").read_text().splitlines()]
        self.pieces[f"{'baseline' if program else 'polyview'} {kernels}"] = sum(step["pieces"] for step in log)
        if ends_by_itself:
            self.epochs = len(log) // -(-self.count // BATCH)
        return finished

    def torch_finetune(self, name: str) -> Finished:
        with self.space.empty_folder() as out:
            given = {"model": self.encoder, "file": self.file, "threads": self.space.options.threads, "out": out}
            finished = run_worker("torch_finetune", sets.for_training(name), dtype=sets.float_type(name), **given)
        self.pieces[f"torch {name}"] = finished.result()["pieces"]
        return finished

    def peers(self) -> Row:
        columns = {s: sets.for_float32(s) for s in self.space.options.sets}
        peers = {s: Contestant(f"torch {s}", partial(self.torch_finetune, s), is_peer=True) for s in columns.values()}
        return {s: peers[column] for s, column in columns.items()}

    def hold(self, theirs: Row, ends_by_itself: bool = False) -> None:
        """After a run that ends by itself, the baseline makes as many whole passes."""
        options = self.space.options
        earlier = options.sets if options.baseline else []
        if options.prepare:
            return
        ours = {s: Contestant(f"polyview {s}", partial(self.finetune, s, None, ends_by_itself)) for s in options.sets}
        baseline = {s: Contestant(f"baseline {s}", partial(self.finetune, s, options.baseline)) for s in earlier}
        rows = {"polyview": ours, "`transformers`": theirs, "The baseline": baseline}
        contest.hold(rows, options.sets, options.rounds)

        paragraph(f"## {self.title}")
        paragraph(f"{self.encoder} with {self.frozen} frozen layers, on Spanish. Pieces: {self.pieces}.")
        contest.print_standings(rows, options.sets)
        leads = {"`transformers`": contest.lead(ours, theirs), "the baseline": contest.lead(ours, baseline)}
        contest.print_ratios({f"Speed beside {name}": lead for name, lead in leads.items()}, options.sets)
        if not ends_by_itself:
            contest.require_same_pieces(self.pieces)


def measure(space: Workspace) -> None:
    training = Training(space, "Training", space.options.model, 0, space.options.steps * BATCH)
    training.hold(training.peers())


def measure_large(space: Workspace) -> None:
    Training(space, "A large encoder", LARGE, 8, space.options.steps * BATCH).hold({})


def measure_refining(space: Workspace) -> None:
    Training(space, "Refining", BASE, 4, LABELED).hold({}, ends_by_itself=True)
