"""What a benchmark suite is given, and how it reports.

A suite is a module in suites/ with a one-line docstring and `run(bench: Bench) -> None`:

    table = Table("Streams, millions a second", ["Weir", "RxJava", "ratio", "target"])
    for row in bench.select(["zip", "buffer"]):
        got = bench.interleave({
            "weir": lambda: figures([bench.program("bench-streams"), row]),
            "rxjava": lambda: figures(["java", "Streams", row]),
        })
        weir, peer = got["weir"]["per_second"], got["rxjava"]["per_second"]
        table.add(row, weir / 1e6, peer / 1e6, times(weir / peer), bench.at_least(weir / peer, 2))

A machine drifts within minutes, so only figures from one `interleave` may be compared.
"""

import json
import statistics
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Figures = dict[str, float]
Command = Sequence[str | Path]


class Failure(Exception):
    """A program is missing, or failed. A missed target is not a failure."""


@dataclass
class Bench:
    """The settings of one run, and its tally of targets."""

    build: Path
    scratch: Path  # a private directory, removed after the run
    seconds: float  # how long one measurement should take
    runs: int
    only: Sequence[str]
    met: int = 0
    missed: int = 0

    def program(self, name: str) -> Path:
        """The path of a built program."""
        path = self.build / "bin" / name
        if not path.exists():
            raise Failure(f"{path} is not built; ./dev bench builds it")
        return path

    def select(self, rows: Iterable[str]) -> list[str]:
        """The rows that --only leaves: those that hold every word of one of its patterns."""
        patterns = [set(pattern.split()) for pattern in self.only] or [set()]
        return [row for row in rows if any(words <= set(row.split()) for words in patterns)]

    def interleave(self, contestants: Mapping[str, Callable[[], Figures]]) -> dict[str, Figures]:
        """Runs the contestants in turn, `runs` times, and gives the median of each figure."""
        rounds = [{name: run() for name, run in contestants.items()} for _ in range(self.runs)]
        return {
            name: {key: statistics.median(got[name][key] for got in rounds) for key in first}
            for name, first in rounds[0].items()
        }

    def at_least(self, value: float, target: float, unit: str = "x") -> str:
        """A cell that gives a target, and whether `value` meets it."""
        return self._judge(value >= target, f">= {target:g}{unit}")

    def at_most(self, value: float, target: float, unit: str = "x") -> str:
        """The same, where less is better."""
        return self._judge(value <= target, f"<= {target:g}{unit}")

    def _judge(self, met: bool, target: str) -> str:
        self.met += met
        self.missed += not met
        return f"{target} {'met' if met else 'MISSED'}"


def last_line_figures(output: str) -> Figures:
    """The numbers in the line of JSON that ends `output`."""
    report = json.loads(output.splitlines()[-1])
    return {key: value for key, value in report.items() if isinstance(value, (int, float))}


def figures(command: Command, timeout: float = 300) -> Figures:
    """Runs a program that ends by printing one line of JSON, and gives the numbers in it."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
    if done.returncode != 0:
        raise Failure(f"{command[0]} exited with {done.returncode}: {done.stderr.strip()}")
    return last_line_figures(done.stdout)


def number(value: float) -> str:
    """Three significant digits, without an exponent."""
    decimals = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3
    return f"{value:,.{decimals}f}"


def times(ratio: float) -> str:
    """A ratio, as a cell."""
    return f"{number(ratio)}x"


class Table:
    """Prints each row as it is measured. A table without rows prints nothing."""

    def __init__(self, title: str, columns: Sequence[str], label_width: int = 24) -> None:
        self._title = title
        self._columns = columns
        self._label_width = label_width
        self._started = False

    def add(self, label: str, *cells: float | str) -> None:
        """Adds a row. Cells left out at its end stay empty."""
        if not self._started:
            self._started = True
            print(f"\n{self._title}")
            self._print("", self._columns)
        self._print(label, [cell if isinstance(cell, str) else number(cell) for cell in cells])

    def _print(self, label: str, cells: Sequence[str]) -> None:
        widths = [17 if name == "target" else max(len(name), 8) for name in self._columns]
        line = "  ".join(cell.rjust(width) for cell, width in zip(cells, widths))
        print(f"  {label.ljust(self._label_width)}{line}".rstrip(), flush=True)
