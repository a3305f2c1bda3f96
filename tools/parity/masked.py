"""Compares the masked-word loss and its gradients with those of transformers, and loads what `adapt` writes."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from torch import Tensor
from transformers import AutoModelForMaskedLM, AutoTokenizer

from common import build, require, run
from parity import tiny
from parity.logits import sentences


def load(folder: Path) -> Any:
    model, found = AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)
    if found["missing_keys"] or found["unexpected_keys"]:
        raise SystemExit(f"FAILED transformers loads {folder} with {found}")
    return model


def reference_loss(model: Any, batch: list[Any], ids: Tensor) -> Tensor:
    """The softmax is over the pieces with those ids, which the batch counts from 0."""
    losses = []
    for example in batch:
        window, gold = example["Pieces"][0], torch.tensor(example["Gold"][0]["Labels"])
        logits = model(input_ids=ids[window["Pieces"]][None]).logits[0, window["Firsts"]]
        losses.append(torch.nn.functional.cross_entropy(logits[:, ids], gold, reduction="sum"))
    return torch.stack(losses).sum()


def check_gradients(probe: Path, model: Any, folder: Path, text: list[list[str]]) -> None:
    ours = json.loads(run(probe, str(folder), given=json.dumps(text)))
    table = model.get_input_embeddings().weight.detach()
    ids = torch.cdist(load_file(folder / "table.safetensors")["table"], table).argmin(-1)
    loss = reference_loss(model.double(), ours["batch"], ids)
    weights = {name: weight.requires_grad_() for name, weight in model.named_parameters()}
    theirs = dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))
    overall = torch.cat([gradient.flatten() for gradient in theirs.values()]).norm()
    gradients = dict(load(folder / "gradients").named_parameters())
    share = max(
        ((gradients[name] - gradient).norm() / (1e-4 * gradient.norm() + 1e-6 * overall)).item()
        for name, gradient in theirs.items()
    )
    error = abs(ours["loss"] / loss.item() - 1)
    require(
        error <= 1e-5 and share <= 1 and len(ids) < len(table),
        f"masked words, {folder.name}: loss off by {error:.0e}, gradients by {share:.1%} of the bound, "
        f"over {len(ids)} of {len(table)} pieces",
    )


def check_adapt(polyview: Path, folder: Path, text: list[list[str]]) -> None:
    file, out = folder / "text.jsonl", folder / "adapted"
    file.write_text("".join(json.dumps({"tokens": words}) + "\n" for words in text))
    flags = f"--unlabeled={file}", f"--encoder={folder}", f"--store={folder / 'store'}", f"--out={out}"
    run(polyview, "adapt", *flags, "--adapt-steps=40")
    tokenizer = AutoTokenizer.from_pretrained(out)
    pieces = tokenizer(text, is_split_into_words=True).input_ids
    used = {piece for sentence in pieces for piece in sentence} | {tokenizer.mask_token_id}
    before, after = (load(model).get_input_embeddings().weight for model in (folder, out))
    changed = set((before != after).any(-1).nonzero().flatten().tolist())
    require(
        changed == used and ModelCard.load(out / "README.md").data.pipeline_tag == "fill-mask",
        f"transformers loads the adapted {folder.name}, in which just the {len(used)} used rows have changed",
    )


def check_level(folder: Path, text: list[list[str]]) -> None:
    """The tiny model's random head gives over a third of each guess to the pieces outside the text."""
    tokenizer, model = AutoTokenizer.from_pretrained(folder), load(folder)
    pieces = tokenizer(text, is_split_into_words=True).input_ids
    counts = torch.bincount(
        torch.tensor([piece for sentence in pieces for piece in sentence]), minlength=len(tokenizer)
    )
    shares = []
    for sentence in pieces:
        hidden = torch.tensor([[*sentence[:1], tokenizer.mask_token_id, *sentence[2:]]])
        shares.append(model(input_ids=hidden).logits[0, 1].softmax(-1)[counts == 0].sum().item())
    share, rare = sum(shares) / len(shares), ((counts == 1).sum() / counts.sum()).item()
    require(share < 0.15, f"pieces outside the text get {share:.1%} of a guess, and {rare:.1%} of the text occurs once")


def main() -> None:
    torch.manual_seed(1)
    text = [words for words in sentences() if len(words) < 40][:60]
    with tempfile.TemporaryDirectory() as scratch:
        probe, polyview = (build(package, Path(scratch)) for package in ("tools/probe/masked", "cmd/polyview"))
        for model_type, settings in tiny.NATIVE.items():
            model = tiny.model(model_type, settings, AutoModelForMaskedLM)
            check_gradients(probe, model, tiny.save(model, Path(scratch, model_type)), text)
        check_adapt(polyview, Path(scratch, "xlm-roberta"), text)
        check_level(Path(scratch, "xlm-roberta", "adapted"), text)


if __name__ == "__main__":
    main()
