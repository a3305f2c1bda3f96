"""Runs a program, and measures it from outside."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TOOLS = Path(__file__).resolve().parent.parent
SAMPLE_SECONDS = 0.02


@dataclass
class Finished:
    stdout: str
    stderr: str
    seconds: float
    peak: int  # resident bytes, mapped files included
    anonymous_peak: int  # without mapped files, sampled

    def records(self) -> list[Any]:
        return [json.loads(line) for line in self.stdout.splitlines()]

    def result(self) -> Any:
        return json.loads(self.stdout.splitlines()[-1])


class AnonymousMemory(threading.Thread):
    """Samples RssAnon, of which the kernel keeps no high-water mark."""

    def __init__(self, process: int) -> None:
        super().__init__(daemon=True)
        self.status, self.peak = Path(f"/proc/{process}/status"), 0

    def run(self) -> None:
        try:
            while found := re.search(r"RssAnon:\s+(\d+) kB", self.status.read_text()):
                self.peak = max(self.peak, int(found[1]) * 1024)
                time.sleep(SAMPLE_SECONDS)
        except (FileNotFoundError, ProcessLookupError):
            return  # the process has ended


def run(*command: object, environment: Mapping[str, str] | None = None) -> Finished:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        began = time.perf_counter()
        with subprocess.Popen(
            words, stdout=stdout, stderr=stderr, cwd=TOOLS, env={**os.environ, **(environment or {})}
        ) as child:
            anonymous = AnonymousMemory(child.pid)
            anonymous.start()
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - began
            child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        finished = Finished(stdout.read(), stderr.read(), seconds, usage.ru_maxrss * 1024, anonymous.peak)
    if child.returncode != 0:
        raise SystemExit(f"{finished.stderr}FAILED with status {child.returncode}: {' '.join(words)}")
    return finished


def run_worker(name: str, environment: Mapping[str, str] | None = None, /, **arguments: object) -> Finished:
    return run(
        sys.executable, "-m", f"bench.workers.{name}", json.dumps(arguments, default=str), environment=environment
    )
