"""The peers of extraction, each in the set-up that is fastest on this processor."""

import json
from dataclasses import dataclass
from pathlib import Path

from bench import machine, models, sentences, sets
from bench.output import note
from bench.process import Finished, run_worker
from bench.sets import Environment
from bench.workspace import Workspace

TRIAL_SENTENCES = 24
BATCH_PIECES = [128, 256, 512, 1024]

# By the name of its module in workers.engines.
TITLES = {
    "openvino": "OpenVINO, int8",
    "ctranslate2": "CTranslate2, int8",
    "onnxruntime": "Python ONNX Runtime, int8",
    "torch": "`transformers`",
}


@dataclass
class Setup:
    engine: str
    source: Path
    converted: Path
    environment: Environment
    batch_pieces: int = BATCH_PIECES[0]

    def run(self, space: Workspace, file: Path, threads: int, budgets: list[int] | None = None) -> Finished:
        return run_worker(
            "extract",
            self.environment | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            engine=self.engine,
            source=self.source,
            converted=self.converted,
            file=file,
            threads=threads,
            budgets=budgets or [self.batch_pieces],
            out=space.scratch / "soft-labels",
        )


def column_for(engine: str, name: str) -> str | None:
    """Returns the set whose result stands for the peer in a set's column, or None if it can't be held to that."""
    if engine == "onnxruntime" and not sets.is_native(name):
        return None
    return sets.for_float32(name) if engine == "torch" else name


def variants(engine: str, name: str) -> list[Environment]:
    if engine == "ctranslate2" and name != sets.STANDARD:
        return [{"CT2_USE_MKL": "0"}, {"CT2_USE_MKL": "1", "CT2_USE_EXPERIMENTAL_PACKED_GEMM": "1"}]
    if engine == "openvino":  # the type is that of all but the int8 products
        return [{"BENCH_FLOAT_TYPE": kind} for kind in dict.fromkeys([sets.float_type(name), "float32"])]
    return [{"BENCH_FLOAT_TYPE": sets.float_type(name)}] if engine == "torch" else [{}]


def fastest_setup(space: Workspace, engine: str, source: Path, name: str) -> Setup:
    """Tries each variant and batch size once, and keeps the result.

    Every thread of a peer works on batches of its own, so the trials take one thread and count its CPU time.
    """
    converted = source if engine == "torch" else models.converted(space, source, engine)
    setups = [Setup(engine, source, converted, sets.LIMITS[name] | variant) for variant in variants(engine, name)]
    kept = models.cached(space, f"{engine}-{name}.json", machine.processor(), setups, BATCH_PIECES)
    if not kept.exists():
        note(f"trying the set-ups of {engine} on {name}, once")
        chosen = sentences.shuffled(space.data, "es", seed=1)[:TRIAL_SENTENCES]
        file = sentences.write(space.scratch / "trial.tsv", chosen)
        # The first pass only warms up.
        budgets = [BATCH_PIECES[-1], *BATCH_PIECES]
        trials = [setup.run(space, file, 1, budgets).result()["passes"][1:] for setup in setups]
        kept.write_text(json.dumps([[passed["cpu_seconds"] for passed in trial] for trial in trials]))
    _, variant, batch = min(
        (seconds, variant, batch)
        for variant, trial in enumerate(json.loads(kept.read_text()))
        for batch, seconds in enumerate(trial)
    )
    setup = setups[variant]
    setup.batch_pieces = BATCH_PIECES[batch]
    note(f"{engine} on {name}: batches of {setup.batch_pieces} pieces, {setup.environment}")
    return setup
