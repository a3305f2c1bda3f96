"""Tiny random models of any architecture, which transformers itself builds and saves."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForTokenClassification, PreTrainedTokenizerFast

from parity.logits import sentences

LABELS = ["NOUN", "VERB", "ADJ", "DET", "PUNCT"]
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
NATIVE: dict[str, dict[str, Any]] = {
    "bert": SIZES,
    "roberta": SIZES,
    "xlm-roberta": SIZES,
    "camembert": SIZES,
    "electra": SIZES | {"embedding_size": 16},
    "distilbert": {"dim": 32, "hidden_dim": 64, "n_layers": 2, "n_heads": 4, "sinusoidal_pos_embds": True},
}
# The attention of DeBERTa-v3.
DEBERTA = SIZES | {
    "relative_attention": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "position_biased_input": False,
}


@cache
def tokenizer() -> Any:
    """Knows the words that the test sentences repeat, and spells the others."""
    counts = Counter(word for words in sentences() for word in words)
    letters = sorted({letter for word in counts for letter in word})
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    pieces += [word for word, count in counts.items() if count > 1 and len(word) > 1]
    backend = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    roles = {f"{role}_token": f"[{role.upper()}]" for role in ("cls", "pad", "sep", "unk", "mask")}
    return PreTrainedTokenizerFast(tokenizer_object=backend, **roles)


def model(model_type: str, settings: dict[str, Any], loader: Any = AutoModelForTokenClassification) -> Any:
    """Every weight is moved from its starting value, so that one that is left out shows."""
    shared = {"vocab_size": len(tokenizer()), "pad_token_id": 1, "id2label": dict(enumerate(LABELS))}
    built = loader.from_config(AutoConfig.for_model(model_type, **shared, **settings)).eval()
    with torch.no_grad():
        for weight in built.parameters():
            weight.add_(0.15 * torch.randn_like(weight))
    return built


def save(built: Any, folder: Path, **options: Any) -> Path:
    built.save_pretrained(folder, **options)
    tokenizer().save_pretrained(folder)
    return folder
