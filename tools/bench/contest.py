"""Contestants take turns over rounds, so that a drift in the machine's speed falls on all of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from bench.output import gigabytes, note, table, times
from bench.process import Finished

# A longer turn averages the drift out by itself, and is not repeated.
LONG_SECONDS = 25


@dataclass(eq=False)
class Contestant:
    name: str
    run: Callable[[], Finished]
    turns: list[Finished] = field(default_factory=list)

    @property
    def best(self) -> Finished:
        return min(self.turns, key=lambda turn: turn.seconds)


Row = dict[str, Contestant]  # by instruction set


def hold(rows: Mapping[str, Row], sets: list[str], rounds: int) -> None:
    contestants = list(dict.fromkeys(row[name] for name in sets for row in rows.values() if name in row))
    for number in range(1, rounds + 1):
        for contestant in contestants if number % 2 else reversed(contestants):
            if contestant.turns and contestant.best.seconds > LONG_SECONDS:
                continue
            turn = contestant.run()
            contestant.turns.append(turn)
            note(f"round {number}, {contestant.name}: {turn.seconds:.1f} s, {gigabytes(turn.peak)}")


def print_standings(rows: Mapping[str, Row], sets: list[str]) -> None:
    def cell(row: Row, name: str) -> str:
        return f"{row[name].best.seconds:.1f} s, {gigabytes(row[name].best.peak)}" if name in row else ""

    table(
        ["Whole command, peak memory", *sets], [[title, *(cell(row, s) for s in sets)] for title, row in rows.items()]
    )


def fastest(rows: Mapping[str, Row], name: str) -> Finished:
    return min((row[name].best for row in rows.values() if name in row), key=lambda turn: turn.seconds)


def print_ratios(ratios: Mapping[str, Mapping[str, float]], sets: list[str]) -> None:
    rows = [[title, *(times(row[s]) if s in row else "" for s in sets)] for title, row in ratios.items() if row]
    table(["", *sets], rows)


def require_same_pieces(counts: Mapping[str, int]) -> None:
    if len(set(counts.values())) > 1:
        raise SystemExit(f"FAILED the contestants read different pieces: {counts}")
