"""Makes a tagger of an encoder by giving it an untrained head, which costs as much to run as a trained one."""

from transformers import AutoModelForTokenClassification, AutoTokenizer

from bench.workers import serve

LABELS = ["O", *(f"{prefix}-{kind}" for prefix in "BI" for kind in ("LOC", "MISC", "ORG", "PER"))]


def save(encoder: str, out: str) -> None:
    tagger = AutoModelForTokenClassification.from_pretrained(
        encoder, id2label=dict(enumerate(LABELS)), ignore_mismatched_sizes=True
    )
    tagger.save_pretrained(out)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(out)


if __name__ == "__main__":
    serve(save)
