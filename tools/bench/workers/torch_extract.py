"""Soft labels from transformers: each word's probabilities and last state."""

import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForTokenClassification, AutoTokenizer

from bench.sentences import read
from bench.workers import serve
from bench.workers.batches import Batch, plain_batches, report, sorted_batches

EXAMPLES_BATCH = 8  # the default of transformers' Trainer


def soft_labels(tagger: Any, batch: Batch) -> tuple[Tensor, Tensor]:
    ids, mask = torch.from_numpy(batch.ids), torch.from_numpy(batch.mask)
    states = tagger.base_model(input_ids=ids, attention_mask=mask).last_hidden_state[batch.firsts]
    return tagger.classifier(states).float().softmax(-1), states


@torch.inference_mode()
def extract(model: str, file: str, threads: int, dtype: str, batch_pieces: int | None) -> dict[str, float]:
    """Keeps the corpus's order unless batch_pieces is given."""
    torch.set_num_threads(threads)
    words = [sentence.words for sentence in read(Path(file))]
    tokenizer = AutoTokenizer.from_pretrained(model)
    tagger = AutoModelForTokenClassification.from_pretrained(model, dtype=getattr(torch, dtype)).eval()

    def run(words: list[list[str]]) -> dict[str, float]:
        began = time.perf_counter()
        sentences = tokenizer(words, is_split_into_words=True).encodings
        batches = sorted_batches(sentences, batch_pieces) if batch_pieces else plain_batches(sentences, EXAMPLES_BATCH)
        for batch in batches:
            soft_labels(tagger, batch)
        return report(batches, time.perf_counter() - began)

    run(words[:EXAMPLES_BATCH])  # warms up
    return run(words)


if __name__ == "__main__":
    serve(extract)
