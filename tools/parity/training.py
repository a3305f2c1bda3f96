"""Compares polyview's loss, gradients and AdamW steps with PyTorch's in float64, on tiny models."""

import json
import random
import string
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoConfig, AutoModelForTokenClassification, BertTokenizer

from common import build, require
from parity.biaffine import RELATION, ParserReference, random_parser, random_relations
from parity.reference import Example, Reference, SoftLabels, Terms

HIDDEN, SOURCE_HIDDEN = 32, [32, 16, 24]
STEPS, BATCH, RATE, DECAY, MAX_NORM = 20, 5, 1e-3, 0.01, 5.0
LAMBDAS = (0.5, 2.0, 1.5, 0.3)  # the last weighs the entropy
AGGREGATOR_WARMUP = 0.25
LABELS = {
    "ner": ["O", "B-LOC", "B-PER", "I-LOC", "I-PER"],
    "pos": ["ADJ", "DET", "NOUN", "VERB", "X"],
    "dep": ["root", "amod", "det", "nsubj", "obj"],
}
# The second source has another order, and the third lacks labels.
SOURCE_LABELS = [[0, 1, 2, 3, 4], [4, 2, 0, 1, 3], [2, 0, 4]]
CASES = [
    (level, *setup)
    for level in ("lang", "sent", "sub")
    for setup in (("ner", "bert"), ("pos", "xlm-roberta"), ("dep", "bert"))
]


def make_reference(level: str, task: str, model_type: str, folder: Path) -> Reference:
    letters = string.ascii_lowercase
    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)})
    labels = LABELS[task]
    config = AutoConfig.for_model(
        model_type,
        vocab_size=len(pieces),
        pad_token_id=tokenizer.pad_token_id,
        hidden_size=HIDDEN,
        intermediate_size=2 * HIDDEN,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=64,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        id2label=dict(enumerate(labels)),
    )
    tagger = AutoModelForTokenClassification.from_config(config)
    with torch.no_grad():
        for weight in tagger.parameters():  # fresh biases and gains are too plain to show a fault
            weight += 0.1 * torch.randn_like(weight)
    aggregator = {f"aggregator.attention.{k}": 0.2 * torch.randn(HIDDEN, size) for k, size in enumerate(SOURCE_HIDDEN)}
    if level == "lang":
        aggregator = {"aggregator.lang": torch.randn(len(SOURCE_HIDDEN))}

    tokenizer.save_pretrained(folder)
    tagger.save_pretrained(folder)
    save_file(aggregator, folder / "aggregator.safetensors")
    aggregator = {name: weight.double().requires_grad_() for name, weight in aggregator.items()}
    source_labels = [[labels[label] for label in known] for known in SOURCE_LABELS]
    reference = Reference(task, level, labels, source_labels, tokenizer, tagger.double(), aggregator)
    return with_parser(reference, folder) if task == "dep" else reference


def with_parser(tagging: Reference, folder: Path) -> ParserReference:
    """Turns the saved tagger into a parser, and gives each source a biaffine layer."""
    parser = random_parser(HIDDEN, len(tagging.labels))
    save_file(load_file(folder / "model.safetensors") | parser, folder / "model.safetensors")
    config = folder / "config.json"
    config.write_text(config.read_text().replace("ForTokenClassification", "ForDependencyParsing"))
    sources = [random_relations(len(labels)) for labels in tagging.source_labels]
    for k, source in enumerate(sources):
        save_file(source, folder / f"source{k}.safetensors")
    return ParserReference(
        **vars(tagging),
        parser={name: weight.double().requires_grad_() for name, weight in parser.items()},
        source_relations=[{name: weight.double() for name, weight in source.items()} for source in sources],
    )


def make_example(task: str, labeled: bool) -> Example:
    # Some letters never occur, so some embedding rows are unused.
    words = ["".join(random.choices("abcdefghijklmnop", k=random.randint(1, 3))) for _ in range(random.randint(1, 12))]
    soft = [
        SoftLabels(
            (3 * torch.randn(len(words), len(known))).softmax(-1).double(),
            torch.randn(1 + len(words), size).half().double(),
        )
        for known, size in zip(SOURCE_LABELS, SOURCE_HIDDEN, strict=True)
    ]
    example = Example(words, random.choices(range(5), k=len(words)) if labeled else None, soft)
    if task == "dep":
        itself = torch.eye(1 + len(words), dtype=torch.bool)[1:]
        for source in soft:
            source.probabilities = (3 * torch.randn(itself.shape)).masked_fill(itself, -1e9).softmax(-1).double()
            source.roles = torch.randn(1 + len(words), 2 * RELATION).half().double()
        if labeled:
            example.heads = torch.rand(itself.shape).masked_fill(itself, -1).argmax(-1).tolist()
    return example


