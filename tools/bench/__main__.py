"""Runs the chosen sections of the benchmark."""

import os
import tempfile
from pathlib import Path

from bench import adapting, extraction, job, machine, parsing, scale, stages, tagging, training
from bench.options import parse
from bench.output import note, paragraph
from bench.workspace import Workspace

SECTIONS = {
    "extraction": extraction.measure,
    "training": training.measure,
    "large": training.measure_large,
    "refining": training.measure_refining,
    "stages": stages.measure,
    "adapting": adapting.measure,
    "tagging": tagging.measure,
    "job": job.measure,
    "scale": scale.measure,
    "parsing": parsing.measure,
}

options = parse(SECTIONS)
threads = str(options.threads)
os.environ.update(ORT_DISABLE_TELEMETRY="1", OMP_NUM_THREADS=threads, RAYON_NUM_THREADS=threads)
with tempfile.TemporaryDirectory() as scratch:
    space = Workspace(options, Path(scratch))
    note(space.set_up_runtime())
    paragraph(machine.describe(options.threads))
    for section in options.sections:
        note(f"measuring {section}")
        SECTIONS[section](space)
