"""Markdown goes to standard output, and results on their way to standard error."""

import sys
from collections.abc import Sequence


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def paragraph(text: str) -> None:
    print(text, end="\n\n", flush=True)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    header_line, *lines = (f"| {' | '.join(cells)} |" for cells in [header, *rows])
    paragraph("\n".join([header_line, "|---|" + "--:|" * (len(header) - 1), *lines]))


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.2f} GB"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×"
