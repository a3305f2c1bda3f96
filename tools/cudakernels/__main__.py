"""Prints runtime/cudakernels/kernels.txt. It needs the onnxruntime-gpu package, but no GPU."""

import ctypes
import importlib
import os
import tempfile
from pathlib import Path
from typing import Any

from cudakernels import stubs

OPSET = 20
TYPES = ["float", "float16", "bfloat16", "double", "int8", "uint8", "int32", "int64", "bool"]
OPEN_ENDED = 2**31 - 1
HEADER = """\
# The CUDA provider's kernels, from the kernel registry of onnxruntime-gpu {version}.
# To regenerate, with that package installed: cd tools && python -m cudakernels > ../runtime/cudakernels/kernels.txt
# A line is: operator, inputs, outputs, and the element types that each type variable may take.
# A * marks a parameter that repeats, and a - an empty list. Rare element types are left out.
opset {opset}"""

Constraints = dict[str, frozenset[str]]


def serves(kernel: Any, since: int) -> bool:
    """ONNX Runtime's rule: an open-ended kernel serves only the operator's version that it starts at."""
    first, last = kernel.version_range
    return bool(first == since or first < since <= last < OPEN_ENDED)


def element(type_name: str) -> str:
    return type_name.removeprefix("tensor(").removesuffix(")")


def constraints(kernel: Any, schema: Any) -> Constraints:
    """A kernel may constrain a parameter by its name. What it leaves open takes the schema's types."""
    allowed = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    variables = {p.name: p.typeStr for p in schema.inputs + schema.outputs}
    for name, types in kernel.type_constraints.items():
        variable = name if name in allowed else variables.get(name)
        if variable in allowed:
            allowed[variable] = types
    return {variable: frozenset(map(element, types)) & frozenset(TYPES) for variable, types in allowed.items()}


def merged(kernels: list[Constraints]) -> list[Constraints]:
    """Joins kernels that differ in one variable, which admits no new combination."""
    joined: list[Constraints] = []
    for kernel in sorted(kernels, key=spelled):
        for other in joined:
            if sum(kernel[variable] != other[variable] for variable in kernel) <= 1:
                other.update({variable: other[variable] | kernel[variable] for variable in kernel})
                break
        else:
            joined.append(dict(kernel))
    return joined


def spelled(kernel: Constraints) -> str:
    return " ".join(f"{name}={','.join(t for t in TYPES if t in types)}" for name, types in sorted(kernel.items()))


def parameters(formal: list[Any]) -> str:
    return ",".join(element(p.typeStr) + "*" * (p.option.name == "Variadic") for p in formal) or "-"


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    binding = importlib.import_module("onnxruntime.capi.onnxruntime_pybind11_state")
    package = Path(str(binding.__file__)).parent
    with tempfile.TemporaryDirectory() as folder:
        providers = [package / f"libonnxruntime_providers_{name}.so" for name in ("cuda", "tensorrt")]
        for library in stubs.build(providers, Path(folder)):
            ctypes.CDLL(str(library))
        registry = [k for k in binding.get_all_opkernel_def() if k.provider == "CUDAExecutionProvider" and not k.domain]
    schemas = [s for s in binding.get_all_operator_schema() if not s.domain and s.since_version <= OPSET]
    current = {s.name: s for s in sorted(schemas, key=lambda s: s.since_version)}

    print(HEADER.format(version=binding.get_version_string(), opset=OPSET))
    for name, schema in sorted(current.items()):
        kernels = [constraints(k, schema) for k in registry if k.op_name == name and serves(k, schema.since_version)]
        for kernel in merged([k for k in kernels if all(k.values())]):
            print(name, parameters(schema.inputs), parameters(schema.outputs), spelled(kernel))


if __name__ == "__main__":
    main()
