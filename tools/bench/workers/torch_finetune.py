"""An epoch of full fine-tuning in transformers, with dropout, clipping and the fused AdamW of its Trainer."""

import random
import time
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Encoding
from transformers import AutoModelForTokenClassification, AutoTokenizer

from bench.paper import BATCH, CLIP
from bench.sentences import read
from bench.workers import serve
from bench.workers.batches import Batch, group_by_length, report, sorted_batches

IGNORED = -100


def sorted_steps(sentences: Sequence[Encoding], steps: int) -> list[Batch]:
    """Cuts by pieces, not by sentences: among so few, 16 of the longest would still be largely padding."""
    lengths = [len(sentence) for sentence in sentences]
    budgets = range(len(lengths) * max(lengths) + 1)
    least = bisect_left(budgets, True, key=lambda budget: len(group_by_length(lengths, budget)) <= steps)
    batches = sorted_batches(sentences, least)
    random.Random(0).shuffle(batches)
    return batches


def train(
    model: str, file: str, threads: int, dtype: str, out: str, device: str = "cpu", warm_up: int = 0
) -> dict[str, float]:
    """The first warm_up steps are left out of the result."""
    torch.set_num_threads(threads)
    torch.backends.cuda.enable_cudnn_sdp(False)  # which plans anew for each shape of batch, at many times its cost
    corpus = read(Path(file))
    labels = sorted({tag for sentence in corpus for tag in sentence.tags})
    tokenizer = AutoTokenizer.from_pretrained(model)
    tagger = (
        AutoModelForTokenClassification.from_pretrained(model, num_labels=len(labels), ignore_mismatched_sizes=True)
        .train()
        .to(device)
    )
    optimizer = torch.optim.AdamW(tagger.parameters(), lr=2e-5, fused=True)

    def step(batch: Batch, tags: list[str]) -> None:
        ids, mask = torch.from_numpy(batch.ids), torch.from_numpy(batch.mask)
        gold = torch.full_like(ids, IGNORED)
        gold[batch.firsts] = torch.tensor([labels.index(tag) for tag in tags])
        with torch.autocast(device, torch.bfloat16, enabled=dtype == "bfloat16"):
            loss = tagger(input_ids=ids.to(device), attention_mask=mask.to(device), labels=gold.to(device)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), CLIP)
        optimizer.step()
        optimizer.zero_grad()

    began = time.perf_counter()
    sentences = tokenizer([sentence.words for sentence in corpus], is_split_into_words=True).encodings
    batches = sorted_steps(sentences, len(corpus) // BATCH)
    for number, batch in enumerate(batches, 1):
        step(batch, [tag for index in batch.members for tag in corpus[index].tags])
        if number == warm_up:
            torch.get_device_module(device).synchronize()
            began = time.perf_counter()
    torch.get_device_module(device).synchronize()
    result = report(batches[warm_up:], time.perf_counter() - began)
    tagger.save_pretrained(out)
    tokenizer.save_pretrained(out)
    return result


if __name__ == "__main__":
    serve(train)
