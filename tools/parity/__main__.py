"""Runs every reference check."""

import os

from parity import (
    alignment,
    card,
    checkpoints,
    community,
    exports,
    logits,
    masked,
    pieces,
    pipeline,
    scores,
    significance,
    training,
    trees,
)

if not os.environ.get("POLYVIEW_DATA"):
    print("POLYVIEW_DATA is not set, so the checks on real corpora are left out")
for check in (
    *(training, masked, logits, pipeline, checkpoints, community),
    *(exports, card, scores, alignment, significance, trees, pieces),
):
    check.main()