def write_case(reference: Reference, batches: list[list[Example]], folder: Path) -> None:
    def bits(numbers: Tensor | None) -> list[int] | None:
        return None if numbers is None else numbers.half().view(torch.uint16).flatten().tolist()

    def soft_labels(soft: SoftLabels) -> dict[str, Any]:
        return {
            "probabilities": soft.probabilities.flatten().tolist(),
            "states": bits(soft.states),
            "roles": bits(soft.roles),
        }

    examples = [example for batch in batches for example in batch]
    sources = zip(reference.source_labels, SOURCE_HIDDEN, strict=True)
    case = {
        "view": {
            "task": reference.task,
            "labels": reference.labels,
            "level": reference.level,
            "sources": [{"label_mapping": labels, "hidden_size": size, "iob2": True} for labels, size in sources],
        },
        "sentences": [example.words for example in examples],
        "examples": [
            {
                "gold": None if example.gold is None else [{"labels": example.gold, "parents": example.heads}],
                "soft": [soft_labels(soft) for soft in example.soft],
            }
            for example in examples
        ],
        "steps": [
            {"examples": list(range(step * BATCH, (step + 1) * BATCH)), "labeled": batch[0].gold is not None}
            for step, batch in enumerate(batches)
        ],
        "terms": dict(
            zip(("source", "target", "consensus", "entropy"), LAMBDAS, strict=True), consensusTrainsAggregator=True
        ),
        "settings": {"lr": RATE, "head_lr": RATE, "weight_decay": DECAY},
        "multiView": dict(
            zip(("lambda_source", "lambda_target", "lambda_consensus", "aggregator_entropy"), LAMBDAS, strict=True),
            consensus="kl",
            aggregator_lr=RATE,
            aggregator_warmup=AGGREGATOR_WARMUP,
        ),
    }
    (folder / "case.json").write_text(json.dumps(case))


def gradient_errors(reference: Reference, batch: list[Example], ours: dict[str, Tensor]) -> tuple[float, float]:
    """Returns the loss's relative error, and the largest share of its bound that a gradient's error takes."""
    weights = reference.weights()
    loss = reference.loss(batch, Terms(*LAMBDAS, consensus_trains_aggregator=True))
    gradients = dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))
    overall = torch.cat([gradient.flatten() for gradient in gradients.values()]).norm()
    shares = [
        (ours.get(f"gradient.{name}", 0) - gradient).norm() / (1e-4 * gradient.norm() + 1e-6 * overall)
        for name, gradient in gradients.items()
    ]
    return abs(ours["loss"].item() / loss.item() - 1), torch.stack(shares).max().item()


def weight_error(reference: Reference, batches: list[list[Example]], ours: dict[str, Tensor]) -> float:
    weights = reference.weights()
    groups = [
        {
            "params": weight,
            "weight_decay": DECAY * (weight.dim() == 2 and name.startswith(("encoder.", "classifier.", "parser."))),
        }
        for name, weight in weights.items()
    ]
    optimizer = torch.optim.AdamW(groups, lr=RATE, eps=1e-6)
    warmup = STEPS // 10
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warmup, (STEPS - step) / (STEPS - warmup))
    )
    for step, batch in enumerate(batches):
        lambdas = LAMBDAS if batch[0].gold is not None else (0.0, 0.0, 1.0, 0.0)
        optimizer.zero_grad()
        torch.autograd.backward(reference.loss(batch, Terms(*lambdas, step >= AGGREGATOR_WARMUP * STEPS)))
        for weight in weights.values():  # PyTorch would skip the step of a weight with no gradient
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
        for aggregator in False, True:
            view = [weight for name, weight in weights.items() if name.startswith("aggregator.") == aggregator]
            torch.nn.utils.clip_grad_norm_(view, MAX_NORM)
        optimizer.step()
        schedule.step()
    return torch.stack([(ours[name] - weight).abs().max() for name, weight in weights.items()]).max().item()


def check(probe: Path, level: str, task: str, model_type: str, folder: Path) -> None:
    random.seed(1)
    torch.manual_seed(1)
    reference = make_reference(level, task, model_type, folder)
    batches = [[make_example(task, labeled=step % 3 == 0) for _ in range(BATCH)] for step in range(STEPS)]
    write_case(reference, batches, folder)
    subprocess.run([probe, folder], check=True)
    for graph in ("backward.onnx", "update.onnx"):
        onnx.checker.check_model(folder / graph, full_check=True)

    loss, gradient = gradient_errors(reference, batches[0], load_file(folder / "gradients.safetensors"))
    weight = weight_error(reference, batches, load_file(folder / "trained.safetensors"))
    require(
        loss <= 1e-5 and gradient <= 1 and weight <= 1e-4,
        f"{level}, {task}, {model_type}: loss off by {loss:.0e}, gradients by {gradient:.1%} of the bound, "
        f"weights after {STEPS} steps by {weight:.0e}",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        probe = build("tools/probe/train", Path(scratch))
        for case in CASES:
            check(probe, *case, Path(scratch, "-".join(case)))


if __name__ == "__main__":
    main()
