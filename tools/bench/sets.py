"""The instruction sets, and the settings that hold each program to one."""

from bench import machine

Environment = dict[str, str]

# By polyview's name for a set: the flag of /proc/cpuinfo that gives it.
FLAGS = {"avx512": "avx512_vnni", "avxvnni": "avx_vnni", "avx2": "avx2"}
# polyview's name for ONNX Runtime's own operators, which is all that other processors have.
STANDARD = "off"

# PyTorch and CTranslate2 each dispatch their own loops. They and OpenVINO leave products to oneDNN or MKL.
# MKL heeds its setting only on Intel's processors. ONNX Runtime has no such setting.
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
LIMITS: dict[str, Environment] = {
    "avx512": {"CT2_FORCE_CPU_ISA": "AVX512"},  # which CTranslate2 takes only when asked
    "avxvnni": AVX2 | {"ONEDNN_MAX_CPU_ISA": "AVX2_VNNI", "MKL_ENABLE_INSTRUCTIONS": "AVX2_E1"},
    "avx2": AVX2,
    STANDARD: {},
}
# PyTorch frees its gradients at each step. These make the C library keep that memory, in huge pages.
KEPT_MEMORY = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**40),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


def for_training(name: str) -> Environment:
    return LIMITS[name] | KEPT_MEMORY


def available() -> list[str]:
    """Returns the sets that this processor has, the fastest first."""
    return [name for name, flag in FLAGS.items() if flag in machine.flags()] or [STANDARD]


def is_native(name: str) -> bool:
    """Says whether a program that can't be held takes this set."""
    return name == available()[0]


def for_float32(name: str) -> str:
    """VNNI multiplies only integers."""
    return "avx2" if name == "avxvnni" else name


def float_type(name: str) -> str:
    """Returns the fastest floating-point type. Without instructions for it, bfloat16 is slower than float32."""
    return "bfloat16" if is_native(name) and machine.flags() & machine.FEATURES["bfloat16"] else "float32"
