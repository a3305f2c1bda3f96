"""The whole method in PyTorch with float32. As in the paper, the frozen sources run at every step."""

import random
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import (
    MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING,
    AutoConfig,
    AutoModelForTokenClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from bench.paper import BATCH, CLIP
from bench.sentences import Sentence, read
from bench.workers import serve
from bench.workers.batches import first_pieces
from parity.reference import Example, Reference, SoftLabels, Terms

LABELED = Terms(source=1, target=1, consensus=1, entropy=0.1, consensus_trains_aggregator=False)
UNLABELED = Terms(source=0, target=0, consensus=1, entropy=0, consensus_trains_aggregator=False)


class Source:
    def __init__(self, model: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.tagger = AutoModelForTokenClassification.from_pretrained(model).eval()
        self.labels = [label for _, label in sorted(self.tagger.config.id2label.items())]

    @torch.no_grad()
    def label(self, words: list[list[str]]) -> list[SoftLabels]:
        inputs = self.tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        padded = self.tagger.base_model(**inputs).last_hidden_state
        states = [padded[row, [0, *first_pieces(sentence)]] for row, sentence in enumerate(inputs.encodings)]
        return [SoftLabels(self.tagger.classifier(rows[1:]).softmax(-1), rows) for rows in states]


def endless_batches(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    shuffler = random.Random(0)
    while True:
        shuffler.shuffle(sentences)
        yield from (sentences[start : start + BATCH] for start in range(0, len(sentences), BATCH))


def new_method(encoder: str, sources: list[Source], labeled: list[Sentence]) -> Reference:
    source_labels = [source.labels for source in sources]
    labels = sorted(set[str]().union(*source_labels, *(sentence.tags for sentence in labeled)))
    tagger = AutoModelForTokenClassification.from_pretrained(
        encoder, num_labels=len(labels), ignore_mismatched_sizes=True
    ).train()
    attention = {
        f"aggregator.attention.{k}": torch.zeros(
            tagger.config.hidden_size, source.tagger.config.hidden_size, requires_grad=True
        )
        for k, source in enumerate(sources)
    }
    return Reference("ner", "sub", labels, source_labels, AutoTokenizer.from_pretrained(encoder), tagger, attention)


def finish_imports(models: list[str]) -> None:
    """Both libraries put off seconds of imports until a model or an optimizer is first needed."""
    for model in models:
        MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING[type(AutoConfig.from_pretrained(model))]
    torch.optim.AdamW([torch.zeros(1)])


def transfer(
    encoder: str, sources: list[str], labeled: str, unlabeled: str, plan: list[bool], threads: int, out: str
) -> dict[str, float]:
    """Takes a step for each item of plan: a labelled one where it is true."""
    torch.set_num_threads(threads)
    finish_imports([encoder, *sources])
    began = time.perf_counter()
    frozen, gold = [Source(model) for model in sources], read(Path(labeled))
    method = new_method(encoder, frozen, gold)
    weights = [*method.tagger.parameters(), *method.aggregator.values()]
    optimizer = torch.optim.AdamW(weights, lr=5e-5, weight_decay=0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(plan) // 10, len(plan))
    batches = {True: endless_batches(gold), False: endless_batches(read(Path(unlabeled)))}
    pieces = {True: 0, False: 0}
    for is_labeled in plan:
        batch = next(batches[is_labeled])
        words = [sentence.words for sentence in batch]
        examples = [
            Example(sentence.words, [method.labels.index(tag) for tag in sentence.tags] if is_labeled else None, soft)
            for sentence, *soft in zip(batch, *(source.label(words) for source in frozen), strict=True)
        ]
        torch.autograd.backward(method.loss(examples, LABELED if is_labeled else UNLABELED))
        torch.nn.utils.clip_grad_norm_(weights, CLIP)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        pieces[is_labeled] += sum(map(len, method.tokenizer(words, is_split_into_words=True).encodings))
    method.tagger.save_pretrained(out)
    method.tokenizer.save_pretrained(out)
    save_file(method.aggregator, Path(out, "aggregator.safetensors"))
    return {"seconds": time.perf_counter() - began, "labeled_pieces": pieces[True], "unlabeled_pieces": pieces[False]}


if __name__ == "__main__":
    serve(transfer)
