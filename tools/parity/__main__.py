"""Runs every reference check."""

import os

from parity import (
    card,
    checkpoints,
    community,
    exports,
    logits,
    pieces,
    pipeline,
    scores,
    significance,
    training,
    trees,
)

if not os.environ.get("POLYVIEW_DATA"):
    print("POLYVIEW_DATA is not set, so the checks on real corpora are left out")
for check in (training, logits, pipeline, checkpoints, community, exports, card, scores, significance, trees, pieces):
    check.main()
