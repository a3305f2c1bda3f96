"""The peers of extraction. Each module's load returns an Engine, which several threads may call at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bench.workers.batches import Batch

Floats = NDArray[np.floating]
Engine = Callable[[Batch], tuple[Floats, Floats]]  # gives the probabilities and the state of each word

MODEL_FILES = {"onnxruntime": "model.onnx", "openvino": "model.xml"}
