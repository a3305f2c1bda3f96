"""Trains tiny tokenizers with the original libraries, and writes each layout that a checkpoint may have."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sentencepiece
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoTokenizer, PreTrainedTokenizerFast

PIECES = 600
BRACKETS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
ANGLES = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


def write_folder(folder: Path, model_type: str, **options: Any) -> Path:
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps({"model_type": model_type}))
    if options:
        (folder / "tokenizer_config.json").write_text(json.dumps(options))
    return folder


def train(model: Any, trainer: Any, text: list[str], normalizer: Any, *splitters: Any) -> Any:
    tokenizer: Any = Tokenizer(model)
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(list(splitters))
    tokenizer.train_from_iterator(text, trainer)
    return tokenizer


def trainer_of(kind: Any, specials: list[str], **options: Any) -> Any:
    return kind(vocab_size=PIECES + len(specials), special_tokens=specials, show_progress=False, **options)


def word_pieces(root: Path, text: list[str]) -> Iterator[Path]:
    trainer = trainer_of(trainers.WordPieceTrainer, BRACKETS + ANGLES)
    tokenizer = train(models.WordPiece(), trainer, text, None, pre_tokenizers.BertPreTokenizer())
    size = tokenizer.get_vocab_size()
    described = {
        size: {"content": "Anabel", "normalized": False},
        size + 1: {"content": "bObby", "normalized": True, "single_word": True},
    }
    legacy = write_folder(root / "bert-legacy-files", "bert")
    (legacy / "added_tokens.json").write_text(json.dumps({"Anabel": size, "[E2]": size + 1, "bObby": size + 2}))
    specials = {"additional_special_tokens": ["[E2]"], "cls_token": {"content": "<s>"}, "unk_token": "<unk>"}
    (legacy / "special_tokens_map.json").write_text(json.dumps(specials))
    for folder in (
        legacy,
        write_folder(root / "bert-added", "bert", added_tokens_decoder=described, never_split=["two-week"]),
        write_folder(root / "distilbert", "distilbert", do_lower_case=False, tokenize_chinese_chars=False),
        write_folder(root / "electra", "electra", do_lower_case=True, strip_accents=False),
        write_folder(root / "mpnet", "mpnet"),
    ):
        tokenizer.model.save(str(folder))
        yield folder


def byte_pairs(root: Path, text: list[str]) -> Iterator[Path]:
    for model_type, specials in (("roberta", ANGLES), ("deberta", BRACKETS)):
        trainer = trainer_of(trainers.BpeTrainer, specials, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
        folder = write_folder(root / model_type, model_type)
        train(models.BPE(), trainer, text, None, pre_tokenizers.ByteLevel()).model.save(str(folder))
        yield folder


def sentence_pieces(root: Path, text: list[str]) -> Iterator[Path]:
    def trained(**options: Any) -> bytes:
        model = io.BytesIO()
        options |= {"vocab_size": PIECES, "hard_vocab_limit": False, "num_threads": 1, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(text), model_writer=model, **options)
        return model.getvalue()

    names = {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    ids = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3}
    fairseq = trained()
    deberta = trained(**names, **ids, byte_fallback=True)
    plain = trained(**names, **ids, normalization_rule_name="identity")
    albert = trained(
        pad_id=0, unk_id=1, bos_id=-1, eos_id=-1, control_symbols=BRACKETS[2:], user_defined_symbols=["(", "-", "."]
    )
    cases: list[tuple[str, str, str, bytes, dict[str, Any]]] = [
        ("xlm-roberta", "xlm-roberta", "sentencepiece.bpe.model", fairseq, {}),
        ("minilm", "bert", "sentencepiece.bpe.model", fairseq, {"tokenizer_class": "XLMRobertaTokenizer"}),
        ("camembert", "camembert", "sentencepiece.bpe.model", fairseq, {}),
        ("deberta-v3", "deberta-v2", "spm.model", deberta, {}),
        ("deberta-v2-options", "deberta-v2", "spm.model", plain, {"do_lower_case": True, "split_by_punct": True}),
        ("albert", "albert", "spiece.model", albert, {}),
        ("albert-cased", "albert", "spiece.model", albert, {"do_lower_case": False, "keep_accents": True}),
    ]
    for name, model_type, file, content, options in cases:
        folder = write_folder(root / name, model_type, **options)
        (folder / file).write_bytes(content)
        yield folder


def pipelines(root: Path, text: list[str]) -> Iterator[Path]:
    """Yields tokenizers that exist only as tokenizer.json, and that transformers takes as they are."""

    def saved(name: str, tokenizer: Any) -> Path:
        ends = [(token, tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")]
        tokenizer.post_processor = processors.TemplateProcessing(single="[CLS] $A [SEP]", special_tokens=ends)
        folder = write_folder(root / name, "modernbert")
        roles = {"cls_token": "[CLS]", "sep_token": "[SEP]", "unk_token": "[UNK]"}
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, **roles).save_pretrained(folder)
        return folder

    def with_fallback(tokenizer: Any) -> Any:
        definition = json.loads(tokenizer.to_str())
        definition["added_tokens"] = [token for token in definition["added_tokens"] if token["content"] not in BYTES]
        definition["model"]["byte_fallback"] = True
        return Tokenizer.from_str(json.dumps(definition))

    trainer = trainer_of(trainers.BpeTrainer, BRACKETS, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    modern = train(models.BPE(), trainer, text, normalizers.NFC(), pre_tokenizers.ByteLevel())
    modern.add_tokens([AddedToken(" " * length, normalized=True) for length in (3, 2)])
    yield saved("modernbert", modern)

    model = models.BPE(unk_token="[UNK]", fuse_unk=True, ignore_merges=True)
    trainer = trainer_of(trainers.BpeTrainer, BRACKETS + BYTES)
    marks = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    yield saved(
        "bpe-fallback", with_fallback(train(model, trainer, text, marks, pre_tokenizers.Metaspace(split=False)))
    )

    model = models.BPE(unk_token="[UNK]", end_of_word_suffix="</w>")
    trainer = trainer_of(trainers.BpeTrainer, BRACKETS, end_of_word_suffix="</w>")
    yield saved("bpe-suffix", train(model, trainer, text, None, pre_tokenizers.Whitespace(), pre_tokenizers.Digits()))

    trainer = trainer_of(trainers.UnigramTrainer, BRACKETS + BYTES, unk_token="[UNK]")
    cleaning = normalizers.Sequence([normalizers.Nmt(), normalizers.NFKC(), normalizers.Replace(Regex(r"\s+"), " ")])
    splitters = pre_tokenizers.Metaspace(), pre_tokenizers.Digits(individual_digits=True)
    yield saved("unigram-fallback", with_fallback(train(models.Unigram(), trainer, text, cleaning, *splitters)))


def folders(root: Path, text: list[str]) -> Iterator[Path]:
    """Yields each layout, followed by the tokenizer.json that transformers saves for it."""
    for layout in (word_pieces, byte_pairs, sentence_pieces):
        for folder in layout(root, text):
            yield folder
            resaved = folder.with_name(f"{folder.name}-json")
            AutoTokenizer.from_pretrained(folder).save_pretrained(resaved)
            (resaved / "config.json").write_bytes((folder / "config.json").read_bytes())
            yield resaved
    yield from pipelines(root, text)
