"""The machine's rate on one large matrix product, in operations a second by number type."""

import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper

from bench.workers import serve
from bench.workers.onnx_extract import open_session

ROWS, INNER, COLUMNS = 1024, 768, 3072  # a batch through the widest layer of a base-size encoder
SECONDS = 0.6


def rate(multiply: Callable[[], object]) -> float:
    multiply()
    times: list[float] = []
    while sum(times) < SECONDS:
        began = time.perf_counter()
        multiply()
        times.append(time.perf_counter() - began)
    return 2 * ROWS * INNER * COLUMNS / statistics.median(times)


def torch_rate(dtype: torch.dtype) -> float:
    left, right = torch.randn(ROWS, INNER, dtype=dtype), torch.randn(COLUMNS, INNER, dtype=dtype)
    return rate(lambda: torch.nn.functional.linear(left, right))


def onnx_rate(operator: str, left_type: str, right_type: str, product_type: int, threads: int) -> float:
    """The right side is a constant, so that the runtime packs it once."""
    numbers = np.random.default_rng(0)
    left = numbers.integers(100, size=(ROWS, INNER)).astype(left_type)
    right = numbers.integers(100, size=(INNER, COLUMNS)).astype(right_type)
    graph = helper.make_graph(
        [helper.make_node(operator, ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", helper.np_dtype_to_tensor_dtype(left.dtype), left.shape)],
        [helper.make_tensor_value_info("product", product_type, (ROWS, COLUMNS))],
        [numpy_helper.from_array(right, "right")],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])
    session = open_session(model.SerializeToString(), threads)
    return rate(lambda: session.run(None, {"left": left}))


def measure(threads: int) -> dict[str, float]:
    torch.set_num_threads(threads)
    return {
        "float32": max(
            onnx_rate("MatMul", "float32", "float32", TensorProto.FLOAT, threads), torch_rate(torch.float32)
        ),
        "bfloat16": torch_rate(torch.bfloat16),
        "int8": onnx_rate("MatMulInteger", "uint8", "int8", TensorProto.INT32, threads),
    }


if __name__ == "__main__":
    serve(measure)
