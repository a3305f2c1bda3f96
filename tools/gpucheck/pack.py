"""Builds the folder, for one GPU architecture. Usage: python -m gpucheck.pack OUT ARCHITECTURE"""

import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 60 << 20
PROVIDER = "libonnxruntime_providers_cuda.so"
# A module of GPU code begins with its magic number, version 1 and a header of 16 bytes.
MODULE = struct.pack("<IHH", 0xBA55ED50, 1, 16)
ARCHITECTURE_FIELD = 28
OLDEST = 75


@dataclass
class Code:
    """A module's code for one architecture, by its offsets in the file."""

    header: int
    start: int
    end: int
    architecture: int


def modules(image: bytearray) -> Iterator[list[Code]]:
    at = 0
    while (at := image.find(MODULE, at)) >= 0:
        (size,) = struct.unpack_from("<Q", image, at + len(MODULE))
        at, end, codes = at + 16, at + 16 + size, []
        while at < end:
            header_size, code_size = struct.unpack_from("<IQ", image, at + 4)
            (architecture,) = struct.unpack_from("<I", image, at + ARCHITECTURE_FIELD)
            codes.append(Code(at, at + header_size, at + header_size + code_size, architecture))
            at = codes[-1].end
        yield codes


def slim(image: bytearray, architecture: int) -> None:
    """Zeroes the code that can't be launched, so that it compresses to nothing.

    Modules that the oldest GPUs lack, such as flash attention's, are half of the rest. polyview launches none of them.
    """
    every = list(modules(image))
    built = sorted({code.architecture for codes in every for code in codes})
    if architecture not in built:
        raise SystemExit(f"the provider has no code for {architecture}; set GPU_ARCH to one of {built}")
    for codes in every:
        is_needed = any(code.architecture == OLDEST for code in codes)
        for code in codes:
            if not is_needed or code.architecture != architecture:
                image[code.start : code.end] = bytes(code.end - code.start)
                struct.pack_into("<I", image, code.header + ARCHITECTURE_FIELD, 50)  # which no driver will choose


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.decode()


def archive(folder: str, out: Path) -> None:
    """The dictionary spans two programs, which share most of their code."""
    run("tar", "--use-compress-program=xz -T1 --x86 --lzma2=preset=1,dict=64MiB", "-cf", out, "-C", folder, ".")


def pack_programs(out: Path) -> None:
    lean = "-trimpath", "-ldflags=-s -w"
    with tempfile.TemporaryDirectory() as folder:
        run("go", "build", *lean, "-o", folder, "./cmd/polyview", "./tools/probe/extract", "./tools/probe/step")
        run("go", "test", "-c", "-tags=cuda", *lean, "-o", Path(folder, "compare"), "./orchestrator/training")
        archive(folder, out)


def pack_runtime(library: Path, architecture: int, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(library, Path(folder, "libonnxruntime.so"))
        shutil.copy(library.with_name("libonnxruntime_providers_shared.so"), folder)
        shutil.copytree(library.with_name("licences"), Path(folder, "licences"))
        image = bytearray(library.with_name(PROVIDER).read_bytes())
        slim(image, architecture)
        Path(folder, PROVIDER).write_bytes(image)
        # The provider is linked with cuRAND but calls none of it, and not every PyTorch brings it.
        run("cc", "-shared", "-Wl,-soname,libcurand.so.10", "-xc", "/dev/null", "-o", Path(folder, "libcurand.so.10"))
        archive(folder, out)


def pack(out: Path, architecture: int) -> None:
    out.mkdir(parents=True)
    pack_programs(out / "programs.tar.xz")
    library = Path(run("go", "run", "./tools/probe/provider").strip())
    runtime, kept = out / "runtime.tar.xz", out.with_name(f"{library.name}-{architecture}.tar.xz")
    if kept.exists():
        runtime.hardlink_to(kept)
    else:
        pack_runtime(library, architecture, runtime)
        kept.hardlink_to(runtime)
    for package in "gpucheck", "bench", "results":
        shutil.copytree(ROOT / "tools" / package, out / package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "tools" / "common.py", out)
    size = sum(file.stat().st_size for file in out.rglob("*"))
    print(f"{out} holds {size / 2**20:.1f} MiB. In that folder, on the machine with the GPU: python3 -m gpucheck")
    if size >= MOST_BYTES:
        raise SystemExit("FAILED it should be under 60 MiB")


if __name__ == "__main__":
    pack(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
