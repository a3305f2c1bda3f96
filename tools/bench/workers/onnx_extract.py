"""Soft labels from an int8 export on Python's ONNX Runtime, with neither PyTorch nor transformers loaded."""

import time
from pathlib import Path

import onnxruntime
from tokenizers import Tokenizer

from bench.sentences import read
from bench.workers import serve
from bench.workers.batches import report, sorted_batches

WARM_UP_SENTENCES = 16


def open_session(model: str | bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def extract(model: str, export: str, file: str, threads: int, batch_pieces: int) -> dict[str, float]:
    words = [sentence.words for sentence in read(Path(file))]
    tokenizer = Tokenizer.from_file(str(Path(model) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    session = open_session(export, threads)

    def run(words: list[list[str]]) -> dict[str, float]:
        began = time.perf_counter()
        batches = sorted_batches(tokenizer.encode_batch(words, is_pretokenized=True), batch_pieces)
        for batch in batches:
            for output in session.run(None, {"input_ids": batch.ids, "attention_mask": batch.mask}):
                output[batch.firsts]
        return report(batches, time.perf_counter() - began)

    run(words[:WARM_UP_SENTENCES])
    return run(words)


if __name__ == "__main__":
    serve(extract)
