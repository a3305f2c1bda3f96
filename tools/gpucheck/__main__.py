"""Compares CUDA with the CPU, and times it beside transformers. It runs in the folder that `make gpu-check` builds."""

import argparse
import importlib
import json
import os
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import BertForMaskedLM

from bench import sentences
from bench.output import paragraph, table, times
from bench.paper import BATCH
from bench.process import Finished, run, run_worker
from common import require
from gpucheck import generated

WARM_UP_STEPS = 20
# By precision, how far a word's confidence may be from the CPU's in float32.
CONFIDENCE_BOUNDS = {"fp32": 1e-3, "fp16": 2e-2}


def unpack(programs: Path) -> None:
    """Puts PyTorch's own CUDA libraries beside the provider, where polyview looks for them."""
    for packed in Path(__file__).parent.parent.glob("*.tar.xz"):
        with tarfile.open(packed) as archive:
            archive.extractall(programs, filter="data")
    for folder in importlib.import_module("nvidia").__path__:
        for library in Path(folder).glob("*/lib/*.so*"):
            if not (programs / library.name).exists():
                (programs / library.name).symlink_to(library)
    os.environ["POLYVIEW_ORT_LIB"] = str(programs / "libonnxruntime.so")
    os.environ["XDG_CACHE_HOME"] = str(programs / "cache")


