"""What parsing costs beside tagging, on the same Catalan sentences."""

import random
from collections.abc import Callable

from bench import sentences, tagging
from bench.output import note, paragraph, table, times
from bench.paper import BATCH
from bench.workspace import Workspace
from results.split import read_sentences

TASKS = ("pos", "dep")
# The first step allocates the optimizer's moments, and the second is the first to reuse memory.
WARM_UP_STEPS = 2


def measure(space: Workspace) -> None:
    options, model = space.options, space.options.model
    treebank = read_sentences(space.data / "ud/ca/train.conllu.gz")
    random.Random(0).shuffle(treebank)
    everything, text, few = (space.scratch / f"catalan-{name}.conllu" for name in ("all", "text", "few"))
    for file, blocks in (everything, treebank), (text, treebank[: options.sentences]), (few, treebank[:BATCH]):
        file.write_bytes(b"".join(block + b"\n\n" for block in blocks))
    # One step gives models of the right shape. An untrained parser is the tree decoder's harder case.
    for task in TASKS:
        training = f"--task={task}", f"--encoder={model}", f"--train={few}", "--epochs=1"
        space.polyview("finetune", *training, f"--out={space.scratch / task}")

    def train(task: str) -> float:
        flags = f"-task={task}", f"-steps={WARM_UP_STEPS + options.steps}", f"-batch={BATCH}"
        steps = space.probe("step", f"-model={model}", f"-input={everything}", *flags).records()
        return float(sum(step["seconds"] for step in steps[WARM_UP_STEPS:]))

    def extract(task: str) -> float:
        finished = space.probe("extract", f"-model={space.scratch / task}", f"-input={text}", "-precision=int8")
        return float(finished.result()["seconds"])

    def row(name: str, work: Callable[[str], float]) -> list[str]:
        seconds = dict.fromkeys(TASKS, 0.0)
        for number in range(options.rounds):
            for task in reversed(TASKS) if number % 2 else TASKS:
                seconds[task] += work(task) / options.rounds
        note(f"{name}: {seconds}")
        return [name, *(f"{seconds[task]:.1f} s" for task in TASKS), times(seconds["dep"] / seconds["pos"])]

    rows = [
        row(f"{options.steps} training steps", train),
        row(f"Extraction of {options.sentences} sentences in int8", extract),
    ]
    paragraph("## Parsing")
    table(["", "Parts of speech", "Parsing", "Ratio"], rows)

    spanish = sentences.take(sentences.distinct(sentences.shuffled(space.data, "es")), options.sentences)
    parser = tagging.prepare(space, space.scratch / "dep", [" ".join(sentence.words) for sentence in spanish])
    ours = {"`predict`": parser.predict, "`serve`": parser.serve}
    paragraph("The parser, on the text of the section `tagging`:")
    tagging.print_results(tagging.hold(dict(ours), options.rounds), list(ours), [])
