"""Compares `polyview eval` with the CoNLL 2018 scorer where a system splits the text in its own way."""

import json
import os
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from udtools import udeval

from common import build, data_folder, require
from parity.trees import SAMPLE_ROWS, read, run, save

FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL = range(1, 8)
SPLITTING = {"tokens": "Tokens", "sentences_f1": "Sentences", "words_f1": "Words"}
TREES = {"uas": "UAS", "las": "LAS", "clas": "CLAS"}
OTHERS = {"upos": "UPOS", "xpos": "XPOS", "ufeats": "UFeats", "lemmas": "Lemmas", "mlas": "MLAS", "blex": "BLEX"}
KEYS = {
    "ud": SPLITTING | TREES | OTHERS,
    "dep": SPLITTING | TREES,
    "pos": SPLITTING | {"upos": "UPOS", "accuracy": "UPOS"},
}
LANGUAGES = ("he", "mr", "ca", "tr")
SENTENCES = 150
DAMAGES = (0.02, 0.1, 0.3, 0.6)


@dataclass(eq=False)
class Word:
    cells: list[str]
    head: "Word | None" = None

    def named(self, form: str) -> "Word":
        return Word([self.cells[0], form, *self.cells[LEMMA:]], self.head)


@dataclass
class Token:
    form: str
    words: list[Word]
    ends_sentence: bool = False


def parse(text: str) -> list[Token]:
    tokens = []
    for block in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if not line.startswith("#")]
        words = [Word(row) for row in rows if row[0].isdigit()]
        for word in words:
            word.head = [None, *words][int(word.cells[HEAD])]
        covered = 0
        for row in rows:
            numbers = row[0].split("-")
            if "." not in row[0] and int(numbers[0]) > covered:
                covered = int(numbers[-1])
                tokens.append(Token(row[FORM], words[int(numbers[0]) - 1 : covered]))
        tokens[-1].ends_sentence = True
    return tokens


def resplit(token: Token, following: list[Token]) -> list[Token]:
    """Changes a token, and may take in the next one. What it gives has the same characters."""
    form, words, ends = token.form.replace(" ", ""), token.words, token.ends_sentence
    if following and random.random() < 0.5:
        taken = following.pop()
        form, words, ends = form + taken.form.replace(" ", ""), words + taken.words, taken.ends_sentence
    cut = random.randrange(len(form))
    tokens = []
    for part in filter(None, (form[:cut], form[cut:])):
        chosen = sorted(random.choices(range(len(words)), k=random.choice((1, 1, 2, 3))))
        forms = [random.choice((str, str, str.upper))(words[i].cells[FORM]) for i in chosen]
        if len(chosen) == 1:
            forms = [part]
        tokens.append(Token(part, [words[i].named(name) for i, name in zip(chosen, forms, strict=True)]))
    tokens[-1].ends_sentence = ends
    return tokens


def damage(text: str, rate: float) -> str:
    following, tokens = parse(text)[::-1], []
    while following:
        token = following.pop()
        tokens += resplit(token, following) if random.random() < rate else [token]
    words = [word for token in tokens for word in token.words]
    for word in words:
        for column in (LEMMA, UPOS, XPOS, FEATS, DEPREL):
            if random.random() < rate / 3:
                word.cells[column] = random.choice(words).cells[column]
        word.cells[FEATS] = "|".join(sorted(word.cells[FEATS].split("|"), key=lambda _: random.random()))
        if random.random() < rate / 9:
            word.cells[LEMMA] = "_"
    blocks, sentence = [], []
    for token in tokens:
        sentence.append(token)
        if token is tokens[-1] or random.random() < (1 - rate if token.ends_sentence else rate / 10):
            blocks.append(write(sentence))
            sentence = []
    return "".join(blocks)


def write(sentence: list[Token]) -> str:
    """Keeps the heads that are still in the sentence, and attaches the other words to its root."""
    words = [word for token in sentence for word in token.words]
    numbers = {word: number for number, word in enumerate(words, 1)}
    root = next(word for word in words if word.head not in numbers)
    rows = []
    for token in sentence:
        if len(token.words) > 1:
            rows.append([f"{numbers[token.words[0]]}-{numbers[token.words[-1]]}", token.form, *"_" * 8])
        for word in token.words:
            head = 0 if word is root else numbers.get(word.head or root, numbers[root])
            rows.append([str(numbers[word]), *word.cells[FORM:HEAD], str(head), word.cells[DEPREL], "_", "_"])
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def differences(polyview: Path, folder: Path, gold_text: str, system_text: str) -> list[str]:
    gold, system = save(folder / "gold.conllu", gold_text), save(folder / "system.conllu", system_text)
    official = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(system)))
    found = []
    for task, keys in KEYS.items():
        ours = json.loads(run(polyview, "eval", f"--task={task}", f"--gold={gold}", f"--pred={system}", "--json"))
        found += [
            f"{task} {key} {ours[key]} against {100 * official[name].f1}"
            for key, name in keys.items()
            if (key in ours or ours.get("aligned")) and abs(ours[key] - 100 * official[name].f1) > 1e-9
        ]
    return found


def treebanks() -> dict[str, str]:
    found = {"an invented sentence": (SAMPLE_ROWS.replace(" ", "\t") + "\n") * SENTENCES}
    for language in LANGUAGES if os.environ.get("POLYVIEW_DATA") else ():
        blocks = read(data_folder() / f"ud/{language}/train.conllu.gz").split("\n\n")[:SENTENCES]
        found[language] = "\n\n".join(blocks) + "\n\n"
    return found


def check(polyview: Path, folder: Path) -> None:
    for name, text in treebanks().items():
        pairs = [(gold, damage(text, rate)) for rate in DAMAGES for gold in (text, damage(text, rate))]
        found = [difference for pair in pairs for difference in differences(polyview, folder, *pair)]
        require(not found, f"{len(pairs)} damaged copies of {name} are scored as udtools does {'; '.join(found)}")
    if os.environ.get("POLYVIEW_DATA"):
        gold, system = (read(data_folder() / f"formats/ud-eval/{name}.conllu.gz") for name in ("gold", "system"))
        found = differences(polyview, folder, gold, system)
        require(not found, f"the scorer's own sample is scored as udtools does {'; '.join(found)}")


def main() -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        check(build("cmd/polyview", Path(scratch)), Path(scratch))


if __name__ == "__main__":
    main()
