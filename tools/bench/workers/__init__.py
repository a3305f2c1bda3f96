"""Programs that load PyTorch or ONNX Runtime, each run in a process of its own."""

import json
import sys
from collections.abc import Callable


def serve(work: Callable[..., object]) -> None:
    """Calls work with the keyword arguments in the command line's JSON object, and prints its result as JSON."""
    print(json.dumps(work(**json.loads(sys.argv[1]))))
