"""Contestants take turns over rounds, so that a drift in the machine's speed falls on all of them."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bench.output import gigabytes, note, paragraph, table, times
from bench.process import Finished, run_worker

Rates = dict[str, float]  # operations a second, by number type


@dataclass
class Turn:
    process: Finished
    pieces: int
    seconds: float
    padded_pieces: int = 0  # what the dense layers ran on, if they ran on padding too

    @staticmethod
    def of(finished: Finished) -> "Turn":
        return Turn(finished, **finished.result())


@dataclass
class Contestant:
    name: str
    run: Callable[[Path], Turn]
    operations: int  # useful ones in a real piece
    number_types: tuple[str, ...]  # whose product rates it is set against
    turns: list[Turn] = field(default_factory=list)

    @property
    def pieces(self) -> int:
        return sum(turn.pieces for turn in self.turns)

    @property
    def rate(self) -> float:
        return self.pieces / sum(turn.seconds for turn in self.turns)

    @property
    def peak(self) -> int:
        return max(turn.process.peak for turn in self.turns)


def hold(contestants: list[Contestant], files: list[Path], threads: int) -> Rates:
    """Runs a round on each file, and returns the machine's mean product rates before, between and after them."""
    rates = [measure_products(threads)]
    for number, file in enumerate(files, 1):
        # Reversing the order cancels a steady drift.
        for contestant in contestants if number % 2 else reversed(contestants):
            turn = contestant.run(file)
            contestant.turns.append(turn)
            speed = turn.pieces / turn.seconds
            note(f"round {number}, {contestant.name}: {speed:,.0f} pieces/s, {gigabytes(turn.process.peak)}")
        counts = {contestant.name: contestant.turns[-1].pieces for contestant in contestants}
        if len(set(counts.values())) > 1:
            raise SystemExit(f"FAILED the contestants read different pieces: {counts}")
        rates.append(measure_products(threads))
    return {kind: statistics.mean(measured[kind] for measured in rates) for kind in rates[0]}


def measure_products(threads: int) -> Rates:
    rates: Rates = run_worker("products", threads=threads).result()
    note(describe_rates(rates))
    return rates


def describe_rates(rates: Rates) -> str:
    return "A matrix product alone, in GOP/s: " + ", ".join(f"{kind} {rate / 1e9:,.0f}" for kind, rate in rates.items())


def shares(operations_a_second: float, rates: Rates, number_types: tuple[str, ...]) -> str:
    return ", ".join(f"{operations_a_second / rates[kind]:.0%} of {kind}" for kind in number_types)


def print_standings(contestants: list[Contestant], rates: Rates) -> None:
    def row(contestant: Contestant) -> list[str]:
        speeds = [turn.pieces / turn.seconds for turn in contestant.turns]
        padding = sum(turn.padded_pieces or turn.pieces for turn in contestant.turns) / contestant.pieces - 1
        return [
            contestant.name,
            f"{contestant.rate:,.0f}",
            f"{min(speeds):,.0f}–{max(speeds):,.0f}",
            f"{padding:+.0%}",
            gigabytes(contestant.peak),
            gigabytes(max(turn.process.anonymous_peak for turn in contestant.turns)),
            shares(contestant.rate * contestant.operations, rates, contestant.number_types),
        ]

    paragraph(f"{describe_rates(rates)}. A share counts only the dense layers' operations on real pieces.")
    header = [
        "",
        "Real pieces a second",
        "Range of rounds",
        "Padding",
        "Peak memory",
        "Without mapped files",
        "Share of the product rate",
    ]
    table(header, [row(contestant) for contestant in contestants])


def print_ratios(ours: list[Contestant], peers: list[Contestant]) -> None:
    header = ["Beside", *(f"{what} of {one.name}" for one in ours for what in ("Speed", "Memory"))]
    rows = [
        [peer.name, *(times(ratio) for one in ours for ratio in (one.rate / peer.rate, one.peak / peer.peak))]
        for peer in peers
    ]
    table(header, rows)
