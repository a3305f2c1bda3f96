"""Compares the less plain kinds of hub model with transformers and PEFT."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForTokenClassification, AutoTokenizer, CamembertTokenizer

from common import build, require, run
from parity import tiny
from parity.logits import compare, sentences

ADAPTERS: dict[str, dict[str, Any]] = {
    "bert": {"r": 4, "lora_alpha": 6},
    "xlm-roberta": {"target_modules": ["query", "dense", "word_embeddings"], "use_rslora": True, "bias": "all"},
    "distilbert": {"target_modules": ["q_lin", "lin2"], "rank_pattern": {"lin2": 2}},
}
# The labels of a source, with those that polyview should give for them.
LABEL_SETS = {
    "pos": {"B-NOUN": "NOUN", "I-NOUN": "NOUN", "NOUN": "NOUN", "ADP+DET": "ADP", "VERB|Mood=Ind": "VERB"},
    "ner": {"O": "O", "B-GPE": "B-LOC", "B-geopolitical area": "B-LOC", "B-person": "B-PER", "B-work of art": "O"},
}


def check_adapter(probe: Path, model_type: str, folder: Path) -> None:
    base = tiny.save(tiny.model(model_type, tiny.NATIVE[model_type]), folder / "base")
    loaded = AutoModelForTokenClassification.from_pretrained(base)
    adapted: Any = get_peft_model(loaded, LoraConfig(task_type="TOKEN_CLS", **ADAPTERS[model_type]))
    with torch.no_grad():
        for weight in adapted.parameters():
            if weight.requires_grad:
                weight.add_(0.1 * torch.randn_like(weight))
    adapted.save_pretrained(folder / "alone", save_embedding_layers=False)
    tiny.tokenizer().save_pretrained(folder / "alone")
    shutil.copytree(base, folder / "beside")
    adapted.save_pretrained(folder / "beside", safe_serialization=model_type == "bert")  # or else a pickle
    merged = tiny.save(adapted.merge_and_unload(), folder / "merged")
    for place in ("alone", "beside"):
        description = f"a LoRA adapter for {model_type}, {place}"
        compare(probe, str(folder / place), "logits", f"{description}, as PEFT merges it", reference=str(merged))
    if model_type == "bert":
        compare(probe, str(folder / "beside"), "logits", f"{description}, as transformers applies it")


def check_camembert(probe: Path, folder: Path) -> None:
    letters = sorted({letter for words in sentences() for word in words for letter in word})
    pieces = ["<s>NOTUSED", "<pad>", "</s>NOTUSED", "<unk>", "<s>", "</s>", "▁", *letters, "<mask>"]
    tokenizer = CamembertTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    tagger = tiny.model("camembert", tiny.SIZES | {"max_position_embeddings": 514})
    tagger.resize_token_embeddings(len(pieces))
    tagger.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    require(len(tokenizer) > len(pieces), "transformers saves CamemBERT with a piece past its table")
    compare(probe, str(folder), "logits", "CamemBERT, saved again", batch=sentences()[:3])


def check_labels(polyview: Path, task: str, folder: Path) -> None:
    """Each word should get the label on which transformers' probabilities at its first piece sum highest."""
    meanings = LABEL_SETS[task]
    tagger = tiny.model("bert", tiny.SIZES)
    tagger.config.id2label = dict(enumerate(meanings))
    tagger.config.label2id = {label: i for i, label in enumerate(meanings)}
    tokenizer = AutoTokenizer.from_pretrained(tiny.save(tagger, folder / "source"))
    targets = sorted(set(meanings.values()))
    sums = torch.tensor([[float(meaning == target) for target in targets] for meaning in meanings.values()])
    expected = []
    for words in sentences():
        inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        firsts = [inputs.word_to_tokens(word).start for word in range(len(words))]
        with torch.no_grad():
            expected += [targets[i] for i in (tagger(**inputs).logits[0, firsts].softmax(-1) @ sums).argmax(-1)]

    text = folder / "text.txt"
    text.write_text("".join(" ".join(words) + "\n" for words in sentences()), encoding="utf-8")
    shared = "--precision=fp32", f"--store={folder / 'store'}"
    declared = ["--labels=PER,LOC"] if task == "ner" else []
    job = f"--task={task}", "--method=dt-mean", f"--source={folder / 'source'}", f"--out={folder / 'model'}"
    run(polyview, "transfer", *job, *declared, *shared)
    output = run(polyview, "predict", f"--model={folder / 'model'}", f"--input={text}", "--format=tokens", *shared)
    rows = [line.split() for line in output.splitlines() if line and not line.startswith("# ")]
    ours = [row[3] if task == "pos" and len(row) == 10 else row[-1] for row in rows]
    differing = sum(a != b for a, b in zip(ours, expected, strict=True))
    require(not differing, f"labels such as {list(meanings)[3:]}: {differing} of {len(ours)} words differ")
    if task == "pos":
        alone = run(polyview, "predict", f"--model={folder / 'source'}", f"--input={text}", "--format=tokens")
        require(alone == output, "the source by itself writes the same universal tags")


def main() -> None:
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        probe, polyview = build("tools/probe/read", folder), build("cmd/polyview", folder)
        for model_type in ADAPTERS:
            check_adapter(probe, model_type, folder / model_type)
        check_camembert(probe, folder / "camembert")
        unusual = tiny.model("bert", tiny.SIZES | {"hidden_act": "gelu_python", "classifier_dropout": 0.3})
        compare(probe, str(tiny.save(unusual, folder / "unusual")), "logits", "gelu_python and classifier_dropout")
        for task in LABEL_SETS:
            check_labels(polyview, task, folder / task)


if __name__ == "__main__":
    main()
