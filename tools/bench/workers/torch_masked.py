"""Masked-word training of DistilBERT in transformers, with the savings that polyview has.

The softmax is over the text's pieces, the last layer's feed-forward part computes the masked pieces only,
there is no dropout, and batches are sorted so that they hold little padding.
"""

import random
import time
from itertools import cycle, islice
from pathlib import Path

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from bench.paper import CLIP
from bench.sentences import read
from bench.workers import serve
from bench.workers.batches import report, sorted_batches

BATCH_PIECES, MASKED_SHARE = 1024, 0.25


def train(model: str, file: str, threads: int, dtype: str, steps: int) -> dict[str, float]:
    torch.set_num_threads(threads)
    tokenizer, network = AutoTokenizer.from_pretrained(model), AutoModelForMaskedLM.from_pretrained(model).eval()
    sentences = tokenizer([sentence.words for sentence in read(Path(file))], is_split_into_words=True).encodings
    used = torch.tensor(sorted({tokenizer.mask_token_id}.union(*(sentence.ids for sentence in sentences))))
    rows = torch.zeros(len(tokenizer), dtype=torch.int64).index_put((used,), torch.arange(len(used)))
    table = torch.nn.Embedding(len(used), network.config.dim, _weight=network.vocab_projector.weight.detach()[used])
    network.set_input_embeddings(table)
    network.vocab_projector.weight = table.weight
    network.vocab_projector.bias = torch.nn.Parameter(network.vocab_projector.bias.detach()[used])
    optimizer = torch.optim.AdamW(network.parameters(), lr=3e-4, fused=True)

    batches = sorted_batches(sentences, BATCH_PIECES)
    random.Random(0).shuffle(batches)
    batches = list(islice(cycle(batches), steps))
    last_norm = network.distilbert.transformer.layer[-1].sa_layer_norm
    began = time.perf_counter()
    for batch in batches:
        ids, mask = rows[torch.from_numpy(batch.ids)], torch.from_numpy(batch.mask)
        hidden = (torch.rand(ids.shape) < MASKED_SHARE) & mask.bool()
        with (
            last_norm.register_forward_hook(lambda _module, _given, states, kept=hidden: states[kept][None]),
            torch.autocast("cpu", torch.bfloat16, enabled=dtype == "bfloat16"),
        ):
            given = ids.masked_fill(hidden, int(rows[tokenizer.mask_token_id]))
            loss = torch.nn.functional.cross_entropy(
                network(input_ids=given, attention_mask=mask).logits[0], ids[hidden]
            )
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), CLIP)
        optimizer.step()
        optimizer.zero_grad()
    return report(batches, time.perf_counter() - began)


if __name__ == "__main__":
    serve(train)
