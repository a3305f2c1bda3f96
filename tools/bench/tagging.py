"""A trained model at work: from raw text to entities, through predict and serve."""

import json
import re
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import models, sentences
from bench.output import note, paragraph, table, times
from bench.process import Finished, run_worker
from bench.workspace import Workspace

SHORT = "Ada Byron vive en Lugo desde el pasado mes de mayo."
WARM_REPEATS = 50
COLD, WARM, WHOLE, LOADED = COLUMNS = (
    "One sentence, from a cold start",
    "One sentence, loaded",
    "Large file, from a cold start",
    "Large file, loaded",
)
Seconds = dict[str, float]  # by column


@dataclass
class Tagging:
    space: Workspace
    model: Path
    short: Path
    large: Path

    def predict(self) -> Seconds:
        def seconds(file: Path) -> float:
            flags = f"--model={self.model}", f"--input={file}", "--format=text", "--output-format=jsonl"
            return self.space.polyview("predict", *flags).seconds

        return {COLD: seconds(self.short), WHOLE: seconds(self.large)}

    @contextmanager
    def server(self) -> Iterator[str]:
        flags = f"--model={self.model}", f"--threads={self.space.options.threads}", "--device=cpu"
        command = [str(self.space.program("cmd/polyview")), "serve", "--listen=127.0.0.1:0", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            try:
                yield next(found[0] for line in process.stdout or () if (found := re.search(r"http://[\d.:]+", line)))
            finally:
                process.terminate()

    def serve(self) -> Seconds:
        def ask(address: str, file: Path) -> float:
            body, began = json.dumps({"inputs": file.read_text("utf-8").splitlines()}).encode(), time.perf_counter()
            with urllib.request.urlopen(address, body) as answer:
                answer.read()
            return time.perf_counter() - began

        began = time.perf_counter()
        with self.server() as address:
            started = time.perf_counter() - began
            return {
                COLD: started + ask(address, self.short),
                WARM: statistics.median(ask(address, self.short) for _ in range(WARM_REPEATS)),
                LOADED: (loaded := ask(address, self.large)),
                WHOLE: started + loaded,
            }

    def peer(self, name: str, converted: Path) -> Seconds:
        def tag(file: Path, repeats: int = 1) -> Finished:
            given = {"model": self.model, "converted": converted, "threads": self.space.options.threads}
            return run_worker("tag", peer=name, file=file, repeats=repeats, **given)

        large = tag(self.large)
        return {
            COLD: tag(self.short).seconds,
            WARM: tag(self.short, WARM_REPEATS).result()["seconds"],
            WHOLE: large.seconds,
            LOADED: large.result()["seconds"],
        }


def prepare(space: Workspace, model: Path, lines: list[str]) -> Tagging:
    job = Tagging(space, model, space.scratch / "short.txt", space.scratch / "large.txt")
    job.short.write_text(SHORT + "\n", "utf-8")
    job.large.write_text("".join(line + "\n" for line in lines), "utf-8")
    return job


def measure(space: Workspace) -> None:
    options, model = space.options, models.first_source(space)
    chosen = sentences.take(sentences.distinct(sentences.shuffled(space.data, "es")), options.sentences)
    job = prepare(space, model, [" ".join(sentence.words) for sentence in chosen])
    export = models.converted(space, model, "onnxruntime")
    if options.prepare:
        return
    ours: dict[str, Callable[[], Seconds]] = {"`predict`": job.predict, "`serve`": job.serve}
    theirs: dict[str, Callable[[], Seconds]] = {
        "the `transformers` pipeline": partial(job.peer, "pipeline", model),
        "the int8 export under Python": partial(job.peer, "export", export),
    }
    medians = hold(ours | theirs, options.rounds)

    paragraph("## Tagging")
    words = sum(len(sentence.words) for sentence in chosen)
    paragraph(f"The large file has {options.sentences} lines and {words:,} words.")
    print_results(medians, list(ours), list(theirs))


def hold(contestants: dict[str, Callable[[], Seconds]], rounds: int) -> dict[str, Seconds]:
    turns: dict[str, list[Seconds]] = {name: [] for name in contestants}
    for number in range(1, rounds + 1):
        for name in contestants if number % 2 else reversed(contestants):
            turns[name].append(contestants[name]())
            note(f"round {number}, {name}: {turns[name][-1]}")
    return {name: {c: statistics.median(turn[c] for turn in own) for c in own[0]} for name, own in turns.items()}


def print_results(took: dict[str, Seconds], ours: list[str], theirs: list[str]) -> None:
    rows = [[name, *(f"{row[c]:.3f}" if c in row else "" for c in COLUMNS)] for name, row in took.items()]
    table(["Seconds", *COLUMNS], rows)
    ratios = [
        [f"{name} beside {peer}", *(times(took[peer][c] / took[name][c]) if c in took[name] else "" for c in COLUMNS)]
        for name in ours
        for peer in theirs
    ]
    if ratios:
        table(["Speed", *COLUMNS], ratios)
