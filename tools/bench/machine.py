"""Describes the hardware and the software."""

import platform
import subprocess
from importlib.metadata import version
from pathlib import Path

from common import ROOT

# A feature's name, and the flags of /proc/cpuinfo that give it.
FEATURES = {
    "AVX-512": {"avx512f"},
    "VNNI": {"avx512_vnni", "avx_vnni"},
    "bfloat16": {"avx512_bf16", "amx_bf16", "bf16"},
    "AMX": {"amx_tile"},
}


def facts() -> dict[str, str]:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    return {name.strip(): value.strip() for name, _, value in lines}


def flags() -> set[str]:
    return set(facts().get("flags", facts().get("Features", "")).split())


def processor() -> str:
    features = ", ".join(name if flags() & given_by else f"no {name}" for name, given_by in FEATURES.items())
    return f"{facts().get('model name', platform.machine())} ({features})"


def package_versions() -> list[str]:
    packages = "torch", "transformers", "onnxruntime", "ctranslate2", "openvino", "nncf"
    return [f"{package} {version(package)}" for package in packages]


def answer(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip() or "unknown"


def describe(threads: int) -> str:
    return (
        f"{processor()}; threads: {threads}. "
        f"polyview {answer('git', 'describe', '--always', '--dirty')} with {answer('go', 'env', 'GOVERSION')}; "
        f"Python {platform.python_version()} with {', '.join(package_versions())}."
    )
