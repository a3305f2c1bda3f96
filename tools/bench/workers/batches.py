"""How the peers group and pad tokenized sentences."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer


def open_tokenizer(model: Path) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


class Batch:
    """The sentences at the indices in members, padded to the longest."""

    def __init__(self, sentences: Sequence[Encoding], members: Sequence[int]) -> None:
        chosen = [sentences[index] for index in members]
        self.members = members
        self.ids = np.zeros((len(chosen), max(map(len, chosen))), np.int64)
        self.mask = np.zeros_like(self.ids)
        rows, columns = [], []
        for row, sentence in enumerate(chosen):
            self.ids[row, : len(sentence)] = sentence.ids
            self.mask[row, : len(sentence)] = 1
            firsts = first_pieces(sentence)
            rows += [row] * len(firsts)
            columns += firsts
        self.firsts = (rows, columns)  # picks [words, ...] out of [sentences, pieces, ...]

    def inputs(self) -> dict[str, NDArray[np.int64]]:
        return {"input_ids": self.ids, "attention_mask": self.mask}


def first_pieces(sentence: Encoding) -> list[int]:
    words = sentence.word_ids
    return [at for at, word in enumerate(words) if word is not None and (at == 0 or word != words[at - 1])]


def sorted_batches(sentences: Sequence[Encoding], budget: int) -> list[Batch]:
    return [Batch(sentences, group) for group in group_by_length([len(sentence) for sentence in sentences], budget)]


def group_by_length(lengths: list[int], budget: int) -> list[list[int]]:
    """Returns groups of indices that pad to at most budget pieces. A longer sentence stands alone."""
    waiting, groups = sorted(range(len(lengths)), key=lambda index: -lengths[index]), []
    while waiting:
        size = max(budget // lengths[waiting[0]], 1)
        groups.append(waiting[:size])
        del waiting[:size]
    return groups


def report(batches: Sequence[Batch], seconds: float) -> dict[str, float]:
    return {"pieces": sum(int(batch.mask.sum()) for batch in batches), "seconds": seconds}
