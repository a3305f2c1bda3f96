"""Full fine-tuning steps in transformers, with dropout, clipping and the fused AdamW of its Trainer."""

import random
import time
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Encoding
from transformers import AutoModelForTokenClassification, AutoTokenizer

from bench.paper import BATCH, CLIP
from bench.sentences import Sentence, read
from bench.workers import serve
from bench.workers.batches import Batch, group_by_length, plain_batches, report, sorted_batches

IGNORED = -100


def sorted_steps(sentences: Sequence[Encoding], steps: int) -> list[Batch]:
    """Cuts by pieces, not by sentences: among so few, 16 of the longest would still be largely padding."""
    lengths = [len(sentence) for sentence in sentences]
    budgets = range(len(lengths) * max(lengths) + 1)
    least = bisect_left(budgets, True, key=lambda budget: len(group_by_length(lengths, budget)) <= steps)
    batches = sorted_batches(sentences, least)
    random.Random(0).shuffle(batches)
    return batches


def train(model: str, file: str, threads: int, warm_up: int, steps: int, sorted_bfloat16: bool) -> dict[str, float]:
    """Reads the sentences of the file's first warm_up + steps batches."""
    torch.set_num_threads(threads)
    corpus = read(Path(file))
    labels = sorted({tag for sentence in corpus for tag in sentence.tags})
    tokenizer = AutoTokenizer.from_pretrained(model)
    tagger = AutoModelForTokenClassification.from_pretrained(
        model, num_labels=len(labels), ignore_mismatched_sizes=True
    ).train()
    optimizer = torch.optim.AdamW(tagger.parameters(), lr=2e-5, fused=True)

    def step(batch: Batch, tags: list[str]) -> None:
        ids, mask = torch.from_numpy(batch.ids), torch.from_numpy(batch.mask)
        gold = torch.full_like(ids, IGNORED)
        gold[batch.firsts] = torch.tensor([labels.index(tag) for tag in tags])
        with torch.autocast("cpu", torch.bfloat16, enabled=sorted_bfloat16):
            loss = tagger(input_ids=ids, attention_mask=mask, labels=gold).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), CLIP)
        optimizer.step()
        optimizer.zero_grad()

    def run(chosen: list[Sentence]) -> dict[str, float]:
        began = time.perf_counter()
        sentences = tokenizer([sentence.words for sentence in chosen], is_split_into_words=True).encodings
        batches = sorted_steps(sentences, len(chosen) // BATCH) if sorted_bfloat16 else plain_batches(sentences, BATCH)
        for batch in batches:
            step(batch, [tag for index in batch.members for tag in chosen[index].tags])
        return report(batches, time.perf_counter() - began)

    run(corpus[: warm_up * BATCH])
    return run(corpus[warm_up * BATCH :][: steps * BATCH])


if __name__ == "__main__":
    serve(train)
