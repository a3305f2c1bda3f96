"""Stand-ins for NVIDIA's libraries, which let the GPU build load on a machine without a GPU."""

import re
import subprocess
from pathlib import Path

LIBRARIES = [
    "libcuda.so.1",
    "libcudart.so.13",
    "libcublas.so.13",
    "libcublasLt.so.13",
    "libcurand.so.10",
    "libcudnn.so.9",
    "libnvinfer.so.10",
    "libnvonnxparser.so.10",
]
NVIDIA_SYMBOL = re.compile(r" U ((?:__cuda|cu|create\w+_INTERNAL|getInferLib|getPluginRegistry)\w*)")


def build(providers: list[Path], folder: Path) -> list[Path]:
    """Compiles libraries in which every function that the providers import does nothing and succeeds."""
    imports = subprocess.check_output(["nm", "-D", "--undefined-only", *map(str, providers)], text=True)
    bodies = dict.fromkeys(NVIDIA_SYMBOL.findall(imports), "() { return 0; }")
    bodies["cudaGetDeviceCount"] = "(int *count) { *count = 1; return 0; }"
    (folder / "stub.c").write_text("".join(f"long {name}{body}\n" for name, body in bodies.items()))
    for name in LIBRARIES:
        (folder / "versions").write_text(name + " { global: *; };")
        flags = f"-Wl,-soname,{name},--version-script=versions"
        subprocess.run(["cc", "-shared", "-fPIC", flags, "stub.c", "-o", name], cwd=folder, check=True)
    return [folder / name for name in LIBRARIES]
