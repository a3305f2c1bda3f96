"""What the sections share: the options, the corpora, a scratch folder and the Go programs."""

import tempfile
from argparse import Namespace
from pathlib import Path

from bench.process import Finished, run
from common import build, data_folder


class Workspace:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.data = options, scratch, data_folder().resolve()

    def program(self, package: str) -> Path:
        built = self.scratch / Path(package).name
        return built if built.exists() else build(package, self.scratch)

    def set_up_runtime(self) -> str:
        """Fetches ONNX Runtime before any clock runs, and returns what polyview says of it."""
        finished = run(self.program("cmd/polyview"), "setup")
        return (finished.stdout + finished.stderr).strip()

    def polyview(self, command: str, *arguments: object, kernels: str = "", program: Path | None = None) -> Finished:
        flags = f"--threads={self.options.threads}", "--device=cpu"
        environment = {"POLYVIEW_KERNELS": kernels} if kernels else {}
        return run(program or self.program("cmd/polyview"), command, *flags, *arguments, environment=environment)

    def probe(self, name: str, *arguments: object) -> Finished:
        return run(self.program(f"tools/probe/{name}"), f"-threads={self.options.threads}", *arguments)

    def count_pieces(self, model: Path, file: Path, *arguments: object) -> int:
        """Counts the pieces of a file's distinct sentences, which are those that extraction runs."""
        return int(self.probe("extract", "-count", f"-model={model}", f"-input={file}", *arguments).result()["pieces"])

    def empty_folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.scratch)
