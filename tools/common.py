"""What the reference checks and the benchmarks share."""

import os
import subprocess
from pathlib import Path

import transformers

ROOT = Path(__file__).resolve().parent.parent

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def build(package: str, folder: Path) -> Path:
    """Compiles one of the project's Go programs into folder."""
    program = folder / Path(package).name
    subprocess.run(["go", "build", "-o", program, f"./{package}"], cwd=ROOT, check=True)
    return program


def run(program: Path, *arguments: str, given: str = "") -> str:
    """Returns a program's output. Its messages are shown only if it fails."""
    done = subprocess.run([program, *arguments], input=given, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def data_folder() -> Path:
    if not (folder := os.environ.get("POLYVIEW_DATA")):
        raise SystemExit("set POLYVIEW_DATA to the folder of corpora; see docs/development.md")
    return Path(folder)


def require(holds: bool, finding: str) -> None:
    """Prints what a check found, and stops if it failed."""
    if not holds:
        raise SystemExit(f"FAILED {finding}")
    print(finding, flush=True)
