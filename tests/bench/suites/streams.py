"""Operators in one process, beside RxJava"""

import functools
import subprocess
from pathlib import Path

from harness import Bench, Command, Failure, Figures, Table, figures, times

PEER = Path(__file__).resolve().parents[1] / "peers" / "Streams.java"
JARS = "/usr/share/java/rxjava.jar:/usr/share/java/reactive-streams.jar"

# A heap that is sized and touched in advance makes RxJava up to seven times faster.
JVM_OPTIONS = ("-XX:+UseParallelGC", "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch")

# Each row's label, and its target as a multiple of RxJava.
ROWS = {
    "chain": ("map, filter, map, reduce", 1.25),
    "flat_map": ("flat_map to two items", 2),
    "concat_map": ("concat_map to two items", 2),
    "zip": ("zip of two", 2),
    "group_by": ("group_by 16, then count", 2),
    "buffer": ("buffer(64)", 1.5),
    "threads": ("items crossing threads", 10),
    "build": ("build and run a Mono of four", 0.6),
}


def compile_peer(bench: Bench) -> Command:
    """The command that runs RxJava's side."""
    command: Command = ["javac", "-cp", JARS, "-d", bench.scratch, PEER]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Failure(f"{PEER.name} does not compile: {done.stderr.strip()}")
    return ["java", *JVM_OPTIONS, "-cp", f"{JARS}:{bench.scratch}", "Streams"]


def measure(bench: Bench, program: Command, rows: list[str]) -> Figures:
    """Items a second in each row. A quarter of a second is already millions of items."""
    return figures([*program, str(bench.seconds / 4), *rows])


def run(bench: Bench) -> None:
    """Prints one table. RxJava's figure is the better of a fresh and a well-used JVM."""
    rows = bench.select(ROWS)
    if not rows:
        return
    programs = {"weir": [bench.program("bench-streams")], "fresh": compile_peer(bench)}
    contestants = {
        f"{name} {row}": functools.partial(measure, bench, program, [row])
        for row in rows
        for name, program in programs.items()
    }
    contestants["used"] = functools.partial(measure, bench, programs["fresh"], list(ROWS))
    got = bench.interleave(contestants)

    table = Table("streams: millions a second", ("Weir", "RxJava", "ratio", "target"), 32)
    for row in rows:
        label, target = ROWS[row]
        weir, peer = got[f"weir {row}"][row], max(got[f"fresh {row}"][row], got["used"][row])
        table.add(
            label, weir / 1e6, peer / 1e6, times(weir / peer), bench.at_least(weir / peer, target)
        )
