"""Where the default run spends its time, by the messages that open its stages."""

import re
import subprocess
import time
from collections import defaultdict

from bench import models, sentences
from bench.output import paragraph, table
from bench.workspace import Workspace

LABELED, UNLABELED = 50, 1000
OPENING = re.compile(r"^training in \w+ \(([^)]+)\)|^(the model is in) ")


def measure(space: Workspace) -> None:
    sources = models.all_sources(space)
    if space.options.prepare:
        return
    chosen = sentences.take(sentences.shuffled(space.data, "es"), LABELED + UNLABELED)
    command = [str(space.program("cmd/polyview")), "transfer", "--task=ner", "--device=cpu"]
    command += [f"--threads={space.options.threads}", *(f"--source={source}" for source in sources)]
    command += [f"--labeled={sentences.write(space.scratch / 'labeled.tsv', chosen[:LABELED])}"]
    command += [f"--unlabeled={sentences.write(space.scratch / 'unlabeled.tsv', chosen[LABELED:])}"]

    seconds: dict[str, float] = defaultdict(float)
    stage, began = "Judging the sources and the encoders", time.perf_counter()
    with space.empty_folder() as folder:
        command += [f"--store={folder}/store", f"--out={folder}/model"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            for line in process.stdout or ():
                if opening := OPENING.match(line):
                    seconds[stage] += time.perf_counter() - began
                    stage, began = opening[1] or "The expected score", time.perf_counter()
        seconds[stage] += time.perf_counter() - began
    if process.returncode != 0:
        raise SystemExit(f"FAILED with status {process.returncode}: {' '.join(command)}")

    paragraph("## The default run")
    paragraph(f"{len(sources)} sources, {LABELED} labelled and {UNLABELED:,} unlabelled Spanish sentences; one run.")
    table(["Stage, up to the next one's first step", "Seconds"], [[name, f"{s:.1f}"] for name, s in seconds.items()])
