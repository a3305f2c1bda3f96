"""Compares almost stochastic order with deepsig's, on the same random scores."""

import json
import tempfile
import warnings
from pathlib import Path

import numpy as np
from deepsig.aso import aso, compute_violation_ratio

from common import build, require, run

# Runs of A and of B, A's lead in deviations, and the number of comparisons.
CASES = [(5, 5, 0, 1), (5, 5, 1, 1), (5, 5, 2, 1), (5, 5, 2, 5), (5, 8, 1.5, 1), (25, 25, 0.5, 1), (25, 25, 0.7, 17)]
# deepsig sums over a grid where polyview integrates exactly.
EPSILON_BOUND = 1e-3
# Each side draws its own 1,000 resamples.
NOISE_BOUND = 0.08


def main() -> None:
    random = np.random.default_rng(1)
    pairs = [(random.normal(80 + lead, 1, a), random.normal(80, 1, b), count) for a, b, lead, count in CASES]
    given = json.dumps([{"a": a.tolist(), "b": b.tolist(), "comparisons": count} for a, b, count in pairs])
    with tempfile.TemporaryDirectory() as scratch:
        orders = json.loads(run(build("tools/probe/significance", Path(scratch)), given=given))

    epsilon_gap = bound_gap = 0.0
    for (a, b, count), ours in zip(pairs, orders, strict=True):
        with warnings.catch_warnings(action="ignore"):  # of resamples that are equal
            # Its num_comparisons raises the confidence to 0.95 + 0.05/m, where Bonferroni's is 1 - 0.05/m.
            bound = aso(a, b, confidence_level=1 - 0.05 / count, seed=1, show_progress=False)
        epsilon_gap = max(epsilon_gap, abs(ours["epsilon"] - compute_violation_ratio(a, b, dt=1e-4)))
        bound_gap = max(bound_gap, abs(ours["epsilon_min"] - bound))
    require(
        epsilon_gap < EPSILON_BOUND and bound_gap < NOISE_BOUND,
        f"deepsig, {len(pairs)} pairs: epsilon differs by at most {epsilon_gap:.1e}, and its bound by {bound_gap:.3f}",
    )


if __name__ == "__main__":
    main()
