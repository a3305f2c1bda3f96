"""Soft labels from one of the peers, on batches of like length. It writes what polyview's store would hold."""

import importlib
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from bench.sentences import read
from bench.workers import serve
from bench.workers.batches import open_tokenizer, report, sorted_batches
from bench.workers.engines import Engine


def extract(engine: str, source: str, converted: str, file: str, threads: int, budgets: list[int], out: str) -> object:
    """Makes a pass over the file for each budget of pieces in a batch."""
    words = [sentence.words for sentence in read(Path(file))]
    tokenizer = open_tokenizer(Path(source))
    run: Engine = importlib.import_module(f"bench.workers.engines.{engine}").load(Path(converted), threads)

    def one_pass(budget: int) -> dict[str, object]:
        began, cpu_began = time.perf_counter(), time.process_time()
        batches = sorted_batches(tokenizer.encode_batch(words, is_pretokenized=True), budget)
        tokenized = time.perf_counter()
        labels: list[int] = []  # the longest sentence's first
        with ThreadPoolExecutor(threads) as pool, Path(out).open("wb") as written:
            for probabilities, states in pool.map(run, batches):
                probabilities.tofile(written)
                states.astype(np.float16, copy=False).tofile(written)
                labels += probabilities.argmax(-1).tolist()
        times = report(batches, time.perf_counter() - began) | {"model_seconds": time.perf_counter() - tokenized}
        return {**times, "cpu_seconds": time.process_time() - cpu_began, "labels": labels}

    passes = [one_pass(budget) for budget in budgets]
    return {**passes[-1], "passes": passes}


if __name__ == "__main__":
    serve(extract)
