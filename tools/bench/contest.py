"""Contestants take turns over rounds, so that a drift in the machine's speed falls on all of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from bench.output import gigabytes, note, table, times
from bench.process import Finished


@dataclass(eq=False)
class Contestant:
    name: str
    run: Callable[[], Finished]
    is_peer: bool = False
    turns: list[Finished] = field(default_factory=list)

    def time_of(self, turn: Finished) -> float:
        """polyview's whole command counts, but not a peer's starting, loading and saving."""
        return float(turn.result()["seconds"]) if self.is_peer else turn.seconds

    @property
    def median(self) -> Finished:
        return sorted(self.turns, key=self.time_of)[len(self.turns) // 2]

    @property
    def seconds(self) -> float:
        return self.time_of(self.median)


Row = dict[str, Contestant]  # by instruction set


def hold(rows: Mapping[str, Row], sets: list[str], rounds: int) -> None:
    contestants = list(dict.fromkeys(row[name] for name in sets for row in rows.values() if name in row))
    for number in range(1, rounds + 1):
        for contestant in contestants if number % 2 else reversed(contestants):
            turn = contestant.run()
            contestant.turns.append(turn)
            note(f"round {number}, {contestant.name}: {contestant.time_of(turn):.1f} s, {gigabytes(turn.peak)}")


def print_standings(rows: Mapping[str, Row], sets: list[str]) -> None:
    def cell(row: Row, name: str) -> str:
        return f"{row[name].seconds:.1f} s, {gigabytes(row[name].median.peak)}" if name in row else ""

    table(
        ["Median, peak memory", *sets], [[title, *(cell(row, s) for s in sets)] for title, row in rows.items() if row]
    )


def fastest(rows: Mapping[str, Row], name: str) -> float:
    return min(row[name].seconds for row in rows.values() if name in row)


def lead(ours: Row, theirs: Row) -> dict[str, float]:
    return {name: theirs[name].seconds / ours[name].seconds for name in theirs}


def print_ratios(ratios: Mapping[str, Mapping[str, float]], sets: list[str]) -> None:
    rows = [[title, *(times(row[s]) if s in row else "" for s in sets)] for title, row in ratios.items() if row]
    table(["", *sets], rows)


def require_same_pieces(counts: Mapping[str, int]) -> None:
    if len(set(counts.values())) > 1:
        raise SystemExit(f"FAILED the contestants read different pieces: {counts}")
