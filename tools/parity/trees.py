"""Checks polyview's trees with Universal Dependencies' own scorer and validator.

With `GOLD PREDICTED LANG` it checks those files, which may be gzipped. Without, it trains a tiny parser first.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from udtools import Validator, udeval

from common import build, data_folder, require

ENCODER_LIKE = "google-bert/bert-base-multilingual-cased"
SENTENCES = 300
RAW_TEXT = "La Maria viu a Girona. Demà, si no plou, anirà al mercat!\nSí\n"
# It has a multiword token, a subtype, an enhanced graph and an empty node. Spaces stand for tabs.
SAMPLE_ROWS = """\
1 Ell ell PRON _ _ 2 nsubj 2:nsubj _
2 va anar VERB _ _ 0 root 0:root _
3-4 al _ _ _ _ _ _ _ _
3 a a ADP _ _ 5 case 5:case _
4 el el DET _ _ 5 det 5:det _
5 mar mar NOUN _ _ 2 obl:arg 2:obl:arg _
6 i i CCONJ _ _ 7 cc 7.1:cc _
7 ella ell PRON _ _ 2 conj 7.1:nsubj _
7.1 va anar VERB _ _ _ _ 2:conj _
8 també també ADV _ _ 7 orphan 7.1:advmod SpaceAfter=No
9 . . PUNCT _ _ 2 punct 2:punct _
"""


def run(polyview: Path, *arguments: str) -> str:
    finished = subprocess.run([polyview, *arguments], capture_output=True, encoding="utf-8", check=False)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return finished.stdout


def read(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def save(path: Path, text: str) -> Path:
    path.write_bytes(text.encode())
    return path


def level_2_errors(path: Path, language: str) -> Counter[tuple[str, str]]:
    """Counts errors by test and sentence, since lines move when an empty node becomes a comment."""
    state = Validator(lang=language, level=2, output=None).validate_files([str(path)])
    return Counter((incident.testid, incident.sentid) for incident in state.error_tracker if incident.is_error())


def by_test(errors: Counter[tuple[str, str]]) -> str:
    tests = Counter(test for test, _ in errors.elements())
    return ", ".join(f"{count} {test}" for test, count in tests.most_common()) or "none"


def check_scores(polyview: Path, gold: Path, predicted: Path) -> None:
    ours = json.loads(run(polyview, "eval", "--task=dep", f"--gold={gold}", f"--pred={predicted}", "--json"))
    official = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(predicted)))
    for measure in ("UAS", "LAS"):
        score, theirs = ours[measure.lower()], 100 * official[measure].f1
        require(abs(score - theirs) < 1e-9, f"{measure} on {ours['words']} words: {score:.4f}, udtools {theirs:.4f}")


def check_validity(gold: Path, predicted: Path, language: str) -> None:
    """Old releases break newer rules in columns that a parser leaves alone, so only new errors count."""
    errors = level_2_errors(predicted, language)
    new = errors - level_2_errors(gold, language)
    require(not new, f"level 2 errors in the parsed treebank: {by_test(new)}; from its input: {by_test(errors - new)}")


def check_parsed_text(predicted: Path, language: str) -> None:
    """A parser gives raw text no parts of speech, which level 2 asks for."""
    errors = level_2_errors(predicted, language)
    others = Counter(error for error in errors.elements() if error[0] != "unknown-upos")
    require(bool(read(predicted)) and not others, f"level 2 errors in parsed text, UPOS aside: {by_test(others)}")


def treebank(split: str) -> str:
    if os.environ.get("POLYVIEW_DATA"):
        blocks = read(data_folder() / f"ud/ca/{split}.conllu.gz").split("\n\n")[:SENTENCES]
        return "\n\n".join(blocks) + "\n\n"
    rows = SAMPLE_ROWS.replace(" ", "\t")
    return "".join(f"# sent_id = {i}\n# text = Ell va al mar i ella també.\n{rows}\n" for i in range(20))


def train_tiny_parser(polyview: Path, folder: Path) -> Path:
    torch.manual_seed(1)
    config = AutoConfig.from_pretrained(
        ENCODER_LIKE, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4
    )
    encoder, parser = folder / "encoder", folder / "parser"
    AutoModel.from_config(config).save_pretrained(encoder)
    AutoTokenizer.from_pretrained(ENCODER_LIKE).save_pretrained(encoder)
    train = save(folder / "train.conllu", treebank("train"))
    training = ["--task=dep", f"--train={train}", "--epochs=3", "--lr=3e-3"]
    run(polyview, "finetune", *training, f"--encoder={encoder}", f"--out={parser}")
    return parser


def check_files(polyview: Path, folder: Path, gold_text: str, predicted_text: str, language: str) -> None:
    gold, predicted = save(folder / "gold.conllu", gold_text), save(folder / "predicted.conllu", predicted_text)
    check_scores(polyview, gold, predicted)
    check_validity(gold, predicted, language)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        polyview = build("cmd/polyview", folder)
        parser = train_tiny_parser(polyview, folder)

        def parse(text: str) -> str:
            return run(polyview, "predict", f"--model={parser}", f"--input={save(folder / 'input', text)}")

        test = treebank("test")
        check_files(polyview, folder, test, parse(test), "ca")
        check_parsed_text(save(folder / "text.conllu", parse(RAW_TEXT)), "ca")


def check_given(gold: str, predicted: str, language: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        check_files(build("cmd/polyview", folder), folder, read(Path(gold)), read(Path(predicted)), language)


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            main()
        case [gold, predicted, language]:
            check_given(gold, predicted, language)
        case _:
            raise SystemExit("usage: python -m parity.trees [GOLD PREDICTED LANG]")
