"""Times a full fine-tuning step of mBERT in polyview and in transformers, in one run.

Both train all weights on the same random batches of 16 CoNLL Spanish sentences, with
dropout, clipping and AdamW, on the same threads. transformers runs in float32 with each
batch padded to its longest sentence, and with the fused AdamW that its Trainer uses.
The two take turns, so that a change in the machine's speed falls on both.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from common import build, data_folder
from results.split import read_sentences

MODEL = "google-bert/bert-base-multilingual-cased"
BATCH = 16
WARM_UP_STEPS = 2
# Longer sentences would have to be windowed for transformers. This leaves out three of 8,323.
MAX_WORDS = 200

Sentence = list[list[str]]  # a word and its tag per row


@dataclass
class Tally:
    pieces: int = 0
    seconds: float = 0.0

    def add(self, step: int, pieces: int, seconds: float) -> None:
        if step >= WARM_UP_STEPS:
            self.pieces += pieces
            self.seconds += seconds

    @property
    def rate(self) -> float:
        return self.pieces / self.seconds


def time_polyview(probe: Path, sentences: list[Sentence], steps: int, threads: int, tally: Tally) -> None:
    text = "\n\n".join("\n".join(" ".join(row) for row in sentence) for sentence in sentences)
    command = [str(probe), f"-model={MODEL}", "-input=-", f"-steps={steps}", f"-threads={threads}"]
    output = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
    for step, line in enumerate(output.splitlines()):
        record = json.loads(line)
        tally.add(step, record["pieces"], record["seconds"])


def time_transformers(sentences: list[Sentence], steps: int, tally: Tally) -> None:
    labels = sorted({tag for sentence in sentences for _, tag in sentence})
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForTokenClassification.from_pretrained(MODEL, num_labels=len(labels)).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5, fused=True)
    for step in range(steps):
        batch = sentences[step * BATCH : (step + 1) * BATCH]
        words = [[word for word, _ in sentence] for sentence in batch]
        inputs = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        gold = torch.full_like(inputs["input_ids"], -100)
        for row, sentence in enumerate(batch):
            for word, (_, tag) in enumerate(sentence):
                if span := inputs.word_to_tokens(row, word):
                    gold[row, span.start] = labels.index(tag)

        began = time.perf_counter()
        model(**inputs, labels=gold).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()
        optimizer.zero_grad()
        tally.add(step, int(inputs["attention_mask"].sum()), time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=8, help="timed steps a round")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()
    torch.set_num_threads(options.threads)

    blocks = read_sentences(data_folder() / "ner/es/train.txt.gz")
    sentences = [[line.split(" ") for line in block.decode("latin-1").split("\n")] for block in blocks]
    sentences = [sentence for sentence in sentences if len(sentence) <= MAX_WORDS]
    ours, theirs, steps = Tally(), Tally(), options.steps + WARM_UP_STEPS
    with tempfile.TemporaryDirectory() as scratch:
        probe = build("tools/probe/step", Path(scratch))
        for round_number in range(options.rounds):
            random.Random(round_number).shuffle(sentences)
            time_polyview(probe, sentences, steps, options.threads, ours)
            time_transformers(sentences, steps, theirs)
            print(f"after round {round_number + 1}: {ours.rate / theirs.rate:.2f} times", flush=True)
    if ours.pieces != theirs.pieces:
        raise SystemExit(f"the two read different pieces: {ours.pieces} and {theirs.pieces}")
    print(f"{ours.pieces} real pieces, {options.threads} threads, PyTorch {torch.__version__}")
    print(f"polyview      {ours.rate:6.0f} pieces/s")
    print(f"transformers  {theirs.rate:6.0f} pieces/s")
    print(f"ratio         {ours.rate / theirs.rate:6.2f}")


if __name__ == "__main__":
    main()
