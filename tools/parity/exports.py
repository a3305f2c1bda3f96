"""Checks what `polyview export` and export.py write: in onnx.checker, in Python's ONNX Runtime, and as a source."""

import json
import tempfile
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import gelu
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

import export
from common import build, require, run
from parity import biaffine, tiny
from parity.logits import TOLERANCE, sentences

# The share of words that must keep their float32 label. A tiny random model has many near ties.
AGREEMENT = {"fp32": 1, "fp16": 0.99, "int8": 0.95}


def short_sentences() -> list[list[str]]:
    """Leaves out the long ones, since all are padded to the longest."""
    return [words for words in sentences() if len(words) < 60]


def encode(folder: Path | str) -> tuple[Any, tuple[list[int], list[int]]]:
    """Returns the sentences as one padded batch, and the place of each word's first piece."""
    batch = short_sentences()
    inputs = AutoTokenizer.from_pretrained(folder)(batch, is_split_into_words=True, padding=True, return_tensors="pt")
    places = [(row, word) for row, words in enumerate(batch) for word in range(len(words))]
    return inputs, ([row for row, _ in places], [inputs.word_to_tokens(*place).start for place in places])


def run_onnx(folder: Path) -> dict[str, Tensor]:
    """Checks the model and gives it just what its own tokenizer returns."""
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx", providers=["CPUExecutionProvider"])
    outputs = session.run(None, {name: tensor.numpy() for name, tensor in encode(folder)[0].items()})
    return {named.name: torch.from_numpy(output) for named, output in zip(session.get_outputs(), outputs, strict=True)}


def run_torch(model: Path | str) -> Tensor:
    """Returns the logits of each word. One sentence at a time, there is no padding to agree on."""
    inputs, firsts = encode(model)
    tagger = AutoModelForTokenClassification.from_pretrained(model)
    with torch.no_grad():
        rows = [
            tagger(ids[mask == 1][None]).logits[0]
            for ids, mask in zip(inputs.input_ids, inputs.attention_mask, strict=True)
        ]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)[firsts]


def predict(polyview: Path, model: Path | str) -> tuple[list[str], Tensor]:
    """Returns each word's likeliest label and its probability, as polyview finds them."""
    text = "".join(" ".join(words) + "\n" for words in short_sentences())
    flags = ["--input=-", "--format=tokens", "--decode=argmax", "--output-format=jsonl"]
    lines = [json.loads(line) for line in run(polyview, "predict", f"--model={model}", *flags, given=text).splitlines()]
    labels = [label for line in lines for label in line["labels"]]
    return labels, torch.tensor([confidence for line in lines for confidence in line["confidences"]])


def check_tagger(polyview: Path, folder: Path, wanted: Tensor, precision: str, description: str) -> None:
    logits = run_onnx(folder)["logits"][encode(folder)[1]]
    error, agreed = (logits - wanted).abs().max(), (logits.argmax(-1) == wanted.argmax(-1)).double().mean()
    require(
        bool(agreed >= AGREEMENT[precision] and (precision != "fp32" or error <= TOLERANCE)),
        f"{description} in {precision}: logits off by {error:.0e}, {agreed:.1%} of labels as in transformers",
    )
    extract = ["--input=-", "--format=tokens", f"--store={folder}.store"]
    run(polyview, "extract", f"--source={folder}", *extract, given="Ada Lovelace met Charles Babbage .\n")
    labels, confidences = predict(polyview, folder)
    names = AutoConfig.from_pretrained(folder).id2label
    if "O" not in names.values():  # polyview would repair entity tags
        best = logits.softmax(-1).max(-1)
        same = (
            torch.tensor([label == names[int(i)] for label, i in zip(labels, best.indices, strict=True)])
            .double()
            .mean()
        )
        drift = (confidences - best.values).abs().max()
        require(
            bool(same >= AGREEMENT[precision] and (precision != "fp32" or drift <= TOLERANCE)),
            f"  as a source: probabilities off by {drift:.0e}, {same:.1%} of labels as in Python",
        )


def check_exports(polyview: Path, model: Path | str, precisions: list[str], folder: Path) -> None:
    wanted = run_torch(model)
    for precision in precisions:
        run(polyview, "export", f"--model={model}", f"--out={folder / precision}", f"--precision={precision}")
        check_tagger(polyview, folder / precision, wanted, precision, f"export of {folder.name}")


def check_parser(polyview: Path, folder: Path) -> None:
    tagger = tiny.model("bert", tiny.SIZES)
    model, weights = tiny.save(tagger, folder / "parser"), biaffine.random_parser(32, len(tiny.LABELS))
    save_file(load_file(model / "model.safetensors") | weights, model / "model.safetensors")
    tagger.config.architectures = ["BertForDependencyParsing"]
    tagger.config.save_pretrained(model)
    run(polyview, "export", f"--model={model}", f"--out={folder / 'exported'}")
    outputs, inputs = run_onnx(folder / "exported"), encode(model)[0]

    nodes = [0, *(inputs.word_to_tokens(0, word).start for word in range(len(short_sentences()[0])))]
    heads = torch.randint(len(nodes), [len(nodes) - 1]).tolist()
    with torch.no_grad():
        states = tagger.base_model(**inputs).last_hidden_state[0, nodes]
    dependent, head, roles = (gelu(biaffine.dense(weights, name, states)) for name in ("dependent", "head", "roles"))
    arcs = biaffine.dense(weights, "arc", dependent) @ head.T - outputs["head_logits"][0, nodes][:, nodes]
    relations = outputs["relation_logits"][0, nodes[1:], [nodes[chosen] for chosen in heads]]
    error = max(
        arcs.abs().max().item(), (relations - biaffine.relation_logits(weights, roles, heads)).abs().max().item()
    )
    require(error <= TOLERANCE, f"export of a parser: heads and relations off by {error:.0e}")


def main() -> None:
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        polyview = build("cmd/polyview", Path(scratch))
        for model_type, settings in tiny.NATIVE.items():
            folder = Path(scratch, f"tiny {model_type}")
            model = tiny.save(tiny.model(model_type, settings), folder / "model")
            check_exports(polyview, model, list(AGREEMENT) if model_type == "bert" else ["fp32"], folder)
        check_exports(polyview, "dslim/distilbert-NER", list(AGREEMENT), Path(scratch, "distilbert-NER"))
        check_parser(polyview, Path(scratch))

        deberta = tiny.save(tiny.model("deberta-v2", tiny.DEBERTA), Path(scratch, "deberta"))
        export.export(str(deberta), Path(scratch, "traced"))
        check_tagger(polyview, Path(scratch, "traced"), run_torch(deberta), "fp32", "tiny DeBERTa from export.py")


if __name__ == "__main__":
    main()
