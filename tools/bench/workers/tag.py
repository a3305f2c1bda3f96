"""Entities of each line of a text, from transformers' pipeline or from the int8 export."""

import itertools
import json
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.workers import serve

Entities = list[dict[str, object]]
Tagger = Callable[[list[str]], list[Entities]]
BATCH_SENTENCES, BATCH_PIECES = 16, 256


# Each imports only what it needs, since starting is part of what is timed.
def open_pipeline(model: Path, _: Path, threads: int, is_short: bool) -> Tagger:
    import torch  # noqa: PLC0415
    from transformers import pipeline  # noqa: PLC0415

    torch.set_num_threads(threads)
    tag = pipeline("token-classification", model=str(model), aggregation_strategy="simple", device="cpu")
    return lambda lines: list(tag(sorted(lines, key=len), batch_size=1 if is_short else BATCH_SENTENCES))


def open_export(model: Path, converted: Path, threads: int, is_short: bool) -> Tagger:
    """The threads share a short text, and have batches of their own in a long one."""
    from bench.workers.batches import Batch, first_pieces, open_tokenizer, sorted_batches  # noqa: PLC0415
    from bench.workers.engines import MODEL_FILES  # noqa: PLC0415
    from bench.workers.engines.onnxruntime import open_session  # noqa: PLC0415

    tokenizer, pool = open_tokenizer(model), ThreadPoolExecutor(threads)
    session = open_session(converted / MODEL_FILES["onnxruntime"], threads if is_short else 1)
    labels = json.loads((model / "config.json").read_text())["id2label"]

    def tag(lines: list[str]) -> list[Entities]:
        encoded = tokenizer.encode_batch(lines)

        def entities(line: int, best: list[int]) -> Entities:
            words = [(labels[str(best[at])][2:], encoded[line].offsets[at][0]) for at in first_pieces(encoded[line])]
            runs = itertools.groupby(words, key=lambda word: word[0])
            return [{"entity_group": kind, "start": next(run)[1]} for kind, run in runs if kind]

        def read(batch: Batch) -> list[Entities]:
            (probabilities,) = session.run(["probabilities"], batch.inputs())
            return list(map(entities, batch.members, probabilities.argmax(-1).tolist()))

        return list(itertools.chain.from_iterable(pool.map(read, sorted_batches(encoded, BATCH_PIECES))))

    return tag


def tag(peer: str, model: str, converted: str, file: str, threads: int, repeats: int) -> dict[str, float]:
    """Returns the median seconds of that many passes over the file."""
    lines = Path(file).read_text("utf-8").splitlines()
    tagger = {"pipeline": open_pipeline, "export": open_export}[peer](
        Path(model), Path(converted), threads, len(lines) == 1
    )
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        json.dumps(tagger(lines), default=float)
        seconds.append(time.perf_counter() - began)
    return {"seconds": statistics.median(seconds)}


if __name__ == "__main__":
    serve(tag)