@dataclass
class Check:
    scratch: Path
    device: str
    tagger: Path
    text: list[sentences.Sentence]

    def run(self, program: str, *arguments: object) -> Finished:
        return run(self.scratch / program, *arguments)

    def file(self, count: int) -> Path:
        return sentences.write(self.scratch / f"text-{count}.tsv", self.text[:count])

    def compare_predictions(self) -> None:
        def confidences(device: str, precision: str) -> list[float]:
            flags = f"--model={self.tagger}", f"--input={self.file(32)}", f"--device={device}"
            answers = self.run(
                "polyview", "predict", *flags, f"--precision={precision}", "--output-format=jsonl", "--decode=argmax"
            ).records()
            return [confidence for answer in answers for confidence in answer["confidences"]]

        reference = confidences("cpu", "fp32")
        for precision, bound in CONFIDENCE_BOUNDS.items():
            worst = max(abs(a - b) for a, b in zip(confidences(self.device, precision), reference, strict=True))
            require(
                worst <= bound, f"predict in {precision} is within {worst:.1e} of the CPU, where {bound} is allowed"
            )

    def transfer(self) -> None:
        """The student has another encoder than its source, so the default run has all its stages."""
        source, out, common = self.scratch / "source", self.scratch / "model", ("--task=ner", f"--device={self.device}")
        small, student = (generated.write_model(self.scratch / f"bare-{layers}", layers) for layers in (1, 2))
        self.run("polyview", "finetune", *common, f"--encoder={small}", f"--train={self.file(400)}", f"--out={source}")
        inputs = f"--source={source}", f"--labeled={self.file(50)}", f"--unlabeled={self.file(300)}"
        finished = self.run(
            "polyview", "transfer", *common, *inputs, f"--encoder={student}", f"--test={self.file(300)}", f"--out={out}"
        )
        stages = [stage["name"] for stage in json.loads((out / "run.json").read_text())["recipe"]["stages"]]
        require({"adapt", "teach", "refine"} <= set(stages), f"the default run has the stages {stages}")
        score = json.loads((out / "metrics.json").read_text())["target"]["f1"]
        require(score > 90, f"it learns four names to {score:.1f} F1 in {finished.seconds:.0f} s")

    def compare_adapting(self, steps: int) -> None:
        encoder = generated.write_model(self.scratch / "encoder", 2, BertForMaskedLM)

        def loss(device: str, precision: str) -> float:
            out = self.scratch / f"adapted-{precision}"
            places = f"--encoder={encoder}", f"--unlabeled={self.file(400)}", f"--store={out}-store", f"--out={out}"
            self.run(
                "polyview", "adapt", *places, f"--adapt-steps={steps}", f"--device={device}", f"--precision={precision}"
            )
            return float(json.loads((out / "adapted.json").read_text())["loss_after"])

        ours, reference = loss(self.device, "auto"), loss("cpu", "fp32")
        require(
            abs(ours / reference - 1) <= 0.01,
            f"adapt ends at a masked loss of {ours:.3f}, and on the CPU at {reference:.3f}",
        )

    def time_extraction(self) -> list[list[str]]:
        file, precision = self.file(len(self.text)), "fp16" if self.device == "cuda" else "int8"
        flags = f"-model={self.tagger}", f"-input={file}", f"-device={self.device}", f"-precision={precision}"
        ours = min((self.run("extract", *flags).result() for _ in range(2)), key=lambda turn: turn["seconds"])
        environment = {"BENCH_FLOAT_TYPE": "bfloat16", "BENCH_DEVICE": self.device}
        given = {"source": self.tagger, "converted": self.tagger, "file": file, "out": self.scratch / "soft-labels"}
        passes = run_worker("extract", environment, engine="torch", threads=2, budgets=[16384, 8192, 16384], **given)
        theirs = min(passes.result()["passes"], key=lambda turn: turn["seconds"])
        require(ours["pieces"] == theirs["pieces"], f"both extractions read {ours['pieces']:,} pieces")
        their_command = passes.seconds - sum(turn["seconds"] for turn in passes.result()["passes"]) + theirs["seconds"]
        places = f"--source={self.tagger}", f"--input={file}", f"--store={self.scratch / 'store'}"
        our_command = self.run("polyview", "extract", *places, f"--device={self.device}").seconds
        return [
            row("Extraction", ours["pieces"], ours["seconds"], theirs["seconds"]),
            row("The same, but for the peer's tokenizing", ours["pieces"], ours["seconds"], theirs["model_seconds"]),
            row("The whole command", ours["pieces"], our_command, their_command),
        ]

    def time_training(self, steps: int) -> list[str]:
        file = self.file((WARM_UP_STEPS + steps) * BATCH)
        flags = f"-model={self.tagger}", f"-input={file}", f"-device={self.device}", f"-steps={WARM_UP_STEPS + steps}"
        ours = self.run("step", *flags).records()[WARM_UP_STEPS:]
        given = {"model": self.tagger, "file": file, "threads": os.cpu_count(), "out": self.scratch / "trained"}
        theirs = run_worker(
            "torch_finetune", dtype="bfloat16", device=self.device, warm_up=WARM_UP_STEPS, **given
        ).result()
        pieces = sum(step["pieces"] for step in ours)
        return row(
            "Training", pieces, sum(step["seconds"] for step in ours), theirs["seconds"] * pieces / theirs["pieces"]
        )


def row(name: str, pieces: int, ours: float, theirs: float) -> list[str]:
    return [name, f"{pieces / ours:,.0f}", f"{pieces / theirs:,.0f}", times(theirs / ours)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m gpucheck", description=__doc__)
    parser.add_argument(
        "--rehearse", action="store_true", help="try this script on the CPU, with one layer and little text"
    )
    rehearses = parser.parse_args().rehearse
    device, layers, count, steps = ("cpu", 1, 400, 4) if rehearses else ("cuda", 12, 40_000, 200)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        unpack(scratch)
        check = Check(scratch, device, generated.write_model(scratch / "tagger", layers), generated.text(count))
        paragraph(check.run("polyview", "setup", f"--device={device}").stdout + f"PyTorch {torch.__version__}")
        # The figures come first, so that a comparison which fails does not lose them.
        table(
            ["Pieces a second", "polyview", "`transformers`", "Ratio"],
            [*check.time_extraction(), check.time_training(steps)],
        )
        check.compare_predictions()
        check.transfer()
        check.compare_adapting(min(steps, 40))
        check.run("compare", "-test.run=" + ("AGPUsGraphs" if rehearses else "CUDA"))
        print("tiny models of every task and level, and of masked words, train and predict as on the CPU")


main()
